#include "sim/systems/bodies/joining.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "sim/systems/bodies/store.hpp"

namespace retick::bodies {
namespace {

/// In degrees. A stop at half a turn could not be told from the one on the other side.
constexpr int stop_angle_max = 175;
/// In m/s².
constexpr int motor_acceleration = 500;

/// In the order of JointKind.
const std::vector<std::string> joint_kind_names{"fixed", "hinge", "ball", "slider", "rope"};

JointKind joint_kind_of(const Value& arguments) {
    return static_cast<JointKind>(std::ranges::find(joint_kind_names, arguments["kind"].text()) -
                                  joint_kind_names.begin());
}

/// Where each end of a joint is made fast.
std::array<Box, 2> regions_of(const Value& arguments) {
    return {arguments["box"].box(), arguments[arguments.has("end") ? "end" : "box"].box()};
}

/// Fills in one end of a joint. False if the body has no cell in the region.
bool attach(const Store& store, RowId id, const Box& region, int end, Joint& joint) {
    const Body& body = *store.bodies.find(id);
    const Shape& shape = *store.shape(id);
    const Matrix axes = body.rotation.matrix();
    Box patch;
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Int3 at = shape.cells[cell].at();
        if (region.contains((body.position + axes * shape.arm(cell)).cell())) patch = patch.joined({at, at});
    }
    if (patch.empty()) return false;
    joint.ends[end] = id;
    joint.patches[end] = Extent::of(patch);
    joint.anchors[end] = transposed(axes) * (Vector::middle_of(region) - body.position) + shape.centre;
    return true;
}

/// Finds a joint's bodies by their names, or else as the first in each end's region. Returns why it cannot.
std::string find_ends(const Store& store, const Value& arguments, Joint& joint) {
    const std::array<Box, 2> regions = regions_of(arguments);
    int end = 0;
    for (const char* key : {"body", "to"}) {
        if (!arguments.has(key)) continue;
        const RowId id = body_named(store.tick, arguments[key].text());
        if (id == 0) return fmt::format("no body is named {}", arguments[key].to_string());
        if (id == joint.ends[0]) return "a body cannot be joined to itself";
        if (!attach(store, id, regions[end], end, joint))
            return fmt::format("{} has no voxel in the box; widen it", arguments[key].to_string());
        ++end;
    }
    if (end > 0) return "";
    for (; end < 2; ++end) {
        for (const RowId id : store.bodies_in(regions[end])) {
            if (id != joint.ends[0] && attach(store, id, regions[end], end, joint)) break;
        }
        if (joint.ends[0] == 0) return "no body has a voxel in the box";
    }
    return "";
}

/// What gives the heavier of a joint's bodies `motor_acceleration`, at its rim if it turns. Without any limit a motor
/// would drive a body through whatever stands in its way.
Real usual_motor_max(const Store& store, const Joint& joint) {
    const Real gain = store.rules.speed(motor_acceleration) / Rules::substeps_per_second;
    Real most;
    for (const RowId id : joint.ends) {
        if (id == 0 || store.bodies.find(id)->hold == Hold::fixed) continue;
        const Shape& shape = *store.shape(id);
        most = larger(most, capped_product(shape.mass, joint.kind == JointKind::hinge ? gain * shape.radius : gain));
    }
    return most;
}

/// Sets the stops and the motor of a joint that has its ends.
void set_travel(const Store& store, const Value& arguments, Joint& joint) {
    const Rules& rules = store.rules;
    const bool turns = joint.kind == JointKind::hinge;
    const auto voxels = [&](const char* key) {
        return Real::of(arguments[key].number()) / Real::of(rules.world.voxel);
    };
    if (joint.kind == JointKind::rope) {
        const std::array<Box, 2> regions = regions_of(arguments);
        joint.has_stops[1] = 1;
        joint.stops[1] = arguments.has("length")
                             ? voxels("length")
                             : length(Vector::middle_of(regions[0]) - Vector::middle_of(regions[1]));
        return;
    }
    for (int end = 0; end < 2; ++end) {
        const char* key = end == 0 ? "min" : "max";
        if (!arguments.has(key)) continue;
        joint.has_stops[end] = 1;
        joint.stops[end] = turns ? Rotation::of_degrees(arguments[key].number(), 0, 0).axis.x : voxels(key);
    }
    if (!arguments.has("motor_speed") && !arguments.has("motor_max")) return;
    const Decimal speed = arguments.has("motor_speed") ? arguments["motor_speed"].number() : Decimal();
    joint.motor_speed = turns ? within(Real::of(speed) / Rules::substeps_per_second, spin_max)
                              : within(rules.speed(speed), rules.speed_max);
    joint.motor_max = usual_motor_max(store, joint);
    if (!arguments.has("motor_max")) return;
    const Decimal most = arguments["motor_max"].number();
    joint.motor_max = turns ? rules.torque(most) : rules.force(most);
}

void make_joint(Tick& tick, const Value& arguments) {
    const Store store(tick);
    const auto limit = [&](const char* key, auto convert) {
        return arguments.has(key) ? std::max((store.rules.*convert)(arguments[key].number()), Real{1}) : zero;
    };
    Joint joint{.anchors = {Vector{}, Vector::middle_of(regions_of(arguments)[1])},
                .impulse_max = limit("force_max", &Rules::force),
                .twist_max = limit("torque_max", &Rules::torque),
                .kind = joint_kind_of(arguments),
                .made_at = store.now()};
    const std::string obstacle = find_ends(store, arguments, joint);
    if (!obstacle.empty()) return tick.decline(obstacle);
    set_travel(store, arguments, joint);
    const Rotation to_second = joint.ends[1] != 0 ? store.bodies.find(joint.ends[1])->rotation.inverse() : Rotation{};
    joint.rest = to_second * store.bodies.find(joint.ends[0])->rotation;
    joint.axis = to_second.matrix() * Vector::along(arguments["axis"].text().front() - 'x');
    if (store.joints.try_insert(joint) == 0) return tick.decline("there are too many joints");
    for (const RowId end : joint.ends) store.wake(end);
}

void check_joint(const View& /*view*/, const Value& arguments) {
    const JointKind kind = joint_kind_of(arguments);
    const auto only_for = [&](const char* key, bool fits, const char* kinds) {
        if (arguments.has(key) && !fits)
            arguments[key].refuse(fmt::format("joint: {}: only {} has this; set kind, or leave it out", key, kinds));
    };
    for (const char* key : {"min", "max", "motor_speed", "motor_max"})
        only_for(key, kind == JointKind::hinge || kind == JointKind::slider, "a hinge or a slider");
    for (const char* key : {"end", "length"}) only_for(key, kind == JointKind::rope, "a rope");
    if (kind == JointKind::rope && !arguments.has("end"))
        arguments["kind"].refuse("joint: a rope has two ends; give the box of the second as end");
    for (const char* key : {"min", "max"}) {
        if (kind == JointKind::hinge && arguments.has(key) &&
            (arguments[key].number() < -stop_angle_max || arguments[key].number() > stop_angle_max))
            arguments[key].refuse(
                fmt::format("joint: {}: a hinge stops within {} degrees of its start", key, stop_angle_max));
    }
    if (arguments.has("min") && arguments.has("max") && arguments["min"].number() > arguments["max"].number())
        arguments["min"].refuse("joint: min is above max; swap them");
}

}  // namespace

