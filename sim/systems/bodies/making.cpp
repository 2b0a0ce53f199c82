#include "sim/systems/bodies/making.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "sim/systems/bodies/store.hpp"
#include "sim/systems/bodies/structures.hpp"

namespace retick::bodies {
namespace {

/// A box may be this long on each side, in cells, and hold this many before its template hollows it out.
constexpr int side_max = 1024;
constexpr std::int64_t structure_volume_max = cells_max * 8;

/// A body that is not yet in the world.
struct Draft {
    Body body;
    std::shared_ptr<const Shape> shape;
};

std::shared_ptr<const Shape> shape_of(const Plan& plan, MaterialId material, int grade, const Rules& rules) {
    std::vector<Cell> cells;
    for (const Box& box : plan) box.for_each([&](Int3 at) { cells.push_back(Cell::of(at, {material})); });
    std::ranges::stable_sort(cells, {}, &Cell::at);
    cells.erase(std::ranges::unique(cells, {}, &Cell::at).begin(), cells.end());
    return std::make_shared<const Shape>(cells, grade, rules);
}

/// A voxel of the world where the middle of one of the first's cells lies in the second.
std::optional<Int3> cell_inside(const Body& body, const Shape& shape, const Body& other, const Shape& other_shape) {
    const Matrix axes = body.rotation.matrix();
    const Matrix to_other = transposed(other.rotation.matrix());
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Vector point = body.position + axes * shape.arm(cell);
        if (other_shape.find(other_shape.place_of(to_other * (point - other.position))) != Shape::none)
            return point.cell();
    }
    return std::nullopt;
}

/// Why a draft cannot be put into the world; empty if it can.
std::string obstacle_to(const Store& store, const Draft& draft) {
    const Ground ground(store.tick);
    const Shape& shape = *draft.shape;
    if (std::ssize(shape.cells) > cells_max)
        return fmt::format("a body has at most {} voxels; make it smaller", cells_max);
    const Matrix axes = draft.body.rotation.matrix();
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Int3 voxel = (draft.body.position + axes * shape.arm(cell)).cell();
        if (ground.is_open(voxel)) continue;
        return fmt::format("it would be {} at {}; move it clear",
                           ground.is_solid(voxel) ? "inside terrain" : "outside the world", Value(voxel).to_string());
    }
    for (const RowId id : store.bodies_in(bounds_of(shape, draft.body.position, axes))) {
        const Body& other = *store.bodies.find(id);
        std::optional<Int3> shared = cell_inside(draft.body, shape, other, *store.shape(id));
        if (!shared) shared = cell_inside(other, *store.shape(id), draft.body, shape);
        if (shared)
            return fmt::format("it would be inside another body at {}; move it clear", Value(*shared).to_string());
    }
    return "";
}

/// Puts all of the drafts into the world, or declines. The first gets the name.
void add_drafts(const Store& store, std::vector<Draft> drafts, const Value& name) {
    if (!name.is_none()) {
        if (body_named(store.tick, name.text()) != 0) {
            return store.tick.decline(fmt::format("a body is already named {}; choose another name", name.to_string()));
        }
        drafts.front().body.name = key_of_name(name.text());
    }
    if (store.room() < std::ssize(drafts)) {
        return store.tick.decline(
            fmt::format("there would be more than {} bodies; raise bodies.bodies_max", store.rules.bodies_max));
    }
    for (const Draft& draft : drafts) {
        const std::string obstacle = obstacle_to(store, draft);
        if (!obstacle.empty()) return store.tick.decline(obstacle);
    }
    for (const Draft& draft : drafts) {
        store.put(0, draft.body, draft.shape);
        store.tick.book(placed, draft.shape->matter());
    }
}

MaterialId material_of(const View& view, const Value& arguments) {
    return view.shared<Materials>().named(arguments["material"]).id;
}

void add_plans(const Store& store, const std::vector<Plan>& plans, Int3 origin, const Value& arguments) {
    std::vector<Draft> drafts;
    for (const Plan& plan : plans) {
        const auto shape = shape_of(plan, material_of(store.tick, arguments), world_grade, store.rules);
        drafts.push_back({{.position = Vector::of(origin) + shape->centre}, shape});
    }
    add_drafts(store, std::move(drafts), arguments["name"]);
}

