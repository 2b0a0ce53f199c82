#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/golden/result.hpp"
#include "harness/io/console.hpp"
#include "harness/run/fault.hpp"
#include "harness/scenario/matrix.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

struct CheckOptions {
    const SubjectFactory* factory = nullptr;
    /// Those that the factory plants.
    std::vector<Fault> faults;
    Console console;
    /// Holds a folder for each scenario.
    Path golden;
    /// Where failures leave their files, in a folder for each scenario. Images go to a default place without it.
    std::optional<Path> out;
    bool update = false;
    bool frames = true;
    /// For each run; 0 is none.
    double timeout_s = 0;
    /// How many processes run at once, and the threads of each.
    int jobs = 1;
    int threads = 0;
    /// How many times each scenario runs. All runs but one are a FreshRun.
    int runs = 1;
    /// What follows the arguments of a FreshRun, so that it gets the same factory.
    std::vector<std::string> fresh_options;

    Path folder_for_failure(const std::string& name) const { return out.value_or("retick-out") / name; }
};

/// A file to check, and the name of its goldens.
struct CheckItem {
    Path path;
    std::string name;
    /// The folder in which it was found, if it was not named itself. Only then does an unclaimed frame fail it.
    std::optional<Path> suite;
    /// False when the name is only a guess, as the file cannot be read.
    bool readable = true;
    /// Which of the scenarios of the file's matrix it is.
    Combination combination;

    /// What a command is given to run just this one.
    Path source() const { return path.string() + combination.suffix; }
};

/// Checks or updates scenarios and replays, each in a child process, so that nothing one does can stop the caller or
/// another. The longest begin first. `on_result` gets them in the order of `items`, each just after what it printed.
void check_items(std::span<const CheckItem> items, const CheckOptions& options,
                 const std::function<void(CheckResult)>& on_result);

/// Removes the replays and images that earlier checks left in a scenario's folder, lest they pass for this result's.
void remove_earlier_files(const Path& folder, const CheckResult& result);

}  // namespace retick
