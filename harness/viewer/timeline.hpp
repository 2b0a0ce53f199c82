#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/viewer/saving.hpp"

namespace retick::viewer {

/// A replay that is being watched. It begins paused, at the first tick.
class Timeline final : public Game {
public:
    /// Throws InputError for a replay that is damaged or has no whole tick.
    Timeline(Source replay, const SessionOptions& options);

    Session* session() override { return &session_; }
    Pace* pace() override { return &pace_; }
    std::string activity() const override;

    void advance(double elapsed_s) override;
    void step(std::int64_t ticks) override;
    void submit(const Value& command) override;

    std::int64_t first_tick() const { return source_.first_tick(); }
    std::int64_t last_tick() const { return source_.last_whole_tick(); }
    /// The one that the next `advance` goes on from.
    std::int64_t tick() const { return tick_; }
    /// Pauses, and asks for the nearest tick that there is. However often it is called, `advance` seeks once.
    void scrub_to(std::int64_t tick);

    /// In order of tick.
    const std::vector<Note>& notes() const { return notes_; }
    /// Those that have inputs, in order.
    const std::vector<std::int64_t>& input_ticks() const { return input_ticks_; }
    /// Writes it into the replay's file.
    void add_note(const Note& note);
    /// A game that begins with the state that is shown, with the history and the notes up to there. Of the later inputs
    /// it has none, but for those that a saved game was still to get, and those that let go of what was held.
    Beginning branch();

private:
    void run_tick();

    Source source_;
    Session session_;
    Pace pace_;
    std::int64_t tick_;
    bool matches_recording_ = true;
    std::vector<Note> notes_;
    std::vector<std::int64_t> input_ticks_;
};

}  // namespace retick::viewer
