#pragma once

#include "harness/desync/first_write.hpp"

namespace retick {

/// Runs both sides up to the desync again, and compares them at each mark of its tick. Sets its `marks`,
/// and where the tick came out as before, its values to those at that mark. Throws EnvironmentError with the
/// reason when there is no such place.
void place_between_marks(Desync& desync, Reference& reference, const Rerun& ours, const Rerun& theirs);

}  // namespace retick