int grade_of(const Value& arguments) {
    return static_cast<int>(arguments["voxel_size"].number().scaled(world_grade));
}

/// The cells of a `body` along each axis.
Int3 grid_of(const Value& arguments) {
    const Int3 size = arguments["box"].box().size();
    const auto cells = [&](int voxels) { return std::max(voxels * world_grade / grade_of(arguments), 1); };
    return {cells(size.x), cells(size.y), cells(size.z)};
}

void check_size(const Value& arguments, Int3 grid, std::int64_t volume_max) {
    if (Box::of_size(grid).volume() <= volume_max && std::max({grid.x, grid.y, grid.z}) <= side_max) return;
    arguments["box"].refuse(
        fmt::format("{}: box: {}x{}x{} voxels are too many; keep it within {} in all and {} on a side",
                    arguments["do"].text(), grid.x, grid.y, grid.z, volume_max, side_max));
}

template <class Convert>
Vector vector_of(const Value& list, Convert convert) {
    return {convert(list.items()[0].number()), convert(list.items()[1].number()), convert(list.items()[2].number())};
}

void make_body(Tick& tick, const Value& arguments) {
    const Store store(tick);
    const Rules& rules = store.rules;
    const std::span<const Value> degrees = arguments["rotation"].items();
    const auto turn = [&](int axis) { return rules.planar && axis != 1 ? Decimal() : degrees[axis].number(); };
    Body body{.position = Vector::middle_of(arguments["box"].box()),
              .rotation = Rotation::of_degrees(turn(0), turn(1), turn(2))};
    if (arguments["fixed"].flag()) {
        body.hold = Hold::fixed;
    } else {
        body.velocity = vector_of(arguments["velocity"], [&](Decimal speed) { return rules.speed(speed); });
        body.spin =
            vector_of(arguments["spin"], [](Decimal rate) { return Real::of(rate) / Rules::substeps_per_second; });
    }
    const Plan plan{Box::of_size(grid_of(arguments))};
    add_drafts(store, {{body, shape_of(plan, material_of(tick, arguments), grade_of(arguments), rules)}},
               arguments["name"]);
}

void place_block(Tick& tick, const Value& arguments) {
    const int side = arguments["size"].int32();
    const Int3 low = arguments["at"].point() - Int3{side / 2, side / 2, side / 2};
    const Box box = Box{low, low + Int3{side - 1, side - 1, side - 1}}.clipped(tick.world().bounds());
    add_plans(Store(tick), {{Box::of_size(box.size())}}, box.low, arguments);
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

/// Finds a joint's bodies by their names, or else as the first two in its region. Returns why it cannot.
std::string find_ends(const Store& store, const Value& arguments, Joint& joint) {
    const Box region = arguments["box"].box();
    int end = 0;
    for (const char* key : {"body", "to"}) {
        if (!arguments.has(key)) continue;
        const RowId id = body_named(store.tick, arguments[key].text());
        if (id == 0) return fmt::format("no body is named {}", arguments[key].to_string());
        if (id == joint.ends[0]) return "a body cannot be joined to itself";
        if (!attach(store, id, region, end++, joint))
            return fmt::format("{} has no voxel in the box; widen it", arguments[key].to_string());
    }
    if (end > 0) return "";
    for (const RowId id : store.bodies_in(region)) {
        if (end < 2 && attach(store, id, region, end, joint)) ++end;
    }
    return end > 0 ? "" : "no body has a voxel in the box";
}

void make_joint(Tick& tick, const Value& arguments) {
    const Store store(tick);
    const auto limit = [&](const char* key, auto convert) {
        return arguments.has(key) ? std::max((store.rules.*convert)(arguments[key].number()), Real{1}) : zero;
    };
    Joint joint{.anchors = {Vector{}, Vector::middle_of(arguments["box"].box())},
                .impulse_max = limit("force_max", &Rules::force),
                .twist_max = limit("torque_max", &Rules::torque),
                .kind = arguments["kind"].text() == "hinge" ? JointKind::hinge : JointKind::fixed,
                .made_at = store.now()};
    const std::string obstacle = find_ends(store, arguments, joint);
    if (!obstacle.empty()) return tick.decline(obstacle);
    const Rotation to_second = joint.ends[1] != 0 ? store.bodies.find(joint.ends[1])->rotation.inverse() : Rotation{};
    joint.rest = to_second * store.bodies.find(joint.ends[0])->rotation;
    joint.axis = to_second.matrix() * Vector::along(arguments["axis"].text().front() - 'x');
    if (store.joints.try_insert(joint) == 0) return tick.decline("there are too many joints");
    for (const RowId end : joint.ends) store.wake(end);
}

Command joint_command() {
    return {.name = "joint",
            .about = "Joins two bodies, or one body and the world, until too great a load breaks the joint",
            .parameters = {Parameter::box("box", "the voxels that bear its load; its middle is the pivot"),
                           Parameter::text("body", "the first body; by default the first two in the box").optional(),
                           Parameter::text("to", "the second body; by default the world").optional(),
                           Parameter::choice("kind", {"fixed", "hinge"}, "whether it turns").otherwise("fixed"),
                           Parameter::choice("axis", {"x", "y", "z"}, "what a hinge turns about").otherwise("y"),
                           Parameter::number("force_max", 0, 1000000000, "N", "the force that breaks it")
                               .usually(10, 5000)
                               .optional(),
                           Parameter::number("torque_max", 0, 1000000000, "N·m", "the torque that breaks it")
                               .usually(10, 5000)
                               .optional()},
            .apply = make_joint};
}

}  // namespace

