#pragma once

#include <optional>
#include <string>

#include "harness/golden/result.hpp"
#include "harness/run/session.hpp"

namespace retick {

struct CheckOptions {
    const SystemList* systems = nullptr;
    SessionOptions session;
    Console console;
    std::string device;
    /// Holds a folder for each scenario.
    Path golden;
    /// Where failures leave their files, in a folder for each scenario. Images go to a default place without it.
    std::optional<Path> out;
    bool update = false;
    bool frames = true;
    /// For each scenario; 0 is none.
    double timeout_s = 0;
};

/// A file to check, and the name of its goldens.
struct CheckItem {
    Path path;
    std::string name;
};

/// Checks or updates one scenario or replay in a child process, so that nothing it does can stop the caller.
CheckResult check_scenario(const CheckItem& item, const CheckOptions& options);

}  // namespace retick
