#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <numbers>
#include <set>

#include "harness/import/import.hpp"
#include "harness/testing/workspace.hpp"
#include "sim/space/model.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick {
namespace {

using terrain::Model;
using terrain::painted;
using testing::HasSubstr;

/// The corners of a box, and its faces but for the one at the top of y.
std::string lidless(std::array<double, 3> low, std::array<double, 3> high, std::string_view colour = "") {
    std::string text;
    for (int corner = 0; corner < 8; ++corner) {
        const auto side = [&](int axis) { return ((corner >> axis & 1) != 0 ? high : low)[axis]; };
        text += fmt::format("v {} {} {} {}\n", side(0), side(1), side(2), colour);
    }
    return text + "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
}

const std::string lid = "f -6 -2 -1 -5\n";
const std::string cube = lidless({0, 0, 0}, {1, 1, 1}) + lid;

std::uint32_t colour_at(const Model& model, Int3 at) {
    for (const terrain::ModelRun& run : model.runs) {
        if (run.box().contains(at)) return run.colour;
    }
    return 1;
}

class MeshImport : public testing::Test {
protected:
    Model read(const Path& file, int height) {
        return terrain::decode_model(import_file("voxels", file, Value::table({{"height", height}}),
                                                 [&](const std::string& message) { warnings += message; }));
    }
    Model model(std::string_view text, int height, const char* name = "a.obj") {
        write_file(folder / name, text);
        return read(folder / name, height);
    }
    std::string error(std::string_view text, int height = 4, const char* name = "a.obj") {
        try {
            model(text, height, name);
        } catch (const InputError& refusal) {
            return refusal.what();
        }
        return "no error";
    }

