#include "harness/io/self.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

constexpr const char* emulator_variable = "RETICK_EMULATOR";

bool is_this_program(const fs::path& path) {
    std::error_code absent;
    return fs::equivalent(path, own_executable(), absent);
}

/// The file that the shell would run for a name, or an empty path.
fs::path found_on_path(const fs::path& name) {
    const char* folders = std::getenv("PATH");
    for (const std::string_view folder : split(folders != nullptr ? folders : "", ':')) {
        std::error_code absent;
        fs::path file = folder / name;
        if (fs::is_regular_file(file, absent) && access(file.c_str(), X_OK) == 0) return file;
    }
    return {};
}

std::string shortest_way_to_start() {
    // An emulator does not look on PATH.
    if (is_emulated()) return own_command();
    const fs::path typed = program_invocation_name;
    if (is_this_program(found_on_path(typed.filename()))) return shell_word(typed.filename().string());
    return typed.has_parent_path() && is_this_program(typed) ? shell_word(typed.string()) : own_command();
}

}  // namespace

std::string own_executable() {
    std::error_code unreadable;
    const fs::path path = fs::read_symlink("/proc/self/exe", unreadable);
    // If a build has replaced the file since this process started, the link ends in " (deleted)".
    return fs::exists(path, unreadable) ? path.string() : "/proc/" + std::to_string(getpid()) + "/exe";
}

bool is_emulated() {
    const char* emulator = std::getenv(emulator_variable);
    return emulator != nullptr && *emulator != '\0';
}

std::string own_command() {
    const std::string file = shell_word(own_executable());
    return is_emulated() ? std::getenv(emulator_variable) + (" " + file) : file;
}

const std::string& program_word() {
    static const std::string word = shortest_way_to_start();
    return word;
}

int core_count() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void secure_standard_descriptors() {
    // A new descriptor gets the lowest free number.
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
        if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
}

}  // namespace retick
