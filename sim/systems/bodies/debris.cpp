#include "sim/systems/bodies/debris.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "sim/space/box_tree.hpp"
#include "sim/space/falling.hpp"
#include "sim/systems/bodies/outside.hpp"

namespace retick::bodies {
namespace {

constexpr Blob<Dust> carried_dust{"bodies.carried_dust"};

constexpr std::size_t pieces_per_task = 256;
/// The share of its speed with which a piece that shatters spreads its parts.
constexpr Real shatter_spread = one / 8;

Vector inside_world(const Rules& rules, const Vector& position) {
    return lowest(highest(position, {}), Vector::of(rules.world.size) - Vector::all({1}));
}

struct Obstacle {
    const Mover* mover = nullptr;
    MaterialId material = air;
    /// If it is another system's, in which case the mover is the world's.
    const space::Occupant* thing = nullptr;

    Vector velocity_at(const Vector& point) const {
        return thing != nullptr ? Vector::of(thing->velocity_at(point.fixed())) / substeps
                                : mover->velocity_at(point - mover->body.position);
    }
    bool moves() const { return thing != nullptr ? thing->velocity != Vec3{} : mover->moves(); }
};

/// Where a tick took a piece.
struct Flight {
    RowId id = 0;
    Piece piece;
    /// The fastest that it struck anything.
    Real impact;
    bool is_buried = false;
};

/// Flies pieces, as cubes that keep to the world's axes. Their rotation is only for the eye.
class Pilot {
public:
    Pilot(const Store& store, const Stage& stage, const space::BoxTree& bounds, const space::Occupants& others,
          const space::Fluids& fluids)
        : rules_(store.rules),
          ground_(store.tick),
          stage_(stage),
          bounds_(bounds),
          others_(others),
          fluids_(fluids),
          now_(store.now()) {}

    void fly(Flight& flight) {
        Piece& piece = flight.piece;
        piece.position = inside_world(rules_, piece.position);
        flight.is_buried = ground_.is_solid(piece.position.cell());
        if (flight.is_buried) {
            lay_down(piece, 0);
            return;
        }
        const space::FluidForces wash = forces_on(fluids_, rules_, piece);
        const Real weight = rules_.gravity * rules_[piece.material].gravity_scale * substeps;
        const Vector gain = wash.acceleration / substeps - Vector::along(2, weight);
        const Real fall = weight - wash.lift * rules_.gravity * substeps;
        piece.velocity = rules_.allowed_velocity(piece.velocity + gain);
        piece.spin -= piece.spin * (wash.immersion / 8);
        find_nearby(piece);
        const space::FlightPlan<Real> plan{.duration = substeps,
                                           .strides = (rough_length(piece.velocity) * (2 * substeps)).floor() + 1,
                                           .stride_max = one / 2,
                                           .gap_max = one / 64};
        const Real reach = std::min(piece.side() / 2, one / 2);
        std::optional<Obstacle> floor;
        space::fly(
            piece.position, piece.velocity, plan,
            [&](int axis, Real step) {
                return obstacle_at(piece.position + Vector::along(axis, signed_as(reach, step) + step));
            },
            [&](int axis, Real step, const std::optional<Obstacle>& obstacle) {
                flight.impact = std::max(flight.impact, rebound(piece, axis, *obstacle));
                if (axis == 2 && (step < zero) == (fall > zero)) floor = obstacle;
                return false;
            });
        piece.position = inside_world(rules_, piece.position);
        piece.velocity = rules_.allowed_velocity(piece.velocity);
        piece.spin = rules_.allowed_spin(piece.spin);
        piece.rotation = piece.rotation.turned(piece.spin).turned(piece.spin);
        if (length(piece.velocity) > rules_.sleep_speed) return;
        if (floor && !floor->moves()) {
            lay_down(piece, floor->thing != nullptr ? on_thing : floor->mover->id);
        } else if (!floor && wash.lift > zero && abs(fall) <= abs(weight) / 32 &&
                   length(wash.current) <= rules_.sleep_speed * substeps) {
            lay_down(piece, on_water);
        }
    }

private:
    /// A body that holds the piece's middle, such as the one that it broke from, is no obstacle.
    void find_nearby(const Piece& piece) {
        const Box reach =
            voxels_around(piece.position + piece.velocity, abs(piece.velocity) + Vector::all(piece.side()));
        meets_things_ = others_.has_solids() && !others_.in(space::Aabb::of(reach)).empty() &&
                        thing_at(others_, piece.position) == nullptr;
        nearby_.clear();
        bounds_.find(reach, overlapping_);
        std::ranges::sort(overlapping_);  // hazard-ok: the indices are unique
        for (const std::uint32_t index : overlapping_) {
            const Mover& mover = stage_.movers[index + 1];
            if (mover.shape->find(mover.place_of(piece.position)) == Shape::none) nearby_.push_back(&mover);
        }
    }

