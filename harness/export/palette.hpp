#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace retick {

/// A colour, and a kind of surface that must not be confused with another.
struct Swatch {
    std::uint8_t kind = 0;
    /// 0xRRGGBB.
    std::uint32_t rgb = 0;

    friend auto operator<=>(const Swatch&, const Swatch&) = default;
};

struct Palette {
    std::vector<Swatch> entries;
    /// The entry that stands for each swatch.
    std::map<Swatch, std::size_t> index;
};

/// At most so many entries for swatches that are each used so often. They are exact if they fit; otherwise boxes of
/// colours are cut in two, the one with the largest error first (after Heckbert, 1982).
Palette palette_of(const std::map<Swatch, std::int64_t>& uses, std::size_t most);

}  // namespace retick
