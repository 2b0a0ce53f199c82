#include "sim/systems/bodies/occupants.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include "sim/space/publishing.hpp"
#include "sim/systems/bodies/burning.hpp"
#include "sim/systems/bodies/store.hpp"

namespace retick::bodies {
namespace {

/// An impulse within this of a body's box acts where it is given, in voxels.
constexpr Real impulse_reach = one;
/// The cells within this many of the nearest one bear it.
constexpr int impulse_spread = 2;

std::int64_t grams_of(const Rules& rules, Real mass) {
    return std::max<std::int64_t>(rules.kilograms(mass).scaled(1000), 1);
}

space::Pose pose_of(const Vector& origin, const Matrix& axes) {
    const Matrix directions = transposed(axes);
    return {origin.fixed(), directions[0].fixed(), directions[1].fixed(), directions[2].fixed()};
}

std::shared_ptr<const space::VoxelShape> voxel_shape_of(const std::shared_ptr<const Shape>& shape) {
    const auto at = [shape](Int3 place) {
        const std::int32_t cell = shape->find(place);
        return cell == Shape::none ? terrain::Voxel{}
                                   : terrain::Voxel{shape->cells[cell].material(), shape->cells[cell].colour};
    };
    return std::make_shared<const space::VoxelShape>(space::VoxelShape{shape->bounds, shape->side.fixed(), at});
}

std::optional<space::Occupant> describe_body(const View& view, RowId id, const Body& body) {
    const std::shared_ptr<const Shape>& shape = shape_of_body(view, id);
    const Matrix axes = body.rotation.matrix();
    const Vector arm = axes * shape->middle;
    return space::Occupant{
        .bounds = space::Aabb::around((body.position + arm).fixed(), (abs(axes) * shape->half).fixed()),
        .pose = pose_of(body.position - axes * shape->centre, axes),
        .velocity = ((body.velocity + cross(body.spin, arm)) * substeps).fixed(),
        .spin = (body.spin * substeps).fixed(),
        .mass_g = body.is_immovable() ? 0 : grams_of(view.shared<Rules>(), shape->mass),
        .material = shape->boxes.front().material,
        .shape = voxel_shape_of(shape)};
}

Real piece_mass(const Rules& rules, const Piece& piece) {
    const Real side = piece.side();
    return std::max(rules[piece.material].density * side * side * side, Real{1});
}

std::optional<space::Occupant> describe_piece(const View& view, RowId /*id*/, const Piece& piece) {
    const auto& rules = view.shared<Rules>();
    return space::Occupant{.bounds = space::Aabb::around(piece.position.fixed(), Vec3::all((piece.side() / 2).fixed())),
                           .pose = pose_of(piece.position, piece.rotation.matrix()),
                           .velocity = (piece.velocity * substeps).fixed(),
                           .spin = (piece.spin * substeps).fixed(),
                           .mass_g = grams_of(rules, piece_mass(rules, piece)),
                           .material = piece.material,
                           .is_solid = false};
}

Vector velocity_gain(const Rules& rules, const space::Impulse& impulse, Real mass) {
    Vector momentum;
    for (int axis = 0; axis < 3; ++axis) momentum[axis] = rules.impulse(Decimal::of(impulse.newton_seconds[axis]));
    // It is limited before it is divided, so that it keeps its direction.
    return rules.allowed_velocity(limited(momentum, capped_product(rules.speed_max, mass)) / mass);
}

void push_body(Tick& tick, RowId id, const space::Impulse& impulse) {
    const Store store(tick);
    if (store.bodies.find(id)->is_immovable() || impulse.newton_seconds == Vec3{}) return;
    store.wake(id);
    const Rules& rules = store.rules;
    const Shape& shape = *store.shape(id);
    Body& body = store.bodies.edit(id);
    const Vector gain = velocity_gain(rules, impulse, shape.mass);
    body.velocity = rules.allowed_velocity(body.velocity + gain);

    const Matrix axes = body.rotation.matrix();
    const Vector arm = transposed(axes) * (Vector::of(impulse.at) - body.position);
    const Vector beyond = abs(arm - shape.middle) - shape.half;
    if (std::max({beyond.x, beyond.y, beyond.z}) > impulse_reach) return;
    const Vector torque = cross(arm, transposed(axes) * gain);
    const Vector turn =
        rules.planar ? Vector::along(1, torque.y / shape.inertia[1].y) : axes * (shape.inverse_inertia * torque);
    body.spin = rules.allowed_spin(body.spin + turn);
    if (!rules.fracture) return;

    const Int3 struck = shape.cells[shape.nearest_cell(arm)].at();
    const Vector momentum{capped_product(gain.x, shape.mass), capped_product(gain.y, shape.mass),
                          capped_product(gain.z, shape.mass)};
    const Force stress{momentum / substeps, Extent::of(Box{struck, struck}.grown(impulse_spread)), id, Force::given};
    if (store.forces.try_insert(stress) == 0) tick.warn("there are too many forces, so an impulse caused no stress");
}

void push_piece(Tick& tick, RowId id, const space::Impulse& impulse) {
    if (impulse.newton_seconds == Vec3{}) return;
    const auto& rules = tick.shared<Rules>();
    Piece& piece = tick.write(debris_table).edit(id);
    piece.velocity = rules.allowed_velocity(piece.velocity + velocity_gain(rules, impulse, piece_mass(rules, piece)));
    piece.rests_since = 0;
}

}  // namespace

void publish_occupants(Setup& setup) {
    declare_burning(setup);
    space::publish(
        setup, body_table,
        {.noun = "body",
         .describe = describe_body,
         .responses =
             {.push = push_body, .hears_blasts = true, .feels_fluids = true, .sends_loads = true, .burn = burn_body},
         .watches = {cell_lists}});
    space::publish(
        setup, debris_table,
        {.noun = "debris",
         .describe = describe_piece,
         .responses =
             {.push = push_piece, .hears_blasts = true, .feels_fluids = true, .sends_loads = true, .burn = burn_piece},
         .can_be_solid = false});
}

}  // namespace retick::bodies
