#include "sim/systems/bodies/blast.hpp"

#include <algorithm>
#include <string_view>

#include "sim/space/cover.hpp"
#include "sim/space/hand_overs.hpp"
#include "sim/space/requests.hpp"
#include "sim/systems/bodies/debris.hpp"
#include "sim/systems/bodies/recall.hpp"
#include "sim/systems/bodies/stress.hpp"

namespace retick::bodies {
namespace {

constexpr int charge_side = 8;
/// An explosive's blast reaches as far as it would give a voxel of water this many m/s.
constexpr int reach_speed = 1;
constexpr Real reach_least = Real::whole(2);

constexpr std::string_view own_name = "bodies";
/// In newton seconds: see `space::Blast`.
constexpr Decimal request_power_max = 1'000'000;

void add_blast(Tick& tick, const Table<Blast>& table, const Blast& blast) {
    if (tick.write(table).try_insert(blast) == 0)
        tick.warn("too many blasts are waiting to go off, so one was left out");
}

Box reach_of(const Blast& blast) {
    return voxels_around(blast.position, Vector::all(blast.radius));
}

/// Mass times speed for the face of one voxel, at an offset from the blast: power / max(d², 1) within the radius.
Real impulse_at(const Blast& blast, const Vector& offset) {
    const Real square = dot(offset, offset);
    return square <= blast.radius * blast.radius ? blast.power / std::max(square, one) : zero;
}

/// For a cube, whose face catches the blast and whose mass resists it.
Vector kick_at(const Rules& rules, const Blast& blast, const Vector& offset, Real density, Real side) {
    const Real impulse = impulse_at(blast, offset);
    return impulse == zero ? Vector{} : normalised(offset) * std::min(impulse / (density * side), rules.speed_max);
}

/// Whether a blast is strong enough to break a voxel of terrain out.
bool breaks(const Rules& rules, const Blast& blast, Int3 voxel, MaterialId material) {
    const Substance& substance = rules[material];
    if (material == air || (!rules.craters && substance.power == zero)) return false;
    const Real impulse = impulse_at(blast, Vector::centre_of(voxel) - blast.position);
    return stress_of(impulse, rules.stress_per_impulse * blast_sharpness, substance.strength) >= Fixed::whole(1);
}

/// As much of a blast as gets past the terrain that withstands it, and any shields, to a box.
Blast weakened(const Store& store, Blast blast, const space::Aabb& bounds, const space::Shields& shields = {}) {
    const Ground ground(store.tick);
    const auto gives_way = [&](Int3 voxel) { return breaks(store.rules, blast, voxel, ground.material(voxel)); };
    blast.power =
        blast.power * Real::of(space::exposure_to(ground, blast.position.fixed(), bounds, gives_way, shields));
    return blast;
}

void throw_debris(const Store& store, const Blast& blast) {
    const Rules& rules = store.rules;
    store.debris.for_each([&](RowId id, const Piece& piece) {
        if (!reach_of(blast).contains(piece.position.cell())) return;
        // A small piece is given the speed of its whole cell, or it would outrun the blast itself.
        const Vector kick = kick_at(rules, weakened(store, blast, {piece.position.fixed(), piece.position.fixed()}),
                                    piece.position - blast.position, rules[piece.material].density,
                                    Real::ratio(piece.grade, world_grade));
        if (kick == Vector{}) return;
        Piece& thrown = store.debris.edit(id);
        thrown.velocity = rules.allowed_velocity(thrown.velocity + kick);
        thrown.rests_since = 0;
    });
}

/// The broken voxels of this tick's craters, which leave the terrain together.
struct Crater {
    std::map<Int3, Piece> pieces;
    Charges charges;
};

void dig_crater(const Store& store, const Blast& blast, Crater& crater) {
    const Rules& rules = store.rules;
    const Ground ground(store.tick);
    const auto colours = store.tick.read(terrain::colour);
    reach_of(blast).clipped(rules.world.bounds()).for_each([&](Int3 voxel) {
        const MaterialId material = ground.material(voxel);
        const Substance& substance = rules[material];
        if (!breaks(rules, blast, voxel, material)) return;
        const Vector position = Vector::centre_of(voxel);
        const Vector offset = position - blast.position;
        // The ground is in the way of what is driven into it, so that rebounds.
        Vector velocity = kick_at(rules, blast, offset, substance.density, one) / 4;
        velocity.z = abs(velocity.z);
        const Piece piece{.position = position,
                          .velocity = velocity,
                          .colour = colours.at(voxel),
                          .material = material,
                          .settles = rules.settling != Settling::none};
        if (!crater.pieces.emplace(voxel, piece).second) return;
        if (substance.power > zero) crater.charges.add(position, substance, one);
    });
}

}  // namespace

void listen_for_blasts(Setup& setup) {
    setup.on<space::Blast>([](Tick& tick, const space::Blast& request) {
        if (request.sender == own_name) return;
        const Blast blast{Vector::of(request.at),
                          tick.shared<Rules>().impulse(std::clamp(request.power, Decimal(), request_power_max)),
                          std::clamp(Real::of(request.radius), zero, Real::whole(blast_radius_max)), tick.number()};
        add_blast(tick, requested_blast_table, blast);
    });
}

DueBlasts take_due_blasts(const Store& store) {
    DueBlasts due;
    const auto take_from = [&](const Table<Blast>::Writer& table) {
        for (const RowId id : table.ids()) {
            if (table.find(id)->due_at > store.tick.number()) continue;
            due.all.push_back(*table.find(id));
            table.erase(id);
        }
    };
    take_from(store.blasts);
    due.own_count = due.all.size();
    take_from(store.tick.write(requested_blast_table));
    store.add_to_tally(&Tally::blasts, std::ssize(due.all));
    return due;
}

void announce_blasts(const Store& store, const DueBlasts& due) {
    for (const Blast& blast : std::span(due.all).first(due.own_count)) {
        store.tick.send(space::Blast{blast.position.fixed(), blast.radius.fixed(),
                                     std::min(store.rules.newton_seconds(blast.power), request_power_max), own_name});
    }
}

std::vector<Vector> kicks_from(const Store& store, const Mover& mover, std::span<const Blast> blasts) {
    const Rules& rules = store.rules;
    const Shape& shape = *mover.shape;
    std::vector<Vector> kicks;
    for (const Blast& whole : blasts) {
        if (!overlap(reach_of(whole), mover.body.bounds.box())) continue;
        const space::Aabb bounds = space::Aabb::around((mover.body.position + mover.axes * shape.middle).fixed(),
                                                       (abs(mover.axes) * shape.half).fixed());
        const space::Aabb reach = space::Aabb::of(reach_of(whole));
        const space::Occupants bodies(store.tick, body_table);
        const Blast blast = weakened(store, whole, {reach.nearest_to(bounds.low), reach.nearest_to(bounds.high)},
                                     {&bodies, rules.kilograms(shape.mass).scaled(1000)});
        const Vector middle = mover.to_local * (blast.position - mover.body.position);
        for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
            const Real density = rules[shape.cells[cell].material()].density;
            const Vector offset = shape.arm(cell) - middle;
            if (impulse_at(blast, offset) == zero) continue;
            kicks.resize(shape.cells.size());
            // A cell at the very middle is thrown upwards.
            const Vector away = rough_length(offset) < one / 64 ? mover.to_local * Vector::along(2, one / 64) : offset;
            kicks[cell] = limited(kicks[cell] + kick_at(rules, blast, away, density, shape.side), rules.speed_max);
        }
    }
    return kicks;
}

