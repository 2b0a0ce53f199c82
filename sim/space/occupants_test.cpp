#include "sim/space/occupants.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "sim/space/flood_fill.hpp"
#include "sim/space/occupant_watch.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::space {
namespace {

using testing::ElementsAre;

struct Crate {
    Vec3 at;
    Vec3 size;
    Vec3 velocity;
    Fixed heat;
    Fixed wetness;

    static void columns(Columns<Crate>& add) {
        add("at", &Crate::at);
        add("size", &Crate::size);
        add("velocity", &Crate::velocity);
        add("heat", &Crate::heat);
        add("wetness", &Crate::wetness);
    }
};
constexpr Table<Crate> crates{"yard.crates"};

/// What the test wants done in the next step, and how often a crate has been described.
std::function<void(Tick&)> yard_script;
int descriptions = 0;

class Yard final : public System {
public:
    static constexpr SystemInfo info{.name = "yard", .always_on = true};

    explicit Yard(Setup& setup) {
        setup.owns(crates, "");
        const auto describe = [](const View&, RowId, const Crate& crate) {
            ++descriptions;
            return Occupant{.bounds = {crate.at, crate.at + crate.size}, .mass_g = 2000};
        };
        const Responses responses{
            .push =
                [](Tick& tick, RowId id, const Impulse& impulse) {
                    tick.write(crates).edit(id).velocity += impulse.velocity_gain(tick.world(), 2000);
                },
            .heat = [](Tick& tick, RowId id, Fixed amount) { tick.write(crates).edit(id).heat += amount; },
            .wet = [](Tick& tick, RowId id, Fixed amount) { tick.write(crates).edit(id).wetness += amount; }};
        publish(setup, crates, {.noun = "crate", .describe = describe, .responses = responses});
    }
    void step(Tick& tick) const override { yard_script(tick); }
};

struct Depot : Sandbox {
    Depot() : Sandbox("world.size = [128, 128, 128]", {.threads = 1}, {system_type<Yard>()}) { build(); }

