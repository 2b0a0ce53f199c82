#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "sim/systems/learning/tasks.hpp"

namespace retick::learning {

inline constexpr const char* document_name = "networks";

/// By each task's id; empty for a network that is left out.
using AllWeights = std::array<std::vector<Fixed>, tasks.size()>;

/// Reads the JSON that `export` writes. Throws InputError.
AllWeights read_weights(std::string_view json);

/// The document: each network that has weights, as a list of layers with `weights` and `biases`.
Value write_weights(const View& view);

}  // namespace retick::learning
