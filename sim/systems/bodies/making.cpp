#include "sim/systems/bodies/making.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "sim/space/model.hpp"
#include "sim/systems/bodies/recall.hpp"
#include "sim/systems/bodies/store.hpp"
#include "sim/systems/bodies/structures.hpp"
#include "sim/systems/terrain/parameters.hpp"

namespace retick::bodies {
namespace {

/// A box may be this long on each side, in cells, and hold this many.
constexpr int side_max = 1024;
constexpr std::int64_t volume_max = std::int64_t{1} << 22;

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
    const Matrix axes = draft.body.rotation.matrix();
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Vector point = draft.body.position + axes * shape.arm(cell);
        const Int3 voxel = point.cell();
        if (ground.is_open(voxel) || (ground.is_solid(voxel) && !ground.contains(point.fixed()))) continue;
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
    const terrain::StrokeId stroke = stroke_of_new_bodies(store.tick);
    for (Draft& draft : drafts) {
        draft.body.stroke = stroke;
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

void check_size(const Value& arguments, Int3 grid) {
    if (Box::of_size(grid).volume() <= volume_max && std::max({grid.x, grid.y, grid.z}) <= side_max) return;
    const char* key = arguments.has("file") ? "file" : "box";
    arguments[key].refuse(fmt::format("{}: {}: {}x{}x{} voxels are too many; keep it within {} in all and {} on a side",
                                      arguments["do"].text(), key, grid.x, grid.y, grid.z, volume_max, side_max));
}

template <class Convert>
Vector vector_of(const Value& list, Convert convert) {
    return {convert(list.items()[0].number()), convert(list.items()[1].number()), convert(list.items()[2].number())};
}

terrain::Model model_in(const View& view, const Value& file) {
    try {
        return terrain::decode_model(view.asset(file));
    } catch (const InputError& error) {
        file.refuse(fmt::format("body: file: {}", error.what()));
    }
}

/// A body for each part of a model that its faces join, largest first. They move as one would, about the middle of the
/// model's box. `motion` has their rotation, velocity and spin.
std::vector<Draft> drafts_of_model(const Store& store, const Value& arguments, const Body& motion) {
    const terrain::Model model = model_in(store.tick, arguments["file"]);
    const MaterialId material = material_of(store.tick, arguments);
    const bool keeps_colours = arguments["colours"].flag();
    std::vector<Cell> cells;
    for (const terrain::ModelRun& run : model.runs)
        run.box().for_each([&](Int3 at) { cells.push_back(Cell::of(at, {material, keeps_colours ? run.colour : 0})); });
    const Shape whole(cells, grade_of(arguments), store.rules);
    std::vector<std::vector<std::int32_t>> parts = connected_parts(whole, std::vector<std::uint8_t>(cells.size()));
    std::ranges::stable_sort(parts, std::ranges::greater{}, [](const auto& part) { return part.size(); });
    const Matrix axes = motion.rotation.matrix();
    const Vector centre = Vector::of(arguments["at"].point()) + whole.half - axes * whole.middle;
    std::vector<Draft> drafts;
    for (const std::vector<std::int32_t>& part : parts) {
        std::vector<Cell> own;
        for (const std::int32_t cell : part) own.push_back(cells[cell]);
        Draft& draft = drafts.emplace_back(Draft{motion, std::make_shared<const Shape>(own, whole.grade, store.rules)});
        const Vector arm = axes * (draft.shape->centre - whole.centre);
        draft.body.position = centre + arm;
        draft.body.velocity += cross(motion.spin, arm);
    }
    return drafts;
}

void make_body(Tick& tick, const Value& arguments) {
    const Store store(tick);
    const Rules& rules = store.rules;
    const std::span<const Value> degrees = arguments["rotation"].items();
    const auto turn = [&](int axis) { return rules.planar && axis != 1 ? Decimal() : degrees[axis].number(); };
    Body body{.rotation = Rotation::of_degrees(turn(0), turn(1), turn(2))};
    if (arguments["fixed"].flag()) {
        body.hold = Hold::fixed;
    } else {
        body.velocity = vector_of(arguments["velocity"], [&](Decimal speed) { return rules.speed(speed); });
        body.spin =
            vector_of(arguments["spin"], [](Decimal rate) { return Real::of(rate) / Rules::substeps_per_second; });
    }
    if (arguments.has("file")) return add_drafts(store, drafts_of_model(store, arguments, body), arguments["name"]);
    body.position = Vector::middle_of(arguments["box"].box());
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

}  // namespace

void declare_making(Setup& setup) {
    std::vector<std::string> names = setup.shared<Materials>().names();
    std::erase(names, "air");
    const Parameter material = Parameter::choice("material", names, "what it is made of");
    const Parameter name = Parameter::text("name", "what other commands and probes call it").optional();
    const Value none(Int3{});
    std::vector<Parameter> parameters{
        name,
        Parameter::box("box", "what it fills, before it is turned").in_form(1),
        material,
        Parameter::numbers("velocity", 3, -1000, 1000, "m/s", "its velocity").usually(-8, 8).otherwise(none),
        Parameter::numbers("spin", 3, -60, 60, "rad/s", "its spin about x, y and z").usually(-8, 8).otherwise(none),
        Parameter::numbers("rotation", 3, -360, 360, "degrees", "a turn about x, then y, then z")
            .usually(-20, 20)
            .otherwise(none),
        Parameter::number("voxel_size", "0.25", 4, "voxels", "the side of its own voxels, to a sixteenth")
            .usually(1, 2)
            .otherwise(1),
        Parameter::flag("fixed", "whether it never moves or breaks").otherwise(false)};
    for (const Parameter& of_model : terrain::with_model_parameters(
             {Parameter::point("at", "where the low corner of the model goes, before it is turned"),
              Parameter::flag("colours", "whether the model keeps its own colours").otherwise(true)}))
        parameters.push_back(Parameter(of_model).in_form(2));
    setup.command({.name = "body",
                   .about = "Makes a rigid body that fills a box, or has the shape of a model",
                   .parameters = std::move(parameters),
                   .apply = make_body,
                   .check = [](const View& view, const Value& arguments) {
                       check_size(arguments,
                                  arguments.has("file") ? model_in(view, arguments["file"]).size : grid_of(arguments));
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
                   .check = [](const View& /*view*/,
                               const Value& arguments) { check_size(arguments, arguments["box"].box().size()); }});
}

}  // namespace retick::bodies
