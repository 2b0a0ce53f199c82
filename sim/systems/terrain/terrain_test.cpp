#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "sim/space/model.hpp"
#include "sim/systems/terrain/editor.hpp"
#include "sim/systems/terrain/survey.hpp"
#include "sim/systems/terrain/terrain.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::terrain {
namespace {

using testing::HasSubstr;

constexpr std::uint32_t red = painted | 0xff0000;
constexpr std::string_view small_world = "world.size = [21, 19, 18]";
const std::string fill_all = "{do = 'fill', box = [[0, 0, 0], [20, 18, 17]], material = 'Stone'}";

/// What the neighbour is to send in its next step, and what it has heard.
struct Mailbox {
    explicit Mailbox(Setup& /*setup*/) {}

    std::shared_ptr<std::vector<Edit>> outgoing = std::make_shared<std::vector<Edit>>();
    std::shared_ptr<std::vector<Edited>> heard = std::make_shared<std::vector<Edited>>();
};

class Neighbour final : public System {
public:
    static constexpr SystemInfo info{.name = "neighbour", .always_on = true};

    explicit Neighbour(Setup& setup) {
        const Mailbox& mailbox = setup.shared<Mailbox>();
        setup.on<Edited>([&mailbox](Tick&, const Edited& edited) { mailbox.heard->push_back(edited); });
    }
    void step(Tick& tick) const override {
        for (const Edit& edit : std::exchange(*tick.shared<Mailbox>().outgoing, {})) tick.send(edit);
    }
};

Sandbox with_neighbour() {
    return Sandbox(small_world, {.threads = 1}, built_in_systems_and(system_type<Neighbour>()));
}

std::vector<Edited> send(Sandbox& box, const Edit& edit) {
    const auto& mailbox = box.view().shared<Mailbox>();
    mailbox.heard->clear();
    mailbox.outgoing->push_back(edit);
    box.step();
    return *mailbox.heard;
}

Voxel voxel_at(const Sandbox& box, Int3 at) {
    return {box.view().read(material).at(at), box.view().read(colour).at(at)};
}

/// A world in which every file holds these bytes.
Sandbox with_file(const Bytes& bytes) {
    return Sandbox(small_world, {.threads = 1, .load_file = [bytes](auto&&...) { return bytes; }});
}

Model hook() {
    return make_model({{{5, 5, 5}, red}, {{5, 5, 6}, red}, {{7, 5, 6}, 0}});
}

Bytes model_bytes(std::initializer_list<int> after_magic) {
    Bytes bytes = encode_model(hook());
    bytes.resize(4);
    for (const int byte : after_magic) bytes.push_back(static_cast<std::byte>(byte));
    return bytes;
}

TEST(Materials, KeepTheirIds) {
    const Sandbox box(small_world);
    const auto& materials = box.view().shared<Materials>();
    MaterialId id = 0;
    for (const std::string name : {"air", "stone", "soil", "turf", "sand", "grass", "leaves", "wood", "planks", "glass",
                                   "metal", "rubber", "concrete", "explosive"}) {
        EXPECT_EQ(materials.is_solid(id), name != "air" && name != "grass" && name != "leaves") << name;
        EXPECT_EQ(materials[id++].name, name);
    }
    EXPECT_THAT(
        error_of([] { Sandbox("world.size = [8, 8, 8]\n data.materials.jelly = {id = 1, colour = '#ff0000'}"); }),
        HasSubstr("both have id 1"));
}

TEST(Terrain, FillsCountsAndMeasures) {
    Sandbox box(small_world);
    box.build({"{do = 'fill', box = [[20, 18, 8], [0, 0, 0]], material = 'stone'}",
               "{do = 'fill', box = [[1, 1, 8], [2, 2, 10]], material = 'grass'}"});
    EXPECT_EQ(box.measure("{of = 'voxels'}"), 21 * 19 * 9 + 8);
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'grass'}"), 12);
    EXPECT_EQ(box.measure("{of = 'voxels', box = [[0, 0, 7], [1, 1, 9]]}"), 9);
    EXPECT_EQ(box.measure("{of = 'terrain.height', at = [0, 0]}"), 9);
    EXPECT_EQ(box.measure("{of = 'terrain.height', at = [1, 1]}"), 8);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    box.plant_fault("terrain.material", {0, 0, 0});
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), -1);
}

