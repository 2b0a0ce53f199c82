// Stands in for assimp_mesh.cpp in a build with RETICK_ASSIMP off.

#include "harness/import/mesh.hpp"

namespace retick::mesh {

Mesh read_mesh(const Path& /*file*/, const Warn& /*warn*/) {
    throw InputError(
        "this retick was built without Assimp, so it reads no meshes; install libassimp-dev and build it again");
}

}  // namespace retick::mesh
