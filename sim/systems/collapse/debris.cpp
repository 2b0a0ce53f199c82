#include "sim/systems/collapse/debris.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace retick::collapse {
namespace {

constexpr Int3 upwards{0, 0, 1};
constexpr std::array<Int3, 4> roll_steps{{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}}};
/// In voxels a tick. It bounds the work of a step.
constexpr Fixed speed_max = Fixed::whole(32);
/// How far a voxel is pushed up out of whatever has taken its place, before it counts as crushed.
constexpr int climb_max = 2 * speed_max.floor();
/// How often a voxel that has landed may roll on, which spreads a heap to a slope of about one in one.
constexpr int rolls_max = 8;

Int3 nearest_cell(Vec3 position) {
    return {position.x.round(), position.y.round(), position.z.round()};
}

/// Gives a piece other voxels, and removes it if there are none.
void set_voxels(Tick& tick, RowId id, std::span<const PieceVoxel> voxels) {
    tick.book(booked, std::ssize(voxels) - std::ssize(tick.read(piece_voxels).get(id)));
    tick.write(piece_voxels).set(id, voxels);
    if (voxels.empty()) tick.write(pieces).erase(id);
}

/// The terrain, with the rubble that has landed on it in this tick.
class Rubble {
public:
    explicit Rubble(const View& view)
        : grid_(view.read(terrain::material)), materials_(&view.shared<Materials>()), world_(view.world().bounds()) {}

    bool is_free(Int3 cell) const {
        return world_.contains(cell) && !materials_->is_solid(grid_.at(cell)) && !landed_.contains(cell);
    }
    bool has_room(std::span<const PieceVoxel> voxels, Vec3 position) const {
        const Int3 corner = nearest_cell(position);
        return std::ranges::all_of(voxels, [&](const PieceVoxel& voxel) { return is_free(corner + voxel.offset()); });
    }
    /// Where a voxel stops if it drops from a cell; nothing if that is further than the side of a piece.
    std::optional<Int3> floor_below(Int3 cell) const {
        for (int drop = 0; drop <= piece_side; ++drop, cell = cell - upwards) {
            if (!is_free(cell - upwards)) return cell;
        }
        return std::nullopt;
    }

    /// Lets a voxel find its place near a cell. One that is not solid, or is buried, vanishes.
    void land(Int3 cell, const PieceVoxel& voxel, terrain::StrokeId stroke, Random random) {
        for (int climb = 0; climb < climb_max && !is_free(cell); ++climb) cell = cell + upwards;
        if (!materials_->is_solid(voxel.material) || !is_free(cell)) return;
        cell = floor_below(cell).value_or(cell);
        for (int roll = 0; roll < rolls_max; ++roll) {
            const std::optional<Int3> lower = lower_beside(cell, random.with(roll));
            if (!lower) break;
            cell = *lower;
        }
        landed_.insert(cell);
        patches_[stroke].push_back({{cell, cell}, {voxel.material, voxel.colour}});
    }

    void send(Tick& tick) && {
        for (auto& [stroke, patches] : patches_)
            tick.send(terrain::Edit{terrain::Cause::settle, std::move(patches), stroke});
    }

private:
    std::optional<Int3> lower_beside(Int3 cell, Random random) const {
        for (std::size_t turn = 0; turn < roll_steps.size(); ++turn) {
            const Int3 beside = cell + roll_steps[(random.below(roll_steps.size()) + turn) % roll_steps.size()];
            if (!is_free(beside - upwards) || !is_free(beside)) continue;
            if (const std::optional<Int3> lower = floor_below(beside)) return lower;
        }
        return std::nullopt;
    }

    Grid3<MaterialId>::Reader grid_;
    const Materials* materials_;
    Box world_;
    std::set<Int3> landed_;
    std::map<terrain::StrokeId, std::vector<terrain::Patch>> patches_;
};

/// Moves a piece by at most a voxel at a time, so that it passes through nothing. Says whether it struck from above.
bool move(Piece& piece, std::span<const PieceVoxel> voxels, const Rubble& rubble) {
    const Vec3 velocity = piece.velocity;
    const int steps = std::max({abs(velocity.x), abs(velocity.y), abs(velocity.z)}).floor() + 1;
    for (int step = 0; step < steps; ++step) {
        for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
            Vec3 next = piece.position;
            next.*axis += piece.velocity.*axis / steps;
            if (nearest_cell(next) == nearest_cell(piece.position) || rubble.has_room(voxels, next)) {
                piece.position = next;
            } else if (axis == &Vec3::z) {
                return true;
            } else {
                piece.velocity.*axis = {};
            }
        }
    }
    return false;
}

/// Lands the voxels of a piece that have ground near below them, and returns those that fall on.
std::vector<PieceVoxel> crumble(const Piece& piece, std::span<const PieceVoxel> voxels, Rubble& rubble, Random random) {
    std::vector<PieceVoxel> falling;
    std::vector<PieceVoxel> landing;
    const Int3 corner = nearest_cell(piece.position);
    for (const PieceVoxel& voxel : voxels) {
        const Int3 cell = corner + voxel.offset();
        (rubble.is_free(cell) && !rubble.floor_below(cell) ? falling : landing).push_back(voxel);
    }
    for (const PieceVoxel& voxel : landing)
        rubble.land(corner + voxel.offset(), voxel, piece.stroke, random.at(voxel.offset()));
    return falling;
}

}  // namespace

void burst(Tick& tick, const Rules& rules, const Detached& chunk) {
    std::map<Int3, std::vector<PieceVoxel>> cubes;
    for (const auto& [at, voxel] : chunk.voxels) {
        const Int3 from_low = at - chunk.bounds.low;
        const Int3 offset{from_low.x % piece_side, from_low.y % piece_side, from_low.z % piece_side};
        const auto narrow = [](int part) { return static_cast<std::uint8_t>(part); };
        cubes[at - offset].push_back(
            {voxel.colour, voxel.material, {narrow(offset.x), narrow(offset.y), narrow(offset.z)}});
    }
    std::size_t count = tick.read(pieces).ids().size();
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
    if (vanished > 0) tick.warn(fmt::format("{} voxels vanished without falling; raise collapse.pieces", vanished));
}

void fall(Tick& tick, const Rules& rules) {
    const auto table = tick.write(pieces);
    Rubble rubble(tick);
    for (const RowId id : table.ids()) {
        Piece& piece = table.edit(id);
        ++piece.age;
        piece.velocity.z = std::max(piece.velocity.z - rules.gravity, -speed_max);
        const std::span<const PieceVoxel> voxels = tick.read(piece_voxels).get(id);
        if (!move(piece, voxels, rubble)) continue;
        const Random random = tick.random("collapse.rubble").with(id);
        set_voxels(tick, id, rules.settles ? crumble(piece, voxels, rubble, random) : std::vector<PieceVoxel>());
    }
    std::move(rubble).send(tick);
}

void recall(Tick& tick, terrain::StrokeId stroke) {
    for (const RowId id : tick.read(pieces).ids()) {
        if (tick.read(pieces).find(id)->stroke == stroke) set_voxels(tick, id, {});
    }
}

std::int64_t count_debris(const View& view) {
    const auto voxels = view.read(piece_voxels);
    std::int64_t count = 0;
    for (const RowId id : voxels.ids()) count += std::ssize(voxels.get(id));
    return count;
}

}  // namespace retick::collapse
