#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/sky/fields.hpp"

namespace retick::sky {

/// One stretch of one mood.
struct Spell {
    /// The tick on which it began to ease in.
    std::int64_t began = 0;
    /// Its place among the moods, in order of name.
    std::int32_t mood = 0;
    std::int32_t ease_ticks = 0;
    /// From `began` until the next mood, or `held`.
    std::int32_t length_ticks = 0;
    /// The way that a mood's own wind blows, in turns from east.
    Fixed heading;
    Weather from;
    Weather to;

    static constexpr std::int32_t held = -1;

    static void columns(Columns<Spell>& add) {
        add("began", &Spell::began);
        add("mood", &Spell::mood);
        add("ease_ticks", &Spell::ease_ticks);
        add("length_ticks", &Spell::length_ticks);
        add("heading", &Spell::heading);
        add("from", &Spell::from);
        add("to", &Spell::to);
    }
};
inline constexpr Global<Spell> spell{"sky.spell"};

/// Moves the weather from mood to mood, and owns the command `weather`.
class Moods {
public:
    /// `minute` is the length of a game minute, in seconds.
    Moods(Setup& setup, Decimal minute);

    void start(Tick& tick) const;
    void step(Tick& tick) const;

    /// The mood that the weather is in, or is easing into.
    const std::string& name_of_present(const View& view) const { return names_[index_of(view.read(spell))]; }

private:
    /// The least and the most, in ticks.
    using Range = std::array<std::int32_t, 2>;

    struct Mood {
        /// Its wind blows east.
        Weather weather;
        Range lasts{};
        std::vector<int> next;
    };

    void read_moods(Setup& setup);
    int index_of(const Value& name) const;
    int index_of(const Spell& present) const;
    /// A spell that begins on this tick, from the present weather.
    Spell spell_of(const View& view, int mood, Fixed heading) const;
    /// The same spell, shortened so that under a fast calendar it lasts a few days and not a season.
    Spell hurried(Spell next) const;
    void obey(Tick& tick, const Value& arguments) const;

    std::vector<std::string> names_;
    std::vector<Mood> moods_;
    int first_ = 0;
    /// A first mood other than the default takes its full time at any pace.
    bool is_first_chosen_ = false;
    /// The share of their time that moods take, up to 1.
    Decimal haste_;
    Range ease_{};
};

}  // namespace retick::sky
