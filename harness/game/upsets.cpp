#include "harness/game/upsets.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdint>
#include <cstdlib>
#include <locale>
#include <string>
#include <vector>

#include "sim/engine/math/random.hpp"

namespace retick {
namespace {

/// Writes 1234.5 as 1.234,5.
class ContinentalNumbers final : public std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

}  // namespace

void change_locale() {
    for (const char* name : {"tr_TR.UTF-8", "de_DE.UTF-8", "fr_FR.UTF-8", "en_US.UTF-8", "C.UTF-8"}) {
        if (std::setlocale(LC_ALL, name) != nullptr) break;
    }
    std::locale::global(std::locale(std::locale::classic(), new ContinentalNumbers));
}

[[gnu::noinline]] void poison_stack() {
    std::array<volatile std::uint64_t, 8192> words;  // NOLINT(*-member-init): the loop fills it
    for (volatile std::uint64_t& word : words) word = 0x5a5a5a5a5a5a5a5a;
}

void scramble_heap() {
    // glibc has a list for each multiple of 16 bytes up to 1 KiB, and maps what is over 128 KiB.
    constexpr std::size_t step = 16;
    constexpr std::size_t small_max = 1024;
    constexpr std::size_t large_max = std::size_t{120} << 10;
    std::vector<std::size_t> sizes;
    for (std::size_t size = step + 8; size < large_max; size += size < small_max ? step : size / 4)
        sizes.insert(sizes.end(), size < small_max ? 256 : 16, size);

    // A block that stays between each two keeps them from merging when they are freed.
    static auto& fences = *new std::vector<void*>;
    fences.reserve(fences.size() + sizes.size());
    std::vector<void*> blocks;
    blocks.reserve(sizes.size());
    for (const std::size_t size : sizes) {
        blocks.push_back(std::malloc(size));
        fences.push_back(std::malloc(1));
    }
    for (std::size_t left = blocks.size(); left > 1; --left) std::swap(blocks[left - 1], blocks[mix(left) % left]);
    for (void* block : blocks) std::free(block);
}

}  // namespace retick
