#include "sim/systems/bodies/handling.hpp"

#include <fmt/core.h>

#include <optional>

#include "sim/systems/bodies/recall.hpp"
#include "sim/systems/bodies/store.hpp"

namespace retick::bodies {
namespace {

struct Target {
    RowId id = 0;
    /// The cells around the point that was given, or all of them.
    Box patch;
};

std::optional<Target> nearest_body(const Store& store, Int3 voxel, Real radius) {
    const Vector point = Vector::centre_of(voxel);
    const Box reach = voxels_around(point, Vector::all(radius));
    std::optional<Target> nearest;
    Real least = huge;
    for (const RowId id : store.bodies_in(reach)) {
        const Body& body = *store.bodies.find(id);
        const Shape& shape = *store.shape(id);
        const Vector local = transposed(body.rotation.matrix()) * (point - body.position);
        const std::int32_t cell = shape.nearest_cell(local);
        const Real distance = length(shape.arm(cell) - local) - shape.side / 2;
        if (distance > radius || distance >= least) continue;
        least = distance;
        const Int3 at = shape.cells[cell].at();
        nearest = Target{id, Box{at, at}.grown(1)};
    }
    return nearest;
}

/// Declines when there is none.
std::optional<Target> find_target(const Store& store, const Value& arguments) {
    if (arguments.has("body")) {
        const RowId id = body_named(store.tick, arguments["body"].text());
        if (id != 0) return Target{id, store.shape(id)->bounds};
        store.tick.decline(fmt::format("no body is named {}", arguments["body"].to_string()));
        return std::nullopt;
    }
    if (arguments.has("id")) {
        const auto id = static_cast<RowId>(arguments["id"].integer());
        if (store.bodies.find(id) != nullptr) return Target{id, store.shape(id)->bounds};
        store.tick.decline(fmt::format("no body has the id {}", id));
        return std::nullopt;
    }
    const std::optional<Target> nearest =
        nearest_body(store, arguments["at"].point(), Real::of(arguments["radius"].number()));
    if (!nearest)
        store.tick.decline(fmt::format("no body is within {} voxels of {}", arguments["radius"].to_string(),
                                       arguments["at"].to_string()));
    return nearest;
}

/// A command that acts on one body, which it is given by name, as the nearest to a point, or by id.
template <class Act>
Command on_body(std::string name, std::string about, std::vector<Parameter> parameters, bool moves_it, Act act) {
    parameters.insert(
        parameters.begin(),
        {Parameter::text("body", "the body's name").in_form(1),
         Parameter::point("at", "a voxel in or near the body").in_form(2),
         Parameter::number("radius", 0, 256, "voxels", "how near it must be").usually(8, 64).otherwise(2).in_form(2),
         Parameter::integer("id", 1, Layout::id_limit - 1, "", "the body's row, as `inspect` shows it")
             .usually(1, 8)
             .in_form(3)});
    return {std::move(name), std::move(about), std::move(parameters),
            [act, moves_it](Tick& tick, const Value& arguments) {
                const Store store(tick);
                const std::optional<Target> target = find_target(store, arguments);
                if (!target) return;
                if (moves_it && store.bodies.find(target->id)->is_immovable())
                    return tick.decline("that body is fixed or buried");
                act(store, *target, arguments);
            }};
}

void delete_body(const Store& store, const Target& target, const Value& /*arguments*/) {
    keep_for_undo(store, {&target.id, 1});
    store.tick.book(placed, -store.shape(target.id)->matter());
    store.erase(target.id);
}

void add_force(const Store& store, const Force& force) {
    if (store.forces.try_insert(force) == 0) return store.tick.decline("too many pushes and crushes act already");
    keep_for_undo(store, {&force.body, 1});
    store.wake(force.body);
}

void push(const Store& store, const Target& target, const Value& arguments) {
    Vector impulse;
    for (int axis = 0; axis < 3; ++axis)
        impulse[axis] = store.rules.impulse(arguments["impulse"].items()[axis].number());
    add_force(store, {impulse / substeps, Extent::of(target.patch), target.id, 1});
}

void crush(const Store& store, const Target& target, const Value& arguments) {
    const auto ticks = static_cast<std::int32_t>(arguments["duration"].number().scaled(ticks_per_second));
    add_force(store, {Vector::along(2, -store.rules.force(arguments["force"].number())), Extent::of(target.patch),
                      target.id, std::max(ticks, 1)});
}

void grab(const Store& store, const Target& target, const Value& arguments) {
    const bool holds = arguments.has("to");
    if (!holds && store.bodies.find(target.id)->hold != Hold::grabbed)
        return store.tick.decline("that body is not held; give `to` to grab it");
    if (store.bodies.find(target.id)->hold != Hold::grabbed) keep_for_undo(store, {&target.id, 1});
    store.wake(target.id);
    Body& body = store.bodies.edit(target.id);
    body.hold = holds ? Hold::grabbed : Hold::free;
    body.goal = holds ? Vector::centre_of(arguments["to"].point()) : Vector{};
}

void let_go(Tick& tick, const Value& /*arguments*/) {
    const Store store(tick);
    for (const RowId id : store.bodies.ids()) {
        if (store.bodies.find(id)->hold == Hold::grabbed) grab(store, {id, {}}, Value::table());
    }
}

void explode(Tick& tick, const Value& arguments) {
    const Store store(tick);
    const Blast blast{Vector::centre_of(arguments["at"].point()), store.rules.impulse(arguments["power"].number()),
                      Real::of(arguments["radius"].number()), tick.number()};
    if (store.blasts.try_insert(blast) == 0) return tick.decline("too many blasts are waiting to go off");
    keep_for_undo(store, store.bodies_in(voxels_around(blast.position, Vector::all(blast.radius))));
}

}  // namespace

void declare_handling(Setup& setup) {
    constexpr std::int64_t most = 1000000000;
    setup.command(on_body("delete", "Removes a body", {}, false, delete_body));
    setup.command(on_body("push", "Gives a body an impulse: at the point if there is one, or else all over",
                          {Parameter::numbers("impulse", 3, -most, most, "N·s", "the impulse").usually(-40, 40)}, true,
                          push));
    setup.command(on_body("crush", "Presses a body down for a time: at the point if there is one, or else all over",
                          {Parameter::number("force", 0, most, "N", "how hard").usually(100, 20000),
                           Parameter::number("duration", 0, 3600, "s", "how long").usually(0, 1).otherwise("0.5")},
                          true, crush));
    setup.command(on_body(
        "grab", "Draws a body to a point and holds it there, or lets it go",
        {Parameter::point("to", "where its centre of mass goes; without it, it is let go").optional()}, true, grab));
    setup.command({.name = "let_go", .about = "Lets go of every body that is grabbed", .apply = let_go});
    setup.command(
        {.name = "explode",
         .about = "Sets off a blast, which throws and breaks bodies and terrain and sets off explosives",
         .parameters = {Parameter::point("at", "its middle"),
                        Parameter::number("power", 0, most, "N·s", "the impulse on a voxel that is one voxel away")
                            .usually(1, 40)
                            .otherwise(20),
                        Parameter::number("radius", 0, blast_radius_max, "voxels", "how far it reaches")
                            .usually(4, 16)
                            .otherwise(12)},
         .apply = explode});
}

}  // namespace retick::bodies
