#pragma once

#include <vector>

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/undo/fields.hpp"

namespace retick::undo {

/// A stroke was undone, and what fell by it is back in the terrain. Whoever still carries any of that drops it, and
/// books the loss.
struct Recalled {
    /// Never 0.
    terrain::StrokeId stroke = 0;
    /// Those of all systems, in the order in which they were sent. Each takes back its own.
    std::vector<Mark> marks = {};
};

/// A stroke can no longer be undone. Whoever keeps anything for that drops it.
struct Forgotten {
    /// Never 0.
    terrain::StrokeId stroke = 0;
};

/// The stroke that the present command becomes part of, if it sends a Mark or changes the terrain. It is 0 if the
/// system is off, and while the world is built.
terrain::StrokeId next_stroke(const View& view);

/// The stroke that the next `undo` takes back, or 0 if there is none or the system is off. Ask outside parallel passes.
terrain::StrokeId newest_stroke(const View& view);

/// Remembers what tools replaced, and puts it back.
SystemType system();

}  // namespace retick::undo
