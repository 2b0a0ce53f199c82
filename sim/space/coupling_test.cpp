#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "sim/space/falling.hpp"
#include "sim/space/fluids.hpp"
#include "sim/space/space.hpp"
#include "sim/space/waterline.hpp"
#include "sim/testing/sandbox.hpp"

// What the contract does for a system that says no more than where its things are, and how they answer a push.

namespace retick::space::coupling_test {
namespace {

using precise::Real;
using precise::Vector;

struct Bale {
    Vec3 position;
    Vec3 velocity;
    std::int32_t mass_g = 0;

    /// It is 20 cm on a side, which is 8 litres.
    Aabb bounds() const { return Aabb::standing(position, Vec3::of(Int3{4, 4, 4})); }
    static void columns(Columns<Bale>& add) {
        add("position", &Bale::position);
        add("velocity", &Bale::velocity);
        add("mass_g", &Bale::mass_g);
    }
};
constexpr Table<Bale> bales{"farm.bales"};

class Farm final : public System {
public:
    static constexpr SystemInfo info{.name = "farm", .phase = Phase::life, .always_on = true};

    explicit Farm(Setup& setup) {
        setup.owns(bales, "");
        setup.command(
            {"farm.drop",
             "",
             {Parameter::point("at", ""), Parameter::integer("grams", 1, 1'000'000, "", "")},
             [](Tick& tick, const Value& arguments) {
                 tick.write(bales).insert({Vec3::corner_of(arguments["at"].point()), {}, arguments["grams"].int32()});
             }});
        const auto describe = [](const View&, RowId, const Bale& bale) {
            return Occupant{.bounds = bale.bounds(), .velocity = bale.velocity, .mass_g = bale.mass_g};
        };
        const auto push = [](Tick& tick, RowId id, const Impulse& impulse) {
            Bale& bale = tick.write(bales).edit(id);
            bale.velocity += impulse.velocity_gain(tick.world(), bale.mass_g);
        };
        publish(setup, bales, {.noun = "bale", .describe = describe, .responses = {.push = push}});
    }

    void step(Tick& tick) const override {
        const Space space(tick);
        for (const RowId id : tick.read(bales).ids()) {
            Bale bale = *tick.read(bales).find(id);
            bale.velocity.z -= gravity_per_tick(tick.world());
            const Sweep went = space.sweep(bale.bounds(), bale.velocity, {.self = OccupantId::of(bales, id)});
            tick.write(bales).set(id, {went.end, went.slide(bale.velocity), bale.mass_g});
        }
    }
};

struct Farmyard : Sandbox {
    explicit Farmyard(const std::string& config)
        : Sandbox(config, {.threads = 1}, built_in_systems_and(system_type<Farm>())) {}

