#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/subject/write_watcher.hpp"

namespace retick {

/// Addresses in this process, innermost first: an instruction, and then one within each call that led to it.
using CallStack = std::vector<std::uintptr_t>;

/// The innermost line of a stack that is a system's own, and so not in the engine's accessors, its arithmetic or a
/// standard library. A file of Retick's is named from the top of its checkout. It has `addr2line` read the program's
/// line tables. Throws EnvironmentError, with the reason, when there is no such line.
SourceLine line_of_writer(const CallStack& stack);

/// The lines at an offset in a program or a library, without those of standard libraries: the innermost inlined
/// function first. Nothing if the file has no line tables for it, or there is no `addr2line`.
std::optional<std::vector<SourceLine>> own_lines_at(const std::string& file, std::uintptr_t offset);

}  // namespace retick
