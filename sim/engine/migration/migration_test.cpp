#include "sim/engine/migration/migration.hpp"

#include <gmock/gmock.h>

#include <array>

#include "sim/engine/migration/load.hpp"
#include "sim/engine/schedule/key_migration.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A system `pond` whose declarations are the test's.
struct Pond final : System {
    static constexpr SystemInfo info{.name = "pond", .always_on = true};
    explicit Pond(Setup& /*setup*/) {}
};

SystemList pond(int version, const SystemType::Part& declare, void (*migrations)(Migrations&) = nullptr) {
    SystemType type = system_type<Pond>().with(declare);
    type.info.rules_version = version;
    type.migrations = migrations;
    return {type};
}

Sandbox empty_pond(const SystemList& systems, const std::string& config = "") {
    return Sandbox("systems = []\nworld.size = [40, 40, 16]\n" + config, {.threads = 1}, systems);
}

Sandbox stored_pond(const SystemType::Part& declare, const std::function<void(Tick&)>& write) {
    Sandbox box = empty_pond(pond(1, declare));
    box.extra_turn(1, write);
    return box;
}

struct Opened {
    Opened(const Sandbox& stored, const SystemList& systems, const RulesVersions& versions = {{"pond", 1}})
        : box(empty_pond(systems)), report(load_state(box, systems, stored.state(), versions, 77)) {
        for (const Loss& loss : report.losses) lost.push_back(loss.what);
    }

    Sandbox box;
    LoadReport report;
    std::vector<std::string> lost;
};

struct Fish {
    Vec3 at;
    std::int16_t age = 0;
    std::int16_t grams = 0;

    static void columns(Columns<Fish>& add) {
        add("at", &Fish::at);
        add("age", &Fish::age);
        add("grams", &Fish::grams);
    }
};

/// Reordered, with `age` wider and in 16.16, and one column more.
struct GrownFish {
    std::int32_t hunger = 0;
    std::int32_t grams = 0;
    Fixed age;
    Vec3 at;

    static void columns(Columns<GrownFish>& add) {
        add("hunger", &GrownFish::hunger);
        add("grams", &GrownFish::grams);
        add("age", &GrownFish::age);
        add("at", &GrownFish::at);
    }
};

struct Swimmer {
    Vec3 position;
    std::int32_t milligrams = 0;

    static void columns(Columns<Swimmer>& add) {
        add("position", &Swimmer::position);
        add("milligrams", &Swimmer::milligrams);
    }
};

struct Hook {
    RowId fish = 0;

    static void columns(Columns<Hook>& add) { add("fish", &Hook::fish); }
};

constexpr Table<Fish> fish{"pond.fish"};
constexpr Table<Swimmer> swimmers{"pond.swimmers"};
constexpr Grid2<std::int32_t> depth{"pond.depth"};

Sandbox two_fish() {
    return stored_pond([](Setup& setup) { setup.owns(fish, ""); },
                       [](Tick& tick) {
                           for (const int grams : {300, 1, -7, 1})
                               tick.write(fish).insert({Vec3::corner_of({1, 2, 3}), 4, std::int16_t(grams)});
                           tick.write(fish).erase(2);
                           tick.write(fish).erase(4);
                       });
}

TEST(Migration, WhatIsAddedReorderedOrWidenedNeedsNoStep) {
    static constexpr Table<GrownFish> grown{"pond.fish"};
    const Opened today(two_fish(), pond(2, [](class Setup& setup) {
                           setup.owns(grown, "");
                           setup.owns(depth, "");
                       }));
    EXPECT_THAT(today.lost, IsEmpty());
    EXPECT_EQ(today.box.tick(), 77);
    const auto rows = today.box.view().read(grown);
    ASSERT_THAT(rows.ids(), ElementsAre(1, 3));
    EXPECT_EQ(rows.last_id(), 4);
    EXPECT_TRUE(same_bytes(*rows.find(3), GrownFish{0, -7, Fixed::whole(4), Vec3::corner_of({1, 2, 3})}));
}

