#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/state/global.hpp"

namespace retick {

/// One list that fills a blob's ids from 0 up, in pages. Adding to it costs what is added, where one array would be
/// copied whole each time.
template <class Item>
class PagedList {
public:
    /// Nothing else writes the blob.
    explicit PagedList(typename Blob<Item>::Writer pages) : pages_(std::move(pages)) {}

    /// Whether it holds nothing.
    bool empty() const { return pages_.get(0).empty(); }

    /// Adds to its end.
    void append(std::span<const Item> items) const {
        if (items.empty()) return;
        std::uint32_t page = page_count();
        if (page > 0 && pages_.get(page - 1).size() < page_items) --page;
        std::vector<Item> joined(pages_.get(page).begin(), pages_.get(page).end());
        joined.insert(joined.end(), items.begin(), items.end());
        pages_.set(page, joined);
    }

    /// Takes out whole pages from its end, until `is_enough(items of a page)` for one, and returns their items in
    /// order.
    template <class IsEnough>
    std::vector<Item> take_back_to(IsEnough is_enough) const {
        const std::uint32_t end = page_count();
        std::uint32_t first = end;
        while (first > 0) {
            if (is_enough(pages_.get(--first))) break;
        }
        std::vector<Item> items;
        for (std::uint32_t page = first; page < end; ++page) {
            items.insert(items.end(), pages_.get(page).begin(), pages_.get(page).end());
            pages_.erase(page);
        }
        return items;
    }

    /// Empties it, and returns its items in order.
    std::vector<Item> take_all() const {
        return take_back_to([](std::span<const Item> /*page*/) { return false; });
    }

private:
    /// A page that holds this many takes no more.
    static constexpr std::size_t page_items = 64;

    /// The pages have no gaps, so their end is found by halves.
    std::uint32_t page_count() const {
        std::uint32_t count = 0;
        for (std::uint32_t stride = Layout::id_limit / 2; stride > 0; stride /= 2) {
            if (!pages_.get(count + stride - 1).empty()) count += stride;
        }
        return count;
    }

    typename Blob<Item>::Writer pages_;
};

}  // namespace retick
