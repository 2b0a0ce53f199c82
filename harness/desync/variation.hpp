#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/desync/modes.hpp"
#include "harness/run/session.hpp"
#include "render/renderer.hpp"

namespace retick {

/// Does to a run what its mode says.
class ModeRun {
public:
    /// Without a mode it does nothing. The locale mode changes the whole process.
    ModeRun(const Mode* mode, const std::string& device);

    RunOptions varied(RunOptions options) const;
    /// Before each tick but the first.
    void before_tick(Session& session);
    void before_turn() const;
    void after_turn(Simulation& simulation) const;

private:
    bool is(Mode::Kind kind) const { return mode_ != nullptr && mode_->kind == kind; }
    void run_ahead_and_roll_back(Session& session);
    void render(Session& session);

    const Mode* mode_;
    std::optional<Renderer> renderer_;
    /// The tick before which it next rolls back or renders.
    std::int64_t next_event_ = 0;
    std::int64_t events_ = 0;
};

}  // namespace retick
