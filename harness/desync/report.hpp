#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/desync/hunt.hpp"
#include "harness/io/console.hpp"
#include "harness/io/json.hpp"

namespace retick {

/// The lines under a failure's headline, each with its label.
using Details = std::vector<std::pair<std::string, std::string>>;

/// What follows a value of each side in a message, such as "here" and "there".
struct SideNames {
    std::string ours;
    std::string theirs;
};

void print_failure(const Console& console, std::string_view name, std::string_view headline, const Details& details);

/// `differs from tick 412 (6.87 s), after water`
std::string headline_of(const Desync& desync);
Details details_of(const Desync& desync, const SideNames& sides);
/// Sets `tick`, `system`, `field`, `at`, `column`, `ours`, `theirs`, `ulps`, `fields`, `cells`, `source`, `floats` and
/// `notes`.
void add_desync(Json& object, const std::optional<Desync>& desync);

}  // namespace retick
