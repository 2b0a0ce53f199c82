#pragma once

#include <span>

#include "sim/engine/data/embedded.hpp"

namespace retick {

/// The SPIR-V of each NAME.comp under render/, as NAME.spv.
std::span<const EmbeddedFile> shader_files();

}  // namespace retick
