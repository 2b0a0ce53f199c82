#include "harness/triage/crash_site.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>

#include "harness/io/files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"

namespace retick {
namespace {

constexpr std::string_view stack_opening = "\nretick: stack";
/// The handler and the kernel's return from it.
constexpr int handler_frames = 2;
constexpr int stack_frames_max = 24;

void print_stack_and_die(int signal) {
    std::array<void*, stack_frames_max> frames{};
    const int count = backtrace(frames.data(), stack_frames_max);
    std::array<char, 32 + 20 * stack_frames_max> line{};
    char* end = line.data() + stack_opening.copy(line.data(), stack_opening.size());
    for (int depth = handler_frames; depth < count; ++depth) {
        // All but the innermost are return addresses, which may belong to the next line.
        const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(frames[depth]) - (depth > handler_frames);
        *end++ = ' ';
        end = std::to_chars(end, &line.back(), address, 16).ptr;
    }
    *end++ = '\n';
    write_all(STDERR_FILENO, std::as_bytes(std::span(line.data(), end)));
    std::signal(signal, SIG_DFL);
    raise(signal);
}

/// The rest of the last line that has this opening.
std::string_view line_after(std::string_view opening, std::string_view text) {
    const std::size_t found = text.rfind(opening);
    if (found == std::string_view::npos) return {};
    const std::string_view rest = text.substr(found + opening.size());
    return rest.substr(0, rest.find('\n'));
}

std::string offset_in_program(const CallStack& stack) {
    for (const std::uintptr_t address : stack) {
        Dl_info info{};
        link_map* object = nullptr;
        void* pointer = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
        if (dladdr1(pointer, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0 && *object->l_name == 0)
            return fmt::format("offset {:#x} of the program", address - object->l_addr);
    }
    return {};
}

std::string site_of(const CallStack& stack) {
    try {
        const SourceLine place = line_of_writer(stack);
        return fmt::format("{}:{}", place.file, place.line);
    } catch (const EnvironmentError&) {
        return offset_in_program(stack);
    }
}

}  // namespace

void print_stack_on_crash() {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    // Its first call loads a library, which a handler must not do.
    void* first = nullptr;
    backtrace(&first, 1);
    // The crash may be for lack of stack.
    static std::array<char, std::size_t{1} << 17> spare_stack;
    const stack_t spare{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
    sigaltstack(&spare, nullptr);
    struct sigaction action {};
    action.sa_handler = print_stack_and_die;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);
}

Assertion Assertion::in(std::string_view errors) {
    const std::string_view line = line_after("retick: bug at ", errors);
    const std::size_t colon = line.find(": ");
    if (colon == std::string_view::npos) return {};
    return {std::string(line.substr(0, colon)), std::string(line.substr(colon + 2))};
}

std::string CrashSites::site_in(std::string_view errors) {
    CallStack stack;
    for (const std::string_view word : split(line_after(stack_opening, errors), ' ')) {
        if (const auto address = parse_unsigned(word, 16)) stack.push_back(*address);
    }
    if (stack.empty()) return {};
    const auto [entry, is_new] = known_.try_emplace(stack);
    if (is_new) entry->second = site_of(stack);
    return entry->second;
}

}  // namespace retick
