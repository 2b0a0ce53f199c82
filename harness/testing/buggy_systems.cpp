#include "harness/testing/buggy_systems.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "harness/desync/testing/desyncing_systems.hpp"
#include "harness/io/console.hpp"
#include "harness/io/quoting.hpp"

namespace retick {
namespace {

class Brittle final : public System {
public:
    static constexpr SystemInfo info{.name = "brittle", .about = "Crashes or hangs when told to"};

    explicit Brittle(Setup& setup) {
        setup.command({.name = "crash", .about = "Aborts", .apply = [](Tick& /*tick*/, const Value& /*arguments*/) {
                           std::abort();
                       }});
        setup.command(
            {.name = "hang", .about = "Never returns", .apply = [](Tick& /*tick*/, const Value& /*arguments*/) {
                 for (;;) pause();
             }});
    }
};

class Reckless final : public System {
public:
    static constexpr SystemInfo info{.name = "reckless",
                                     .about = "Writes through a null pointer, in one of two places"};

    explicit Reckless(Setup& setup) {
        setup.command({.name = "reckless.left", .about = "Crashes", .apply = write_left});
        setup.command({.name = "reckless.right", .about = "Crashes elsewhere", .apply = write_right});
    }

private:
    static inline int* volatile nowhere = nullptr;

    static void write_left(Tick& /*tick*/, const Value& /*arguments*/) { nowhere[1] = 1; }
    static void write_right(Tick& /*tick*/, const Value& /*arguments*/) { nowhere[2] = 2; }
};

/// Makes each tick longer by the percentage in RETICK_SLOWDOWN, for trying the timing gate on a known slowdown.
class Sluggish final : public System {
public:
    static constexpr SystemInfo info{.name = "sluggish", .about = "Wastes a share of each tick"};

    explicit Sluggish(Setup& /*setup*/) {
        const char* percent = std::getenv("RETICK_SLOWDOWN");
        share_ = percent != nullptr ? static_cast<double>(parse_unsigned(percent).value_or(0)) / 100 : 0;
    }
    void step(Tick& tick) const override {
        auto& since_last_turn = tick.cache<Stopwatch>();
        for (const double end_s = since_last_turn.seconds() * (1 + share_); since_last_turn.seconds() < end_s;) {
        }
        since_last_turn = {};
    }

private:
    double share_ = 0;
};

class Leaky final : public System {
public:
    static constexpr SystemInfo info{.name = "leaky", .about = "Loses the grain that a full heap cannot hold"};
    static constexpr Grid2<std::uint8_t> grain{"leaky.grain"};
    static constexpr Account heaped{"ledger.heaped"};

    explicit Leaky(Setup& setup) {
        setup.owns(grain, "In each column");
        setup.books(heaped, "grain", "Grain that was heaped");
        setup.counts("grain", count);
        setup.command({.name = "heap",
                       .about = "Adds grain to a column",
                       .parameters = {Parameter::column("at", "the column"),
                                      Parameter::integer("amount", 1, 150, "grains", "how much")},
                       .apply = heap});
    }

private:
    static std::int64_t count(const View& view) {
        const auto grid = view.read(grain);
        std::int64_t total = 0;
        for (const ChunkId tile : grid.field().stored_chunks()) {
            for (const std::uint8_t cell : grid.tile(tile)) total += cell;
        }
        return total;
    }

    static void heap(Tick& tick, const Value& arguments) {
        const Int3 at = arguments["at"].point();
        const int amount = arguments["amount"].int32();
        const auto grid = tick.write(grain);
        grid.set(at.x, at.y, static_cast<std::uint8_t>(std::min(grid.at(at.x, at.y) + amount, UINT8_MAX)));
        tick.book(heaped, amount);
    }
};

class Fragile final : public System {
public:
    static constexpr SystemInfo info{.name = "fragile", .about = "Crashes when a trap that is armed is struck"};
    static constexpr Global<std::uint64_t> armed{"fragile.armed"};
    static constexpr Global<std::int64_t> strikes{"fragile.strikes"};

