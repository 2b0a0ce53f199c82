#pragma once

#include <string>
#include <string_view>

#include "sim/testing/sandbox.hpp"

namespace retick::bodies {

/// A world of 64 by 32 by 64 voxels with `bodies` on. `more` is further lines of TOML.
Sandbox yard(std::string_view more = "", RunOptions options = {.threads = 1});

/// The command for a body. `more` is further keys, each after a comma.
std::string block(std::string_view name, const Box& box, std::string_view material, std::string_view more = "");

/// The probe `body.WHAT`, and the probe `bodies.WHAT`.
double of_body(Sandbox& sandbox, std::string_view what, std::string_view name = "a");
double of_all(Sandbox& sandbox, std::string_view what);

/// Columns of ten turned blocks of ten voxels each, which topple into one heap. There are `across` by `along` of them.
Sandbox collapsing_pile(int across, int along, std::string_view more = "", RunOptions options = {.threads = 1});

}  // namespace retick::bodies
