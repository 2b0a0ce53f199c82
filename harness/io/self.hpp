#pragma once

#include <string>

namespace retick {

/// The path of the running program's file.
std::string own_executable();

/// Whether RETICK_EMULATOR is set. It holds the words of the shell that come before a build for another processor, such
/// as `qemu-aarch64 -L SYSROOT`, as the kernel cannot start that by itself.
bool is_emulated();

/// The words of the shell that start this program again, from any folder.
std::string own_command();

/// What a user types to start this program from the current folder, in words of the shell: its name if PATH leads to
/// it, and otherwise its path. Every command that we print begins with it, since a program with systems of its own is
/// not `retick`.
const std::string& program_word();

/// How many cores this process may use.
int core_count();

/// Opens /dev/null as each of the descriptors 0 to 2 that is closed, so that no file is taken for a standard stream.
void secure_standard_descriptors();

}  // namespace retick
