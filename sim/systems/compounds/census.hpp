#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/space/cell_lists.hpp"
#include "sim/systems/compounds/fields.hpp"

namespace retick::compounds {

/// Things on the pond, sorted by cell and kind. A cell's neighbourhood is itself and the eight around it.
class Census {
public:
    struct Entry {
        int cell = 0;
        int kind = 0;
    };

    /// A thing is known by its place in `entries`, and those of one cell and kind keep that order.
    void take(const Rules& rules, int kinds, std::span<const Entry> entries) {
        width_ = rules.width;
        height_ = rules.height;
        kinds_ = kinds;
        lists_.sort(key_of({rules.cell_count(), 0}), entries.size(),
                    [&](std::size_t thing) { return key_of(entries[thing]); });
        present_.assign(key_of({rules.cell_count(), 0}), 0);
        for (const Entry entry : entries) ++present_[key_of(entry)];
    }

    /// Keeps `count_near` true as things come and go. `for_each_near` still lists those that were there at first.
    void adjust(Entry entry, int change) { present_[key_of(entry)] += change; }

    int count_near(Entry centre) const {
        int count = 0;
        for_each_key(centre, [&](std::size_t key) { count += present_[key]; });
        return count;
    }

    /// Calls `visit(thing)` for the first few of each cell, so that a heap of them costs no more than a crowd.
    template <class Visit>
    void for_each_near(Entry centre, Visit&& visit) const {
        constexpr std::size_t noticed_max = 16;
        for_each_key(centre, [&](std::size_t key) {
            const std::span<const std::uint32_t> things = lists_[key];
            for (const std::uint32_t thing : things.first(std::min(things.size(), noticed_max)))
                visit(static_cast<int>(thing));
        });
    }

private:
    std::size_t key_of(Entry entry) const { return static_cast<std::size_t>(entry.cell) * kinds_ + entry.kind; }

    template <class Visit>
    void for_each_key(Entry centre, Visit&& visit) const {
        const int column = centre.cell % width_;
        const int row = centre.cell / width_;
        for (int y = std::max(row - 1, 0); y <= std::min(row + 1, height_ - 1); ++y) {
            for (int x = std::max(column - 1, 0); x <= std::min(column + 1, width_ - 1); ++x) {
                visit(key_of({y * width_ + x, centre.kind}));
            }
        }
    }

    int width_ = 1;
    int height_ = 1;
    int kinds_ = 1;
    space::CellLists lists_;
    std::vector<int> present_;
};

}  // namespace retick::compounds
