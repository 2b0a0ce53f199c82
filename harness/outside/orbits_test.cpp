// The example in plain C, as docs/your-own-game.md uses it.
#include <bit>
#include <cstdlib>

#include "harness/io/ranges.hpp"
#include "harness/outside/testing/game_test.hpp"

namespace retick {
namespace {

class Orbits : public GameTest {
protected:
    Orbits() {
        succeed("cp -r " + in_checkout("examples/orbits") + "/* .");
        build_game("examples/orbits/orbits.c", "orbits", "-ffp-contract=off");
    }

    std::string line_of_source(const Json& place) const {
        const std::string source = read("orbits.c");
        return std::string(split(source, '\n').at(place["line"].integer() - 1));
    }

    Json synctest_with(const std::string& bug) const {
        return json_of("retick synctest scenarios/orbits.toml --program './orbits --bug " + bug + "'", 1);
    }
};

TEST_F(Orbits, PassesCheckAndItsOwnRecordingVerifies) {
    EXPECT_EQ(json_of("retick check --program ./orbits")["scenarios"].items().at(0)["frames_compared"].integer(), 1);
    EXPECT_THAT(expect_exit(1, "retick check --program ./orbits --fault 70:orbits:orbits.moons:3").detail("accept"),
                testing::Not(testing::HasSubstr("--fault")));
    const std::string played = succeed("./orbits --record played.rtk").out;
    EXPECT_THAT(played, testing::HasSubstr(json_of("retick info played.rtk")["final_hash"].text()));
    EXPECT_EQ(json_of("retick verify played.rtk --program ./orbits")["ticks_compared"].integer(), 601);
    succeed("retick render played.rtk --program ./orbits --ticks 130 --size 64x36 --out sky.png");
    succeed("retick share played.rtk --program ./orbits --ticks 100:110 --out played.html");
    EXPECT_THAT(succeed("retick export played.rtk --tick 120 --out moons.npz --json").out,
                testing::HasSubstr(R"("name":"orbits.moons.vx","dtype":"<f8","shape":[6])"));
}

TEST_F(Orbits, BisectNamesWhatFusedMultiplyAddsChange) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("fma")) GTEST_SKIP() << "this processor has no FMA";
    build_game("examples/orbits/orbits.c", "fused", "-O2 -mfma -ffp-contract=fast");
#else
    build_game("examples/orbits/orbits.c", "fused", "-O2 -ffp-contract=fast");
#endif
    const Json json = json_of("retick bisect scenarios/orbits.toml --program ./orbits --with-program ./fused", 1);
    EXPECT_EQ(json["field"].text(), "orbits.moons");
    EXPECT_EQ(json["at"].items().size(), 1);
    const auto bits = [&](const char* side) { return std::bit_cast<std::int64_t>(json[side].number()); };
    EXPECT_GT(json["ulps"].integer(), 0);
    EXPECT_EQ(json["ulps"].integer(), std::abs(bits("ours") - bits("theirs")));
    EXPECT_THAT(line_of_source(json["source"]), testing::HasSubstr("RETICK_MARK(game, \"attract\")"));
    EXPECT_THAT(line_of_source(json["source"]["after"]), testing::HasSubstr("RETICK_BEGIN"));
    const std::string before = std::to_string(json["tick"].integer() - 1);
    succeed("retick bisect scenarios/orbits.toml --program ./orbits --with-program ./fused --ticks " + before);
}

TEST_F(Orbits, SynctestPassesItAndFindsEachPlantedBug) {
    const Json sound = json_of("retick synctest scenarios/orbits.toml --program ./orbits");
    EXPECT_EQ(modes_with(sound, "true"), "repeat rollback late-join probes render poison locale addresses");
    EXPECT_EQ(modes_with(synctest_with("unsaved"), "false"), "rollback late-join");

    const Json uninitialised =
        json_of("retick synctest scenarios/orbits.toml --mode poison --program './orbits --bug uninitialised'", 1);
    EXPECT_EQ(uninitialised["column"].text(), "shade");
    EXPECT_EQ(uninitialised["theirs"].integer(), 0x5a);
    EXPECT_EQ(uninitialised["system"].text(), "inputs");

    const Json addresses =
        json_of("retick synctest scenarios/orbits.toml --mode addresses --program './orbits --bug addresses'", 1);
    EXPECT_EQ(modes_with(addresses, "false"), "addresses");
    EXPECT_EQ(addresses["system"].text(), "attract");
}

}  // namespace
}  // namespace retick