    void act(std::function<void(Tick&)> script) {
        yard_script = std::move(script);
        run(1);
    }
    void add(Int3 at, Int3 size) {
        act([&](Tick& tick) { tick.write(crates).insert({Vec3::corner_of(at), Vec3::corner_of(size)}); });
    }
    const Crate& crate(RowId id) const { return *view().read(crates).find(id); }
};

TEST(OccupantWatches, NameWhatHasChangedOnce) {
    Depot depot;
    OccupantWatch watch;
    const auto changed = [&] {
        const auto kinds = occupant_kinds(depot.view());
        return watch.changed_rows(depot.view(), *std::ranges::find(kinds, "crate", &OccupantKind::noun));
    };
    // No row has slot 0, so the last of these is alone in its block.
    for (int crate = 0; crate < block_rows; ++crate) depot.add({crate, 0, 0}, {1, 1, 1});
    EXPECT_THAT(changed(), testing::Optional(testing::SizeIs(block_rows)));
    depot.act([](Tick&) {});
    EXPECT_EQ(changed(), std::nullopt);
    const RowId last = block_rows;
    depot.act([&](Tick& tick) { tick.write(crates).edit(last).heat = Fixed::whole(1); });
    EXPECT_THAT(changed(), testing::Optional(ElementsAre(last)));
    depot.act([&](Tick& tick) { tick.write(crates).erase(last); });
    EXPECT_THAT(changed(), testing::Optional(testing::IsEmpty()));
}

Vec3 anywhere(Random random, int side) {
    const auto part = [&](int key) { return random.with(key).between(Fixed{}, Fixed::whole(side)); };
    return {part(0), part(1), part(2)};
}

std::vector<RowId> rows_of(const std::vector<const Occupant*>& occupants) {
    std::vector<RowId> rows;
    for (const Occupant* occupant : occupants) rows.push_back(occupant->id.row);
    return rows;
}

void shuffle_crates(Tick& tick) {
    const auto rows = tick.write(crates);
    const Random random = tick.random("shuffle");
    for (int count = random.below(12); count > 0; --count)
        rows.insert({anywhere(random.with(count), 100), anywhere(random.with(-count), 20)});
    // Now and then nearly all go, so that whole blocks are freed.
    const int odds = tick.number() % 40 == 0 ? 19 : 1;
    for (const RowId id : rows.ids()) {
        const int luck = random.with(id).with(1).below(20);
        if (luck < odds) {
            rows.erase(id);
        } else if (luck == 19) {
            rows.edit(id).at = anywhere(random.with(id).with(2), 100);
        }
    }
}

TEST(Occupants, FindWhatAScanFindsThroughAnyHistory) {
    Depot depot;
    std::optional<Snapshot> past;
    for (int round = 0; round < 150; ++round) {
        depot.act(shuffle_crates);
        if (round == 50) past = depot.snapshot();
        if (round == 100) depot.restore(*past);
        if (round == 130) depot.drop_caches();

        const Random random = Random(1, "queries").with(round);
        const Aabb box{anywhere(random.with(0), 70), anywhere(random.with(0), 70) + anywhere(random.with(1), 50)};
        const Ray ray{anywhere(random.with(2), 120), anywhere(random.with(3), 120)};
        std::vector<RowId> within;
        std::vector<RowId> close;
        std::optional<Fixed> first;
        depot.view().read(crates).for_each([&](RowId id, const Crate& crate) {
            const Aabb bounds{crate.at, crate.at + crate.size};
            if (bounds.overlaps(box)) within.push_back(id);
            if (length(bounds.nearest_to(box.low) - box.low) < Fixed::whole(25)) close.push_back(id);
            if (const auto entry = entry_into(bounds, ray))
                first = std::min(first.value_or(Fixed::whole(999)), length(entry->point - ray.from));
        });
        const Occupants occupants(depot.view());
        ASSERT_EQ(rows_of(occupants.all()), depot.view().read(crates).ids()) << round;
        ASSERT_EQ(rows_of(occupants.in(box)), within) << round;
        ASSERT_EQ(rows_of(occupants.near(box.low, Fixed::whole(25))), close) << round;
        const auto hit = occupants.raycast(ray);
        ASSERT_EQ(hit ? std::optional(hit->distance) : std::nullopt, first) << round;
    }
}

TEST(Occupants, OnlyWhatChangedIsDescribedAgain) {
    Depot depot;
    depot.act([](Tick& tick) {
        for (int count = 0; count < 2000; ++count)
            tick.write(crates).insert({anywhere(tick.random("").with(count), 100), Vec3::corner_of({1, 1, 1})});
    });
    EXPECT_EQ(Occupants(depot.view()).all().size(), 2000);
    descriptions = 0;
    for (int round = 0; round < 10; ++round) {
        depot.act([](Tick& tick) { tick.write(crates).edit(777).at.z += Fixed::whole(1); });
        EXPECT_EQ(Occupants(depot.view()).find(OccupantId::of(crates, 777))->bounds.low, depot.crate(777).at);
    }
    EXPECT_EQ(descriptions, 10);
}

TEST(Occupants, SeeAWriteThroughAReferenceThatWasTakenBeforeTheLastLook) {
    Depot depot;
    depot.add({0, 0, 0}, {1, 1, 1});
    depot.act([](Tick& tick) {
        Crate& crate = tick.write(crates).edit(1);
        EXPECT_NE(Occupants(tick).at(Vec3::centre_of({0, 0, 0})), nullptr);
        crate.at = Vec3::corner_of({9, 9, 9});
    });
    EXPECT_NE(Occupants(depot.view()).at(Vec3::centre_of({9, 9, 9})), nullptr);
}

TEST(Occupants, AStaleIdFindsNothingAndItsRequestsAreLost) {
    Depot depot;
    depot.add({0, 0, 0}, {1, 1, 1});
    const OccupantId id = OccupantId::of(crates, 1);
    EXPECT_EQ(Occupants(depot.view()).noun_of(id), "crate");
    depot.act([&](Tick& tick) {
        tick.send(Impulse{id, {}, Vec3::corner_of({1, 0, 0})});
        tick.write(crates).erase(1);
    });
    EXPECT_EQ(Occupants(depot.view()).find(id), nullptr);
}

TEST(Requests, ReachTheOwnerByIdOrByPlace) {
    Depot depot;
    depot.add({10, 10, 10}, {2, 2, 2});
    depot.add({40, 10, 10}, {2, 2, 2});
    depot.act([](Tick& tick) {
        // 6 N·s on 2 kg is 3 m/s, which is one voxel of 5 cm a tick.
        tick.send(Impulse{OccupantId::of(crates, 2), {}, Vec3::corner_of({0, 6, 0})});
        tick.send(Heat{.place = {{11, 11, 11}, {20, 20, 20}}, .amount = Fixed::ratio(1, 2)});
        tick.send(Wet{.target = OccupantId::of(crates, 2)});
    });
    EXPECT_EQ(depot.crate(1).velocity, Vec3{});
    EXPECT_EQ(depot.crate(2).velocity, Vec3::corner_of({0, 1, 0}));
    EXPECT_EQ(depot.crate(1).heat, Fixed::ratio(1, 2));
    EXPECT_EQ(depot.crate(2).heat, Fixed{});
    EXPECT_EQ(depot.crate(1).wetness, Fixed{});
    EXPECT_EQ(depot.crate(2).wetness, Fixed::whole(1));
}

TEST(Requests, ABlastThrowsWhatIsWithinItsRadiusByTheInverseSquare) {
    Depot depot;
    for (const Int3 at : {Int3{59, 49, 49}, Int3{49, 29, 49}, Int3{49, 49, 90}}) depot.add(at, {2, 2, 2});
    depot.act([](Tick& tick) { tick.send(Blast{Vec3::corner_of({50, 50, 50}), Fixed::whole(30), 600}); });
    // Four faces at 10 voxels catch 24 N·s, and at 20 a quarter of that.
    EXPECT_EQ(depot.crate(1).velocity, Vec3::corner_of({4, 0, 0}));
    EXPECT_EQ(depot.crate(2).velocity, Vec3::corner_of({0, -1, 0}));
    EXPECT_EQ(depot.crate(3).velocity, Vec3{});
}

TEST(Occupant, ATurnedShapeIsMetWhereItsCellsAre) {
    // An L of half-voxel cells, turned to face north.
    const auto shape = std::make_shared<VoxelShape>(
        VoxelShape{Box::of_size({8, 8, 2}), Fixed::ratio(1, 2),
                   [](Int3 cell) { return terrain::Voxel{static_cast<MaterialId>(cell.x < 2 || cell.y < 2)}; }});
    const Pose pose = Pose{Vec3::corner_of({10, 10, 0})}.turned(Fixed::ratio(1, 4));
    const Occupant corner{.bounds = pose.bounds_of(shape->bounds()), .pose = pose, .shape = shape};
    EXPECT_EQ(corner.bounds, Aabb::of({{6, 10, 0}, {9, 13, 0}}));
    EXPECT_TRUE(corner.contains(Vec3::centre_of({9, 13, 0})));
    EXPECT_FALSE(corner.contains(Vec3::centre_of({7, 12, 0})));

    const auto hit = corner.hit_by({Vec3::centre_of({0, 12, 0}), Vec3::centre_of({100, 12, 0})});
    ASSERT_TRUE(hit);
    EXPECT_EQ(hit->distance, Fixed::ratio(17, 2));
    EXPECT_EQ(hit->normal, Vec3::corner_of({-1, 0, 0}));
    EXPECT_FALSE(corner.hit_by({Vec3::centre_of({7, 12, 9}), Vec3::centre_of({7, 12, -9})}));
}

TEST(Ray, WalksFromFaceToFaceThroughJustTheCellsThatItCrosses) {
    const Box bounds{{2, 2, 2}, {11, 11, 11}};
    for (int round = 0; round < 300; ++round) {
        const Random random = Random(2, "rays").with(round);
        const Ray ray{anywhere(random.with(0), 14), anywhere(random.with(1), 14)};
        std::vector<Int3> walked;
        walk_cells(ray, bounds, [&](Int3 cell, const Crossing& crossing) {
            if (!walked.empty()) {
                EXPECT_EQ(cell + crossing.normal, walked.back());
            }
            walked.push_back(cell);
            return false;
        });
        std::vector<Int3> crossed;
        bounds.for_each([&](Int3 cell) {
            if (entry_into(Aabb::of_voxel(cell), ray)) crossed.push_back(cell);
        });
        std::ranges::sort(walked);
        ASSERT_EQ(walked, crossed) << round;
    }
}

TEST(Ray, CannotSlipThroughADiagonalWall) {
    const auto is_wall = [](Int3 cell, const Crossing&) { return cell.x + cell.y == 5; };
    EXPECT_TRUE(walk_cells({Vec3::centre_of({0, 0, 0}), Vec3::centre_of({7, 7, 0})}, Box::of_size({8, 8, 1}), is_wall));
}

TEST(FloodFill, TakesWhatFacesJoinUpToItsLimit) {
    const auto belongs = [](Int3 at) {
        return std::abs(at.x) + std::abs(at.y) + std::abs(at.z) <= 2 || at == Int3{2, 1, 1};
    };
    EXPECT_EQ(connected_voxels({}, belongs, 1000).size(), 25);
    EXPECT_EQ(connected_voxels({}, belongs, 7).back(), (Int3{0, 0, -1}));
    EXPECT_TRUE(connected_voxels({9, 9, 9}, belongs, 1000).empty());
}

TEST(FloodFill, GoesOnFromTheOldestOrTheNewest) {
    std::vector<int> reached;
    std::vector<int> visited;
    const auto spread = [&](int node) {
        visited.push_back(node);
        if (node < 4) reached.insert(reached.end(), {2 * node, 2 * node + 1});
        return node != 5;
    };
    EXPECT_FALSE(flood_fill(reached = {1}, spread));
    EXPECT_THAT(std::exchange(visited, {}), ElementsAre(1, 2, 3, 4, 5));
    EXPECT_FALSE(flood_fill<FillOrder::depth_first>(reached = {1}, spread));
    EXPECT_THAT(visited, ElementsAre(1, 3, 7, 6, 2, 5));
}

}  // namespace
}  // namespace retick::space
