#include "sim/systems/sky/moods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/parameter.hpp"

namespace retick::sky {
namespace {

constexpr int wind_max = 40;
constexpr int seconds_max = 86400;
/// Under a faster calendar than this, moods keep game time: one to three days.
constexpr int unhurried_minutes_per_second = 20;
/// The most that the wind turns from one mood to the next.
constexpr Fixed veer = Fixed::ratio(1, 8);

std::int32_t ticks_of(const Value& seconds) {
    return static_cast<std::int32_t>(seconds.number().scaled(ticks_per_second));
}

std::array<std::int32_t, 2> range_of(const Value& seconds) {
    const std::array ticks{ticks_of(seconds.items()[0]), ticks_of(seconds.items()[1])};
    if (ticks[0] > ticks[1])
        seconds.refuse(fmt::format("{} is not a range; put the shorter time first", seconds.to_string()));
    return ticks;
}

Weather weather_at(const Spell& present, std::int64_t tick) {
    const std::int64_t elapsed = std::max<std::int64_t>(0, tick - present.began);
    if (elapsed >= present.ease_ticks) return present.to;
    const Fixed linear = Fixed::ratio(elapsed, present.ease_ticks);
    const Fixed share = linear * linear * (Fixed::whole(3) - linear * 2);
    const Weather& from = present.from;
    const Weather& to = present.to;
    return {.wind = from.wind + (to.wind - from.wind) * share,
            .cloud = lerp(from.cloud, to.cloud, share),
            .gloom = lerp(from.gloom, to.gloom, share),
            .rain = lerp(from.rain, to.rain, share)};
}

Fixed drifted(Fixed metres, Fixed speed) {
    constexpr std::int32_t period = drift_period * Fixed::unit;
    return {(metres + speed / ticks_per_second).raw & (period - 1)};
}

}  // namespace

Moods::Moods(Setup& setup, Decimal minute) : haste_(std::min(minute * unhurried_minutes_per_second, Decimal(1))) {
    read_moods(setup);
    const Value first = setup.setting(
        Parameter::choice("mood", names_, "the mood of tick 0, from which the weather moves on").otherwise("fair"));
    first_ = index_of(first);
    is_first_chosen_ = first.text() != "fair";
    ease_ = range_of(setup.setting(
        Parameter::numbers("ease", 2, 0, seconds_max, "s", "the least and most time that a change of mood takes")
            .otherwise(Value::list({15, 30}))));

    setup.owns(spell, "The present mood, and the weather that it eases from and to");
    setup.owns(weather, "The wind in m/s, the cloud cover, the share of light that it stops, and the rain in cm/min");
    setup.owns(drift, "How far the wind has carried the clouds, in metres");
    setup.command({.name = "weather",
                   .about = "Changes the weather to a mood, which holds until the next such command",
                   .parameters = {Parameter::choice("mood", names_, "the mood"),
                                  Parameter::numbers("wind", 2, -wind_max, wind_max, "m/s",
                                                     "the wind to the east and north; by default the mood's own")
                                      .usually(-6, 6)
                                      .optional(),
                                  Parameter::number("ease", 0, seconds_max, "s",
                                                    "how long the change takes; by default as long as any other")
                                      .usually(0, 3)
                                      .optional(),
                                  Parameter::flag("hold", "false lets the weather move on by itself").otherwise(true)},
                   .apply = [this](Tick& tick, const Value& arguments) { obey(tick, arguments); }});
}

void Moods::read_moods(Setup& setup) {
    const std::vector<Parameter> parameters{
        Parameter::number("cloud", 0, 1, "", "the share of the sky that is covered"),
        Parameter::number("gloom", 0, 1, "", "the share of the light that the cloud stops"),
        Parameter::number("wind", 0, wind_max, "m/s", "the speed of the wind"),
        Parameter::number("rain", 0, 100, "cm/min", "how hard it rains").otherwise(0),
        Parameter::numbers("lasts", 2, 1, seconds_max, "s", "the least and most time that it lasts"),
        Parameter::any("next", "the moods that may follow; name one twice to make it twice as likely"),
    };
    const Value& table = setup.data("moods");
    names_.assign(table.keys().begin(), table.keys().end());
    for (const std::string& name : names_) {
        const Value entry = setup.check(table[name], parameters, fmt::format("[moods.{}]", name));
        Mood mood{.weather = {.wind = {entry["wind"].fixed(), {}, {}},
                              .cloud = entry["cloud"].fixed(),
                              .gloom = entry["gloom"].fixed(),
                              .rain = entry["rain"].fixed()},
                  .lasts = range_of(entry["lasts"])};
        for (const Value& next : entry["next"].items()) mood.next.push_back(index_of(next));
        if (mood.next.empty())
            entry["next"].refuse(fmt::format("[moods.{}]: next is empty; name at least one mood", name));
        moods_.push_back(std::move(mood));
    }
}

int Moods::index_of(const Value& name) const {
    return static_cast<int>(std::ranges::find(names_, choose(name, names_, "mood")) - names_.begin());
}

int Moods::index_of(const Spell& present) const {
    return std::clamp(present.mood, 0, static_cast<int>(moods_.size()) - 1);
}

Spell Moods::spell_of(const View& view, int mood, Fixed heading) const {
    const Range& lasts = moods_[mood].lasts;
    Spell next{.began = view.number(),
               .mood = mood,
               .ease_ticks = view.number() == 0 ? 0 : view.random("sky.ease").between(ease_[0], ease_[1]),
               .length_ticks = view.random("sky.length").between(lasts[0], lasts[1]),
               .heading = {heading.raw & (Fixed::unit - 1)},
               .from = view.read(weather),
               .to = moods_[mood].weather};
    next.to.wind = Vec3{cos(heading), sin(heading), {}} * next.to.wind.x;
    return next;
}

Spell Moods::hurried(Spell next) const {
    next.ease_ticks = static_cast<std::int32_t>(haste_.scaled(next.ease_ticks));
    next.length_ticks = std::max(1, static_cast<std::int32_t>(haste_.scaled(next.length_ticks)));
    return next;
}

void Moods::obey(Tick& tick, const Value& arguments) const {
    Spell next = spell_of(tick, index_of(arguments["mood"]), tick.read(spell).heading);
    if (arguments.has("wind")) {
        next.to.wind = {arguments["wind"].items()[0].fixed(), arguments["wind"].items()[1].fixed(), {}};
        next.heading = atan2(next.to.wind.y.raw, next.to.wind.x.raw);
    }
    if (arguments.has("ease")) next.ease_ticks = ticks_of(arguments["ease"]);
    if (arguments["hold"].flag()) next.length_ticks = Spell::held;
    tick.write(spell).set(next);
    tick.write(weather).set(weather_at(next, tick.number()));
}

void Moods::start(Tick& tick) const {
    // A command of the build may have chosen a mood already.
    if (tick.read(spell).length_ticks == 0) {
        const Spell first = spell_of(tick, first_, {});
        tick.write(spell).set(is_first_chosen_ ? first : hurried(first));
    }
    tick.write(weather).set(weather_at(tick.read(spell), tick.number()));
}

void Moods::step(Tick& tick) const {
    Spell present = tick.read(spell);
    if (present.length_ticks > 0 && tick.number() - present.began >= present.length_ticks) {
        const std::vector<int>& next = moods_[index_of(present)].next;
        present = hurried(spell_of(tick, next[tick.random("sky.next").below(next.size())],
                                   present.heading + tick.random("sky.veer").between(-veer, veer)));
        tick.write(spell).set(present);
    }
    const Weather now = weather_at(present, tick.number());
    tick.write(weather).set(now);
    const Vec3 carried = tick.read(drift);
    tick.write(drift).set({drifted(carried.x, now.wind.x), drifted(carried.y, now.wind.y), {}});
}

}  // namespace retick::sky
