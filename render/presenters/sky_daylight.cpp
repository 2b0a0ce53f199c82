#include "render/presenters/sky_daylight.hpp"

#include <algorithm>
#include <array>
#include "sim/engine/math/one.hpp"

namespace retick::render {
namespace {

constexpr Fixed most_exposure = Fixed::whole(12);

constexpr Fixed hundredths(int count) {
    return Fixed::ratio(count, 100);
}

/// In ten-thousandths.
constexpr Rgb light(int red, int green, int blue) {
    return {Fixed::ratio(red, 10000), Fixed::ratio(green, 10000), Fixed::ratio(blue, 10000)};
}

/// A clear sky with the sun at one height.
struct Palette {
    Fixed height;  ///< The sine of the sun's elevation.
    Rgb sunlight;
    Rgb skylight;
    Rgb zenith;
    Rgb horizon;
    Rgb dusk;
    Rgb cloud_light;
    Rgb cloud_shade;
};

// clang-format off
constexpr std::array<Palette, 7> palettes = {{
    {hundredths(-28), {}, light(22, 38, 80), light(2, 5, 17), light(14, 24, 52),
     {}, light(22, 28, 42), light(6, 10, 21)},
    {hundredths(-10), {}, light(140, 190, 400), light(25, 55, 190), light(170, 170, 330),
     light(1300, 380, 100), light(200, 70, 70), light(60, 65, 140)},
    {hundredths(0), {}, light(650, 650, 1100), light(90, 230, 750), light(750, 480, 620),
     light(6500, 1400, 120), light(3000, 650, 280), light(300, 230, 450)},
    {hundredths(6), light(12000, 4000, 800), light(1000, 1000, 1600), light(130, 420, 1350), light(1250, 850, 850),
     light(7500, 2100, 150), light(4600, 1350, 380), light(480, 370, 650)},
    {hundredths(20), light(15000, 7800, 2600), light(1600, 1850, 2900), light(280, 900, 2800), light(2600, 2200, 2200),
     light(6500, 2600, 300), light(6400, 3300, 1300), light(1100, 1100, 1650)},
    {hundredths(45), light(13000, 10800, 7600), light(2600, 3400, 5000), light(600, 1800, 5200), light(4200, 5200, 6800),
     light(800, 500, 100), light(8500, 7400, 5900), light(2700, 3200, 4300)},
    {hundredths(100), light(12000, 11000, 9200), light(2800, 3700, 5400), light(600, 1900, 6000), light(4200, 5600, 7700),
     {}, light(9500, 8800, 7700), light(3100, 3800, 5000)},
}};
// clang-format on

/// From 0 at `from` to 1 at `to`.
Fixed rising(Fixed value, Fixed from, Fixed to) {
    return std::clamp((value - from) / (to - from), Fixed{}, one);
}

Palette palette_at(Fixed height) {
    std::size_t next = 1;
    while (next + 1 < palettes.size() && palettes[next].height < height) ++next;
    const Palette& low = palettes[next - 1];
    const Palette& high = palettes[next];
    Palette between{height};
    for (const auto part : {&Palette::sunlight, &Palette::skylight, &Palette::zenith, &Palette::horizon, &Palette::dusk,
                            &Palette::cloud_light, &Palette::cloud_shade}) {
        between.*part = lerp(low.*part, high.*part, rising(height, low.height, high.height));
    }
    return between;
}

/// Closes the deck into a grey ceiling.
void cloud_over(Palette& palette, Fixed overcast, Fixed gloom) {
    const Rgb grey = Rgb::thousandths(860, 980, 1160) * palette.skylight.brightness();
    const Fixed dim = one - gloom * gloom * hundredths(75);
    palette.sunlight = palette.sunlight * ((one - gloom) * (one - overcast * hundredths(65)));
    palette.skylight = lerp(palette.skylight, grey * hundredths(135) * dim, overcast);
    palette.zenith = lerp(palette.zenith, grey * hundredths(60) * dim, overcast);
    palette.horizon = lerp(palette.horizon, grey * hundredths(70) * dim, overcast);
    palette.dusk = palette.dusk * (one - overcast * hundredths(92));
    palette.cloud_light = lerp(palette.cloud_light, grey * hundredths(110) * dim, overcast);
    palette.cloud_shade = lerp(palette.cloud_shade, grey * hundredths(40) * dim * dim, overcast);
}

/// Eyes make up for only a part of the dark, so that night still looks like night.
Fixed exposure_for(const Palette& palette) {
    const Fixed level =
        std::max(palette.skylight.brightness() + palette.sunlight.brightness() / 2, Fixed::ratio(1, 1000));
    return std::clamp(hundredths(130) / sqrt(level) - hundredths(35), one, most_exposure);
}

}  // namespace

Sky daylight(const sky::Heavens& heavens, const sky::Weather& weather) {
    // At night eyes see blue best.
    constexpr Rgb moonlight = Rgb::thousandths(1700, 2400, 3800);
    const Fixed height = heavens.sun_direction.z;
    const Fixed cloud = std::clamp(weather.cloud, Fixed{}, one);
    const Fixed overcast = rising(cloud, hundredths(55), hundredths(92));
    const Fixed night = rising(-height, hundredths(5), hundredths(25));
    const Fixed low_sun = one - rising(height, hundredths(10), hundredths(60));

    Palette palette = palette_at(height);
    if (heavens.is_night()) palette.sunlight = moonlight * std::clamp(heavens.moon, Fixed{}, hundredths(10));
    const Fixed clear_exposure = exposure_for(palette);
    cloud_over(palette, overcast, std::clamp(weather.gloom, Fixed{}, one));

    Sky sky{.sunlight = palette.sunlight,
            .skylight = palette.skylight,
            .zenith = palette.zenith,
            .horizon = palette.horizon,
            .exposure = lerp(clear_exposure, exposure_for(palette), hundredths(25))};
    const Vec3 to_light = heavens.is_night() ? heavens.moon_direction : heavens.sun_direction;
    if (to_light != Vec3{}) sky.to_sun = to_light;
    const Rgb on_land = palette.skylight + palette.sunlight * (std::max(to_light.z, Fixed{}) / 2);
    sky.outdoors = Outdoors{.to_dusk = heavens.sun_direction,
                            .dusk = palette.dusk,
                            .moon = heavens.is_night() ? hundredths(16) * (one - overcast) + Fixed{1} : Fixed{},
                            .stars = night * hundredths(14),
                            .star_turns = heavens.hour / 24,
                            .clouds = {.cover = cloud, .light = palette.cloud_light, .shade = palette.cloud_shade},
                            .softness = overcast * hundredths(30),
                            .haze = hundredths(2) + low_sun * hundredths(1) + overcast * hundredths(5) +
                                    weather.rain_share() * hundredths(7),
                            .sunbeams = hundredths(2) + low_sun * hundredths(11),
                            .land = lerp(on_land * Rgb::thousandths(60, 125, 75), palette.horizon,
                                         hundredths(18) + weather.rain_share() / 2)};
    return sky;
}

}  // namespace retick::render