    explicit Fragile(Setup& setup) {
        setup.owns(armed, "A bit for each trap");
        setup.owns(strikes, "How many there have been");
        const Parameter trap = Parameter::integer("trap", 0, 63, "", "which one");
        setup.command({.name = "arm", .about = "Arms a trap", .parameters = {trap}, .apply = arm});
        setup.command({.name = "strike", .about = "Strikes a trap", .parameters = {trap}, .apply = strike});
    }

private:
    static std::uint64_t bit_of(const Value& arguments) { return std::uint64_t{1} << arguments["trap"].integer(); }
    static void arm(Tick& tick, const Value& arguments) { tick.write(armed).set(tick.read(armed) | bit_of(arguments)); }
    static void strike(Tick& tick, const Value& arguments) {
        RETICK_ASSERT((tick.read(armed) & bit_of(arguments)) == 0, "a trap was struck while it was armed");
        tick.write(strikes).set(tick.read(strikes) + 1);
    }
};

class Lax final : public System {
public:
    static constexpr SystemInfo info{.name = "lax", .about = "Declares that it is never in debt, and does not check"};
    static constexpr Global<std::int64_t> balance{"lax.balance"};

    explicit Lax(Setup& setup) {
        setup.owns(balance, "In coins");
        setup.command({.name = "pay",
                       .about = "Adds to the balance",
                       .parameters = {Parameter::integer("coins", -5, 5, "", "how many")},
                       .apply = [](Tick& tick, const Value& arguments) {
                           tick.write(balance).set(tick.read(balance) + arguments["coins"].integer());
                       }});
        setup.probe(
            {.name = "lax.violations", .about = "1 while it is in debt", .measure = [](const View& view, const Value&) {
                 return Decimal(view.read(balance) < 0 ? 1 : 0);
             }});
    }
};

class Endless final : public System {
public:
    static constexpr SystemInfo info{.name = "endless", .about = "Hangs in its third tick"};

    explicit Endless(Setup& /*setup*/) {}
    void step(Tick& tick) const override {
        while (tick.number() == 3) pause();
    }
};

/// Stands for several builds of one system: its default is the number in RETICK_GAIN, and its probe reads too high by
/// that in RETICK_BIAS.
class Tunable final : public System {
public:
    static constexpr SystemInfo info{.name = "tunable", .about = "Adds its gain each tick, or what it should not know"};
    static constexpr Global<std::int64_t> total{"tunable.total"};

    explicit Tunable(Setup& setup) {
        setup.owns(total, "The sum so far");
        gain_ =
            setup.setting(Parameter::integer("gain", 0, 99, "", "for each tick").otherwise(number_in("RETICK_GAIN")))
                .integer();
        clock_tick_ =
            setup.setting(Parameter::integer("clock_tick", 0, 99, "", "when it adds the time").otherwise(0)).integer();
        setup.probe({.name = "tunable.total", .about = "The sum so far", .measure = [](const View& view, const Value&) {
                         return Decimal(view.read(total) + number_in("RETICK_BIAS"));
                     }});
    }
    void step(Tick& tick) const override {
        const std::int64_t time = clock_tick_ > 0 && tick.number() == clock_tick_ ? std::time(nullptr) : 0;
        tick.write(total).set(tick.read(total) + gain_ + time);
    }

private:
    static std::int64_t number_in(const char* variable) {
        const char* text = std::getenv(variable);
        return static_cast<std::int64_t>(parse_unsigned(text != nullptr ? text : "").value_or(0));
    }

    std::int64_t gain_ = 0;
    std::int64_t clock_tick_ = 0;
};

}  // namespace

SystemList buggy_systems() {
    SystemList systems = desyncing_systems();
    systems.insert(systems.end(),
                   {system_type<Brittle>(), system_type<Sluggish>(), system_type<Leaky>(), system_type<Fragile>(),
                    system_type<Lax>(), system_type<Endless>(), system_type<Tunable>(), system_type<Reckless>()});
    return systems;
}

}  // namespace retick
