#include "sim/systems/compounds/clouds.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace retick::compounds {
namespace {

/// Rounds down, so that a cell never gives more than it has.
Fine share_of(Fine amount, Fine share) {
    return static_cast<Fine>((Int128{std::max<Fine>(amount, 0)} * share) >> fine_bits);
}

}  // namespace

template <class Visit>
void Clouds::for_each_row(const Layout& layout, Visit&& visit) const {
    for (int compound = 0; compound < rules_->compound_count(); ++compound) {
        for (int y = 0; y < rules_->height; ++y) {
            for (int x = 0; x < rules_->width; x += tile_side) {
                visit(layout.tile_of(x, y, compound), Layout::index_in_tile(x, y),
                      index_of(y * rules_->width + x, compound), std::min(tile_side, rules_->width - x));
            }
        }
    }
}

void Clouds::load(const View& view, const Rules& rules) {
    rules_ = &rules;
    amounts_.resize(index_of(0, rules.compound_count()));
    const auto grid = view.read(clouds);
    for_each_row(grid.layout(), [&](ChunkId chunk, int place, std::size_t index, int length) {
        std::copy_n(&grid.tile(chunk)[place], length, &amounts_[index]);
    });
}

void Clouds::store(Tick& tick) const {
    const auto grid = tick.write(clouds);
    for_each_row(grid.layout(), [&](ChunkId chunk, int place, std::size_t index, int length) {
        const auto row = std::span(amounts_).subspan(index, length);
        if (std::ranges::equal(row, grid.tile(chunk).subspan(place, length))) return;
        std::ranges::copy(row, &grid.edit(chunk)[place]);
    });
}

void Clouds::release(int cell, const Amounts& amounts) {
    for (int compound = 0; compound < rules_->compound_count(); ++compound) {
        if (rules_->compounds[compound].is_matter) at(cell, compound) += amounts[compound];
    }
}

void Clouds::spread_layer(int compound, const Habitat& habitat) {
    const Fine diffusion = rules_->compounds[compound].diffusion;
    const Fine* const before = &before_[index_of(0, compound)];
    Fine* const after = &at(0, compound);
    const auto exchange = [&](int from, int to, Fine flow) {
        const Fine moved = share_of(before[from], diffusion + std::max<Fine>(flow, 0)) -
                           share_of(before[to], diffusion + std::max<Fine>(-flow, 0));
        after[from] -= moved;
        after[to] += moved;
    };
    const int width = rules_->width;
    for (int y = 0; y < rules_->height; ++y) {
        for (int x = 0; x < width; ++x) {
            const int cell = y * width + x;
            if (habitat.opens_east(cell)) exchange(cell, cell + 1, habitat.east(cell));
            if (habitat.opens_north(cell)) exchange(cell, cell + width, habitat.north(cell));
        }
    }
}

void Clouds::spread(Tick& tick, const Habitat& habitat) {
    constexpr int cells_per_task = 4096;
    before_ = amounts_;
    tick.parallel_for(
        rules_->compounds.size(),
        [&](std::size_t compound) {
            if (rules_->compounds[compound].is_matter) spread_layer(static_cast<int>(compound), habitat);
        },
        divide_up(cells_per_task, rules_->cell_count()));
    tick.count("cells", static_cast<std::int64_t>(amounts_.size()));
}

Amounts Clouds::leave_dry_land(const Habitat& habitat) {
    Amounts lost{};
    const int width = rules_->width;
    const auto wet_neighbour = [&](int cell) {
        if (cell % width > 0 && habitat.is_wet(cell - 1)) return cell - 1;
        if (cell % width + 1 < width && habitat.is_wet(cell + 1)) return cell + 1;
        if (cell >= width && habitat.is_wet(cell - width)) return cell - width;
        return cell + width < rules_->cell_count() && habitat.is_wet(cell + width) ? cell + width : -1;
    };
    for (int compound = 0; compound < rules_->compound_count(); ++compound) {
        for (int cell = 0; cell < rules_->cell_count(); ++cell) {
            if (at(cell, compound) == 0 || habitat.is_wet(cell)) continue;
            const int refuge = wet_neighbour(cell);
            (refuge >= 0 ? at(refuge, compound) : lost[compound]) += std::exchange(at(cell, compound), 0);
        }
    }
    return lost;
}

void Clouds::react(Fine light, const Habitat& habitat) {
    for (const Process& process : rules_->processes) {
        const Fine share = process.needs_light ? times(process.ambient, light) : process.ambient;
        if (share == 0) continue;
        for (int cell = 0; cell < rules_->cell_count(); ++cell) {
            if (!habitat.is_wet(cell)) continue;
            Fine possible = std::numeric_limits<Fine>::max();
            for (const auto [compound, count] : process.inputs)
                possible = std::min(possible, at(cell, compound) / count);
            const Fine runs =
                share_of(possible, process.needs_light ? share * habitat.clearness(cell).raw / Fixed::unit : share);
            for (const auto [compound, count] : process.inputs) at(cell, compound) -= runs * count;
            for (const auto [compound, count] : process.outputs) {
                if (rules_->compounds[compound].is_matter) at(cell, compound) += runs * count;
            }
        }
    }
}

}  // namespace retick::compounds
