#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace retick::compounds {

/// The configuration of a square pond, for a Sandbox. `more` is further lines of it.
std::string pond_config(int cells, std::string_view more = "");

/// The commands that fill a pond with water, gases and ammonia, and seed it with algae, bacteria and grazers.
std::vector<std::string> stocked_pond(int microbe_count);

std::string release_command(std::string_view compound, double amount, std::string_view more = "");
std::string seed_command(std::string_view species, int count, std::string_view more = "");

}  // namespace retick::compounds
