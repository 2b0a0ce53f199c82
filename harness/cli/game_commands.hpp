#pragma once

#include "harness/cli/command.hpp"
#include "harness/outside/game_factory.hpp"
#include "harness/run/subject_run.hpp"

// What the commands that are made for the world's sessions do for an outside game.

namespace retick {

/// SOURCE, in the game of `--program`.
struct OpenedGame {
    OpenedGame(const Invocation& invocation, const Overrides& overrides);

    GameFactory factory;
    SubjectRun run;
};

Outcome describe_game(const Invocation& invocation);
Outcome render_game(const Invocation& invocation);

}  // namespace retick
