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

}  // namespace

Calendar::Calendar(Setup& setup, Decimal minute) : minute_(minute) {
    const std::vector<std::string> seasons{"spring", "summer", "autumn", "winter"};
    const auto month_of = [&](const Value& name) {
        return std::ranges::find(seasons, choose(name, seasons, "season")) - seasons.begin();
    };
    const Value& table = setup.data("seasons");
    for (const std::string& name : table.keys()) {
        const Value entry = setup.check(table[name],
                                        {Parameter::number("sunrise", "0.5", "11.5", "h", "when the sun rises"),
                                         Parameter::number("sunset", "12.5", "23.5", "h", "when it sets"),
                                         Parameter::number("noon_elevation", 1, 90, "degrees", "how high it climbs")},
                                        fmt::format("[seasons.{}]", name));
        arcs_[month_of(Value(name).from(table[name].origin()))] = {
            entry["sunrise"].fixed(), entry["sunset"].fixed(),
            (entry["noon_elevation"].number() / degrees_per_turn).fixed()};
    }

    const Value season = setup.setting(Parameter::choice("season", seasons, "the month of tick 0").otherwise("spring"));
    const Value day =
        setup.setting(Parameter::integer("day", 1, Heavens::days_per_month, "", "its day of the month").otherwise(1));
    const Decimal hour = number_setting(setup, "hour", 10, 0, hours_per_day, "h", "its time of day");
    const std::int64_t days = month_of(season) * Heavens::days_per_month + day.integer() - 1;
    start_ = (hour + days * hours_per_day).scaled(Fixed::unit);
    full_moon_ = number_setting(setup, "moon", "0.004", 0, 1, "", "the moon's light as a share of the sun's").fixed();
}

Fixed Calendar::Arc::angle_at(Fixed hour) const {
    const Fixed daylight = sunset - sunrise;
    if (hour >= sunrise && hour <= sunset) return (hour - sunrise) / (daylight * 2);
    const Fixed day = Fixed::whole(hours_per_day);
    return half_turn + (hour < sunrise ? hour + day - sunset : hour - sunset) / ((day - daylight) * 2);
}

Heavens Calendar::at(std::int64_t tick) const {
    constexpr std::int64_t day_length = std::int64_t{hours_per_day} * Fixed::unit;
    const std::int64_t time =
        start_ + (Decimal(tick) / minute_).scaled(Fixed::unit, std::int64_t{ticks_per_second} * minutes_per_hour);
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