TEST(Terrain, DigsSpheresOfKnownSizes) {
    // The numbers of lattice points in a ball. The last is cut to an octant by the world's corner.
    for (const auto& [place, count] : std::map<std::string, int>{{"at = [9, 9, 9], radius = 0", 1},
                                                                 {"at = [9, 9, 9], radius = 1.5", 19},
                                                                 {"at = [9, 9, 9], radius = 8", 2109},
                                                                 {"at = [9, 9, 9], radius = 8192", 21 * 19 * 18},
                                                                 {"at = [0, 0, 0], radius = 2", 11}}) {
        Sandbox box(small_world);
        box.build({fill_all, "{do = 'dig', " + place + "}"});
        EXPECT_EQ(box.measure("{of = 'voxels', material = 'air'}"), count) << place;
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
}

TEST(Terrain, DeclinesAnEditThatChangesNothing) {
    Sandbox box(small_world);
    EXPECT_TRUE(box.build({"{do = 'dig', at = [1, 1, 1], radius = 3}"}).at(0).declined);
    EXPECT_TRUE(box.input({fill_all}).empty());
    box.hash();
    const std::int64_t hashed = box.counter("hash.bytes");
    EXPECT_EQ(box.input({fill_all}).at(0).message, "fill did nothing: the box is already all stone");
    box.hash();
    EXPECT_EQ(box.counter("hash.bytes"), hashed);
}

TEST(Terrain, FreesLeavesThatBecomeUniform) {
    Sandbox box = with_file(encode_model(hook()));
    box.build({"{do = 'import', file = 'hook', at = [6, 7, 7]}", "{do = 'dig', at = [7, 7, 7], radius = 3}"});
    EXPECT_TRUE(box.view().read(material).field().stored_chunks().empty());
    EXPECT_TRUE(box.view().read(colour).field().stored_chunks().empty());
    EXPECT_EQ(box.state_hash(), 0);
}

TEST(Terrain, ImportsAModelWithItsColours) {
    Sandbox box = with_file(encode_model(hook()));
    box.build({fill_all, "{do = 'import', file = 'hook', at = [18, 18, 16], material = 'wood'}",
               "{do = 'import', file = 'hook', at = [0, 0, 0], material = 'sand', colours = false}"});
    EXPECT_EQ(voxel_at(box, {18, 18, 17}), (Voxel{7, red}));
    EXPECT_EQ(voxel_at(box, {19, 18, 17}), Voxel{1});
    EXPECT_EQ(voxel_at(box, {20, 18, 17}), Voxel{7});
    EXPECT_EQ(voxel_at(box, {0, 0, 0}), Voxel{4});
    std::vector<Value> readings;
    for (const Reading& line : box.systems()[1].readings) readings.push_back(line.read(box.view(), {18, 18, 17}));
    EXPECT_EQ(readings, (std::vector<Value>{"wood", "#ff0000", {}}));
    box.input({"{do = 'fill', box = [[18, 18, 17], [18, 18, 17]], material = 'wood'}"});
    EXPECT_EQ(voxel_at(box, {18, 18, 17}), Voxel{7});
}

TEST(Terrain, RefusesAModelThatDoesNotFitOrIsDamaged) {
    const Value import = toml_value("{do = 'import', file = 'hook', at = [19, 3, 17]}");
    EXPECT_THAT(error_of([&] { with_file(encode_model(hook())).check_command(import); }),
                HasSubstr("raise world.size to [22, 19, 19], or move it to [18, 3, 16]"));
    EXPECT_THAT(error_of([&] { with_file({}).check_command(import); }), HasSubstr("damaged"));
}

TEST(TerrainEvents, RandomEditsMatchAPlainMapAndCanBeUndone) {
    Sandbox box = with_neighbour();
    box.build();
    const Box world = box.view().world().bounds();
    std::map<Int3, Voxel> plain;
    for (int round = 0; round < 12; ++round) {
        Edit edit{Cause::burn};
        std::map<Int3, Voxel> before = plain;
        for (int part = 0; part < 3; ++part) {
            const Random random = Random(round, "edit").with(part);
            const auto corner = [&](int key) {
                const auto along = [&](int axis) { return random.at(key, axis).between(-6, 26); };
                return Int3{along(0), along(1), along(2)};
            };
            const Voxel voxel{random.with(2).below<MaterialId>(3), random.with(3).below(2) * red};
            edit.patches.push_back({Box::between(corner(5), corner(6)), voxel});
            edit.patches.back().box.clipped(world).for_each(
                [&](Int3 at) { plain[at] = voxel.material == air ? Voxel{} : voxel; });
        }
        const std::uint64_t hash = box.state_hash();
        const Edited edited = send(box, edit).at(0);
        Box bounds;
        std::int64_t unlisted = 0;
        world.for_each([&](Int3 at) {
            ASSERT_EQ(voxel_at(box, at), plain[at]);
            if (plain[at] == before[at]) return;
            bounds = bounds.joined({at, at});
            ++unlisted;
        });
        for (const Patch& patch : edited.replaced) unlisted -= patch.box.volume();
        EXPECT_EQ(unlisted, 0);
        EXPECT_EQ(edited.bounds, bounds);
        EXPECT_EQ(edited.cause, Cause::burn);
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
        send(box, {Cause::undo, edited.replaced});
        EXPECT_EQ(box.state_hash(), hash);
        send(box, edit);
        EXPECT_TRUE(send(box, edit).empty());
    }
}

TEST(TerrainEvents, DoNotShowHowALeafIsStored) {
    const Patch leaf{{{0, 0, 0}, {7, 7, 7}}, {1}};
    for (const bool as_tile : {true, false}) {
        Sandbox box = with_neighbour();
        box.build({fill_all});
        if (!as_tile) box.state().find(material)->edit(0);
        EXPECT_EQ(send(box, {Cause::collapse, {{leaf.box, {}}}}).at(0).replaced, std::vector{leaf});
    }
}

TEST(Landscape, FollowsItsSeedAndNotTheThreads) {
    const auto hash = [](const std::string& seed, const std::string& keys, int threads) {
        Sandbox box("world.size = [90, 70, 40]\n seed = " + seed, {.threads = threads});
        box.build({"{do = 'terrain'" + keys + "}"});
        return box.state_hash();
    };
    EXPECT_EQ(hash("1", "", 1), hash("1", "", 7));
    EXPECT_NE(hash("1", "", 1), hash("2", "", 1));
    EXPECT_EQ(hash("1", ", seed = 2", 1), hash("2", "", 1));
}

TEST(Landscape, WithoutReliefIsFlatLayersInItsBox) {
    Sandbox box(small_world);
    box.build({fill_all, "{do = 'terrain', box = [[1, 1, 2], [10, 10, 15]], height = 9, relief = 0, soil = 3}"});
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'turf', box = [[0, 0, 8], [20, 18, 8]]}"), 100);
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'soil'}"), 200);
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'air'}"), 700);
}

