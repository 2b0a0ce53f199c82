#include "sim/systems/bodies/probes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/space/flood_fill.hpp"
#include "sim/systems/bodies/store.hpp"

namespace retick::bodies {
namespace {

/// `measure(view, id, body)`. A body that does not exist, or no longer does, measures 0.
template <class Measure>
Probe body_probe(const std::string& name, std::string about, Measure measure) {
    return {"body." + name,
            std::move(about),
            {Parameter::text("body", "the body's name; the probe is 0 while there is none")},
            [measure](const View& view, const Value& arguments) -> Decimal {
                const RowId id = body_named(view, arguments["body"].text());
                return id == 0 ? Decimal() : Decimal(measure(view, id, *view.read(body_table).find(id)));
            },
            [](const View& view, const Value& arguments) { return body_named(view, arguments["body"].text()) != 0; },
            "body"};
}

/// `measure(view)`.
template <class Measure>
Probe world_probe(const std::string& name, std::string about, Measure measure) {
    return {"bodies." + name, std::move(about), {}, [measure](const View& view, const Value& /*arguments*/) -> Decimal {
                return measure(view);
            }};
}

/// The sum of `measure(id, row)` over a table.
template <class Reader, class Measure>
Decimal sum_over(const Reader& table, Measure measure) {
    Decimal sum;
    table.for_each([&](RowId id, const auto& row) { sum = sum + measure(id, row); });
    return sum;
}

std::int64_t dust_matter(const View& view) {
    std::int64_t matter = 0;
    for (const std::uint32_t material : view.read(dust_heaps).ids())
        matter += dust_of(view, static_cast<MaterialId>(material));
    return matter;
}

std::int64_t all_matter(const View& view) {
    std::int64_t matter = dust_matter(view);
    const auto cells = view.read(cell_lists);
    view.read(body_table).for_each([&](RowId id, const Body& body) {
        matter += std::ssize(cells.get(id)) * matter_of(body.grade);
    });
    view.read(debris_table).for_each([&](RowId /*id*/, const Piece& piece) { matter += piece.matter(); });
    return matter;
}

/// Whether a body sleeps with the middle of a solid cell half a voxel or more inside terrain.
bool sleeps_in_terrain(const View& view, RowId id, const Body& body) {
    if (body.island == 0 || body.was_covered != 0) return false;
    const Ground ground(view);
    const Shape& shape = *shape_of_body(view, id);
    const Matrix axes = body.rotation.matrix();
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Vec3 middle = (body.position + axes * shape.arm(cell)).fixed();
        const auto is_inside = [&](Int3 step) { return ground.contains(middle + Vec3::corner_of(step) / 2); };
        if (view.shared<Rules>()[shape.cells[cell].material()].solid &&
            std::ranges::all_of(space::face_steps, is_inside))
            return true;
    }
    return false;
}

Value read_body(const View& view, Int3 voxel) {
    Value found;
    view.read(body_table).for_each([&](RowId id, const Body& body) {
        if (!found.is_none() || !body.bounds.box().contains(voxel)) return;
        const Shape& shape = *shape_of_body(view, id);
        const std::int32_t cell =
            shape.find(shape.place_of(transposed(body.rotation.matrix()) * (Vector::centre_of(voxel) - body.position)));
        if (cell == Shape::none) return;
        const std::span<const Strain> strains = view.read(strain_lists).get(id);
        found = Value::table({{"id", id},
                              {"material", view.shared<Materials>()[shape.cells[cell].material()].name},
                              {"stress", Decimal::of(cell < std::ssize(strains) ? strains[cell].stress : Fixed{})},
                              {"awake", body.is_awake()}});
    });
    return found;
}

void declare_body_probes(Setup& setup) {
    const Rules& rules = setup.shared<Rules>();
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, static_cast<char>('x' + axis));
        setup.probe(body_probe(name, fmt::format("The {} of a body's centre of mass, in voxels", name),
                               [axis](const View&, RowId, const Body& body) { return body.position[axis].decimal(); }));
        setup.probe(body_probe("velocity_" + name, fmt::format("A body's velocity along {}, in m/s", name),
                               [axis, &rules](const View&, RowId, const Body& body) {
                                   return rules.metres_per_second(body.velocity[axis]);
                               }));
    }
    setup.probe(body_probe("speed", "A body's speed, in m/s", [&rules](const View&, RowId, const Body& body) {
        return rules.metres_per_second(length(body.velocity));
    }));
    setup.probe(
        body_probe("spin", "How fast a body turns, in radians a second", [](const View&, RowId, const Body& body) {
            return (length(body.spin) * Rules::substeps_per_second).decimal();
        }));
    setup.probe(body_probe("tilt", "The angle between a body's own z and the world's, in degrees",
                           [](const View&, RowId, const Body& body) {
                               const Vector up = body.rotation.matrix()[2];
                               return Decimal::of(atan2(length({up.x, up.y, zero}).raw, up.z.raw)) * 360;
                           }));
    setup.probe(body_probe("voxels", "The number of a body's own voxels", [](const View& view, RowId id, const Body&) {
        return std::ssize(view.read(cell_lists).get(id));
    }));
    setup.probe(body_probe("mass", "A body's mass, in kg", [&rules](const View& view, RowId id, const Body&) {
        return rules.kilograms(shape_of_body(view, id)->mass);
    }));
    setup.probe(body_probe("stress", "A body's highest stress, as load over strength",
                           [](const View&, RowId, const Body& body) { return Decimal::of(body.peak_stress); }));
    setup.probe(body_probe("awake", "1 while a body is awake",
                           [](const View&, RowId, const Body& body) { return body.is_awake() ? 1 : 0; }));
}

}  // namespace

