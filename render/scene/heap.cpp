#include "render/scene/heap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "sim/engine/error.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick::render {
namespace {

constexpr std::size_t page_words = 128;
constexpr std::size_t words_per_mebibyte = std::size_t{1} << 18;

/// Rounds up by at most an eighth, so that there are few sizes and a freed block soon finds a new use.
std::size_t size_class(std::size_t count) {
    const std::size_t step = std::max<std::size_t>(std::bit_floor(count) / 8, 1);
    return divide_up(count, step) * step;
}

}  // namespace

Heap::Heap(std::size_t most_words) : most_words_(most_words) {
    allocate(first_address);
}

Heap::Address Heap::allocate(std::size_t count) {
    const std::size_t size = size_class(count);
    if (std::vector<Address>& free = free_by_size_[size]; !free.empty()) {
        const Address address = free.back();
        free.pop_back();
        return address;
    }
    const std::size_t address = words_.size();
    if (size > most_words_ - address) {
        throw EnvironmentError(
            fmt::format("the world has too much detail to draw on this device, whose buffers hold {} MiB; "
                        "use a smaller world, another --device, or --no-frames",
                        divide_up(most_words_, words_per_mebibyte)));
    }
    words_.resize(address + size);
    changed_pages_.resize(divide_up(words_.size(), page_words));
    mark_changed(address, size);
    return static_cast<Address>(address);
}

void Heap::release(Address address, std::size_t count) {
    free_by_size_[size_class(count)].push_back(address);
}

bool Heap::write(Address address, std::span<const std::uint32_t> words) {
    const auto target = words_.begin() + address;
    if (std::equal(words.begin(), words.end(), target)) return false;
    std::ranges::copy(words, target);
    mark_changed(address, words.size());
    return true;
}

std::vector<Heap::Range> Heap::take_changes() {
    std::vector<Range> ranges;
    for (std::size_t page = 0; page < changed_pages_.size(); ++page) {
        if (!changed_pages_[page]) continue;
        const std::size_t first = page * page_words;
        if (ranges.empty() || ranges.back().first + ranges.back().count != first) ranges.push_back({first, 0});
        ranges.back().count += std::min(page_words, words_.size() - first);
    }
    changed_pages_.assign(changed_pages_.size(), false);
    return ranges;
}

void Heap::mark_changed(std::size_t first, std::size_t count) {
    for (std::size_t page = first / page_words; page * page_words < first + count; ++page) changed_pages_[page] = true;
}

}  // namespace retick::render
