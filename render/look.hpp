#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace retick::render {

enum class Style : std::uint8_t {
    natural,
    sandbox,  ///< A dark grid, with glow, patterns, outlines, a vignette and scanlines.
};

/// What can be turned off. docs/renderer.md says what each is.
enum class Effect : std::uint8_t {
    shadows,
    occlusion,
    bounce,
    denoise,
    exposure,
    moon,
    stars,
    clouds,
    cloud_shadows,
    soft_shadows,
    haze,
    sunbeams,
    hills,
    reflection,
    refraction,
    absorption,
    ripples,
    rain_rings,
    wetness,
    sheen,
    glass,
    translucency,
    sway,
    ramps,
    flames,
    embers,
    firelight,
    smoke,
    vapour,
    rain,
    splashes,
    sparks,
    debris,
    glow,
    grid,
    patterns,
    outlines,
    vignette,
    scanlines,
};

/// In the order of the enums.
const std::vector<std::string>& style_names();
const std::vector<std::string>& effect_names();

/// These ignore letter case, and throw InputError for an unknown name.
Style parse_style(std::string_view name);
Effect parse_effect(std::string_view name);

/// How a frame is to look. Presenters find it in `Scene::look`.
struct Look {
    Style style = Style::natural;
    /// A debug view: empty, `heat`, `flow`, `stress`, `awake`, or a grid as `FIELD` or `FIELD:COLUMN`.
    std::string view;
    std::vector<Effect> off;

    bool shows(Effect effect) const;
    /// The presenters of things that bear a load then tint them by it.
    bool shows_stress() const { return view == "stress" || (view.empty() && style == Style::sandbox); }
};

}  // namespace retick::render
