#include "harness/io/child.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>

#include "harness/io/files.hpp"

namespace retick {
namespace {

using End = ChildResult::End;

TEST(Child, WordsReachTheProgramAsTheyAreAndItsEndIsTold) {
    EXPECT_EQ(run_child({.words = {"printf", "%s|", "a b", "$HOME;'"}}).output, "a b|$HOME;'|");
    Launch launch = Launch::shell("echo $GREETING \"$1\" $PWD; echo oops >&2; exit 7", {"a  b"});
    launch.environment = {"GREETING=hello"};
    launch.folder = "/";
    launch.errors = Launch::Output::captured;
    const ChildResult result = run_child(launch);
    EXPECT_EQ(result.output + result.errors + result.cause, "hello a  b /\noops\nexit status 7");
    EXPECT_EQ(result.end, End::finished);
    EXPECT_FALSE(result.succeeded());

    const ChildResult killed = run_child(Launch::shell("kill -KILL $$"));
    EXPECT_EQ(killed.end, End::crashed);
    EXPECT_EQ(killed.shell_status(), 128 + SIGKILL);
    EXPECT_EQ(run_child({.words = {"/no/such/program"}}).exit_status, exit_not_found);
    EXPECT_THAT(run_child(Launch::self({"--gtest_list_tests", "--gtest_filter=Child.*"})).output,
                testing::HasSubstr("WordsReachTheProgram"));
}

TEST(Child, MoreThanAPipeHoldsFlowsBothWaysAndAnEarlyDeathIsAFailedWrite) {
    const Bytes bytes(3 << 20, std::byte{'x'});
    Child cat({.words = {"cat"}, .input = Launch::Input::written});
    EXPECT_TRUE(cat.write(bytes));
    EXPECT_EQ(cat.finish().output.size(), bytes.size());
    EXPECT_FALSE(Child({.words = {"true"}, .input = Launch::Input::written}).write(bytes));

    Child echo({.words = {"cat"}, .input = Launch::Input::socket});
    char letter = 0;
    ASSERT_EQ(send(echo.socket(), "q", 1, MSG_NOSIGNAL), 1);
    ASSERT_EQ(recv(echo.socket(), &letter, 1, 0), 1);
    EXPECT_EQ(letter, 'q');
    EXPECT_TRUE(echo.stop(60).succeeded());
}

TEST(Child, EachOfSeveralKeepsItsOwnTimeLimit) {
    Child patient({.words = {"sleep", "600"}});
    const auto hang = [](std::atomic<std::int64_t>& progress) {
        progress = 5;
        sleep(600);
        return std::string("woke");
    };
    Child hasty(hang, 0.5);
    ASSERT_EQ(Child::wait_for_any(std::array{&patient, &hasty}), 1U);
    const ChildResult result = hasty.finish();
    EXPECT_EQ(result.end, End::timed_out);
    EXPECT_EQ(result.progress, 5);
    EXPECT_EQ(patient.stop(0).end, End::timed_out);
}

/// The shell's `sleep` holds a lock for as long as it lives.
TEST(Child, WhatItStartedEndsWithItEvenIfWeAreKilled) {
    const TemporaryFolder folder;
    const std::string lock = folder / "lock";
    const auto start_sleeper = [&] {
        Launch launch = Launch::shell("exec 3>\"$1\"; flock 3; sleep 60 & echo; wait", {lock});
        launch.input = Launch::Input::socket;
        Child child(launch);
        char ready = 0;
        recv(child.socket(), &ready, 1, 0);
        return child;
    };
    const auto lock_is_freed = [&] { return run_child({.words = {"flock", "-w", "30", lock, "true"}}).succeeded(); };

    start_sleeper();
    EXPECT_TRUE(lock_is_freed());
    const auto start_and_die = [&](std::atomic<std::int64_t>&) {
        const Child child = start_sleeper();
        raise(SIGKILL);
        return std::string("lived");
    };
    EXPECT_EQ(run_in_child(start_and_die, 0).signal, SIGKILL);
    EXPECT_TRUE(lock_is_freed());
}

TEST(Child, HasNotHungWhileItMakesProgress) {
    const auto work = [](std::atomic<std::int64_t>& progress) {
        for (int step = 0; step < 30; ++step) {
            progress = step;
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        return std::string("done");
    };
    Child child(work, 2);
    child.renew_on_progress();
    EXPECT_EQ(child.finish().output, "done");
}

}  // namespace
}  // namespace retick
