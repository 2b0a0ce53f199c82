#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/testing/sandbox.hpp"

namespace retick::learning {

/// An empty world with `bodies` and `learning` on. `more` is further lines of TOML.
Sandbox classroom(std::string_view more = "");
/// The same, with `json` as its file of weights.
Sandbox classroom_with(const std::string& json, std::string_view more = "");

/// Throws single blocks of random shape and material at the floor of a built world, and blows up every third.
void throw_blocks(Sandbox& box, int count);
/// The JSON of networks that have trained on a hundred of those throws.
const std::string& graduate();

/// Scenes unlike those throws, as the commands that build them: a tower blown up, a pane struck, a bridge hit.
const std::vector<std::vector<std::string>>& exam_scenes();
inline constexpr int exam_ticks = 60;

/// The probe `learning.WHAT`.
double of_network(Sandbox& box, std::string_view what, std::string_view network);
/// What `export` would write.
std::string saved_json(const Sandbox& box);

}  // namespace retick::learning
