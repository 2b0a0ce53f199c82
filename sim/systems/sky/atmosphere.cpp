#include "sim/systems/sky/atmosphere.hpp"

#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/systems/sky/stores.hpp"

namespace retick::sky {
namespace {

constexpr int share_bits = 32;
constexpr std::int64_t heat_max = std::int64_t{10'000} << heat_bits;
/// What cannot fall, as in a world without gravity, leaves for the sky once there is this much of it.
constexpr std::int64_t gathered_max = 1 << 28;

/// Rounds towards zero, so that a mirrored world stays mirrored and a cell never gives more than it has.
std::int32_t part_of(std::int32_t amount, Fixed share) {
    return static_cast<std::int32_t>(std::int64_t{amount} * share.raw / Fixed::unit);
}

/// All the vapour, laid out as plain columns for one step.
class VapourColumns {
public:
    void load(const Grid3<std::int32_t>::Reader& grid, const AirWriter& air) {
        size_ = grid.layout().extent();
        before_.resize(Box::of_size(size_).volume());
        floors_.resize(before_.size() / size_.z);
        grid.layout().for_each_chunk(Box::of_size(size_), [&](ChunkId leaf) {
            const auto cells = grid.leaf(leaf);
            grid.layout().cells(leaf).for_each(
                [&](Int3 at) { before_[index_of(at)] = cells[Layout::index_in_leaf(at)]; });
        });
        for_each_column([&](int x, int y) { floors_[column_of(x, y)] = air.floor_of(x, y); });
        after_ = before_;
    }

    void store(const Grid3<std::int32_t>::Writer& grid) const {
        grid.layout().for_each_chunk(Box::of_size(size_), [&](ChunkId leaf) {
            LeafDraft<std::int32_t> draft{};
            grid.layout().cells(leaf).for_each(
                [&](Int3 at) { draft[Layout::index_in_leaf(at)] = after_[index_of(at)]; });
            commit(grid, leaf, draft);
        });
    }

    /// Each flow is reckoned from the amounts before the step, and the same integer leaves one cell and enters another.
    void move(Fixed rising, Fixed diffusion) {
        for_each_column([&](int x, int y) {
            const std::size_t base = index_of({x, y, 0});
            const int floor = floors_[column_of(x, y)];
            for (int z = 0; z + 1 < size_.z; ++z) {
                const std::size_t cell = base + z;
                // Ground that was heaped over vapour presses it out.
                const std::int32_t flow =
                    z < floor ? before_[cell]
                              : part_of(before_[cell], rising) + part_of(before_[cell] - before_[cell + 1], diffusion);
                after_[cell] -= flow;
                after_[cell + 1] += flow;
            }
            if (x + 1 < size_.x) diffuse(column_of(x, y), column_of(x + 1, y), diffusion);
            if (y + 1 < size_.y) diffuse(column_of(x, y), column_of(x, y + 1), diffusion);
        });
    }

    /// The amounts after the move, from the bottom up.
    std::span<std::int32_t> column(int x, int y) { return std::span(after_).subspan(index_of({x, y, 0}), size_.z); }

    template <class Visit>
    void for_each_column(const Visit& visit) const {
        Box::of_size({size_.x, size_.y, 1}).for_each([&](Int3 at) { visit(at.x, at.y); });
    }

private:
    std::size_t column_of(int x, int y) const { return static_cast<std::size_t>(x) * size_.y + y; }
    std::size_t index_of(Int3 at) const { return column_of(at.x, at.y) * size_.z + at.z; }

    void diffuse(std::size_t one, std::size_t other, Fixed diffusion) {
        for (int z = std::max(floors_[one], floors_[other]); z < size_.z; ++z) {
            const std::int32_t flow = part_of(before_[one * size_.z + z] - before_[other * size_.z + z], diffusion);
            after_[one * size_.z + z] -= flow;
            after_[other * size_.z + z] += flow;
        }
    }

    Int3 size_;
    std::vector<std::int32_t> before_;
    std::vector<std::int32_t> after_;
    std::vector<int> floors_;
};

struct Condensate {
    std::int64_t amount = 0;
    /// The sum of each part's amount times its height in half cells.
    std::int64_t moment = 0;
};

Condensate condense(std::span<std::int32_t> column, const Rules& rules, std::int64_t surface_heat) {
    Condensate liquid;
    for (int layer = 0; layer < std::ssize(column); ++layer) {
        if (column[layer] <= rules.saturation_floor) continue;
        const std::int32_t excess = std::max(0, column[layer] - rules.saturation(layer, surface_heat));
        column[layer] -= excess;
        liquid.amount += excess;
        liquid.moment += std::int64_t{excess} * (2 * layer + 1);
    }
    return liquid;
}

/// Adds to what waits to fall, at their common centre of mass. Returns what found no room.
std::int64_t gather(Shower& shower, const Condensate& liquid, int cell_size) {
    const Fixed height = Fixed::ratio(liquid.moment * cell_size, 2 * liquid.amount);
    const std::int64_t total = std::max(0, shower.gathered) + liquid.amount;
    shower.gathered_height = lerp(shower.gathered_height, height, Fixed::ratio(liquid.amount, total));
    shower.gathered = static_cast<std::int32_t>(std::min(total, gathered_max));
    return total - shower.gathered;
}

}  // namespace

AirWriter::AirWriter(Tick& tick, const Rules& rules)
    : rules_(&rules), ground_(tick.read(ground)), vapour_(tick.write(vapour)), heat_(tick.write(heat)) {}

int AirWriter::floor_of(int x, int y) const {
    const int side = rules_->air_cell;
    const Int3 middle =
        lowest(Int3{x, y, 0} * side + Int3{side / 2, side / 2, 0}, ground_.layout().extent() - Int3{1, 1, 1});
    return std::clamp(ground_.at(middle.x, middle.y) / side, 0, rules_->air_layers - 1);
}

void AirWriter::warm(int x, int y, std::int64_t amount) const {
    heat_.set(x, y, std::clamp(heat_.at(x, y) + amount, -heat_max, heat_max));
}

void AirWriter::evaporate(int x, int y, std::int32_t amount) const {
    if (amount == 0) return;
    const Int3 cell{x, y, floor_of(x, y)};
    vapour_.set(cell, vapour_.at(cell) + amount);
    warm(x, y, -amount * rules_->latent_heat);
}

Atmosphere::Atmosphere(Setup& setup, const Rules& rules)
    : rules_(&rules), humid_(setup.sleeps({.chunks_of = vapour, .watches = {vapour}})) {
    setup.owns(vapour, "The vapour in each cell of air, as liquid, in 1/65536 voxel", {.cell_size = rules.air_cell});
    setup.owns(heat, "The heat of the surface under each column of air, with 40 fraction bits",
               {.cell_size = rules.air_cell});
}

void Atmosphere::start(Tick& tick) const {
    follow_sun(tick, std::int64_t{1} << share_bits);
}

void Atmosphere::follow_sun(Tick& tick, std::int64_t share) const {
    const std::int64_t settled = multiply_shift(rules_->full_sun_heat, insolation(tick).raw, Fixed::fraction_bits);
    const auto heats = tick.write(heat);
    Box::of_size(heats.layout().extent()).for_each([&](Int3 at) {
        const std::int64_t now = heats.at(at.x, at.y);
        heats.set(at.x, at.y, now + multiply_shift(settled - now, share, share_bits));
    });
}

void Atmosphere::step(Tick& tick) const {
    follow_sun(tick, rules_->cooling);
    const auto vapours = tick.write(vapour);
    const std::span<const ChunkId> humid = tick.awake(humid_, [&](ChunkId leaf) { return holds_any(vapours, leaf); });
    if (humid.empty()) return;
    tick.count("air_leaves_awake", std::ssize(humid));

    const AirWriter air(tick, *rules_);
    const auto heats = tick.read(heat);
    const auto falls = tick.write(showers);
    auto& cells = tick.cache<VapourColumns>();
    cells.load(vapours, air);
    cells.move(rules_->rising, rules_->diffusion);
    std::int64_t vented = 0;
    cells.for_each_column([&](int x, int y) {
        const std::span<std::int32_t> column = cells.column(x, y);
        const std::int32_t leaving = part_of(column.back(), rules_->venting);
        column.back() -= leaving;
        vented += leaving;
        const Condensate liquid = condense(column, *rules_, heats.at(x, y));
        if (liquid.amount == 0) return;
        air.warm(x, y, liquid.amount * rules_->latent_heat);
        Shower shower = falls.at(x, y);
        vented += gather(shower, liquid, rules_->air_cell);
        falls.set(x, y, shower);
    });
    cells.store(vapours);
    tick.book(from_sky, -vented);
}

}  // namespace retick::sky
