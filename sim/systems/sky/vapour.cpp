#include "sim/systems/sky/vapour.hpp"

#include <algorithm>

#include "sim/engine/state/draft.hpp"

namespace retick::sky {
namespace {

constexpr Int3 upwards{0, 0, 1};
/// In cells a step. A wind that is faster mixes a row no better.
constexpr Fixed blown_max = Fixed::whole(12);
/// A cell takes in no more from the wind than this, so that none overflows.
constexpr std::int32_t blown_amount_max = 1 << 30;

/// Rounds towards zero, so that a mirrored world stays mirrored and a cell never gives more than it has.
std::int32_t share_of_vapour(std::int32_t amount, Fixed share) {
    return static_cast<std::int32_t>(std::int64_t{amount} * share.raw / Fixed::unit);
}

}  // namespace

void VapourColumns::load(const View& view, const space::Airflow& flow) {
    const auto grid = view.read(vapour);
    flow_ = &flow;
    size_ = grid.layout().extent();
    amounts_.resize(Box::of_size(size_).volume());
    grid.layout().for_each_chunk(Box::of_size(size_), [&](ChunkId leaf) {
        const auto cells = grid.leaf(leaf);
        grid.layout().cells(leaf).for_each([&](Int3 at) { amounts_[index_of(at)] = cells[Layout::index_in_leaf(at)]; });
    });
    find_open_sky(view, grid.layout().cell_size());
}

void VapourColumns::find_open_sky(const View& view, int side) {
    const auto shelters = view.read(shelter);
    open_from_.resize(amounts_.size() / size_.z);
    Box::of_size({size_.x, size_.y, 1}).for_each([&](Int3 at) {
        const auto tile = shelters.tile_at(at.x * side, at.y * side);
        std::int16_t top = 0;
        for (int y = 0; y < side; ++y)
            top = std::max(top,
                           std::ranges::max(tile.subspan(Layout::index_in_tile(at.x * side, at.y * side + y), side)));
        open_from_[column_of(at)] = divide_up(int{top}, side);
    });
}

void VapourColumns::store(const Grid3<std::int32_t>::Writer& grid) const {
    grid.layout().for_each_chunk(Box::of_size(size_), [&](ChunkId leaf) {
        LeafDraft<std::int32_t> draft{};
        grid.layout().cells(leaf).for_each([&](Int3 at) { draft[Layout::index_in_leaf(at)] = amounts_[index_of(at)]; });
        commit(grid, leaf, draft);
    });
}

bool VapourColumns::is_open(Int3 cell, Int3 step) const {
    return (is_in_open_sky(cell) && is_in_open_sky(cell + step)) || flow_->is_open(cell, step);
}

void VapourColumns::rise_and_spread(Fixed rising, Fixed diffusion) {
    before_ = amounts_;
    const Box cells = Box::of_size(size_);
    cells.for_each([&](Int3 cell) {
        const std::size_t here = index_of(cell);
        const bool is_pressed_out = before_[here] != 0 && is_buried(cell);
        for (const Int3 step : {upwards, Int3{1, 0, 0}, Int3{0, 1, 0}}) {
            if (!cells.contains(cell + step)) continue;
            const std::size_t next = index_of(cell + step);
            std::int32_t flow = share_of_vapour(before_[here] - before_[next], diffusion);
            if (step == upwards) flow += share_of_vapour(before_[here], rising);
            // Ground that was heaped over vapour presses it out.
            if (is_pressed_out && step == upwards) {
                flow = before_[here];
            } else if (flow == 0 || is_buried(flow > 0 ? cell : cell + step) ||
                       !(flow > 0 ? is_open(cell, step) : is_open(cell + step, step * -1))) {
                continue;
            }
            amounts_[here] -= flow;
            amounts_[next] += flow;
        }
    });
}

Int3 VapourColumns::downwind_of(Int3 cell, Int3 step) const {
    const Int3 next = cell + step;
    const Int3 wrapped{(next.x + size_.x) % size_.x, (next.y + size_.y) % size_.y, next.z};
    if (is_in_open_sky(cell) && is_in_open_sky(wrapped)) return wrapped;
    // Only the open sky is joined to the far side.
    if (wrapped == next && !is_buried(cell) && flow_->is_open(cell, step)) return next;
    return cell.z + 1 < size_.z && is_open(cell, upwards) ? cell + upwards : cell;
}

void VapourColumns::blow(Int3 axis, Fixed shift) {
    if (shift.raw == 0) return;
    const Int3 step = shift.raw < 0 ? axis * -1 : axis;
    const Fixed way = std::min(abs(shift), blown_max);
    before_ = amounts_;
    const auto carry = [&](std::size_t from, Int3 to, std::int32_t amount) {
        if (amounts_[index_of(to)] > blown_amount_max - amount) return;
        amounts_[from] -= amount;
        amounts_[index_of(to)] += amount;
    };
    Box::of_size(size_).for_each([&](Int3 cell) {
        const std::size_t from = index_of(cell);
        if (before_[from] <= 0) return;
        for (int left = way.floor(); left > 0; --left) cell = downwind_of(cell, step);
        const std::int32_t further = share_of_vapour(before_[from], way - Fixed::whole(way.floor()));
        carry(from, cell, before_[from] - further);
        if (further > 0) carry(from, downwind_of(cell, step), further);
    });
}

}  // namespace retick::sky
