#include "sim/systems/compounds/clouds.hpp"

#include <algorithm>
#include <limits>

namespace retick::compounds {
namespace {

/// From 0 at both ends to 1 in the middle.
Fine arch(int corner, int cells) {
    return 4 * one * corner / cells * (cells - corner) / cells;
}

/// Rounds down, so that a cell never gives more than it has.
Fine share_of(Fine amount, Fine share) {
    return static_cast<Fine>((Int128{std::max<Fine>(amount, 0)} * share) >> fine_bits);
}

}  // namespace

Current::Current(const Rules& rules) {
    const Fine peak = rules.swirl * std::min(rules.width, rules.height) / 4;
    const auto stream = [&](int x, int y) { return times(peak, times(arch(x, rules.width), arch(y, rules.height))); };
    for (int y = 0; y < rules.height; ++y) {
        for (int x = 0; x < rules.width; ++x) {
            east_.push_back(rules.drift_east + stream(x + 1, y + 1) - stream(x + 1, y));
            north_.push_back(rules.drift_north + stream(x, y + 1) - stream(x + 1, y + 1));
        }
    }
}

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

void Clouds::spread_layer(int compound, const Current& current) {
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
            if (x + 1 < width) exchange(cell, cell + 1, current.east(cell));
            if (y + 1 < rules_->height) exchange(cell, cell + width, current.north(cell));
        }
    }
}

void Clouds::spread(Tick& tick, const Current& current) {
    constexpr int cells_per_task = 4096;
    before_ = amounts_;
    tick.parallel_for(
        rules_->compounds.size(),
        [&](std::size_t compound) {
            if (rules_->compounds[compound].is_matter) spread_layer(static_cast<int>(compound), current);
        },
        divide_up(cells_per_task, rules_->cell_count()));
    tick.count("cells", static_cast<std::int64_t>(amounts_.size()));
}

void Clouds::react(Fine light) {
    for (const Process& process : rules_->processes) {
        const Fine share = process.needs_light ? times(process.ambient, light) : process.ambient;
        if (share == 0) continue;
        for (int cell = 0; cell < rules_->cell_count(); ++cell) {
            Fine possible = std::numeric_limits<Fine>::max();
            for (const auto [compound, count] : process.inputs)
                possible = std::min(possible, at(cell, compound) / count);
            const Fine runs = share_of(possible, share);
            for (const auto [compound, count] : process.inputs) at(cell, compound) -= runs * count;
            for (const auto [compound, count] : process.outputs) {
                if (rules_->compounds[compound].is_matter) at(cell, compound) += runs * count;
            }
        }
    }
}

}  // namespace retick::compounds
