#pragma once

#include <span>

#include "sim/engine/data/embedded.hpp"

namespace retick {

/// The SPIR-V of each NAME.comp under render/, as NAME.spv, and for the tracer's also as NAME.texels.spv.
std::span<const EmbeddedFile> shader_files();

}  // namespace retick