    TemporaryFolder folder;
    std::string warnings;
};

TEST_F(MeshImport, FillsACubeHoweverItsFacesTurn) {
    for (const int height : {1, 2, 7, 16}) {
        EXPECT_EQ(model(cube, height).voxel_count(), height * height * height);
        EXPECT_EQ(model(lidless({0, 0, 0}, {1, 1, 1}) + "f -5 -1 -2 -6\n", height), model(cube, height));
    }
    EXPECT_EQ(colour_at(model(cube, 2), {}), 0);
    EXPECT_EQ(warnings, "");
}

TEST_F(MeshImport, KeepsTheVolumeOfATorus) {
    constexpr int around = 48;
    std::string text;
    for (int index = 0; index < around * around; ++index) {
        const int ring = index / around;
        const double big = 2 * std::numbers::pi * ring / around;
        const double small = 2 * std::numbers::pi * (index % around) / around;
        text += fmt::format("v {:f} {:f} {:f}\n", (3 + std::cos(small)) * std::cos(big), std::sin(small),
                            (3 + std::cos(small)) * std::sin(big));
    }
    Box{{}, {around - 1, around - 1, 0}}.for_each([&](Int3 at) {
        const auto vertex = [&](int x, int y) { return (at.x + x) % around * around + (at.y + y) % around + 1; };
        text += fmt::format("f {} {} {} {}\n", vertex(0, 0), vertex(0, 1), vertex(1, 1), vertex(1, 0));
    });
    const Model torus = model(text, 16);
    EXPECT_EQ(torus.size, (Int3{64, 64, 16}));
    EXPECT_NEAR(static_cast<double>(torus.voxel_count()) / (2 * std::numbers::pi * std::numbers::pi * 24 * 8 * 8), 1,
                0.02);
}

TEST_F(MeshImport, JoinsPartsThatOverlapAndKeepsThinOnes) {
    EXPECT_EQ(model(cube + lidless({0.5, 0, 0}, {1.5, 1, 1}) + lid, 8).voxel_count(), 12 * 8 * 8);
    EXPECT_EQ(model(cube + lidless({0.3, 1, 0.3}, {0.301, 2, 0.301}) + lid, 8).voxel_count(), 4 * 4 * 4 + 4);
}

TEST_F(MeshImport, MakesAShellOfAnOpenMeshAndWarns) {
    EXPECT_EQ(model(lidless({0, 0, 0}, {1, 1, 1}), 8).voxel_count(), 8 * 8 * 8 - 6 * 6 * 7);
    EXPECT_THAT(warnings, HasSubstr("open along 4 edges"));

    const Workspace user;
    user.write("cup.obj", lidless({0, 0, 0}, {1, 1, 1}));
    user.write("a.toml",
               "ticks = 1\nsystems = []\nworld.size = [8, 8, 8]\nbuild = [{do = 'import', file = 'cup.obj', at = [0, "
               "0, 0], height = 8}]");
    const ProgramRun run = user.shell("retick run a.toml");
    EXPECT_EQ(run.exit_code, 0);
    EXPECT_THAT(run.err, HasSubstr("cup.obj: this mesh is open"));
}

TEST_F(MeshImport, KeepsTheColoursOfMaterialsAndVertices) {
    write_file(folder / "a.mtl", "newmtl paint\nKd 1 0.2 0\n");
    EXPECT_EQ(colour_at(model("mtllib a.mtl\nusemtl paint\n" + cube, 5), {2, 2, 2}), painted | 0xff3300);
    // The file's +z becomes the south.
    const Model two =
        model(lidless({0, 0, 0}, {1, 1, 1}, "0 0 1") + lid + lidless({0, 0, 2}, {1, 1, 3}, "0 1 0") + lid, 2);
    EXPECT_EQ(colour_at(two, {0, 0, 0}), painted | 0x00ff00);
    EXPECT_EQ(colour_at(two, {0, 5, 0}), painted | 0x0000ff);
}

TEST_F(MeshImport, KeepsATextureTheRightWayUp) {
    write_file(folder / "a.mtl", "newmtl paint\nmap_Kd a.ppm\n");
    const std::string wall =
        "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 "
        "4/4\n";
    model(wall, 4);
    EXPECT_THAT(warnings, HasSubstr("the texture a.ppm is left out"));
    write_file(folder / "a.ppm", "P6 2 2 255\nAAABBBCCCDDD");
    const Model painting = model(wall, 4);
    EXPECT_EQ(colour_at(painting, {0, 0, 3}), painted | 0x414141);
    EXPECT_EQ(colour_at(painting, {3, 0, 3}), painted | 0x424242);
    EXPECT_EQ(colour_at(painting, {0, 0, 0}), painted | 0x434343);
}

TEST_F(MeshImport, PlacesTheNodesOfAGltfAndTurnsItsLightIntoSrgb) {
    const std::array<float, 9> corners{0, 0, 0, 1, 0, 0, 0, 1, 0};
    write_file(folder / "a.bin", std::as_bytes(std::span(corners)));
    const Model flags = model(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [2, 1, 1], "children": [1]}, {"mesh": 0, "translation": [2, 1, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.002, 1, 1]}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]})",
                              8, "a.gltf");
    EXPECT_EQ(flags.size, (Int3{24, 1, 8}));
    EXPECT_EQ(colour_at(flags, {16, 0, 4}), painted | 0xbc07ff);
}

TEST_F(MeshImport, APartThatIsScaledToNothingTakesNoRoom) {
    const auto bytes = [&](const std::string& text) { return terrain::encode_model(model(text, 4)); };
    EXPECT_EQ(bytes(cube + lidless({3, 3, 3}, {3, 3, 3}) + lid), bytes(cube));
    EXPECT_EQ(bytes(cube + lidless({3, 0, 3}, {3, 9, 3}) + lid), bytes(cube));
}

TEST_F(MeshImport, ATextureVertexMayBeUndefined) {
    EXPECT_EQ(terrain::encode_model(model("vt nan nan\nvt -nan(ind) 0\n" + cube, 4)),
              terrain::encode_model(model(cube, 4)));
    EXPECT_THAT(error("vt 0 O\n"), HasSubstr("is not a number"));
}

