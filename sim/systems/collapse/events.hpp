#pragma once

#include <vector>

#include "sim/space/edit.hpp"
#include "sim/systems/undo/events.hpp"

namespace retick::collapse {

struct LooseVoxel {
    /// Where it was in the terrain.
    Int3 at;
    terrain::Voxel voxel;
};

/// A floating chunk. While the system `bodies` is on, `collapse` sends this in place of making debris. The voxels have
/// left the terrain by the time that it arrives, and terrain has booked their loss: the receiver books its own gain.
///
/// The receiver keeps `stroke` with all that it makes of them, puts it in any terrain::Edit by which they settle, and
/// listens for undo::Recalled.
struct Detached {
    /// The stroke that it fell by, or 0 if undo cannot bring it back.
    terrain::StrokeId stroke = 0;
    /// The smallest box around the voxels.
    Box bounds;
    /// In order of x, y and z. They are joined by their faces, and there are fewer than 32,768 unless a setting allows.
    std::vector<LooseVoxel> voxels;
};

}  // namespace retick::collapse
