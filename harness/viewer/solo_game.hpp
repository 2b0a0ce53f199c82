#pragma once

#include <vector>

#include "harness/run/takeover.hpp"
#include "harness/viewer/saving.hpp"

namespace retick::viewer {

/// A scenario for a player: it has no end, and no expectations, as those hold only for an untouched run.
Scenario open_ended(Scenario scenario);

/// A scenario that one player joins in. Its own inputs still apply, and all is recorded.
class SoloGame final : public Game {
public:
    SoloGame(const Beginning& beginning, const SystemList& systems, const SessionOptions& options, const Path& replay,
             const RecordOptions& recording);

    Session* session() override { return &session_; }
    Recorder* recorder() override { return recorder_; }
    Pace* pace() override { return &pace_; }
    std::vector<Value> unapplied() const override { return commands_; }
    std::string activity() const override { return pace_.paused ? "paused" : "recording"; }

    /// While it is paused, a command runs the one tick that applies it.
    void advance(double elapsed_s) override;
    void step(std::int64_t ticks) override;
    void submit(const Value& command) override;
    void take_player(const std::vector<Value>& at_rest) override;
    void finish() override;

private:
    void run_tick();

    Source source_;
    Session session_;
    Recorder* recorder_ = nullptr;
    Pace pace_;
    std::int64_t steps_ = 0;
    std::vector<Value> commands_;
    Takeover takeover_;
};

}  // namespace retick::viewer
