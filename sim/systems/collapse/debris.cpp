#include "sim/systems/collapse/debris.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "sim/engine/schedule/row_index.hpp"
#include "sim/space/falling.hpp"
#include "sim/space/fluids.hpp"
#include "sim/space/heap.hpp"
#include "sim/space/occupants.hpp"
#include "sim/space/publishing.hpp"

namespace retick::collapse {
namespace {

/// How far a voxel is pushed up out of whatever has taken its place, before it counts as crushed.
constexpr int climb_max = 2 * space::fall_speed_max.floor();
constexpr int grams_per_cubic_metre = 1'000'000;
/// Debris that floats soaks and sinks within this time, as only on the ground can it come to rest.
constexpr int soaking_ticks = 30 * ticks_per_second;
constexpr Fixed soaked_density = Fixed::ratio(5, 4);

/// The tangent of 35°, at which loose earth and stone stand.
constexpr Fixed rubble_slope = Fixed::ratio(7, 10);

struct RubbleByStroke {
    static constexpr const auto& table = pieces;
    static RowKey key(const Piece& piece) { return piece.stroke; }
};

Int3 nearest_cell(Vec3 position) {
    return {position.x.round(), position.y.round(), position.z.round()};
}

/// Gives a piece other voxels, and removes it if there are none.
void set_voxels(Tick& tick, RowId id, std::span<const PieceVoxel> voxels) {
    tick.write(piece_voxels).set(id, voxels);
    if (voxels.empty()) tick.write(pieces).erase(id);
}

space::Aabb bounds_of(const Piece& piece, std::span<const PieceVoxel> voxels) {
    Box cells;
    for (const PieceVoxel& voxel : voxels) cells = cells.joined({voxel.offset(), voxel.offset()});
    return space::Aabb::of(cells).moved(piece.position);
}

/// Beside that of water.
Fixed density_of(const Rules& rules, std::span<const PieceVoxel> voxels) {
    Fixed sum;
    for (const PieceVoxel& voxel : voxels) sum += rules.densities[voxel.material];
    return sum / static_cast<int>(voxels.size());
}

/// The velocity that water and wind give a piece in a tick.
Vec3 wash_on(const space::Fluids& fluids, const Rules& rules, const Piece& piece, std::span<const PieceVoxel> voxels) {
    using precise::Vector;
    const space::Aabb bounds = bounds_of(piece, voxels);
    const Fixed soaked = Fixed::ratio(std::min<std::uint32_t>(piece.age, soaking_ticks), soaking_ticks);
    const Fixed dry = density_of(rules, voxels);
    const auto density = precise::Real::of(std::max(dry, lerp(dry, soaked_density, soaked)));
    if (!fluids.may_act_on(bounds, density * std::ssize(voxels))) return {};
    const space::Immersed thing{.bounds = bounds,
                                .centre = Vector::of(bounds.middle()),
                                .velocity = Vector::of(piece.velocity),
                                .density = density};
    return fluids.on(space::Hull::of_box(Vector::of(bounds.size())), thing).acceleration.fixed();
}

/// Stops a piece short of the solid things in its way, and lets it slide off one that it lands on.
void glance_off(const space::Occupants& things, const Rules& rules, Piece& piece, const space::Aabb& bounds) {
    for (const space::Occupant* thing : things.in(bounds.joined(bounds.moved(piece.velocity)))) {
        if (!thing->is_solid || thing->contains(bounds.middle())) continue;
        const Vec3 front = bounds.nearest_to(bounds.middle() + with_length(piece.velocity, Fixed::whole(piece_side)));
        const std::optional<space::OccupantHit> hit = thing->hit_by({bounds.middle(), front + piece.velocity});
        if (!hit) continue;
        piece.velocity -= hit->normal * std::min(dot(piece.velocity - thing->velocity, hit->normal), Fixed{});
        const Vec3 out = bounds.middle() - thing->bounds.middle();
        if (hit->normal.z.raw > 0)
            piece.velocity += with_length({out.x + space::smallest_step, out.y, {}}, rules.gravity / 2);
    }
}

/// Moves a piece by at most a voxel at a time. Says whether it has landed.
bool move(Piece& piece, std::span<const PieceVoxel> voxels, const space::Heap& heap) {
    const space::FlightPlan<Fixed> plan{
        .strides = std::max({abs(piece.velocity.x), abs(piece.velocity.y), abs(piece.velocity.z)}).floor() + 1,
        .stride_max = Fixed::whole(1),
        .gap_max = Fixed::whole(1)};
    const auto is_blocked = [&](int axis, Fixed step) {
        const Int3 corner = nearest_cell(piece.position + Vec3::along(axis, step));
        return corner != nearest_cell(piece.position) && !std::ranges::all_of(voxels, [&](const PieceVoxel& voxel) {
                   return heap.is_free(corner + voxel.offset());
               });
    };
    return space::fly(piece.position, piece.velocity, plan, is_blocked, [&](int axis, Fixed step, bool /*obstacle*/) {
        if (axis == 2 && step.raw < 0) return true;
        piece.velocity[axis] = {};
        return false;
    });
}

/// Lays the voxels of a piece that have ground near below them, and returns those that fall on. One that is not solid,
/// or is buried, vanishes.
std::vector<PieceVoxel> crumble(Tick& tick, RowId id, space::Heap& heap) {
    const Piece& piece = *tick.read(pieces).find(id);
    const Int3 corner = nearest_cell(piece.position);
    std::vector<PieceVoxel> falling;
    std::vector<PieceVoxel> landing;
    for (const PieceVoxel& voxel : tick.read(piece_voxels).get(id)) {
        const Int3 cell = corner + voxel.offset();
        (heap.is_free(cell) && !heap.floor_below(cell, piece_side) ? falling : landing).push_back(voxel);
    }
    const auto& materials = tick.shared<Materials>();
    const Random random = tick.random("collapse.rubble").with(id);
    std::int64_t vanished = 0;
    for (const PieceVoxel& voxel : landing) {
        const std::optional<Int3> cell = heap.free_above(corner + voxel.offset(), climb_max);
        if (cell && materials.is_solid(voxel.material)) {
            heap.lay(heap.tumble(*cell, piece_side, random.at(voxel.offset()), rubble_slope),
                     {voxel.material, voxel.colour}, piece.stroke);
        } else {
            ++vanished;
        }
    }
    tick.book(booked, -vanished);
    return falling;
}

void drop_piece(Tick& tick, RowId id) {
    tick.book(booked, -std::ssize(tick.read(piece_voxels).get(id)));
    set_voxels(tick, id, {});
}

std::int64_t mass_g_of(const View& view, RowId id) {
    const Decimal side = view.world().voxel;
    const std::span<const PieceVoxel> voxels = view.read(piece_voxels).get(id);
    const Decimal grams = side * grams_per_cubic_metre * side * side * std::ssize(voxels) *
                          Decimal::of(density_of(view.shared<Rules>(), voxels));
    return std::max<std::int64_t>(grams.scaled(1), 1);
}

std::optional<space::Occupant> describe_piece(const View& view, RowId id, const Piece& piece) {
    const std::span<const PieceVoxel> voxels = view.read(piece_voxels).get(id);
    if (voxels.empty()) return std::nullopt;
    Box cells;
    for (const PieceVoxel& voxel : voxels) cells = cells.joined({voxel.offset(), voxel.offset()});
    const auto at = [kept = std::vector(voxels.begin(), voxels.end())](Int3 cell) {
        const auto found = std::ranges::find(kept, cell, &PieceVoxel::offset);
        return found == kept.end() ? terrain::Voxel{} : terrain::Voxel{found->material, found->colour};
    };
    return space::Occupant{
        .bounds = bounds_of(piece, voxels),
        .pose = {piece.position},
        .velocity = piece.velocity,
        .mass_g = mass_g_of(view, id),
        .material = voxels.front().material,
        .is_solid = false,
        .shape = std::make_shared<const space::VoxelShape>(space::VoxelShape{.cells = cells, .at = at})};
}

void push_piece(Tick& tick, RowId id, const space::Impulse& impulse) {
    Vec3& velocity = tick.write(pieces).edit(id).velocity;
    velocity = space::Aabb::around({}, Vec3::all(space::fall_speed_max))
                   .nearest_to(velocity + impulse.velocity_gain(tick.world(), mass_g_of(tick, id)));
}

}  // namespace

void publish_debris(Setup& setup) {
    space::publish(setup, pieces,
                   {.noun = "rubble",
                    .describe = describe_piece,
                    .responses = {.push = push_piece, .feels_fluids = true},
                    .watches = {piece_voxels},
                    .can_be_solid = false});
}

void burst(Tick& tick, const Rules& rules, const Detached& chunk) {
    std::map<Int3, std::vector<PieceVoxel>> cubes;
    for (const auto& [at, voxel] : chunk.voxels) {
        const Int3 from_low = at - chunk.bounds.low;
        const Int3 offset{from_low.x % piece_side, from_low.y % piece_side, from_low.z % piece_side};
        const auto narrow = [](int part) { return static_cast<std::uint8_t>(part); };
        cubes[at - offset].push_back(
            {voxel.colour, voxel.material, {narrow(offset.x), narrow(offset.y), narrow(offset.z)}});
    }
    std::size_t count = rows_by<RubbleByStroke>(tick).size();
    std::size_t vanished = 0;
    for (const auto& [corner, voxels] : cubes) {
        if (count++ >= rules.pieces_max) {
            vanished += voxels.size();
            continue;
        }
        const Random random = tick.random("collapse.burst").at(corner);
        const Fixed speed = rules.burst * random.with(0).share();
        const Vec3 velocity{speed * cos(random.share()), speed * sin(random.share()), {}};
        set_voxels(tick, tick.write(pieces).insert({Vec3::corner_of(corner), velocity, chunk.stroke}), voxels);
    }
    tick.receive(booked, std::ssize(chunk.voxels));
    tick.book(booked, -static_cast<std::int64_t>(vanished));
    if (vanished > 0) tick.warn(fmt::format("{} voxels vanished without falling; raise collapse.pieces", vanished));
}

void fall(Tick& tick, const Rules& rules) {
    const auto table = tick.write(pieces);
    const std::vector<RowId> ids = table.ids();
    if (ids.empty()) return;
    space::Heap heap(tick, space::VoxelFilter::solid);
    const space::Fluids fluids(tick);
    const space::Occupants things = space::Occupants::obstacles_to(tick, pieces);
    for (const RowId id : ids) {
        Piece& piece = table.edit(id);
        const std::span<const PieceVoxel> voxels = tick.read(piece_voxels).get(id);
        ++piece.age;
        if (!fluids.is_calm()) piece.velocity += wash_on(fluids, rules, piece, voxels);
        piece.velocity.z = std::max(piece.velocity.z - rules.gravity, -space::fall_speed_max);
        if (things.has_solids()) glance_off(things, rules, piece, bounds_of(piece, voxels));
        if (!move(piece, voxels, heap)) continue;
        if (rules.settles) {
            set_voxels(tick, id, crumble(tick, id, heap));
        } else {
            drop_piece(tick, id);
        }
    }
    std::move(heap).hand_over(tick, booked);
}

void recall(Tick& tick, terrain::StrokeId stroke) {
    for (const RowId id : rows_by<RubbleByStroke>(tick).with(stroke)) drop_piece(tick, id);
}

std::int64_t count_debris(const View& view) {
    const auto voxels = view.read(piece_voxels);
    std::int64_t count = 0;
    for (const RowId id : voxels.ids()) count += std::ssize(voxels.get(id));
    return count;
}

}  // namespace retick::collapse
