#pragma once

#include <string_view>
#include <vector>

#include "harness/io/files.hpp"
#include "harness/scenario/scenario.hpp"
#include "sim/engine/schedule/system.hpp"

namespace retick {

/// Writes a resolved scenario as a file that people can edit, and that loads to the same run. It takes its name from
/// the file. Its imports and its start go into a folder `data` beside it, named by their content, so they replace
/// nothing else. `comment` heads the file. Returns all the files, the scenario first.
std::vector<Path> save_scenario(const Scenario& scenario, const SystemList& systems, const Path& path,
                                std::string_view comment = {});

/// A document as people would write it, under a comment.
std::string scenario_text(Value document, std::string_view comment);

}  // namespace retick
