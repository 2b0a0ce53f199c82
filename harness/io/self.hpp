#pragma once

#include <string>

namespace retick {

/// The path of the running program's file.
std::string own_executable();

/// What a user types to start this program from the current folder, as a word of the shell: its name if PATH leads to
/// it, and otherwise its path. Every command that we print begins with it, since a program with systems of its own is
/// not `retick`.
const std::string& program_word();

/// How many cores this process may use.
int core_count();

/// Opens /dev/null as each of the descriptors 0 to 2 that is closed, so that no file is taken for a standard stream.
void secure_standard_descriptors();

}  // namespace retick
