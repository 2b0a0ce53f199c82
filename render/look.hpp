#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace retick::render {

/// The manner in which a whole frame is drawn.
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

/// In the order of Style.
const std::vector<std::string>& style_names();
/// In the order of Effect.
const std::vector<std::string>& effect_names();

/// It ignores letter case, and throws InputError for an unknown name.
Style parse_style(std::string_view name);
/// The same for an effect.
Effect parse_effect(std::string_view name);

/// How a frame is to look. Presenters find it in `Scene::look`.
struct Look {
    /// For the whole frame.
    Style style = Style::natural;
    /// A debug view: empty, `awake`, one that a module declares, or a grid as `FIELD` or `FIELD:COLUMN`.
    std::string view;
    /// The effects to leave out.
    std::vector<Effect> off;

    /// False if it is among `off`.
    bool shows(Effect effect) const;
    /// The presenters of things that bear a load then tint them by it.
    bool shows_stress() const { return view == "stress" || (view.empty() && style == Style::sandbox); }
};

}  // namespace retick::render
