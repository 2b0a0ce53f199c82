#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "harness/outside/game_process.hpp"
#include "harness/run/fault.hpp"
#include "harness/subject/subject.hpp"

namespace retick {

/// All that a run of an outside game needs. Any number of runs may share it.
struct GameRun {
    GameProgram program;
    /// Resolved. For a replay it has all the inputs and the first state.
    Scenario scenario;
    /// Where its keyframes are.
    std::optional<Replay> replay;
    std::vector<Fault> faults;
    Variation variation = Variation::none;
};

/// `process` may be one that was started for the same scenario and has been asked nothing.
std::unique_ptr<Subject> open_game(std::shared_ptr<const GameRun> run, std::unique_ptr<GameProcess> process = {});

/// A command in canonical form. Throws InputError.
Value check_game_input(const GameDescription& game, const Value& command);
/// The same for a probe, whose `of` may leave out the game's name.
Value check_game_probe(const GameDescription& game, const Value& probe);

}  // namespace retick
