#include "render/look.hpp"

#include <algorithm>

#include "sim/engine/data/checker.hpp"

namespace retick::render {
namespace {

template <class Enum>
Enum parse(std::string_view name, const std::vector<std::string>& names, std::string_view what) {
    return static_cast<Enum>(&choose(Value(std::string(name)), names, what) - names.data());
}

}  // namespace

const std::vector<std::string>& style_names() {
    static const std::vector<std::string> names{"natural", "sandbox"};
    return names;
}

const std::vector<std::string>& effect_names() {
    static const std::vector<std::string> names{
        "shadows",      "occlusion",     "bounce",       "denoise",    "exposure", "moon",      "stars",
        "clouds",       "cloud_shadows", "soft_shadows", "haze",       "sunbeams", "hills",     "reflection",
        "refraction",   "absorption",    "ripples",      "rain_rings", "wetness",  "sheen",     "glass",
        "translucency", "sway",          "ramps",        "flames",     "embers",   "firelight", "smoke",
        "vapour",       "rain",          "splashes",     "sparks",     "debris",   "glow",      "grid",
        "patterns",     "outlines",      "vignette",     "scanlines"};
    return names;
}

Style parse_style(std::string_view name) {
    return parse<Style>(name, style_names(), "style");
}

Effect parse_effect(std::string_view name) {
    return parse<Effect>(name, effect_names(), "effect");
}

bool Look::shows(Effect effect) const {
    return std::ranges::count(off, effect) == 0;
}

}  // namespace retick::render
