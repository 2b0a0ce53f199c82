#pragma once

#include "harness/io/files.hpp"
#include "sim/space/model.hpp"

namespace retick {

/// One grid of an OpenVDB file, voxel for voxel: the inside of a level set, or the active voxels of any other.
/// `arguments` may have the keys `grid`, `threshold` and `up` of the command `import`. Throws InputError.
terrain::Model read_vdb(const Path& file, const Value& arguments);

}  // namespace retick
