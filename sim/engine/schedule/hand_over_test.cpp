#include <gmock/gmock.h>

#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

struct Sack {
    std::int64_t grains = 0;
};

constexpr Global<std::int64_t> farm_grains{"farm.grains"};
constexpr Account harvested{"ledger.harvested"};

/// Harvests 100 grains, and gives sacks of them away.
class Farm final : public System {
public:
    static constexpr SystemInfo info{.name = "farm", .always_on = true};

    explicit Farm(Setup& setup) {
        setup.owns(farm_grains, "");
        setup.books(harvested, "grain", "");
        setup.counts("grain", [](const View& view) { return view.read(farm_grains); });
        setup.command({"give", "", {Parameter::integer("grains", 1, 100, "", "")}, [](Tick& tick, const Value& keys) {
                           tick.write(farm_grains).set(tick.read(farm_grains) - keys["grains"].integer());
                           tick.hand_over(harvested, Sack{keys["grains"].integer()});
                       }});
        setup.on<Sack>([](Tick& tick, const Sack& /*sack*/) { tick.warn("a sack went by"); });
    }
    void start(Tick& tick) const override {
        tick.write(farm_grains).set(100);
        tick.book(harvested, 100);
    }
};

/// Takes sacks of up to `most` grains, and keeps them in milligrains. It may forget to keep or to receive them.
template <int Number>
class Barn final : public System {
public:
    static constexpr SystemInfo info{.name = Number == 0 ? "barn" : "silo"};
    static constexpr Global<std::int64_t> held{Number == 0 ? "barn.held" : "silo.held"};
    static constexpr Account taken{Number == 0 ? "ledger.barn" : "ledger.silo"};

    explicit Barn(Setup& setup) {
        const auto number = [&](const char* name, int usual) {
            return setup.setting(Parameter::integer(name, 0, 1000, "", "").otherwise(usual)).int32();
        };
        setup.owns(held, "");
        setup.books(taken, "milligrains", "", 1000);
        setup.counts("milligrains", [](const View& view) { return view.read(held); });
        setup.takes<Sack>(
            {.rank = number("rank", 100 + Number),
             .accepts = [most = number("most", 100)](const View&, const Sack& sack) { return sack.grains <= most; },
             .take =
                 [keeps = number("keeps", 1), receives = number("receives", 1)](Tick& tick, const Sack& sack) {
                     tick.write(held).set(tick.read(held) + sack.grains * 1000 * keeps);
                     tick.receive(taken, sack.grains * receives);
                 }});
    }
};

Sandbox farm_with(const std::string& config) {
    Sandbox box("world.size = [8, 8, 8]\n" + config, {.threads = 1},
                {system_type<Farm>(), system_type<Barn<0>>(), system_type<Barn<1>>()});
    box.build();
    return box;
}

TEST(HandOver, GoesToTheHighestRankThatAcceptsAndIsHeardByListeners) {
    Sandbox box = farm_with("systems = ['barn', 'silo']\nsilo.most = 10");
    EXPECT_EQ(box.input({"{do = 'give', grains = 7}", "{do = 'give', grains = 20}"}).size(), 2);
    EXPECT_EQ(box.view().read(Barn<1>::held), 7000);
    EXPECT_EQ(box.view().read(Barn<0>::held), 20000);
    EXPECT_EQ(box.view().read(harvested), 73);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(HandOver, OneThatIsDroppedMovesTheLedgersError) {
    const auto error_with = [](const std::string& config) {
        Sandbox box = farm_with(config);
        box.input({"{do = 'give', grains = 7}"});
        return box.measure("{of = 'ledger.error'}");
    };
    EXPECT_EQ(error_with("systems = []"), -7);
    EXPECT_EQ(error_with("systems = ['barn']\nbarn.most = 6"), -7);
    EXPECT_EQ(error_with("systems = ['barn']\nbarn = {keeps = 0, receives = 0}"), -7);
    EXPECT_EQ(error_with("systems = ['barn']\nbarn.keeps = 0"), -7000);
    EXPECT_EQ(error_with("systems = ['barn']\nbarn = {keeps = 2, receives = 2}"), 7);
}

TEST(HandOver, TwoTakersOfOneRankAreRefused) {
    EXPECT_THAT(error_of([] { farm_with("systems = ['barn', 'silo']\nsilo.rank = 100"); }),
                testing::HasSubstr("barn and silo both take one kind of hand-over at rank 100"));
}

template <bool IsCommand>
class Namesake final : public System {
public:
    static constexpr SystemInfo info{.name = "namesake", .always_on = true};

    explicit Namesake(Setup& setup) {
        if (IsCommand) setup.command({.name = "give"});
        setup.probe({.name = "ledger.error"});
    }
};

TEST(Names, TwoCommandsOrProbesOfOneNameAreRefused) {
    const auto error_with = [](SystemType type) {
        return error_of([&] { Sandbox("world.size = [8, 8, 8]", {.threads = 1}, {system_type<Farm>(), type}); });
    };
    EXPECT_THAT(error_with(system_type<Namesake<true>>()),
                testing::HasSubstr("farm and namesake both declare the command \"give\""));
    EXPECT_THAT(error_with(system_type<Namesake<false>>()),
                testing::HasSubstr("both declare the probe \"ledger.error\""));
}

class Blank final : public System {
public:
    static constexpr SystemInfo info{.name = "blank", .always_on = true};

    explicit Blank(Setup& /*setup*/) {}
};

std::string error_beside_farm(const SystemType& type) {
    return error_of([&] { Sandbox("world.size = [8, 8, 8]", {.threads = 1}, {system_type<Farm>(), type}); });
}

TEST(Names, AKeyThatCouldNeverBeGivenIsRefused) {
    const auto error_with = [](const SystemType::Part& part) {
        return error_beside_farm(system_type<Blank>().with(part));
    };
    for (const std::string key : {"do", "tick"}) {
        EXPECT_THAT(error_with([&](retick::Setup& setup) {
                        setup.command({"blank.go", "", {Parameter::text(key, "")}});
                    }),
                    testing::HasSubstr("the command \"blank.go\" declares the key \"" + key + "\", which"));
    }
    for (const std::string key : {"of", "name"}) {
        EXPECT_THAT(error_with([&](retick::Setup& setup) {
                        setup.probe({"blank.x", "", {Parameter::text(key, "")}});
                    }),
                    testing::HasSubstr("the probe \"blank.x\" declares the key \"" + key + "\", which"));
    }
    const Parameter size = Parameter::integer("size", 0, 9, "", "").otherwise(1);
    EXPECT_THAT(error_with([&](retick::Setup& setup) {
                    setup.command({"blank.go", "", {size, size}});
                }),
                testing::HasSubstr("declares the key \"size\" twice"));
    EXPECT_THAT(error_with([&](retick::Setup& setup) {
                    setup.setting(size);
                    setup.setting(size);
                }),
                testing::HasSubstr("the system blank declares the setting \"size\" twice"));
}

TEST(Names, ASystemNeedsANameOfItsOwnAndAPeriod) {
    const auto error_with = [](SystemInfo info) {
        SystemType type = system_type<Blank>();
        type.info = info;
        return error_beside_farm(type);
    };
    for (const std::string name : {"farm", "Farm", "commands"})
        EXPECT_THAT(error_with({.name = name}), testing::HasSubstr("two systems are named " + name));
    EXPECT_THAT(error_with({.name = "blank", .period = 0}), testing::HasSubstr("blank has a period of 0"));
}

}  // namespace
}  // namespace retick