void declare_probes(Setup& setup) {
    declare_body_probes(setup);
    setup.probe(world_probe("count", "The number of bodies",
                            [](const View& view) { return std::ssize(view.read(body_table).ids()); }));
    setup.probe(world_probe("awake", "The number of bodies that are awake", [](const View& view) {
        return sum_over(view.read(body_table), [](RowId, const Body& body) { return body.is_awake() ? 1 : 0; });
    }));
    setup.probe(world_probe("voxels", "The number of voxels in all bodies", [](const View& view) {
        return sum_over(view.read(body_table),
                        [&](RowId id, const Body&) { return std::ssize(view.read(cell_lists).get(id)); });
    }));
    setup.probe(world_probe("debris", "The number of pieces of debris",
                            [](const View& view) { return std::ssize(view.read(debris_table).ids()); }));
    setup.probe(world_probe("dust", "The volume of dust, in voxels", [](const View& view) {
        return Decimal::ratio(dust_matter(view), matter_of(world_grade));
    }));
    setup.probe(world_probe("matter", "The volume of all bodies, debris and dust, in voxels",
                            [](const View& view) { return Decimal::ratio(all_matter(view), matter_of(world_grade)); }));
    setup.probe(world_probe("joints", "The number of joints",
                            [](const View& view) { return std::ssize(view.read(joint_table).ids()); }));
    setup.probe(world_probe("broken", "The number of voxels of bodies that have broken",
                            [](const View& view) { return view.read(tally).cells_broken; }));
    setup.probe(world_probe("blasts", "The number of blasts that have gone off",
                            [](const View& view) { return view.read(tally).blasts; }));
    setup.probe(world_probe(
        "violations", "The number of bodies that have come to rest inside terrain; always 0", [](const View& view) {
            return sum_over(view.read(body_table),
                            [&](RowId id, const Body& body) { return sleeps_in_terrain(view, id, body) ? 1 : 0; });
        }));
    setup.reading("body", read_body);
    setup.counts("bodies", all_matter);
}

}  // namespace retick::bodies
