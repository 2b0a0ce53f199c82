#include "harness/game/library/last_words.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <span>
#include <string_view>

#include "harness/game/wire.hpp"

namespace retick::game {
namespace {

constexpr std::array<std::string_view, 6> runtime_objects{"libc.",     "libstdc++.", "libc++",
                                                          "libgcc_s.", "libm.",      "libretick-game."};

volatile std::sig_atomic_t crash_socket = -1;
/// A forked child of the game has the handler too.
pid_t crash_owner = 0;

/// It allocates nothing, as the heap may be what broke.
void send_place(const char* object, std::uintptr_t offset) {
    struct {
        std::uint64_t size = 0;
        GameStatus status = GameStatus::crash;
        std::array<char, 255> place{};
    } message;
    std::snprintf(message.place.data(), message.place.size(), "%.200s+%#zx", object, offset);
    message.size = sizeof message.status + std::strlen(message.place.data());
    send(crash_socket, &message, sizeof message.size + message.size, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void send_place_of_crash() {
    std::array<void*, 32> frames{};
    for (void* frame : std::span(frames).first(backtrace(frames.data(), frames.size()))) {
        Dl_info info{};
        link_map* object = nullptr;
        if (dladdr1(frame, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) continue;
        const char* const slash = std::strrchr(object->l_name, '/');
        const std::string_view name = slash != nullptr ? slash + 1 : object->l_name;
        if (std::ranges::any_of(runtime_objects, [&](std::string_view each) { return name.starts_with(each); }))
            continue;
        send_place(name.empty() ? program_invocation_short_name : name.data(),  // NOLINT(*-stringview-data-usage)
                   reinterpret_cast<std::uintptr_t>(frame) - object->l_addr);
        return;
    }
}

void on_crash(int signal) {
    if (crash_socket >= 0 && getpid() == crash_owner) send_place_of_crash();
    raise(signal);
}

}  // namespace

void report_crashes_to(int socket) {
    crash_socket = socket;
    crash_owner = getpid();
    // The first call loads the unwinder, which a handler must not.
    void* frame = nullptr;
    backtrace(&frame, 1);
    for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}) {
        struct sigaction action {};
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != (socket >= 0 ? SIG_DFL : on_crash))
            continue;
        action.sa_handler = socket >= 0 ? on_crash : SIG_DFL;
        action.sa_flags = static_cast<int>(SA_RESETHAND);
        sigaction(signal, &action, nullptr);
    }
}

}  // namespace retick::game
