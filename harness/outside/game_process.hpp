#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "harness/game/wire.hpp"
#include "harness/io/child.hpp"
#include "harness/scenario/scenario.hpp"

namespace retick {

/// How to start an outside game. It comes from the command line, and never from a file.
struct GameProgram {
    static constexpr double default_patience_s = 20;

    /// A line for `sh -c`.
    std::string command;
    /// How long it may be silent before it has hung; 0 for ever.
    double patience_s = default_patience_s;
};

/// An outside game that has been set up and has described itself. It ends with this. What it prints goes to our
/// standard error. Throws SubjectLost when it crashes or hangs, InputError for what it refuses, and EnvironmentError
/// when the command is no game of this version.
class GameProcess {
public:
    /// With the scenario's seed and settings. A scenario that names no game takes any. `upset` is the name of a way of
    /// running that the library brings about, or empty.
    GameProcess(const GameProgram& program, const Scenario& scenario, std::string_view upset = {});
    GameProcess(const GameProcess&) = delete;
    GameProcess& operator=(const GameProcess&) = delete;
    ~GameProcess();

    const GameDescription& description() const { return description_; }

    static Encoder request(GameRequest kind);
    /// Sends a request, and has `read` take its answer. `tick` is for the message of a failure.
    void ask(const Encoder& request, std::optional<std::int64_t> tick, const std::function<void(Decoder&)>& read);

private:
    void expect_greeting();
    /// `stack` is what it sent as it crashed, if it did.
    [[noreturn]] void lose(std::optional<std::int64_t> tick, std::string_view stack = {});

    GameProgram program_;
    Origin origin_;
    /// Until it has been reaped.
    std::optional<Child> child_;
    GameSocket socket_;
    bool has_greeted_ = false;
    GameDescription description_;
};

}  // namespace retick
