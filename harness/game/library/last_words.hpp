#pragma once

namespace retick::game {

/// From now on a crash first tells the harness where it happened, as the innermost frame that is the game's own. A
/// signal that the game or a sanitizer handles is left to them. A negative socket ends that.
void report_crashes_to(int socket);

}  // namespace retick::game