void declare_making(Setup& setup) {
    std::vector<std::string> names = setup.shared<Materials>().names();
    std::erase(names, "air");
    const Parameter material = Parameter::choice("material", names, "what it is made of");
    const Parameter name = Parameter::text("name", "what other commands and probes call it").optional();
    const Value none(Int3{});
    setup.command(
        {.name = "body",
         .about = "Makes a rigid body that fills a box",
         .parameters =
             {name, Parameter::box("box", "what it fills, before it is turned"), material,
              Parameter::numbers("velocity", 3, -1000, 1000, "m/s", "its velocity").usually(-8, 8).otherwise(none),
              Parameter::numbers("spin", 3, -60, 60, "rad/s", "its spin about x, y and z")
                  .usually(-8, 8)
                  .otherwise(none),
              Parameter::numbers("rotation", 3, -360, 360, "degrees", "a turn about x, then y, then z")
                  .usually(-20, 20)
                  .otherwise(none),
              Parameter::number("voxel_size", "0.25", 4, "voxels", "the side of its own voxels, to a sixteenth")
                  .usually(1, 2)
                  .otherwise(1),
              Parameter::flag("fixed", "whether it never moves or breaks").otherwise(false)},
         .apply = make_body,
         .check = [](const View& /*view*/, const Value& arguments) {
             check_size(arguments, grid_of(arguments), cells_max);
         }});
    setup.command({.name = "place",
                   .about = "Makes a small cube, as far as it is in the world",
                   .parameters = {name, Parameter::point("at", "its middle"), material,
                                  Parameter::integer("size", 1, 15, "voxels", "its side").usually(2, 5).otherwise(3)},
                   .apply = place_block});
    setup.command({.name = "structure",
                   .about = "Builds a tower, a bridge or a wall of bricks from bodies",
                   .parameters = {name, Parameter::choice("template", structure_names(), "what to build"),
                                  Parameter::box("box", "what it fills; a bridge or a wall runs along x"), material},
                   .apply =
                       [](Tick& tick, const Value& arguments) {
                           const Box box = arguments["box"].box();
                           add_plans(Store(tick), plan_structure(arguments["template"].text(), box.size()), box.low,
                                     arguments);
                       },
                   .check =
                       [](const View& /*view*/, const Value& arguments) {
                           check_size(arguments, arguments["box"].box().size(), structure_volume_max);
                       }});
    setup.command(joint_command());
}

}  // namespace retick::bodies
