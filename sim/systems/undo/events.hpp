#pragma once

#include "sim/space/edit.hpp"

namespace retick::undo {

/// A stroke was undone, and what fell by it is back in the terrain. Whoever still carries any of that drops it, and
/// books the loss.
struct Recalled {
    /// Never 0.
    terrain::StrokeId stroke = 0;
};

}  // namespace retick::undo
