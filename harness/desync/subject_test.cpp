// bisect, synctest, fuzz and shrink on a subject that is no Simulation and has no world.

#include <gmock/gmock.h>

#include "harness/desync/bisect.hpp"
#include "harness/desync/evidence.hpp"
#include "harness/desync/fuzzer.hpp"
#include "harness/desync/judges.hpp"
#include "harness/desync/testing/loopback.hpp"
#include "harness/desync/testing/till.hpp"

namespace retick {
namespace {

/// It sells something for 1 in each of the ticks 1 to 20, and for 9 in tick 12.
Scenario day_at_the_till() {
    Scenario scenario{.name = "day", .ticks = 20};
    for (std::int64_t tick = 1; tick <= scenario.ticks; ++tick) {
        scenario.inputs.push_back(
            {.tick = tick, .command = Value::table({{"do", "sell"}, {"price", tick == 12 ? 9 : 1}})});
    }
    return scenario;
}

SynctestOptions in_this_process(const SubjectFactory& factory) {
    return {
        .connect = [&factory](const Mode* /*mode*/, bool /*quiet*/) { return std::make_unique<Loopback>(factory); }};
}

TEST(AnotherSubject, IsBisectedToTheValueAndLeavesAReplay) {
    const TillFactory sound(TillBug::none);
    const TillFactory faulty(TillBug::loses_a_coin_of_nine);
    const Scenario scenario = day_at_the_till();
    Reference ours(sound.open(scenario));
    BisectResult result = bisect(
        ours, [&](bool /*quiet*/) { return std::make_unique<Loopback>(sound); },
        [&](bool /*quiet*/) { return std::make_unique<Loopback>(faulty); }, Brief::as_written(scenario));
    ASSERT_TRUE(result.desync);
    EXPECT_EQ(headline_of(*result.desync), "differs from tick 12 (0.20 s), after the turn of sales");
    EXPECT_EQ(details_of(*result.desync, {"here", "there"}).at(0).second, "till.drawer: 20 here, 19 there");

    const TemporaryFolder folder;
    const Evidence evidence = leave_evidence(sound, ours.subject(), *result.desync, {folder.path()});
    EXPECT_EQ(Replay(evidence.replay.value()).read_from(12)->digest.sums, result.desync->states.after->hash().sums());
    EXPECT_THAT(result.desync->notes, testing::Contains("the frame was skipped: a till cannot"));
}

TEST(AnotherSubject, FailsTheModesThatFitItsBugAndCannotRunTheRest) {
    for (const auto& [bug, verdicts] :
         {std::pair(TillBug::none, "repeat ok, rollback ok, late-join ok, "),
          std::pair(TillBug::counts_outside_its_state, "repeat ok, rollback 1, late-join 6, ")}) {
        const TillFactory factory(bug);
        ModeTester tester(factory, day_at_the_till(), in_this_process(factory));
        std::string found;
        for (const Mode& mode : all_modes()) {
            if (mode.obstacle_in(tester.plain())) continue;
            const ModeResult result = tester.test(mode);
            found += std::string(mode.name) + " " +
                     (result.passed() ? "ok" : std::to_string(result.desync.value().tick)) + ", ";
        }
        EXPECT_EQ(found, verdicts);
    }
}

TEST(AnotherSubject, IsFuzzedAndShrunk) {
    const TemporaryFolder folder;
    const auto fuzz = [&](const TillFactory& factory) {
        const Scenario idle = with_invariants(factory, {.name = "idle", .ticks = 200});
        return fuzz_once(factory, idle, 1, folder / "run.rtk", {.synctest = in_this_process(factory), .timeout_s = 30});
    };
    const FuzzRun sound = fuzz(TillFactory(TillBug::none));
    EXPECT_FALSE(sound.failure);
    EXPECT_GT(sound.tallies.at("sell").given, 10);
    EXPECT_EQ(fuzz(TillFactory(TillBug::counts_outside_its_state)).failure.value().cause, "desync");

    const TillFactory faulty(TillBug::loses_a_coin_of_nine);
    EXPECT_EQ(fuzz(faulty).failure.value().cause, "invariant");
    const Scenario recorded = faulty.load(folder / "run.rtk");
    const Judge judge = [&](const Scenario& candidate) { return symptom_of_run(faulty, candidate, 30); };
    const Scenario least = shrink(recorded, judge(recorded).value(), judge);
    ASSERT_EQ(least.inputs.size(), 1);
    EXPECT_EQ(least.inputs[0].command["price"].integer(), 9);
    EXPECT_EQ(least.ticks, 1);
}

}  // namespace
}  // namespace retick
