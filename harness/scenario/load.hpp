#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/io/files.hpp"
#include "harness/scenario/matrix.hpp"
#include "harness/scenario/scenario.hpp"
#include "sim/engine/schedule/system.hpp"

namespace retick {

/// What the command line changes in a scenario.
struct Overrides {
    /// Each is `dotted.key=value`, with the value in TOML; text needs no quotes.
    std::vector<std::string> settings;
    /// See Scenario::end_at.
    std::optional<std::int64_t> ticks;
    /// See Scenario::written.
    bool keep_written = false;
};

/// Parses the rest of a document that says `start = { replay = file, tick = tick }`. That takes running the replay,
/// which is the work of harness/run.
using StartParser = std::function<Scenario(Value document, const Path& file, const Value& tick,
                                           const std::string& default_name, const SystemList& systems)>;

/// Reads, parses and resolves a scenario file, with its bases, data files and imports. Throws InputError, which is
/// SeveralScenarios when the path and the overrides leave more than one combination of a matrix.
Scenario load_scenario(const Path& given, const Overrides& overrides, const SystemList& systems,
                       const StartParser& parse_started);

/// A resolved scenario with some keys changed, as by Overrides::settings.
Scenario with_settings(const Scenario& scenario, std::span<const std::string> settings, const SystemList& systems);

/// One of the scenarios that a file stands for.
struct ListedScenario {
    /// What its goldens are filed under.
    std::string name;
    Path file;
    Combination combination;
};

/// The scenarios of a path, without the cost of loading them: one for each combination of its matrix that the path
/// leaves open. Throws InputError.
std::vector<ListedScenario> list_scenarios(const Path& path);

/// Has the systems check a parsed scenario. Afterwards nothing in it is left to a default or to a file, and running it
/// can meet no bad input. Resolving again changes nothing.
void resolve(Scenario& scenario, const SystemList& systems, FileLoader load_file = {});

std::vector<std::string> system_names(const SystemList& systems);

/// The table of `start`, checked.
Value check_start(const Value& start);
/// Those of the files that do not lie in or below the scenario's folder, once links are followed.
std::vector<std::string> outside_of(const Path& scenario, const std::vector<Path>& files);

// An outside game has no data and no migrations, so its keys are simply laid over each other.
Value with_plain_settings(Value document, std::span<const std::string> settings);
/// A file with its bases, the one combination of its matrix that is left, and those settings.
std::pair<Value, Combination> read_plain_document(const Path& given, std::span<const std::string> settings);

}  // namespace retick
