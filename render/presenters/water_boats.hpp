#pragma once

#include <set>

#include "sim/engine/schedule/view.hpp"

namespace retick::render {

/// The spans, by [x, y, layer], whose surface runs through the air in a boat. Their water is drawn under its keel.
std::set<Int3> spans_under_boats(const View& view);

}  // namespace retick::render