TEST(Landscape, RollsWithinItsReliefAndHasSandOnlyInHollows) {
    Sandbox box("world.size = [128, 128, 64]");
    box.build({"{do = 'terrain', height = 30, relief = 10, wavelength = 48, sand_level = 27}"});
    std::map<std::string, std::vector<int>> heights;
    Box::of_size({128, 128, 1}).for_each([&](Int3 at) {
        const int height = surface_height(box.view(), at.x, at.y);
        heights[box.view().shared<Materials>()[voxel_at(box, {at.x, at.y, height - 1}).material].name].push_back(
            height);
    });
    ASSERT_GT(heights["sand"].size(), 500);
    ASSERT_GT(heights["turf"].size(), 8000);
    EXPECT_THAT(heights["sand"], testing::Each(testing::AllOf(testing::Ge(20), testing::Le(28))));
    EXPECT_THAT(heights["turf"], testing::Each(testing::AllOf(testing::Ge(26), testing::Le(40))));
    EXPECT_THAT(heights["turf"], testing::Contains(36));
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(Model, HasAPinnedEncoding) {
    const Bytes bytes = model_bytes({1, 3, 1, 2, 2, 0, 2, 0, 0x80, 0x80, 0xfc, 0x0f, 3, 1, 1, 0});
    EXPECT_EQ(encode_model(hook()), bytes);
    EXPECT_EQ(decode_model(bytes), hook());
    EXPECT_EQ(make_model({{{2, 0, 0}, red}, {{0, 0, 0}, red}, {{0, 0, -1}, red}, {{2, 0, 0}, 0}}), hook());
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        EXPECT_THAT(error_of([&] { decode_model(std::span(bytes).first(size)); }), HasSubstr("damaged"));
    }
}

TEST(Model, RefusesWhatItWouldNotWrite) {
    const auto error = [](std::initializer_list<int> bytes) {
        return error_of([&] { decode_model(model_bytes(bytes)); });
    };
    EXPECT_EQ(error({1, 1, 1, 2, 1, 0, 2, 0, 0}), "no error");
    EXPECT_THAT(error({2, 1, 1, 2, 1, 0, 2, 0, 0}), HasSubstr("newer retick"));
    EXPECT_THAT(error({1, 0xff, 0x7f, 1, 2, 1, 0, 2, 0, 0}), HasSubstr("its size is out of range"));
    EXPECT_THAT(error({1, 2, 1, 2, 1, 0, 2, 0, 0}), HasSubstr("does not fit"));
    EXPECT_THAT(error({1, 1, 1, 2, 1, 2, 1, 0, 0}), HasSubstr("position"));
    EXPECT_THAT(error({1, 1, 1, 2, 1, 0, 3, 0, 0}), HasSubstr("height"));
    EXPECT_THAT(error({1, 1, 1, 2, 1, 0, 2, 1, 0}), HasSubstr("index"));
    EXPECT_THAT(error({1, 1, 1, 2, 1, 0, 2, 0, 5}), HasSubstr("colour"));
    EXPECT_THAT(error({1, 1, 1, 2, 1, 0, 2, 0, 0, 0}), HasSubstr("shortest"));
    EXPECT_THAT(error({1, 1, 1, 2, 2, 0, 1, 0, 0, 0, 1, 0}), HasSubstr("shortest"));
}

}  // namespace
}  // namespace retick::terrain
