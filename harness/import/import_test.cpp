#include "harness/import/import.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "harness/import/vox.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick {
namespace {

using terrain::make_model;
using terrain::Model;
using terrain::painted;
using testing::HasSubstr;
using Attributes = std::map<std::string, std::string>;

constexpr std::uint32_t white = painted | 0xffffff;
constexpr std::uint32_t cream = painted | 0xffffcc;

std::string numbers(const std::vector<std::int64_t>& values) {
    std::string bytes;
    for (const std::int64_t value : values) {
        for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
    }
    return bytes;
}

std::string dictionary(const Attributes& attributes) {
    std::string bytes = numbers({std::ssize(attributes)});
    for (const auto& [key, value] : attributes) {
        bytes.append(numbers({std::ssize(key)})).append(key).append(numbers({std::ssize(value)})).append(value);
    }
    return bytes;
}

std::string chunk(const std::string& tag, const std::string& content, const std::string& children = "") {
    return tag + numbers({std::ssize(content), std::ssize(children)}) + content + children;
}

std::string vox(const std::string& chunks, int version = 150) {
    return "VOX " + numbers({version}) + chunk("MAIN", "", chunks);
}

/// Each voxel is 0xIIZZYYXX, with its colour index first.
std::string object(Int3 size, const std::vector<std::int64_t>& voxels) {
    return chunk("SIZE", numbers({size.x, size.y, size.z})) +
           chunk("XYZI", numbers({std::ssize(voxels)}) + numbers(voxels));
}

std::string transform(int id, int child, const Attributes& frame = {}, int layer = -1, const Attributes& own = {}) {
    return chunk("nTRN", numbers({id}) + dictionary(own) + numbers({child, -1, layer, 1}) + dictionary(frame));
}

std::string group(int id, const std::vector<std::int64_t>& children) {
    return chunk("nGRP", numbers({id, 0, std::ssize(children)}) + numbers(children));
}

std::string shape(int id, int shown) {
    return chunk("nSHP", numbers({id, 0, 1, shown, 0}));
}

/// One white voxel, and a white one with a cream one to its east.
const std::string dot = object({1, 1, 1}, {0x01000000});
const std::string pair = object({2, 1, 1}, {0x01000000, 0x02000001});

Model read(const std::string& file) {
    return read_vox(std::as_bytes(std::span(file)));
}

std::string error_in(const std::string& file) {
    try {
        read(file);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

TEST(Vox, UsesTheDefaultPalette) {
    const std::map<std::int64_t, std::uint32_t> known{
        {1, 0xffffff},   {2, 0xffffcc},   {7, 0xffccff},   {37, 0xccffff},  {215, 0x000033},
        {216, 0xee0000}, {226, 0x00ee00}, {238, 0x0000bb}, {246, 0xeeeeee}, {255, 0x111111}};
    for (const auto& [index, colour] : known) {
        EXPECT_EQ(read(vox(object({1, 1, 1}, {index << 24}))).runs.at(0).colour, painted | colour) << index;
    }
}

TEST(Vox, ReadsItsOwnPaletteAndSkipsUnknownChunksAndLaterFrames) {
    std::vector<std::int64_t> palette(256);
    palette[1] = 0xff332211;
    const std::string file = vox(chunk("PACK", numbers({2})) + object({9, 9, 9}, {0x02030201, 0x01040201, 0x00080808}) +
                                     dot + chunk("WHAT", "odd", "children") + chunk("RGBA", numbers(palette)),
                                 200);
    EXPECT_EQ(read(file), make_model({{{0, 0, 0}, painted | 0x112233}, {{0, 0, 1}, painted}}));
}

TEST(Vox, PlacesInstancesAboutTheirCentres) {
    // 17 turns east to north, and 20 mirrors east and west.
    const std::string scene = pair + transform(0, 1) + group(1, {2, 3, 4}) + transform(2, 9) +
                              transform(3, 9, {{"_r", "20"}, {"_t", "0 0 2"}}) +
                              transform(4, 5, {{"_r", "17"}, {"_t", "10 0 0"}}) + group(5, {6}) +
                              transform(6, 9, {{"_r", "20"}, {"_t", "5 0 0"}}) + shape(9, 0);
    EXPECT_EQ(read(vox(scene)), make_model({{{-1, 0, 0}, white},
                                            {{0, 0, 0}, cream},
                                            {{0, 0, 2}, white},
                                            {{-1, 0, 2}, cream},
                                            {{9, 5, 0}, white},
                                            {{9, 4, 0}, cream}}));
}

TEST(Vox, LeavesOutHiddenNodesAndLayers) {
    const auto count = [](const std::string& node, const std::string& layer) {
        return read(vox(dot + group(0, {1, 2, 3}) + transform(1, 9) + transform(2, 9, {{"_t", "1 0 0"}}, 4) +
                        transform(3, 9, {{"_t", "2 0 0"}}, -1, {{"_hidden", node}}) + shape(9, 0) +
                        chunk("LAYR", numbers({4}) + dictionary({{"_hidden", layer}}) + numbers({-1}))))
            .voxel_count();
    };
    EXPECT_EQ(count("0", "0"), 3);
    EXPECT_EQ(count("1", "0"), 2);
    EXPECT_EQ(count("1", "1"), 1);
}

TEST(Vox, ShowsTheEarliestKeyFrame) {
    const std::string frames =
        numbers({0, 0, 2, 0}) + dictionary({{"_f", "5"}}) + numbers({1}) + dictionary({{"_f", "0"}});
    EXPECT_EQ(read(vox(dot + pair + chunk("nSHP", frames))).voxel_count(), 2);
}

TEST(Vox, ExplainsBadFiles) {
    EXPECT_THAT(error_in("solid cube"), HasSubstr("not a MagicaVoxel file"));
    EXPECT_THAT(error_in(vox(dot, 999)), HasSubstr("version 999"));
    EXPECT_THAT(error_in(vox("")), HasSubstr("no visible voxels"));
    EXPECT_THAT(error_in(vox(object({1 << 30, 1, 1}, {}))), HasSubstr("1073741824x1x1"));
    EXPECT_THAT(error_in(vox(object({1, 1, 1}, {0x01000001}))), HasSubstr("outside its object"));
    EXPECT_THAT(error_in(vox(chunk("XYZI", numbers({0})))), HasSubstr("no SIZE"));
    EXPECT_THAT(error_in(vox(chunk("SIZE", numbers({1, 1, 1})) + chunk("XYZI", numbers({-1})))),
                HasSubstr("too short"));
    EXPECT_THAT(error_in(vox(dot + transform(0, 1) + group(1, {0}))), HasSubstr("node 0 contains itself"));
    EXPECT_THAT(error_in(vox(dot + transform(0, 1))), HasSubstr("no node 1"));
    EXPECT_THAT(error_in(vox(dot + shape(0, 0) + shape(0, 0))), HasSubstr("two nodes"));
    EXPECT_THAT(error_in(vox(dot + shape(0, 1))), HasSubstr("object 1"));
    EXPECT_THAT(error_in(vox(dot + transform(0, 1, {{"_r", "5"}}))), HasSubstr("not a rotation"));
    EXPECT_THAT(error_in(vox(dot + transform(0, 1, {{"_t", "1 2"}}))), HasSubstr("3 whole numbers"));
    EXPECT_THAT(error_in(vox(dot + group(0, {1, 2}) + transform(1, 2, {{"_t", "5000 0 0"}}) + shape(2, 0))),
                HasSubstr("5001x1x1"));
}

TEST(Vox, RefusesScenesThatMultiplyOutOfBounds) {
    const auto doubled = [](int levels) {
        std::string scene = object({1, 1, 1}, std::vector<std::int64_t>(1000, 0x01000000)) + shape(levels, 0);
        for (int id = 0; id < levels; ++id) scene += group(id, {id + 1, id + 1});
        return error_in(vox(scene));
    };
    EXPECT_THAT(doubled(15), HasSubstr("has 32768000 voxels"));
    EXPECT_THAT(doubled(60), HasSubstr("merge some objects"));
    EXPECT_THAT(doubled(5000), HasSubstr("nodes deep"));
}

TEST(Vox, RefusesAFileCutOffAtAnyByte) {
    const std::string file = vox(pair + transform(0, 1) + shape(1, 0));
    for (std::size_t size = 0; size < file.size(); ++size)
        EXPECT_THAT(error_in(file.substr(0, size)), HasSubstr("cut off"));
}

TEST(Import, ChoosesByFormatAndExtension) {
    const TemporaryFolder folder;
    write_file(folder / "a.VoX", vox(pair));
    const Bytes model = import_file("voxels", folder / "a.VoX", {});
    EXPECT_EQ(terrain::decode_model(model), read(vox(pair)));
    write_file(folder / "a.voxels", model);
    EXPECT_EQ(import_file("voxels", folder / "a.voxels", {}), model);
    write_file(folder / "a.txt", "\xef\xbb\xbfz\r\n");
    EXPECT_EQ(import_file("text", folder / "a.txt", {}), (Bytes{std::byte{'z'}, std::byte{'\n'}}));
}

TEST(Import, NamesTheFileInErrors) {
    const TemporaryFolder folder;
    for (const char* name : {"a.vox", "a.voxels", "a.txt", "missing.vox"}) {
        if (name[0] == 'a') write_file(folder / name, "VOX ");
        try {
            import_file("voxels", folder / name, {});
            ADD_FAILURE() << name;
        } catch (const InputError& error) {
            EXPECT_EQ(error.origin().file(), folder / name);
        }
    }
}

TEST(Import, SamplesHaveTheirKnownCounts) {
    const char* samples = std::getenv("RETICK_SAMPLES");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (samples == nullptr) GTEST_SKIP() << "RETICK_SAMPLES is not set";
    const auto sample = [&](const char* name) {
        return terrain::decode_model(import_file("voxels", Path(samples) / name, {}));
    };
    const std::map<std::string, int> counts{{"menger.vox", 160'000}, {"teapot.vox", 28'411}, {"monu9.vox", 32'832},
                                            {"chr_sol.vox", 294},    {"deer.vox", 355},      {"scene.vox", 12'926}};
    for (const auto& [name, count] : counts) EXPECT_EQ(sample(name.c_str()).voxel_count(), count) << name;
    EXPECT_EQ(sample("menger.vox").size, (Int3{81, 81, 81}));
    EXPECT_EQ(sample("scene.vox").size, (Int3{106, 106, 16}));
}

}  // namespace
}  // namespace retick
