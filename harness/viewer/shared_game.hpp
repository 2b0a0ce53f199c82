#pragma once

#include "harness/net/lockstep.hpp"
#include "harness/viewer/game.hpp"

namespace retick::viewer {

/// One peer of a lockstep run, which outlives this.
class SharedGame final : public Game {
public:
    explicit SharedGame(Lockstep& lockstep) : lockstep_(lockstep) {}

    Session* session() override { return lockstep_.session(); }
    Recorder* recorder() override { return lockstep_.recorder(); }
    int player() const override { return static_cast<int>(lockstep_.status().peer) + 1; }
    std::string activity() const override;

    void advance(double elapsed_s) override;
    void submit(const Value& command) override;
    void take_player(const std::vector<Value>& at_rest) override { lockstep_.take_player(at_rest); }
    /// Leaves on an agreed tick.
    void finish() override;

private:
    Lockstep& lockstep_;
};

}  // namespace retick::viewer
