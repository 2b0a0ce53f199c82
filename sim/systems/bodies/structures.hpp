#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick::bodies {

/// The boxes of cells that make one body. They may overlap, and are joined by their faces.
using Plan = std::vector<Box>;

const std::vector<std::string>& structure_names();

/// The bodies of a template that fills a box of some size. The first gets its name.
std::vector<Plan> plan_structure(std::string_view name, Int3 size);

}  // namespace retick::bodies
