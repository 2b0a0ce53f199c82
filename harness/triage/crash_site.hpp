#pragma once

#include <map>
#include <string>
#include <string_view>

#include "harness/run/line_tables.hpp"

namespace retick {

/// For a forked child: a fatal signal prints the stack on standard error before it ends the process, with no core file.
void print_stack_on_crash();

/// What a failed assertion printed, if one did.
struct Assertion {
    /// `FILE:LINE`; empty if none failed.
    std::string place;
    std::string message;

    static Assertion in(std::string_view errors);
};

/// Names the code in which forked children crashed. They have this process's addresses.
class CrashSites {
public:
    /// From what a child printed: `FILE:LINE`, or without line tables an offset in the program. Empty if it printed no
    /// stack.
    std::string site_in(std::string_view errors);

private:
    /// Reading line tables is slow, and one fault has few stacks.
    std::map<CallStack, std::string> known_;
};

}  // namespace retick
