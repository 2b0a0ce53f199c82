#include "render/quality.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "sim/engine/error.hpp"

namespace retick {
namespace {

struct Preset {
    Quality quality;
    std::string_view name;
    Sampling sampling;
};

// Successive Fibonacci numbers make the most even lattices.
constexpr std::array presets = {
    Preset{Quality::draft, "draft", {}},
    Preset{Quality::golden, "golden", {.edge_contrast = 26, .subframes = 21}},
    Preset{Quality::fine, "fine", {.whole_samples = 8, .lattice_stride = 5, .bounce = true, .subframes = 34}},
    Preset{Quality::high, "high", {.whole_samples = 34, .lattice_stride = 21, .bounce = true, .subframes = 89}},
};

const Preset& preset_of(Quality quality) {
    return *std::ranges::find(presets, quality, &Preset::quality);
}

}  // namespace

Quality parse_quality(std::string_view name) {
    std::string known;
    for (const Preset& preset : presets) {
        const auto same_letter = [](unsigned char given, char wanted) { return std::tolower(given) == wanted; };
        if (std::ranges::equal(name, preset.name, same_letter)) return preset.quality;
        known += fmt::format("{}{}", known.empty() ? "" : ", ", preset.name);
    }
    throw InputError(fmt::format("there is no quality \"{}\"; use one of: {}", name, known));
}

std::string_view quality_name(Quality quality) {
    return preset_of(quality).name;
}

Sampling sampling_of(Quality quality) {
    return preset_of(quality).sampling;
}

}  // namespace retick
