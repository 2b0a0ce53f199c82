#include "sim/engine/math/real_vector.hpp"

namespace retick::precise {

Vector perpendicular(const Vector& direction) {
    const bool lies_along_y = abs(direction.y) > Real::ratio(3, 4);
    const Vector across =
        lies_along_y ? Vector{zero, direction.z, -direction.y} : Vector{direction.z, zero, -direction.x};
    return across * (one / length(across));
}

}  // namespace retick::precise