    std::optional<Obstacle> obstacle_at(const Vector& point) const {
        if (!ground_.is_open(point.cell())) return Obstacle{&stage_.movers[world_slot], ground_.material(point.cell())};
        for (const Mover* mover : nearby_) {
            const std::int32_t cell = mover->shape->find(mover->place_of(point));
            if (cell != Shape::none) return Obstacle{mover, mover->shape->cells[cell].material()};
        }
        const space::Occupant* thing = meets_things_ ? thing_at(others_, point) : nullptr;
        return thing != nullptr ? std::optional(Obstacle{&stage_.movers[world_slot], thing->material, thing})
                                : std::nullopt;
    }

    /// Returns the speed of the blow.
    Real rebound(Piece& piece, int axis, const Obstacle& obstacle) const {
        const ContactMaterial meeting = rules_.meeting(piece.material, obstacle.material);
        const Vector carried = obstacle.velocity_at(piece.position);
        Vector sliding = piece.velocity - carried;
        const Real blow = std::exchange(sliding[axis], zero);
        sliding -= limited(sliding, abs(blow) * meeting.friction);
        if (abs(blow) > rules_.bounce_speed) sliding[axis] = -blow * meeting.elasticity;
        piece.velocity = rules_.allowed_velocity(carried + sliding);
        piece.spin = piece.spin / 2;
        return abs(blow);
    }

    /// It keeps only its turn about the vertical, and so lies flat.
    void lay_down(Piece& piece, RowId support) const {
        const Vector flat = normalised({piece.rotation.axis.z, piece.rotation.scalar, zero});
        const bool is_clear = abs(piece.rotation.axis.z) + abs(piece.rotation.scalar) > one / 16;
        piece.rotation = is_clear && !rules_.planar ? Rotation{Vector::along(2, flat.x), flat.y} : Rotation{};
        piece.velocity = piece.spin = {};
        piece.support = support;
        piece.rests_since = now_;
    }

