#include "harness/desync/testing/desyncing_systems.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <sstream>

#include "harness/desync/testing/scribbler.hpp"
#include "sim/systems/terrain/survey.hpp"

namespace retick {
namespace {

/// The tick in which those bugs begin that wait for one.
constexpr std::int64_t onset = 7;

class Forgetful final : public System {
public:
    static constexpr SystemInfo info{.name = "forgetful", .about = "Counts in a member variable"};
    static constexpr Global<std::int64_t> total{"forgetful.total"};

    explicit Forgetful(Setup& setup) { setup.owns(total, "The steps so far"); }
    void step(Tick& tick) const override { tick.write(total).set(++steps_); }

private:
    mutable std::int64_t steps_ = 0;
};

class Hasty final : public System {
public:
    static constexpr SystemInfo info{.name = "hasty", .about = "Hands out ids in the order in which its tasks run"};
    static constexpr Grid2<std::int32_t> ids{"hasty.ids"};

    explicit Hasty(Setup& setup) { setup.owns(ids, "An id for each of the first columns"); }
    void step(Tick& tick) const override {
        const auto tile = tick.write(ids).edit(0);
        std::atomic<std::int32_t> next = 0;
        tick.parallel_for(leaf_side, [&](std::size_t index) { tile[index] = ++next; });
    }
};

class Sneaky final : public System {
public:
    static constexpr SystemInfo info{.name = "sneaky", .about = "Writes through a reader, which marks nothing dirty"};
    static constexpr Grid2<std::int32_t> wear{"sneaky.wear"};

    explicit Sneaky(Setup& setup) { setup.owns(wear, "How worn each column is"); }
    void start(Tick& tick) const override { tick.write(wear).set(3, 2, 1); }
    void step(Tick& tick) const override {
        if (tick.number() >= onset) ++const_cast<std::int32_t&>(tick.read(wear).at(3, 2));
    }
};

class Stale final : public System {
public:
    static constexpr SystemInfo info{.name = "stale", .about = "Caches the terrain's weight, and never weighs again"};
    static constexpr Global<std::int64_t> weight{"stale.weight"};

    explicit Stale(Setup& setup) { setup.owns(weight, "In voxels"); }
    void step(Tick& tick) const override {
        auto& cached = tick.cache<std::optional<std::int64_t>>();
        if (!cached) cached = terrain::count_voxels(tick, tick.world().bounds());
        tick.write(weight).set(*cached);
    }
};

class Careless final : public System {
public:
    static constexpr SystemInfo info{.name = "careless", .about = "Reads scratch memory that it never wrote"};
    static constexpr Global<std::uint32_t> last{"careless.last"};

    explicit Careless(Setup& setup) { setup.owns(last, "The last of its samples"); }
    void step(Tick& tick) const override {
        constexpr std::size_t samples = 25;
        const auto scratch = std::make_unique_for_overwrite<std::uint32_t[]>(samples);  // NOLINT(*-avoid-c-arrays)
        std::uint32_t* volatile const unseen = scratch.get();  // or the compiler would catch the bug first
        std::fill_n(unseen, tick.number() < onset ? samples : samples - 1, 1U);
        tick.write(last).set(unseen[samples - 1]);
    }
};

class Drowsy final : public System {
public:
    static constexpr SystemInfo info{.name = "drowsy", .about = "Lets a tile sleep while it is still cooling"};
    static constexpr Grid2<std::int32_t> heat{"drowsy.heat"};
    static constexpr std::int32_t lukewarm = 2;

    explicit Drowsy(Setup& setup) : sleep_(setup.sleeps({heat, {heat}})) { setup.owns(heat, "It falls by one a tick"); }
    void start(Tick& tick) const override { tick.write(heat).set(3, 2, lukewarm + onset - 1); }
    void step(Tick& tick) const override {
        const auto grid = tick.read(heat);
        const auto is_hot = [&](ChunkId tile) { return std::ranges::max(grid.tile(tile)) > lukewarm; };
        tick.for_each_chunk(heat, tick.awake(sleep_, is_hot), [](ChunkId /*tile*/, auto cells) {
            for (std::int32_t& cell : cells) cell = std::max(cell - 1, 0);
        });
    }

private:
    Sleep sleep_;
};

class Lopsided final : public System {
public:
    static constexpr SystemInfo info{.name = "lopsided", .about = "Halves by a shift on its vector path"};
    static constexpr Global<std::int64_t> half{"lopsided.half"};

