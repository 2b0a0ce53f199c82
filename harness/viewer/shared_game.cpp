#include "harness/viewer/shared_game.hpp"

#include <fmt/core.h>

#include "harness/io/console.hpp"

namespace retick::viewer {
namespace {

/// The longest that catching up may keep the window waiting.
constexpr double catch_up_max_s = 0.2;
constexpr int leaving_wait_ms = 10;

}  // namespace

std::string SharedGame::activity() const {
    using Step = LockstepStatus::Phase;
    const LockstepStatus& status = lockstep_.status();
    switch (status.phase) {
        case Step::connecting: return "connecting";
        case Step::waiting: return "waiting for peers at " + status.address.to_string();
        case Step::running: return fmt::format("{} playing, {} ms", status.peers, status.round_trip_ms);
        case Step::desynced: return describe(status.desync);
        case Step::failed: return status.problem.message;
        case Step::finished: break;
    }
    return "the game is over";
}

void SharedGame::advance(double /*elapsed_s*/) {
    for (const Stopwatch work; !lockstep_.status().is_over() && work.seconds() < catch_up_max_s;) {
        if (lockstep_.poll() == 0) break;
    }
}

void SharedGame::submit(const Value& command) {
    if (lockstep_.status().is_over()) throw InputError("the game is over, and takes no more commands");
    lockstep_.submit(command);
}

void SharedGame::finish() {
    if (!lockstep_.status().is_over()) lockstep_.leave();
    while (!lockstep_.status().is_over()) lockstep_.poll(leaving_wait_ms);
}

}  // namespace retick::viewer
