#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/systems/bodies/store.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

// Random mechanisms of all kinds of joints, and what must hold of every one.

namespace retick::bodies {
namespace {

double double_of(Real value) {
    return static_cast<double>(value.raw) / Real::unit;
}

/// The keys of a joint of any kind but a rope, perhaps with stops or a brake.
std::string random_kind(Random random) {
    const char axis = "xyz"[random.with(1).below(3)];
    const char* brake = random.with(2).below(3) == 0 ? ", motor_max = 0.5" : "";
    switch (random.below(5)) {
        case 0: return "kind = 'fixed'";
        case 1: return "kind = 'ball'";
        case 2: return fmt::format("kind = 'slider', axis = '{}', min = -0.1, max = 0.15{}", axis, brake);
        case 3: return fmt::format("kind = 'hinge', axis = '{}', min = -40, max = 70{}", axis, brake);
        default: return fmt::format("kind = 'hinge', axis = '{}'{}", axis, brake);
    }
}

/// A grid of cubes with joints between most neighbours, so with branches and loops. Some hang from the world.
std::vector<std::string> random_mechanism(Random random) {
    const Int3 size{random.with(1).between(2, 5), random.with(2).between(1, 2), random.with(3).between(1, 2)};
    const auto name_of = [](Int3 at) { return fmt::format("{}_{}_{}", at.x, at.y, at.z); };
    std::vector<std::string> commands;
    Box::of_size(size).for_each([&](Int3 at) {
        const Random own = random.at(at);
        const Int3 low = Int3{22, 12, 20} + at * 4;
        const auto speed = [&](int key) { return own.with(key).between(-2, 2); };
        commands.push_back(block(name_of(at), {low, low + Int3{2, 2, 2}},
                                 std::array{"wood", "metal", "concrete", "glass"}[own.below(4)],
                                 fmt::format(", velocity = [{}, {}, {}]", speed(1), speed(2), speed(3))));
        const Int3 middle = low + Int3{1, 1, 1};
        for (const Int3 step : {Int3{1, 0, 0}, Int3{0, 1, 0}, Int3{0, 0, 1}}) {
            if (!Box::of_size(size).contains(at - step) || own.at(step).with(4).below(4) == 0) continue;
            commands.push_back(fmt::format("{{do = 'joint', box = {}, body = '{}', to = '{}', {}}}",
                                           Value(Box{middle - step * 3, middle - step}).to_string(), name_of(at),
                                           name_of(at - step), random_kind(own.at(step))));
        }
        if (own.with(5).below(8) == 0)
            commands.push_back(fmt::format("{{do = 'joint', box = {}, body = '{}', {}}}",
                                           Value(Box{middle, middle}).to_string(), name_of(at),
                                           random_kind(own.with(6))));
    });
    return commands;
}

double energy_in(const View& view) {
    double energy = 0;
    view.read(body_table).for_each([&](RowId id, const Body& body) {
        const Shape& shape = *shape_of_body(view, id);
        const Vector spin = transposed(body.rotation.matrix()) * body.spin;
        energy += double_of(shape.mass) *
                  double_of((dot(body.velocity, body.velocity) + dot(spin, shape.inertia * spin)) / 2 +
                            view.shared<Rules>().gravity * body.position.z);
    });
    return energy;
}

/// In voxels: how far the anchors of any joint are from where it holds them.
double widest_opening(const View& view) {
    Real widest;
    view.read(joint_table).for_each([&](RowId /*id*/, const Joint& joint) {
        std::array<Vector, 2> anchors = joint.anchors;
        Vector axis = joint.axis;
        for (int end = 0; end < 2; ++end) {
            const Body* body = view.read(body_table).find(joint.ends[end]);
            if (body == nullptr) continue;
            const Matrix axes = body->rotation.matrix();
            anchors[end] = body->position + axes * (anchors[end] - shape_of_body(view, joint.ends[end])->centre);
            if (end == 1) axis = axes * axis;
        }
        Vector apart = anchors[0] - anchors[1];
        if (joint.kind == JointKind::slider)
            apart -= axis * std::clamp(dot(apart, axis), joint.stops[0], joint.stops[1]);
        widest = larger(widest, length(apart));
    });
    return double_of(widest);
}

TEST(BodiesMechanisms, AnyMechanismHoldsTogetherAndGainsNoEnergy) {
    for (int seed = 0; seed < 30; ++seed) {
        Sandbox box =
            yard(fmt::format("bodies.fracture = false\nworld.voxel = {}", std::array{0.05, 0.02, 0.25}[seed % 3]));
        const std::vector<std::string> commands = random_mechanism(Random(seed, "mechanism"));
        ASSERT_THAT(box.build(commands), testing::IsEmpty()) << seed;
        const double start = energy_in(box.view());
        double energy = 0;
        double opening = 0;
        for (int tick = 0; tick < 90; ++tick) {
            box.run(1);
            energy = std::max(energy, energy_in(box.view()));
            opening = std::max(opening, widest_opening(box.view()));
        }
        EXPECT_LT(energy / start, 1.01) << seed;
        // A hard landing or a whiplash opens a joint for a moment, by less than half a voxel.
        EXPECT_LT(opening, 0.5) << seed;
    }
}

TEST(BodiesMechanisms, OneThatIsBlownApartLosesNoMatterAndIsTheSameAfterARestore) {
    for (int seed = 0; seed < 8; ++seed) {
        std::array boxes{yard(), yard("", {.threads = 2})};
        for (Sandbox& box : boxes) {
            box.build(random_mechanism(Random(seed, "mechanism")));
            box.input({"{do = 'explode', at = [26, 14, 19], power = 20}"});
        }
        const Snapshot blown = boxes[1].snapshot();
        boxes[1].run(5);
        boxes[1].restore(blown);
        boxes[1].drop_caches();
        for (Sandbox& box : boxes) box.run(20);
        EXPECT_EQ(boxes[0].state_hash(), boxes[1].state_hash()) << seed;
        EXPECT_GT(of_all(boxes[0], "broken"), 0) << seed;
        EXPECT_EQ(boxes[0].measure("{of = 'ledger.error'}"), 0) << seed;
    }
}

}  // namespace
}  // namespace retick::bodies