void blast_surroundings(const Store& store, std::span<const Blast> blasts) {
    Crater crater;
    for (const Blast& blast : blasts) {
        throw_debris(store, blast);
        dig_crater(store, blast, crater);
    }
    if (crater.pieces.empty()) return;
    std::vector<Piece> pieces;
    terrain::Excavation excavation;
    excavation.stroke = stroke_of_this_tick(store.tick);
    for (auto& [voxel, piece] : crater.pieces) {
        piece.stroke = excavation.stroke;
        excavation.voxels.push_back(voxel);
        if (store.rules[piece.material].power == zero) pieces.push_back(piece);
    }
    store.tick.book(detonated, (std::ssize(pieces) - std::ssize(crater.pieces)) * matter_of(world_grade));
    add_debris(store, pieces);
    crater.charges.light(store);
    store.tick.hand_over(exchanged, std::move(excavation));
}

void Charges::add(const Vector& position, const Substance& substance, Real volume) {
    Charge& charge = by_cube_[(position / charge_side).cell()];
    charge.positions += position;
    ++charge.count;
    charge.power = std::min(charge.power + capped_product(substance.power, volume), huge);
}

void Charges::light(const Store& store) const {
    for (const auto& [cube, charge] : by_cube_) {
        const Real reach = sqrt(charge.power / (store.rules.metre_per_second * reach_speed));
        add_blast(store.tick, blast_table,
                  {charge.positions / charge.count, charge.power,
                   std::clamp(reach, reach_least, Real::whole(blast_radius_max)),
                   store.tick.number() + store.rules.fuse_ticks});
    }
}

}  // namespace retick::bodies