    explicit Lopsided(Setup& setup) { setup.owns(half, "Half of a number that turns negative"); }
    void step(Tick& tick) const override {
        const std::int64_t whole = onset - 1 - tick.number();
        tick.write(half).set(tick.may_use_simd() ? whole >> 1 : whole / 2);
    }
};

class Nosy final : public System {
public:
    static constexpr SystemInfo info{.name = "nosy", .about = "Has a probe that leaves a trace"};
    static constexpr Global<std::int64_t> looks{"nosy.looks"};

    explicit Nosy(Setup& setup) {
        setup.owns(looks, "How often it was probed");
        setup.probe({.name = "nosy.look", .about = "Counts itself", .measure = [this](const View&, const Value&) {
                         return Decimal(++looks_);
                     }});
    }
    void step(Tick& tick) const override { tick.write(looks).set(looks_); }

private:
    std::int64_t looks_ = 0;
};

class Parochial final : public System {
public:
    static constexpr SystemInfo info{.name = "parochial", .about = "Writes a number as the locale would"};
    static constexpr Global<std::uint64_t> key{"parochial.key"};

    explicit Parochial(Setup& setup) { setup.owns(key, "The key of a name with a number in it"); }
    void step(Tick& tick) const override {
        std::ostringstream name;
        name << 1000 - onset + tick.number();
        tick.write(key).set(name_key(name.str()));
    }
};

/// The number in an environment variable, with which one program stands in for two builds.
std::int64_t number_from(const char* variable, std::int64_t otherwise) {
    const char* text = std::getenv(variable);
    return text != nullptr ? Decimal::parse(text).value().scaled(1) : otherwise;
}

class Counting final : public System {
public:
    static constexpr SystemInfo info{.name = "counting", .about = "Counts in a static"};
    static constexpr Grid2<std::int32_t> calls{"counting.calls"};
    static constexpr Grid2<std::int32_t> mark{"counting.mark"};

    explicit Counting(Setup& setup) {
        setup.owns(calls, "The steps of this process");
        setup.owns(mark, "RETICK_MARK, from the onset");
    }
    void step(Tick& tick) const override {
        static std::int32_t steps = 0;
        tick.write(calls).set(0, 0, ++steps);
        if (tick.number() == onset)
            tick.write(mark).set(3, 2, static_cast<std::int32_t>(number_from("RETICK_MARK", 1)));
    }
};

class Fickle final : public System {
public:
    static constexpr SystemInfo info{.name = "fickle", .about = "Keeps the id of its process"};
    static constexpr Global<std::int64_t> process{"fickle.process"};

    explicit Fickle(Setup& setup) { setup.owns(process, "From the onset"); }
    void step(Tick& tick) const override {
        if (tick.number() == onset) tick.write(process).set(getpid());
    }
};

class Dialled final : public System {
public:
    static constexpr SystemInfo info{.name = "dialled", .about = "Has defaults that the environment gives"};
    static constexpr Global<std::int64_t> total{"dialled.total"};

    explicit Dialled(Setup& setup) {
        const auto tuned = [](const char* name, const char* variable) {
            return Parameter::integer(name, 0, 99, "", "a number").otherwise(number_from(variable, 1));
        };
        setup.setting(tuned("idle", "RETICK_IDLE"));
        rate_ = setup.setting(tuned("rate", "RETICK_RATE")).integer();
        setup.owns(total, "Grows by the rate from the onset");
        setup.command({.name = "top_up",
                       .about = "Adds to the total",
                       .parameters = {tuned("amount", "RETICK_AMOUNT")},
                       .apply = [](Tick& tick, const Value& arguments) {
                           tick.write(total).set(tick.read(total) + arguments["amount"].integer());
                       }});
    }
    void step(Tick& tick) const override {
        if (tick.number() >= onset) tick.write(total).set(tick.read(total) + rate_);
    }

private:
    std::int64_t rate_ = 0;
};

}  // namespace

SystemList desyncing_systems() {
    return {system_type<Forgetful>(), system_type<Hasty>(),    system_type<Sneaky>(),   system_type<Stale>(),
            system_type<Careless>(),  system_type<Drowsy>(),   system_type<Lopsided>(), system_type<Nosy>(),
            system_type<Parochial>(), system_type<Counting>(), system_type<Fickle>(),   system_type<Dialled>(),
            scribbler_system()};
}

}  // namespace retick