    const Rules& rules_;
    Ground ground_;
    const Stage& stage_;
    const space::BoxTree& bounds_;
    const space::Occupants& others_;
    const space::Fluids& fluids_;
    std::uint32_t now_;
    /// Whether the piece is clear of other systems' things, and some are near.
    bool meets_things_ = false;
    std::vector<std::uint32_t> overlapping_;
    std::vector<const Mover*> nearby_;
};

std::vector<Flight> pieces_in_flight(const Store& store, const Stage& stage) {
    std::vector<Flight> flights;
    store.debris.for_each([&](RowId id, const Piece& piece) {
        const Mover& support = stage.movers[stage.slot_of(piece.support)];
        if (piece.rests_since != 0 && (piece.support >= on_water || (support.id == piece.support && !support.moves())))
            return;
        flights.push_back({id, piece});
        flights.back().piece.rests_since = flights.back().piece.support = 0;
    });
    return flights;
}

void shatter(const Flight& flight, std::vector<Piece>& parts) {
    const Matrix axes = flight.piece.rotation.matrix();
    Box::of_size({1, 1, 1}).grown(1).for_each([&](Int3 third) {
        parts.push_back(third_of(flight.piece, axes, third));
        parts.back().velocity += axes * Vector::of(third) * (flight.impact * shatter_spread);
    });
}

/// A piece for which there is no room, and the dust that it carried.
struct Dusted {
    Piece piece;
    std::int64_t carried = 0;
};

/// Says whether all of it will return to the terrain.
bool turn_to_dust(const Store& store, std::span<const Dusted> dusted) {
    // The nearest of so many, which start anew for each, so that the dust is spread as the pieces are.
    constexpr std::size_t tried_max = 32;
    using Kind = std::pair<MaterialId, terrain::StrokeId>;
    std::map<Kind, std::vector<std::pair<RowId, Vector>>> carriers;
    if (std::ranges::any_of(dusted, [](const Dusted& each) { return each.piece.settles != 0; })) {
        store.debris.for_each([&](RowId id, const Piece& piece) {
            if (piece.settles != 0) carriers[{piece.material, piece.stroke}].emplace_back(id, piece.position);
        });
    }
    bool all_return = true;
    std::size_t start = 0;
    for (const Dusted& each : dusted) {
        const Piece& piece = each.piece;
        store.add_dust(piece.material, piece.matter());
        const auto found = carriers.find({piece.material, piece.stroke});
        if (piece.settles == 0 || found == carriers.end()) {
            all_return = false;
            continue;
        }
        const auto& all = found->second;
        const auto distance = [&](std::size_t index) { return rough_length(all[index].second - piece.position); };
        const std::size_t stride = divide_up(all.size(), tried_max);
        std::size_t nearest = start++ % stride;
        for (std::size_t index = nearest; index < all.size(); index += stride) {
            if (distance(index) < distance(nearest)) nearest = index;
        }
        const Dust dust{dust_carried_by(store.tick, all[nearest].first) + piece.matter() + each.carried};
        store.tick.write(carried_dust).set(all[nearest].first, {&dust, 1});
    }
    return all_return;
}

}  // namespace

std::int64_t spare_pieces(const Store& store) {
    return store.rules.debris_max / 2 - std::ssize(rows_by<DebrisByState>(store.tick));
}

Piece third_of(const Piece& whole, const Matrix& axes, Int3 third) {
    Piece part = whole;
    part.splits = whole.depth() + 1;
    part.rests_since = 0;
    part.position += axes * Vector::of(third) * part.side();
    return part;
}

void declare_debris(Setup& setup) {
    setup.owns(carried_dust, "The dust that returns to the terrain with each piece of debris",
               {.rows_of = debris_table});
}

std::int64_t dust_carried_by(const View& view, RowId id) {
    const std::span<const Dust> dust = view.read(carried_dust).get(id);
    return dust.empty() ? 0 : dust.front().matter;
}

void add_debris(const Store& store, std::span<const Piece> pieces) {
    if (pieces.empty()) return;
    const Rules& rules = store.rules;
    const std::int64_t count = std::ssize(rows_by<DebrisByState>(store.tick));
    const std::int64_t kept = std::min<std::int64_t>(std::ssize(pieces), rules.debris_max);
    std::vector<Dusted> dusted;
    if (const std::int64_t excess = count + kept - rules.debris_max; excess > 0) {
        const std::vector<RowId> old = store.debris.ids();
        for (const RowId id : std::span(old).first(excess)) {
            dusted.push_back({*store.debris.find(id), dust_carried_by(store.tick, id)});
            store.debris.erase(id);
        }
    }
    for (std::int64_t index = 0; index < std::ssize(pieces); ++index) {
        Piece piece = pieces[index];
        piece.position = inside_world(rules, piece.position);
        piece.velocity = rules.allowed_velocity(piece.velocity);
        piece.spin = rules.allowed_spin(piece.spin);
        if (index * kept % std::ssize(pieces) < kept) {
            store.debris.insert(piece);
        } else {
            dusted.push_back({piece});
        }
    }
    if (turn_to_dust(store, dusted) || count >= rules.debris_max) return;
    store.tick.warn(
        fmt::format("there are more than {} pieces of debris, so the oldest become dust; "
                    "raise bodies.debris_max to keep them",
                    rules.debris_max));
}

bool has_moving_debris(const Store& store) {
    return rows_by<DebrisByState>(store.tick).first_with(DebrisByState::moving) != 0;
}

void move_debris(const Store& store, const space::Occupants& others, const Stage& stage) {
    std::vector<Flight> flights = pieces_in_flight(store, stage);
    if (flights.empty()) return;
    std::vector<Box> bounds;
    for (const Mover& mover : std::span(stage.movers).subspan(1)) bounds.push_back(mover.body.bounds.box());
    const space::BoxTree tree(bounds);
    const space::Fluids fluids(store.tick);
    store.tick.parallel_for(divide_up(flights.size(), pieces_per_task), [&](std::size_t task) {
        Pilot pilot(store, stage, tree, others, fluids);
        const std::size_t end = std::min((task + 1) * pieces_per_task, flights.size());
        for (std::size_t index = task * pieces_per_task; index < end; ++index) pilot.fly(flights[index]);
    });
    std::int64_t spare = spare_pieces(store);
    std::vector<Piece> parts;
    for (const Flight& flight : flights) {
        const Piece& piece = flight.piece;
        const bool may_split =
            piece.depth() < store.rules[piece.material].fracture_depth && spare >= pieces_per_split - 1;
        if (flight.is_buried && piece.settles == 0) {
            store.add_dust(piece.material, piece.matter());
            store.debris.erase(flight.id);
        } else if (may_split && flight.impact > store.rules.shatter_speed &&
                   dust_carried_by(store.tick, flight.id) == 0) {
            shatter(flight, parts);
            spare -= pieces_per_split - 1;
            store.debris.erase(flight.id);
        } else {
            store.debris.set(flight.id, piece);
        }
    }
    add_debris(store, parts);
}

}  // namespace retick::bodies
