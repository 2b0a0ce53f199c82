#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/undo/fields.hpp"

namespace retick::undo {

/// A stroke was undone, and what fell by it is back in the terrain. Whoever still carries any of that drops it, and
/// books the loss.
struct Recalled {
    /// Never 0.
    terrain::StrokeId stroke = 0;
};

/// The stroke that the next `undo` takes back, or 0 if there is none or the system is off. Ask outside parallel passes.
terrain::StrokeId newest_stroke(const View& view);

/// Remembers what tools replaced, and puts it back.
SystemType system();

}  // namespace retick::undo