void become_swimmers(Migration& state) {
    state.rename_field("pond.fish", "pond.swimmers");
    state.rename_column("pond.swimmers", "at", "position");
    state.rename_column("pond.swimmers", "grams", "milligrams");
    state.rescale("pond.swimmers", "milligrams", 1000);
    state.drop_column("pond.swimmers", "age");
}

TEST(Migration, AStateGoesThroughTheStepsFromItsOwnVersionOn) {
    const SystemList third = pond(
        3, [](class Setup& setup) { setup.owns(swimmers, ""); },
        [](Migrations& add) {
            add.state(2, [](Migration& state) { state.rescale("pond.swimmers", "position", 1, 2); });
            add.state(1, become_swimmers);
            add.state(0, [](Migration& state) {
                state.then([](Tick& tick) { tick.write(swimmers).insert({{}, 5}); });
            });
        });
    const Opened first(two_fish(), third);
    EXPECT_THAT(first.lost, IsEmpty());
    ASSERT_THAT(first.box.view().read(swimmers).ids(), ElementsAre(1, 3));
    EXPECT_EQ(first.box.view().read(swimmers).find(1)->milligrams, 300'000);
    EXPECT_EQ(first.box.view().read(swimmers).find(1)->position.z, Fixed::ratio(3, 2));

    const Opened second(first.box, third, {{"pond", 2}});
    EXPECT_EQ(second.box.view().read(swimmers).find(1)->milligrams, 300'000);
    EXPECT_EQ(second.box.view().read(swimmers).find(1)->position.z, Fixed::ratio(3, 4));
    EXPECT_FALSE(loads_as_stored(first.box, third, first.box.state().infos(), {{"pond", 2}}));
    EXPECT_TRUE(loads_as_stored(first.box, third, first.box.state().infos(), {{"pond", 3}}));

    const Opened before_it_existed(empty_pond(pond(1, [](class Setup&) {})), third, {});
    EXPECT_EQ(before_it_existed.box.view().read(swimmers).find(1)->milligrams, 5);
}

TEST(Migration, ValuesWithNoPlaceAreReported) {
    const auto lost_to = [](const SystemType::Part& declare) { return Opened(two_fish(), pond(2, declare)).lost; };
    EXPECT_THAT(lost_to([](class Setup&) {}), ElementsAre("pond.fish"));
    EXPECT_THAT(lost_to([](class Setup& setup) { setup.owns(Table<Hook>{"pond.fish"}, ""); }),
                testing::Contains("the column grams of pond.fish"));
    EXPECT_THAT(lost_to([](class Setup& setup) { setup.owns(Global<std::int32_t>{"pond.fish"}, ""); }),
                ElementsAre(HasSubstr("it was a table")));

    const Sandbox deep = stored_pond([](class Setup& setup) { setup.owns(depth, ""); },
                                     [](Tick& tick) { tick.write(depth).set(39, 0, 300); });
    EXPECT_THAT(
        Opened(deep, pond(2, [](class Setup& setup) { setup.owns(Grid2<std::uint8_t>{"pond.depth"}, ""); })).lost,
        ElementsAre(HasSubstr("too narrow for 300")));
    EXPECT_THAT(Opened(deep, pond(2,
                                  [](class Setup& setup) {
                                      setup.owns(depth, "", {.extent = {8, 8, 1}});
                                  }))
                    .lost,
                ElementsAre(HasSubstr("outside today's extent")));
    const auto drops = [](Migrations& add) { add.state(1, [](Migration& state) { state.drop_field("pond.depth"); }); };
    EXPECT_THAT(Opened(deep, pond(
                                 2, [](class Setup&) {}, drops))
                    .lost,
                IsEmpty());
}

TEST(Migration, AMisspeltNameInAStepIsBlamedOnItsSystem) {
    const auto misspells = [](Migrations& add) {
        add.state(1, [](Migration& state) { state.drop_column("pond.fish", "gram"); });
    };
    EXPECT_THAT(
        error_of([&] {
            const Opened today(two_fish(), pond(
                                               2, [](class Setup&) {}, misspells));
        }),
        HasSubstr("pond cannot migrate this state from its rules version 1: the stored pond.fish has no column"));
}

/// As when water's flows become momentum, and its thin films parcels.
TEST(Migration, AGridIsDerivedFromOthersAndItsMatterMovesIntoATable) {
    static constexpr Grid2<std::int32_t> flow{"pond.flow"};
    static constexpr Grid2<std::int64_t> momentum{"pond.momentum"};
    const Sandbox stored = stored_pond(
        [](class Setup& setup) {
            setup.owns(depth, "", {.layers = 2});
            setup.owns(flow, "", {.layers = 2});
        },
        [](Tick& tick) {
            tick.write(depth).set(32, 5, 100, 1);
            tick.write(depth).set(3, 4, 2);
            tick.write(flow).set(31, 5, 6, 1);
            tick.write(flow).set(32, 5, 10, 1);
        });
    const auto declare = [](class Setup& setup) {
        setup.owns(depth, "", {.layers = 3});
        setup.owns(momentum, "", {.layers = 3});
        setup.owns(swimmers, "");
    };
    const Opened today(
        stored, pond(2, declare, [](Migrations& add) {
            add.state(1, [](Migration& state) {
                state.copy_field("pond.depth", "pond.momentum");
                state.derive("pond.momentum", "value", [flows = state.take("pond.flow")](const OldRecord& cell) {
                    const Int3 at = cell.cell();
                    return cell["value"] *
                           (flows.at({at.x - 1, at.y, at.z})["value"] + flows.at(cell.place())["value"]) / 2;
                });
                state.then([old = state.field("pond.depth")](Tick& tick) {
                    old.for_each([&](const OldRecord& cell) {
                        const Int3 at = cell.cell();
                        if (cell["value"] >= 10) return;
                        tick.write(swimmers).insert({Vec3::corner_of(at), static_cast<std::int32_t>(cell["value"])});
                        tick.write(depth).set(at.x, at.y, 0, at.z);
                    });
                });
            });
        }));
    EXPECT_THAT(today.lost, IsEmpty());
    const View view = today.box.view();
    EXPECT_EQ(view.read(momentum).at(32, 5, 1), 800);
    EXPECT_EQ(view.read(depth).at(32, 5, 1), 100);
    EXPECT_EQ(view.read(depth).at(3, 4), 0);
    ASSERT_THAT(view.read(swimmers).ids(), ElementsAre(1));
    EXPECT_TRUE(same_bytes(*view.read(swimmers).find(1), Swimmer{Vec3::corner_of({3, 4, 0}), 2}));
}

/// As when a body's list of contacts becomes manifolds.
TEST(Migration, ArraysBecomeRows) {
    static constexpr Blob<std::int32_t> scales{"pond.scales"};
    const Sandbox stored = stored_pond([](class Setup& setup) { setup.owns(scales, ""); },
                                       [](Tick& tick) {
                                           tick.write(scales).set(9, std::array{4, 0, 6});
                                       });
    const auto steps = [](Migrations& add) {
        add.state(1, [](Migration& state) {
            state.then([old = state.take("pond.scales")](Tick& tick) {
                old.for_each([&](const OldRecord& item) {
                    const auto of = static_cast<std::int32_t>(100 * item.id() + 10 * old.length(item.id()));
                    tick.write(swimmers).insert({{}, of + static_cast<std::int32_t>(item["value"])});
                });
            });
        });
    };
    const Opened today(stored, pond(
                                   2, [](class Setup& setup) { setup.owns(swimmers, ""); }, steps));
    std::vector<int> found;
    today.box.view().read(swimmers).for_each([&](RowId, const Swimmer& row) { found.push_back(row.milligrams); });
    EXPECT_THAT(found, ElementsAre(934, 930, 936));
}

TEST(Migration, RowsThatMeetInOneSlotGetNewIdsAndTheirArraysAndReferencesFollow) {
    static constexpr Blob<std::int32_t> scales{"pond.scales"};
    static constexpr Table<Hook> hooks{"pond.hooks"};
    const auto declare = [](std::uint32_t slots) {
        return [slots](class Setup& setup) {
            setup.owns(fish, "", {.slots = slots});
            setup.owns(scales, "", slots == 64 ? FieldOptions{.rows_of = fish} : FieldOptions{});
            setup.owns(hooks, "");
        };
    };
    const auto keeping = [&](const std::function<bool(RowId)>& is_kept) {
        return stored_pond(declare(Layout::id_limit), [&](Tick& tick) {
            for (std::int16_t id = 1; id <= 70; ++id) {
                const RowId row = tick.write(fish).insert({{}, 0, id});
                if (!is_kept(row)) tick.write(fish).erase(row);
            }
            tick.write(scales).set(67, std::array{6, 7});
            tick.write(hooks).insert({67});
        });
    };
    const SystemList few = pond(1, declare(64), [](Migrations& add) { add.reference(hooks, "fish", fish); });
    const Opened today(keeping([](RowId id) { return id == 3 || id == 66 || id == 67; }), few);
    EXPECT_THAT(today.lost, IsEmpty());
    const View view = today.box.view();
    ASSERT_THAT(view.read(fish).ids(), ElementsAre(3, 66, 71));
    EXPECT_EQ(view.read(fish).find(71)->grams, 67);
    EXPECT_THAT(view.read(scales).get(71), ElementsAre(6, 7));
    EXPECT_EQ(view.read(hooks).find(1)->fish, 71);
    EXPECT_THAT(today.report.notices, ElementsAre(HasSubstr("67 is 71")));
    EXPECT_THAT(Opened(keeping([](RowId) { return true; }), few).lost,
                testing::Contains(HasSubstr("it has 70 rows, and today's table holds 63")));
}

void declare_reeds(Setup& setup) {
    setup.setting(Parameter::integer("depth_mm", 0, 1000, "", "").otherwise(1));
    setup.data("reeds");
}

TEST(KeyMigration, ASimulationTakesNamesThatHaveChangedMoreThanOnce) {
    const SystemList systems = pond(1, declare_reeds, [](Migrations& add) {
        add.rename_setting("deep", "depth");
        add.rename_setting("depth", "depth_mm", [](const Value& cm) { return Value(cm.integer() * 10); });
        add.rename_data("rushes", "reeds");
        add.retire_data("reeds.*.smell", "nothing has a nose");
    });
    const Sandbox box = empty_pond(systems, "pond.deep = 3\ndata.rushes.tall = {height = 2, smell = 1}");
    EXPECT_EQ(box.config().settings["pond"], toml_value("{depth_mm = 30}"));
    EXPECT_EQ(box.config().data["reeds"], toml_value("{tall = {height = 2}}"));
    ASSERT_EQ(box.migration_warnings().size(), 1);
    EXPECT_EQ(box.migration_warnings()[0].message, "data.reeds.tall.smell has no effect: nothing has a nose");
}

TEST(KeyMigration, WhatAReplayEmbedsGoesThroughTheStepsFromItsOwnVersionOn) {
    const SystemList systems = pond(3, declare_reeds, [](Migrations& add) {
        add.recorded(2, [](Value& settings, Value&) { settings.set("depth_mm", settings["depth_mm"].integer() + 1); });
        add.recorded(1, [](Value& settings, Value& data) {
            settings.set("depth_mm", settings["depth_mm"].integer() * 10);
            data.set("reeds", 1);
        });
    });
    const auto from = [&](int version) {
        Value document = toml_value("{pond = {depth_mm = 4}, data = {}}");
        KeyMigration(systems).upgrade_recorded(document, {{"pond", version}});
        return document;
    };
    EXPECT_EQ(from(1), toml_value("{pond = {depth_mm = 41}, data = {reeds = 1}}"));
    EXPECT_EQ(from(2), toml_value("{pond = {depth_mm = 5}, data = {}}"));
    EXPECT_EQ(from(3), toml_value("{pond = {depth_mm = 4}, data = {}}"));
}

}  // namespace
}  // namespace retick
