#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/game/library/named_state.hpp"
#include "harness/game/library/recent_past.hpp"
#include "harness/game/wire.hpp"
#include "harness/replay/recorder.hpp"

namespace retick::game {

/// An input that waits for its tick.
struct Given {
    /// An index into the game's verbs.
    std::size_t verb = 0;
    Bytes data;
};

/// All that the library knows of a game, whether it is being played or the harness drives it. Throws InputError for
/// what the game got wrong, and EnvironmentError.
struct Game {
    GameDescription description;
    std::uint64_t seed = 0;
    NamedState state;
    /// One for each of the description's verbs and probes.
    std::vector<std::function<void(const void* input)>> appliers;
    std::vector<std::function<double()>> measures;
    std::function<void(const std::string& frame, int width, int height, std::uint8_t* rgb)> draw;
    bool is_restorable = false;
    std::function<void()> restored;

    bool is_sealed = false;
    /// The one that is running, or ran last.
    std::int64_t tick = 0;
    bool is_in_tick = false;
    std::vector<Given> waiting;

    RecentPast recent;

    /// Ends the declarations, unless that has been done.
    void seal();

    /// Before the first tick, and before each later one while `wants_ticks`: stores the state that a recording or the
    /// recent past begins with.
    void before_tick();
    /// Records the inputs of the tick that has begun.
    void note_inputs(const std::vector<Given>& inputs);
    /// Records the tick that has ended.
    void note_tick();
    bool wants_ticks() const { return recorder_ != nullptr || recent.is_on(); }

    void record(const Path& path, std::int64_t keyframe_ticks);
    void note(const std::string& text);
    void finish_recording();
    /// After a failure. What is recorded stays, as an incomplete replay.
    void drop_recording() { recorder_.reset(); }
    void write_recent(const Path& path) const;

private:
    ReplayHeader replay_header(std::int64_t first_tick) const;

    std::unique_ptr<Recorder> recorder_;
    StateSums recorded_sums_;
    /// Of the tick that is running.
    std::vector<Input> inputs_;
};

}  // namespace retick::game
