#include "sim/systems/sky/calendar.hpp"

#include <fmt/core.h>

#include "sim/engine/data/parameter.hpp"
#include "sim/engine/schedule/settings.hpp"

namespace retick::sky {
namespace {

constexpr int hours_per_day = 24;
constexpr int minutes_per_hour = 60;
constexpr int degrees_per_turn = 360;
constexpr Fixed half_turn = Fixed::ratio(1, 2);
constexpr std::int64_t day_length = std::int64_t{hours_per_day} * Fixed::unit;
constexpr std::int64_t year_length = day_length * Heavens::days_per_month * Heavens::months_per_year;

/// In °C: a line through a temperate summer and winter, against the mean height of the sun over a whole day.
Fixed temperature_under(Fixed daylight_hours, Fixed noon_elevation) {
    constexpr Fixed mean_of_half_sine = Fixed::ratio(6366, 10'000);
    return daylight_hours / hours_per_day * mean_of_half_sine * sin(noon_elevation) * 80 - Fixed::whole(8);
}

}  // namespace

Calendar::Calendar(Setup& setup, Decimal minute) : minute_(minute) {
    const std::vector<std::string> seasons{"spring", "summer", "autumn", "winter"};
    const auto month_of = [&](const Value& name) {
        return std::ranges::find(seasons, choose(name, seasons, "season")) - seasons.begin();
    };
    const Value& table = setup.data("seasons");
    for (const std::string& name : table.keys()) {
        const Value entry =
            setup.check(table[name],
                        {Parameter::number("sunrise", "0.5", "11.5", "h", "when the sun rises"),
                         Parameter::number("sunset", "12.5", "23.5", "h", "when it sets"),
                         Parameter::number("noon_elevation", 1, 90, "degrees", "how high it climbs"),
                         Parameter::number("temperature", -60, 60, "degrees C",
                                           "the air's mean in mid-season; by default it follows the sun's path")
                             .optional()},
                        fmt::format("[seasons.{}]", name));
        Arc& arc = arcs_[month_of(Value(name).from(table[name].origin()))];
        arc = {entry["sunrise"].fixed(), entry["sunset"].fixed(),
               (entry["noon_elevation"].number() / degrees_per_turn).fixed()};
        arc.temperature = entry.has("temperature") ? entry["temperature"].fixed()
                                                   : temperature_under(arc.sunset - arc.sunrise, arc.noon_elevation);
    }

    const Value season = setup.setting(Parameter::choice("season", seasons, "the month of tick 0").otherwise("spring"));
    const Value day =
        setup.setting(Parameter::integer("day", 1, Heavens::days_per_month, "", "its day of the month").otherwise(1));
    const Decimal hour = number_setting(setup, "hour", 10, 0, hours_per_day, "h", "its time of day");
    const std::int64_t days = month_of(season) * Heavens::days_per_month + day.integer() - 1;
    start_ = (hour + days * hours_per_day).scaled(Fixed::unit);
    full_moon_ = number_setting(setup, "moon", "0.004", 0, 1, "", "the moon's light as a share of the sun's").fixed();
    setup.registry<SharedCalendar>().calendar = this;
}

Fixed Calendar::Arc::angle_at(Fixed hour) const {
    const Fixed daylight = sunset - sunrise;
    if (hour >= sunrise && hour <= sunset) return (hour - sunrise) / (daylight * 2);
    const Fixed day = Fixed::whole(hours_per_day);
    return half_turn + (hour < sunrise ? hour + day - sunset : hour - sunset) / ((day - daylight) * 2);
}

std::int64_t Calendar::time_at(std::int64_t tick) const {
    return start_ + (Decimal(tick) / minute_).scaled(Fixed::unit, std::int64_t{ticks_per_second} * minutes_per_hour);
}

Heavens Calendar::at(std::int64_t tick) const {
    return at_time(time_at(tick));
}

Fixed Calendar::time_of_year(std::int64_t tick) const {
    return Fixed::from_raw(time_at(tick) % year_length * Fixed::unit / year_length);
}

Fixed Calendar::mean_sun_height(std::int64_t tick, int ticks) const {
    // The midpoint rule, with a sample for each half hour.
    constexpr std::int64_t samples_max = 256;
    const std::int64_t from = time_at(std::max<std::int64_t>(0, tick - ticks));
    const std::int64_t span = time_at(tick) - from;
    const std::int64_t samples = std::clamp<std::int64_t>(span * 2 / Fixed::unit, 1, samples_max);
    std::int64_t sum = 0;
    for (std::int64_t sample = 0; sample < samples; ++sample)
        sum += std::max(0, at_time(from + span * (2 * sample + 1) / (2 * samples)).sun_direction.z.raw);
    return Fixed::from_raw(sum / samples);
}

Fixed Calendar::temperature(std::int64_t tick, Fixed gloom) const {
    constexpr int warmest_hour = 15;
    constexpr int swing_degrees = 5;
    // Seasons counted from the middle of the last winter, so that the mean runs from one middle to the next.
    const Fixed seasons = time_of_year(tick) * Heavens::months_per_year + Fixed::ratio(1, 2);
    const auto mean_of = [&](int season) { return arcs_[(season + 3) % Heavens::months_per_year].temperature; };
    const Fixed mean =
        lerp(mean_of(seasons.floor()), mean_of(seasons.floor() + 1), seasons - Fixed::whole(seasons.floor()));
    const Fixed hour = Fixed::from_raw(time_at(tick) % day_length);
    return mean + cos((hour - Fixed::whole(warmest_hour)) / hours_per_day) * swing_degrees * (Fixed::whole(1) - gloom);
}

Heavens Calendar::at_time(std::int64_t time) const {
    Heavens now{.hour = Fixed::from_raw(time % day_length), .day = static_cast<std::int32_t>(time / day_length)};

    const Arc& arc = arcs_[static_cast<std::size_t>(now.season())];
    const Fixed angle = arc.angle_at(now.hour);
    const Fixed height = sin(angle);
    now.sun_direction = {cos(angle), -height * cos(arc.noon_elevation), height * sin(arc.noon_elevation)};
    now.sun = std::max(height, Fixed{});
    now.moon_direction = -now.sun_direction;
    now.moon = std::max(-height, Fixed{}) * full_moon_;
    return now;
}

}  // namespace retick::sky
