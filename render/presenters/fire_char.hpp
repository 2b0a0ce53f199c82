#pragma once

#include "render/presenter.hpp"

namespace retick::render {

/// Blackens the cells of any system's things that have begun to burn, by laying a thin coat over them.
void present_char(const View& view, Scene& scene);

}  // namespace retick::render
