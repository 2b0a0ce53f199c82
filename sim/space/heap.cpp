#include "sim/space/heap.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/space/flood_fill.hpp"

namespace retick::space {
namespace {

constexpr Int3 upwards{0, 0, 1};
/// The straight ones are tried first.
constexpr std::array<Int3, 8> roll_steps{
    {{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {1, 1, 0}, {-1, 1, 0}, {-1, -1, 0}, {1, -1, 0}}};
constexpr Fixed diagonal_length = Fixed::ratio(99, 70);
/// In steps: how far ahead one roll looks.
constexpr int roll_reach = 12;
constexpr int rolls_max = 256;

}  // namespace

std::optional<Int3> Heap::free_above(Int3 cell, int climb_max) const {
    for (int climb = 0; climb <= climb_max && cell.z <= ground_.bounds().high.z; ++climb, ++cell.z) {
        if (is_free(cell)) return cell;
    }
    return std::nullopt;
}

std::optional<Int3> Heap::floor_below(Int3 cell, int drop_max) const {
    for (int drop = 0; drop <= drop_max; ++drop, --cell.z) {
        if (!is_free(cell - upwards)) return cell;
    }
    return std::nullopt;
}

std::optional<Int3> Heap::lower_along(Int3 cell, Int3 step, int drop_max, Fixed slope) const {
    const Fixed fall_per_step = step.x != 0 && step.y != 0 ? slope * diagonal_length : slope;
    Int3 place = cell;
    for (int steps = 1; steps <= roll_reach; ++steps) {
        if (!is_free(place + step) || !is_free(place + Int3{step.x, 0, 0})) break;
        const std::optional<Int3> lower = floor_below(place + step, drop_max);
        if (!lower) break;
        place = *lower;
        // How far the ground there lies above the slope that a heap would have.
        const Fixed excess = fall_per_step * steps - Fixed::whole(cell.z - place.z);
        if (excess <= Fixed{}) return place;
        if (excess >= Fixed::whole(1)) break;
    }
    return std::nullopt;
}

Int3 Heap::tumble(Int3 cell, int drop_max, Random random, Fixed slope) const {
    cell = floor_below(cell, drop_max).value_or(cell);
    for (int roll = 0; roll < rolls_max; ++roll) {
        const auto first = static_cast<std::size_t>(random.with(roll).below(4));
        std::optional<Int3> lower;
        for (std::size_t turn = 0; turn < roll_steps.size() && !lower; ++turn)
            lower = lower_along(cell, roll_steps[turn / 4 * 4 + (first + turn) % 4], drop_max, slope);
        if (!lower) break;
        cell = *lower;
    }
    return cell;
}

void Heap::lay(Int3 cell, terrain::Voxel voxel, terrain::StrokeId stroke) {
    laid_.insert(cell);
    patches_[stroke].push_back({{cell, cell}, voxel});
}

std::vector<terrain::Voxel> Heap::lay_together(std::span<const terrain::LooseVoxel> voxels, terrain::StrokeId stroke) {
    std::vector<terrain::Voxel> left_over;
    std::map<Int3, terrain::Voxel> hanging;
    for (const auto& [at, voxel] : voxels) {
        std::optional<Int3> cell = free_above(lowest(highest(at, {}), ground_.bounds().high));
        while (cell && hanging.contains(*cell)) cell = free_above(*cell + upwards);
        if (cell) {
            hanging[*cell] = voxel;
        } else {
            left_over.push_back(voxel);
        }
    }

    std::vector<Int3> held;
    for (const auto& entry : hanging) {
        if (std::ranges::any_of(face_steps, [&](Int3 step) { return bears(entry.first + step); }))
            held.push_back(entry.first);
    }
    const auto attach = [&](Int3 cell) {
        const auto found = hanging.extract(cell);
        if (!found.empty()) lay(cell, found.mapped(), stroke);
        return !found.empty();
    };
    for (const Int3 cell : held) attach(cell);
    flood_fill(held, [&](Int3 cell) {
        for (const Int3 step : face_steps) {
            if (attach(cell + step)) held.push_back(cell + step);
        }
        return true;
    });
    // Each column is in order of height, so nothing that hangs is in the way of a voxel that drops.
    for (const auto& [cell, voxel] : hanging) lay(*floor_below(cell), voxel, stroke);
    return left_over;
}

void Heap::hand_over(Tick& tick, const Account& from) && {
    for (auto& [stroke, patches] : patches_) tick.hand_over(from, terrain::Deposit{std::move(patches), stroke});
}

}  // namespace retick::space
