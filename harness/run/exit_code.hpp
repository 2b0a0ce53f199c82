#pragma once

#include <cstdint>
#include <string_view>

#include "harness/io/json.hpp"

namespace retick {

enum class ExitCode : std::uint8_t { success = 0, failure = 1, bad_input = 2, environment = 3, other_rules = 4 };

/// The one to report when both apply: the order is 2, 3, 1, 4.
ExitCode worst(ExitCode a, ExitCode b);

/// Throws InputError for a number that is none.
ExitCode exit_code_from(const Json& json);

/// `{"message": ..., "file": ..., "line": ...}`
Json error_json(std::string_view message, const Origin& origin);

/// What ended a command early.
struct Problem {
    ExitCode exit_code = ExitCode::bad_input;
    std::string message;
    Origin origin;
    /// For a subject that was lost: whether it hangs, rather than crashed.
    bool is_hang = false;
};

/// Call it in a `catch` block. An exception that is not the input's or the machine's fault is a bug, and flies on.
Problem current_problem();

}  // namespace retick
