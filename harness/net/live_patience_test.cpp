#include <gmock/gmock.h>

#include "harness/io/console.hpp"
#include "harness/net/lockstep.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

/// A host and a guest with a short timeout. To its links, a peer that is not polled is one that is in a long tick.
class LivePatience : public testing::Test {
protected:
    static constexpr double timeout_s = 0.6;

    void start(double busy_s) {
        folder.write("flood.toml", small_flood());
        source.emplace(Source::open(folder.path("flood.toml"), built_in_systems()));
        LockstepOptions options{
            .session = {.run = {.threads = 1}}, .delay_ticks = 2, .timeout_s = timeout_s, .busy_s = busy_s};
        host = Lockstep::host(*source, 2, options);
        options.address = host->status().address;
        guest = Lockstep::join(built_in_systems(), options, source->whole_scenario());
        poll_until({host.get(), guest.get()}, [&] { return guest->status().phase == LockstepStatus::Phase::running; });
    }

    static void poll_until(const std::vector<Lockstep*>& peers, const std::function<bool()>& condition) {
        constexpr double limit_s = 120;
        for (const Stopwatch stopwatch; !condition();) {
            if (stopwatch.seconds() > limit_s) throw std::runtime_error("it never happened");
            for (Lockstep* const peer : peers) peer->poll(1);
        }
    }

    Workspace folder;
    std::optional<Source> source;
    std::unique_ptr<Lockstep> host;
    std::unique_ptr<Lockstep> guest;
};

TEST_F(LivePatience, APeerThatIsBusyForLongerThanTheTimeoutStays) {
    start(LockstepOptions().busy_s);
    for (Lockstep* const waiting : {host.get(), guest.get()}) {
        const Stopwatch stopwatch;
        poll_until({waiting}, [&] { return stopwatch.seconds() > 2 * timeout_s; });
    }
    poll_until({host.get(), guest.get()}, [&] { return host->status().is_over() && guest->status().is_over(); });
    for (Lockstep* const peer : {host.get(), guest.get()}) {
        EXPECT_EQ(peer->status().phase, LockstepStatus::Phase::finished) << peer->status().problem.message;
        EXPECT_EQ(peer->status().agreed_tick, 40);
        EXPECT_TRUE(peer->status().dropped.empty());
        EXPECT_TRUE(peer->status().inputs_lost.empty());
    }
}

TEST_F(LivePatience, AGuestThatHangsIsDroppedAndToldWhy) {
    start(0);
    poll_until({host.get()}, [&] { return !host->status().dropped.empty(); });
    poll_until({host.get(), guest.get()}, [&] { return host->status().is_over() && guest->status().is_over(); });
    EXPECT_EQ(host->status().agreed_tick, 40);
    EXPECT_THAT(guest->status().problem.message,
                testing::HasSubstr("dropped this peer, as it kept the others waiting"));
    for (Lockstep* const peer : {host.get(), guest.get()}) {
        ASSERT_EQ(peer->status().dropped.size(), 1);
        EXPECT_EQ(peer->status().dropped[0].peer, 1);
        EXPECT_LT(peer->status().dropped[0].tick, 5);
        EXPECT_THAT(peer->status().inputs_lost, testing::ElementsAre(testing::Pair(1, 1))) << "its dig of tick 5";
    }
}

}  // namespace
}  // namespace retick
