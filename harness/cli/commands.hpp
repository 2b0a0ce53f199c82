#pragma once

#include <vector>

#include "harness/cli/command.hpp"

namespace retick {

// Each is defined in the file of its name.
CliCommand run_command();
CliCommand check_command();
CliCommand render_command();
CliCommand verify_command();
CliCommand describe_command();
CliCommand doctor_command();

/// In the order of the help.
inline std::vector<CliCommand> all_commands() {
    return {
        check_command(), run_command(), render_command(), verify_command(), describe_command(), doctor_command(),
    };
}

}  // namespace retick
