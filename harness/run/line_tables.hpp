#pragma once

#include <cstdint>
#include <vector>

#include "harness/subject/write_watcher.hpp"

namespace retick {

/// Addresses in this process, innermost first: an instruction, and then one within each call that led to it.
using CallStack = std::vector<std::uintptr_t>;

/// The innermost line of a stack that is a system's own, and so not in the engine's accessors, its arithmetic or a
/// standard library. A file of Retick's is named from the top of its checkout. It has `addr2line` read the program's
/// line tables. Throws EnvironmentError, with the reason, when there is no such line.
SourceLine line_of_writer(const CallStack& stack);

}  // namespace retick