void declare_joining(Setup& setup) {
    constexpr std::int64_t most = 1000000000;
    setup.command(
        {.name = "joint",
         .about = "Joins two bodies, or one body and the world, until too great a load breaks the joint",
         .parameters =
             {Parameter::box("box", "the voxels that bear its load; its middle is the pivot"),
              Parameter::text("body", "the first body; by default the first two in the box").optional(),
              Parameter::text("to", "the second body; by default the world").optional(),
              Parameter::choice("kind", joint_kind_names, "what it leaves free").otherwise("fixed"),
              Parameter::choice("axis", {"x", "y", "z"}, "what a hinge turns about, or a slider runs along")
                  .otherwise("y"),
              Parameter::number("force_max", 0, most, "N", "the force that breaks it").usually(10, 5000).optional(),
              Parameter::number("torque_max", 0, most, "N·m", "the torque that breaks it").usually(10, 5000).optional(),
              Parameter::number("min", -1000, 1000, "",
                                "the least travel of the first body: degrees for a hinge, metres for a slider")
                  .usually(-60, 0)
                  .optional(),
              Parameter::number("max", -1000, 1000, "", "the most").usually(0, 60).optional(),
              Parameter::number("motor_speed", -1000, 1000, "",
                                "what a motor aims at: rad/s for a hinge, m/s for a slider")
                  .usually(-4, 4)
                  .optional(),
              Parameter::number("motor_max", 0, most, "",
                                "the most that it gives, in N·m or N; by default enough to lift 50 times its body")
                  .usually(1, 500)
                  .optional(),
              Parameter::box("end", "the voxels that hold a rope's second end").optional(),
              Parameter::number("length", 0, 1000, "m", "of a rope; by default it is just taut")
                  .usually(0, 3)
                  .optional()},
         .apply = make_joint,
         .check = check_joint});
}

}  // namespace retick::bodies
