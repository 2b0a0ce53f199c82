#include "harness/import/mesh.hpp"

#include <fmt/core.h>

namespace retick::mesh {

void Context::require_room_for(std::size_t elements) const {
    if (elements > elements_max)
        throw InputError(fmt::format("this mesh has over {} vertices or triangles; simplify it", elements_max));
}

void turn_y_up_to_z(Mesh& mesh) {
    for (Vertex& vertex : mesh.vertices)
        vertex.position = {vertex.position[0], -vertex.position[2], vertex.position[1]};
}

}  // namespace retick::mesh