TEST_F(MeshImport, RefusesWhatItCannotUse) {
    EXPECT_THAT(error("v 0 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 9\n"), HasSubstr("cannot be read"));
    EXPECT_THAT(error("glTF, but not for long", 4, "a.glb"), HasSubstr("cannot be read"));
    EXPECT_THAT(error("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n"), HasSubstr("flat"));
    EXPECT_THAT(error("v 0 0 0\nv 1 0 0\nv 0 1 1\nl 1 2 3\n"), HasSubstr("no faces"));
    EXPECT_THAT(error("v 0 0 0\nv 1 0 0\nv 0 1e300 1\nf 1 2 3\n"), HasSubstr("scale it down"));
    EXPECT_THAT(error(cube, 4096), HasSubstr("lower height"));
}

TEST_F(MeshImport, NamesTheLineOfAnObjThatIsWrong) {
    EXPECT_THAT(error("v 0 0 0\nv 1 O 0\n"), HasSubstr("in line 2, \"O\" is not a number"));
    EXPECT_THAT(error("v 0 \\\r\n0 0\r\nv 1 0"), HasSubstr("in line 3, v has 2 of its 3 numbers"));
    EXPECT_THAT(error("v 0 0 nan\n"), HasSubstr("\"nan\" is not a number"));
    EXPECT_THAT(error(cube + "f 1 2 -9\n"), HasSubstr("there is no vertex -9"));
    EXPECT_THAT(error(cube + "f 0 1 2\n"), HasSubstr("there is no vertex 0"));
    EXPECT_THAT(error(cube + "f 1 2 99999999999\n"), HasSubstr("is not an index"));
    write_file(folder / "a.mtl", "newmtl paint\nKd red\n");
    EXPECT_THAT(error("mtllib a.mtl\n" + cube), HasSubstr("library a.mtl cannot be read: in line 2"));
}

TEST_F(MeshImport, NamesTheMaterialsAndLibrariesThatAreMissing) {
    write_file(folder / "b.mtl", "newmtl paint\nKd 1 0 0\n");
    EXPECT_EQ(colour_at(model("mtllib b.mtl\nusemtl pant\n" + cube, 2), {}), 0);
    EXPECT_THAT(warnings, HasSubstr("the material pant"));
    EXPECT_EQ(colour_at(model("mtllib gone away.mtl b.mtl\nusemtl paint\n" + cube, 2), {}), painted | 0xff0000);
    EXPECT_THAT(warnings, HasSubstr("the material library gone away.mtl is missing"));
}

TEST_F(MeshImport, GivesOneResultForATextureThatIsCutOff) {
    write_file(folder / "a.mtl", "newmtl paint\nmap_Kd a.tga\n");
    // The header of 16 x 16 pixels, which stb_image takes for a whole image.
    write_file(folder / "a.tga", std::string("\0\0\2\0\0\0\0\0\0\0\0\0\x10\0\x10\0\x18\0", 18));
    const std::string wall =
        "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 3/3\n";
    for (const terrain::ModelRun& run : model(wall, 16).runs) EXPECT_EQ(run.colour & 0xffffff, 0);
}

TEST_F(MeshImport, SamplesAreACubeAndAFoxOnItsFeet) {
    const char* samples = std::getenv("RETICK_SAMPLES");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (samples == nullptr) GTEST_SKIP() << "RETICK_SAMPLES is not set";
    for (const int height : {5, 16})
        EXPECT_EQ(read(Path(samples) / "Box.glb", height).voxel_count(), height * height * height);
    const Model fox = read(Path(samples) / "Fox.glb", 40);
    EXPECT_EQ(warnings, "");
    EXPECT_EQ(fox.size.z, 40);
    EXPECT_NEAR(fox.size.x, 13, 1);
    EXPECT_NEAR(fox.size.y, 78, 2);
    std::set<std::pair<bool, bool>> feet;
    for (const terrain::ModelRun& run : fox.runs) {
        if (run.bottom.z == 0) feet.emplace(run.bottom.x < fox.size.x / 2, run.bottom.y < fox.size.y / 2);
    }
    EXPECT_EQ(feet.size(), 4);
}

}  // namespace
}  // namespace retick
