#pragma once

#include "render/gpu/gpu.hpp"

namespace retick {

/// The storage buffer that the test uses, and leaves holding its answer.
inline constexpr int known_answer_binding = 1;

/// Has the device compute a small sum whose answer is known, so that a driver which computes garbage is not taken for
/// a change in the renderer or in a system. Throws EnvironmentError, with the names of the device and its driver.
void require_known_answer(Gpu& gpu);

}  // namespace retick
