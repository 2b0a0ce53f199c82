#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "harness/export/glb_tracks.hpp"
#include "harness/export/palette.hpp"
#include "harness/import/vox.hpp"
#include "harness/testing/command_test.hpp"
#include "render/scene/water_patch.hpp"
#include "sim/engine/math/random.hpp"

namespace retick {
namespace {

using surface::Point;

/// What a closed surface encloses, by the divergence theorem. Faces that look inwards make it negative.
double enclosed_by(const surface::Surface& surface) {
    double sixfold = 0;
    for (const auto& [coat, faces] : surface) {
        for (const surface::Face& face : faces) {
            const std::array<Point, 4>& at = face.corners;
            sixfold += dot(at[0], cross(at[1], at[2])) + dot(at[0], cross(at[2], at[3]));
        }
    }
    return sixfold / 6;
}

TEST(ExportedSurface, EnclosesExactlyTheVoxelsOfARandomModel) {
    const render::Scene scene({8, 8, 8});
    const auto model = scene.make_volume({19, 11, 13});
    int voxels = 0;
    model->paint([&](Int3 at) -> std::optional<render::Paint> {
        const Random own = Random(1, "model").at(at);
        if (own.below(4) == 0) return std::nullopt;
        ++voxels;
        return render::Paint::of(at.x < 9 ? 0x102030 : own.with(1).below(0xffffffU));
    });
    EXPECT_NEAR(enclosed_by(surface::of_solids(scene, *model, Box::of_size(model->size()))), voxels, 1e-3);
}

TEST(ExportedSurface, APlainBoxHasSixFacesOfItsColour) {
    const render::Scene scene({8, 8, 8});
    const auto model = scene.make_volume({20, 9, 17});
    model->paint([](Int3 /*at*/) { return render::Paint::of(0xc04020); });
    const surface::Surface box = surface::of_solids(scene, *model, Box::of_size(model->size()));
    EXPECT_THAT(box.begin()->second,
                testing::AllOf(testing::SizeIs(6), testing::Each(testing::Field(&surface::Face::rgb, 0xc04020))));
}

TEST(ExportedSurface, RampsHaveTheirVolumes) {
    // A wedge; a cube less a tetrahedron; a pyramid on the square; a ridge, which is a cube less two tetrahedra.
    for (const auto& [shape, volume] :
         std::map<std::uint8_t, double>{{0b0101, 0.5}, {0b0001, 2 / 3.0}, {0b0111, 1 / 3.0}, {0b0110, 2 / 3.0}}) {
        const render::Scene scene({8, 8, 8});
        const auto model = scene.make_volume({1, 1, 1});
        model->paint([form = shape](Int3 /*at*/) { return render::Paint{0, form}; });
        EXPECT_NEAR(enclosed_by(surface::of_solids(scene, *model, {{}, {}})), volume, 1e-6) << int{shape};
    }
}

TEST(ExportedSurface, WaterInTheAirIsClosed) {
    render::Scene scene({8, 8, 16});
    scene.water = scene.make_volume({8, 8, 16});
    render::Brick brick;
    const int record = brick.add_record(render::WaterPatch::level(Fixed::ratio(45, 4)).record(8));
    Box{{1, 2, 1}, {3, 6, 3}}.for_each([&](Int3 at) {
        brick.set(render::place_in_brick(at), at.z < 3 ? render::CellKind::filled : render::CellKind::partial, record);
    });
    scene.water->set_brick({0, 0, 1}, brick);
    EXPECT_NEAR(enclosed_by(surface::of_water(scene, Box::of_size({8, 8, 16}))), 3 * 5 * 2.25, 1e-4);
}

TEST(ExportedSurface, WaterHidesItsBedByItsDepth) {
    render::Scene scene({8, 8, 8});
    scene.water_look.absorption = render::Rgb::grey(Fixed::ratio(1, 10));
    scene.terrain.paint(
        [](Int3 at) { return at.y >= 4 && at.z < 4 ? std::optional(render::Paint::of(0)) : std::nullopt; });
    scene.water = scene.make_volume({8, 8, 8});
    render::Brick brick;
    const int record = brick.add_record(render::WaterPatch::level(Fixed::ratio(21, 4)).record(0));
    Box{{0, 0, 0}, {7, 7, 5}}.for_each([&](Int3 at) {
        brick.set(render::place_in_brick(at), at.z < 5 ? render::CellKind::filled : render::CellKind::partial, record);
    });
    scene.water->set_brick({0, 0, 0}, brick);
    const surface::Surface water = surface::of_water(scene, Box::of_size({8, 8, 8}));
    int tops = 0;
    for (const surface::Face& face : water.begin()->second) {
        if (face.normals[0].z != 1) continue;
        const int depth = face.corners[0].y < 4 ? 5 : 1;
        EXPECT_NEAR(face.opacity, 1 - std::exp(-0.1 * 2 * depth), 0.01);
        ++tops;
    }
    EXPECT_GE(tops, 16);
}

TEST(ExportedPose, IsTheQuaternionOfItsAxes) {
    for (const float angle : {0.0F, 1.0F, 2.5F, std::numbers::pi_v<float>}) {
        const NodePose pose = NodePose::of_axes({}, {std::cos(angle), std::sin(angle), 0},
                                                {-std::sin(angle), std::cos(angle), 0}, {0, 0, 1});
        EXPECT_THAT(pose.rotation,
                    testing::Pointwise(testing::FloatNear(1e-6F),
                                       std::array{0.0F, 0.0F, std::sin(angle / 2), std::cos(angle / 2)}));
    }
}

TEST(ExportedPalette, IsExactWhereItCanBeAndOtherwiseNear) {
    for (const int count : {255, 4096}) {
        std::map<Swatch, std::int64_t> uses;
        for (int index = 0; index < count; ++index)
            uses[{1, 0x110000U * (index >> 8) + 0x1100U * (index >> 4 & 15) + 0x11U * (index & 15)}] = 1 + index % 3;
        const Palette palette = palette_of(uses, 255);
        EXPECT_EQ(palette.entries.size(), 255U);
        for (const auto& [swatch, index] : palette.index) {
            for (const int shift : {0, 8, 16})
                ASSERT_NEAR(swatch.rgb >> shift & 255, palette.entries[index].rgb >> shift & 255,
                            count == 255 ? 0 : 45);
        }
    }
}

class SceneExport : public CommandTest {
protected:
    SceneExport() {
        write("a.toml", R"(ticks = 30
systems = ['water', 'bodies']
world = {size = [300, 24, 48], voxel = 0.1}
build = [{do = 'fill', box = [[0, 0, 0], [299, 23, 3]], material = 'stone'},
         {do = 'fill', box = [[4, 4, 1], [13, 11, 3]], material = 'air'},
         {do = 'pour', box = [[4, 4, 1], [13, 11, 2]]},
         {do = 'body', box = [[254, 8, 30], [259, 11, 31]], material = 'wood'}]
)");
    }
};

TEST_F(SceneExport, AVoxOfSeveralObjectsOpensWithEveryVoxelInPlace) {
    constexpr int voxels = 300 * 24 * 4 - 10 * 8 + 6 * 4 * 2;
    EXPECT_EQ(json_of("retick export a.toml --tick 0 --out a.vox")["files"].items().at(0)["voxels"].integer(), voxels);
    const terrain::Model model = read_vox(read_file(path("a.vox")));
    EXPECT_EQ(model.size, (Int3{300, 24, 32}));
    EXPECT_EQ(model.voxel_count(), voxels);
    Box aloft;
    std::map<std::uint32_t, int> colours;
    for (const terrain::ModelRun& run : model.runs) {
        if (run.bottom.z > 3) aloft = aloft.joined(run.box());
        colours[run.colour] += run.height;
    }
    EXPECT_EQ(aloft, (Box{{254, 8, 30}, {259, 11, 31}}));
    EXPECT_THAT(colours, testing::Contains(testing::Pair(testing::_, 10 * 8 * 2))) << "the water has its own colour";
    EXPECT_EQ(colours.size(), 3U);
}

TEST_F(SceneExport, AGlbIsInMetresWithYUpAndAnimatesOnlyWhatMoves) {
    succeed(
        "retick export a.toml --ticks 0:30:3 --out a.glb && retick export a.toml --ticks 0:30:3 --out b.glb && cmp "
        "a.glb b.glb");
    write("test.py", R"(
import json, struct
data = open('a.glb', 'rb').read()
magic, version, total, length = struct.unpack_from('<4sIII', data)
assert (magic, version, total) == (b'glTF', 2, len(data))
file = json.loads(data[20:20 + length])
def floats(index):
    view = file['bufferViews'][file['accessors'][index]['bufferView']]
    return struct.unpack_from('<%df' % (view['byteLength'] // 4), data, 28 + length + view['byteOffset'])
def near(a, b, slack=1e-4):
    return all(abs(x - y) <= slack for x, y in zip(a, b, strict=True))
nodes = {node['name']: node for node in file['nodes']}
def bounds(name):
    [part] = file['meshes'][nodes[name]['mesh']]['primitives']
    accessor = file['accessors'][part['attributes']['POSITION']]
    return accessor['min'] + accessor['max']
assert near(bounds('terrain'), [0, 0, -2.4, 30, 0.4, 0])
assert near(bounds('water'), [0.4, 0.3, -1.2, 1.4, 0.3, -0.4], 0.002)
assert near(bounds('thing 1'), [-0.3, -0.1, -0.2, 0.3, 0.1, 0.2])
[animation] = file['animations']
assert {file['nodes'][channel['target']['node']]['name'] for channel in animation['channels']} == {'thing 1'}
times, places = floats(animation['samplers'][0]['input']), floats(animation['samplers'][0]['output'])
assert near(times, [tick / 60 for tick in range(0, 31, 3)])
assert near(places, [x for time in times for x in (25.7, 3.1 - 9.81 / 2 * time ** 2, -1)], 0.045)
)");
    succeed("python3 test.py");
}

TEST_F(SceneExport, AGlbOpensInOurOwnImporter) {
    succeed("retick export a.toml --tick 0 --out a.glb");
    write("b.toml", R"(ticks = 1
systems = []
world.size = [320, 32, 40]
build = [{do = 'import', file = 'a.glb', at = [0, 0, 0], height = 32}]
)");
    succeed("retick export b.toml --tick 0 --out b.vox");
    EXPECT_EQ(read_vox(read_file(path("b.vox"))).size, (Int3{300, 24, 32}));
}

TEST_F(SceneExport, AGlbCannotBeSharded) {
    EXPECT_THAT(expect_exit(2, "retick export a.toml --ticks 0:9 --shard 1/2 --out a.glb").err,
                testing::HasSubstr("--shard"));
    EXPECT_FALSE(has("a.glb"));
}

}  // namespace
}  // namespace retick
