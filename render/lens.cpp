#include "render/lens.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/engine/error.hpp"
#include "sim/engine/math/functions.hpp"

namespace retick {

Int3 unit_direction(std::int64_t x, std::int64_t y, std::int64_t z) {
    const std::int64_t longest = std::max({std::abs(x), std::abs(y), std::abs(z)});
    RETICK_ASSERT(longest > 0, "a zero vector has no direction");
    constexpr std::int64_t unit = std::int64_t{1} << direction_bits;
    for (std::int64_t* part : {&x, &y, &z}) *part = multiply_divide(*part, unit, longest);
    const std::int64_t length = integer_sqrt(x * x + y * y + z * z);
    const auto scaled = [&](std::int64_t part) {
        return static_cast<std::int32_t>(multiply_divide(part, unit, length));
    };
    return {scaled(x), scaled(y), scaled(z)};
}

Lens::Lens(const Camera& camera) {
    const std::int64_t x = std::int64_t{camera.look_at.x.raw} - camera.eye.x.raw;
    const std::int64_t y = std::int64_t{camera.look_at.y.raw} - camera.eye.y.raw;
    const std::int64_t z = std::int64_t{camera.look_at.z.raw} - camera.eye.z.raw;
    forward = unit_direction(x, y, z);
    right = x == 0 && y == 0 ? unit_direction(z < 0 ? 1 : -1, 0, 0) : unit_direction(y, -x, 0);
    up = unit_direction(std::int64_t{right.y} * forward.z, -std::int64_t{right.x} * forward.z,
                        std::int64_t{right.x} * forward.y - std::int64_t{right.y} * forward.x);

    constexpr std::uint32_t quarter_turn = 1U << 30;
    const auto half_angle = static_cast<std::uint32_t>(multiply_divide(camera.fov_degrees.raw, Fixed::unit, 2 * 360));
    half_height = multiply_divide(fine_sin(half_angle), 1 << direction_bits, fine_sin(half_angle + quarter_turn));
}

}  // namespace retick