    const Bale& bale(RowId id = 1) const { return *view().read(bales).find(id); }
};

std::string drop(Int3 at, int grams) {
    return fmt::format("{{do = 'farm.drop', at = {}, grams = {}}}", Value(at).to_string(), grams);
}

double number_of(Real value) {
    return static_cast<double>(value.raw) / Real::unit;
}

double number_of(Fixed value) {
    return number_of(Real::of(value));
}

TEST(AnyThing, FloatsAtItsDraughtOrSinks) {
    Farmyard box("systems = ['water']\nworld.size = [32, 16, 24]");
    box.build({"{do = 'pour', box = [[0, 0, 0], [31, 15, 9]]}", drop({8, 8, 12}, 2000), drop({24, 8, 12}, 12'000)});
    box.run(600);
    EXPECT_NEAR(box.measure("{of = 'water.level', at = [16, 1]}") - number_of(box.bale().position.z), 1, 0.05);
    EXPECT_EQ(box.bale(2).position.z, Fixed{});
}

TEST(AnyThing, GoesWithACurrent) {
    Farmyard box("systems = ['water']\nworld.size = [256, 12, 16]");
    box.build({"{do = 'pour', box = [[0, 0, 0], [127, 11, 9]]}", "{do = 'pour', box = [[128, 0, 0], [255, 11, 4]]}",
               drop({118, 6, 8}, 4000)});
    box.run(120);
    // Stoker's solution for a step from 0.5 m to 0.25 m.
    EXPECT_NEAR(number_of(box.bale().velocity.x) * 0.05 * ticks_per_second, 0.65, 0.15);
}

TEST(AnyThing, IsBlownIfItIsLight) {
    Farmyard box("systems = ['sky']\nworld.size = [256, 32, 16]");
    box.build(
        {"{do = 'weather', mood = 'clear', wind = [5, 0], ease = 0}", drop({8, 8, 0}, 20), drop({8, 24, 0}, 12'000)});
    box.run(90);
    EXPECT_NEAR(number_of(box.bale().velocity.x) * 0.05 * ticks_per_second, box.measure("{of = 'sky.wind'}"), 1.2);
    EXPECT_EQ(box.bale(2).position.x, Fixed::whole(8));
}

TEST(AnyThing, LoadsARaftACrateAndWeakGround) {
    Farmyard box("systems = ['water', 'bodies', 'motion']\nworld.size = [64, 24, 32]\nwater.damping = 4");
    box.build({"{do = 'fill', box = [[24, 0, 0], [63, 23, 9]], material = 'stone'}",
               "{do = 'fill', box = [[44, 0, 9], [63, 23, 9]], material = 'glass'}",
               "{do = 'pour', box = [[0, 0, 0], [23, 23, 5]]}",
               "{do = 'body', name = 'raft', box = [[4, 4, 5], [19, 19, 8]], material = 'rubber'}",
               "{do = 'entity', kind = 'crate', at = [34, 12, 10]}", drop({12, 12, 9}, 16'000),
               drop({34, 12, 20}, 5000), drop({54, 6, 10}, 79'000), drop({54, 18, 10}, 81'000)});
    box.run(480);
    const double keel = box.measure("{of = 'body.z', body = 'raft'}") - 2;
    EXPECT_NEAR(box.measure("{of = 'water.level', at = [1, 1]}") - keel, 4 * 0.3 + 0.5, 0.1);
    EXPECT_EQ(box.measure("{of = 'entity.load', id = 1}"), 5);
    // Glass bears 2,000 kg/m², which is 80 kg under a bale.
    EXPECT_EQ(box.bale(3).position.z, Fixed::whole(10));
    EXPECT_EQ(box.bale(4).position.z, Fixed::whole(9));
}

TEST(Fluids, PushADamWithTheHydrostaticThrust) {
    for (const int below : {0, 4}) {
        Sandbox box("systems = ['water']\nworld.size = [32, 8, 16]");
        std::vector<std::string> commands{"{do = 'pour', box = [[0, 0, 0], [15, 7, 9]]}"};
        if (below > 0) commands.emplace_back("{do = 'pour', box = [[20, 0, 0], [31, 7, 3]]}");
        box.build(commands);
        const Fluids fluids(box.view());
        const Aabb dam = Aabb::of({{16, 0, 0}, {19, 7, 11}});
        const FluidForces forces =
            fluids.on(Hull::of_box(Vector::of(dam.size()), 4), {.bounds = dam, .centre = Vector::of(dam.middle())});
        // ρg(h₁² - h₂²)/2 for each unit of width, over the mass of that width.
        EXPECT_NEAR(number_of(forces.acceleration.x / fluids.gravity()), (100.0 - below * below) / 2 / (4 * 12), 0.01);
    }
}

TEST(Fluids, RightARaftWithTheMomentOfItsMetacentre) {
    Sandbox box("systems = ['water']\nworld.size = [48, 48, 24]");
    box.build({"{do = 'pour', box = [[0, 0, 0], [47, 47, 9]]}"});
    const Fluids fluids(box.view());
    const Pose pose = Pose{Vec3::of(Int3{24, 24, 10})}.turned({}, Fixed::ratio(1, 200));
    const Aabb local = Aabb::around({}, Vec3::of(Int3{10, 10, 2}));
    const FluidForces forces =
        fluids.on(Hull::of_box(Vector::of(local.size()), 4),
                  {.bounds = pose.bounds_of(local),
                   .centre = Vector::of(pose.origin),
                   .axes = transposed(precise::Matrix{{Vector::of(pose.x), Vector::of(pose.y), Vector::of(pose.z)}}),
                   .density = precise::one / 2});
    // GM = B²/12T - BG, for a beam of 20 and a draught of 2.
    const double arm = (400.0 / 24 - 1) * std::sin(6.2832 / 200);
    EXPECT_NEAR(number_of(forces.lift), 1, 0.01);
    EXPECT_NEAR(number_of(forces.torque.y / fluids.gravity()), arm, 0.08 * arm);
}

TEST(Waterline, IgnoresAPuddleOnTheBankAndAPondBehindAWall) {
    Sandbox box("systems = ['water']\nworld.size = [32, 8, 16]");
    box.build({"{do = 'fill', box = [[0, 0, 0], [7, 7, 5]], material = 'stone'}",
               "{do = 'fill', box = [[12, 0, 0], [12, 7, 11]], material = 'stone'}",
               "{do = 'pour', box = [[0, 0, 6], [7, 7, 6]]}", "{do = 'pour', box = [[13, 0, 0], [31, 7, 9]]}"});
    const Media media(box.view());
    EXPECT_FALSE(Waterline::around(media.water(), box.view().world().bounds(), Aabb::of({{8, 2, 0}, {11, 5, 3}})));
}

TEST(Hull, FindsTheHollowOfACupAndOfASealedBoxButNotOfAnArch) {
    const auto hollow_of = [](const Box& cut) {
        std::vector<Int3> cells;
        Box::of_size({6, 6, 6}).for_each([&](Int3 cell) {
            if (!cut.contains(cell)) cells.push_back(cell);
        });
        const Hull hull = Hull::of_cells(cells, precise::one);
        Real share;
        for (const Hull::Block& block : hull.hollows) share += block.share;
        return std::pair(std::lround(number_of(share * hull.volume)), hull.rim.size());
    };
    EXPECT_THAT(hollow_of({{1, 1, 1}, {4, 4, 5}}), testing::Pair(80, 4));
    EXPECT_THAT(hollow_of({{1, 1, 1}, {4, 4, 4}}), testing::Pair(64, 0));
    EXPECT_THAT(hollow_of({{1, 1, 0}, {4, 4, 4}}), testing::Pair(0, 0));
}

}  // namespace
}  // namespace retick::space::coupling_test
