#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/run/session.hpp"

namespace retick::viewer {

/// Turns the time that passes into ticks.
class Pace {
public:
    static constexpr double speed_min = 0.125;
    static constexpr double speed_max = 16;

    bool paused = false;

    double speed() const { return speed_; }
    /// Within its limits.
    void set_speed(double speed);
    /// Calls `run_tick` for each tick that is due. A machine that cannot keep up runs slow, and owes nothing later.
    void run(double elapsed_s, const std::function<void()>& run_tick);

private:
    double speed_ = 1;
    double ticks_due_ = 0;
};

/// What the viewer shows: a world that is played alone, one that is shared, or a replay.
class Game {
public:
    Game() = default;
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;
    virtual ~Game() = default;

    /// Null until there is a world.
    virtual Session* session() = 0;
    /// Null when nothing is being recorded.
    virtual Recorder* recorder() { return nullptr; }
    /// Null when the pace is not this player's to choose.
    virtual Pace* pace() { return nullptr; }
    /// The number of the player that this peer drives, from 1.
    virtual int player() const { return 1; }
    /// The commands that were submitted and wait here for the next tick.
    virtual std::vector<Value> unapplied() const { return {}; }
    /// A few words on what is going on.
    virtual std::string activity() const = 0;

    virtual void advance(double elapsed_s) = 0;
    /// Asks for this many ticks more, or fewer, at the next `advance`, as far as it can.
    virtual void step(std::int64_t /*ticks*/) {}
    /// Throws InputError for a command that cannot be taken.
    virtual void submit(const Value& command) = 0;
    /// A person now steers the player, and begins with these commands. The scenario's of the same names give way.
    virtual void take_player(const std::vector<Value>& /*at_rest*/) {}
    /// Completes the recording.
    virtual void finish() {}
};

}  // namespace retick::viewer
