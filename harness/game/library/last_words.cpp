#include "harness/game/library/last_words.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <span>
#include <string_view>

#include "harness/game/wire.hpp"

namespace retick::game {
namespace {

constexpr std::array<std::string_view, 6> runtime_objects{"libc.",     "libstdc++.", "libc++",
                                                          "libgcc_s.", "libm.",      "libretick-game."};
/// The handler and the kernel's return from it.
constexpr int handler_frames = 2;

volatile std::sig_atomic_t crash_socket = -1;
/// A forked child of the game has the handler too.
pid_t crash_owner = 0;
std::array<char, PATH_MAX> own_program{};

/// A line of `PATH+OFFSET` for each frame of the game's. It allocates nothing, as the heap may be what broke.
class CrashMessage {
public:
    void add(std::uintptr_t address) {
        Dl_info info{};
        link_map* object = nullptr;
        void* pointer = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
        if (dladdr1(pointer, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return;
        const std::string_view path = object->l_name;
        const std::string_view name = path.substr(path.rfind('/') + 1);
        if (std::ranges::any_of(runtime_objects, [&](std::string_view each) { return name.starts_with(each); })) return;
        const std::span<char> room = std::span(lines_).subspan(size_ - sizeof status_);
        const auto length = static_cast<std::size_t>(std::snprintf(room.data(), room.size(), "%s+%#zx\n",
                                                                   path.empty() ? own_program.data() : object->l_name,
                                                                   address - object->l_addr));
        if (length < room.size()) size_ += length;
    }

    void send_to(int socket) const { send(socket, this, sizeof size_ + size_, MSG_NOSIGNAL | MSG_DONTWAIT); }

private:
    std::uint64_t size_ = sizeof(GameStatus);
    GameStatus status_ = GameStatus::crash;
    std::array<char, 2 * PATH_MAX> lines_{};
};

void on_crash(int signal) {
    if (crash_socket >= 0 && getpid() == crash_owner) {
        std::array<void*, 32> frames{};
        const int count = backtrace(frames.data(), frames.size());
        CrashMessage message;
        // All but the innermost are return addresses, which may belong to the next line.
        for (int depth = handler_frames; depth < count; ++depth)
            message.add(reinterpret_cast<std::uintptr_t>(frames[depth]) - (depth > handler_frames));
        message.send_to(crash_socket);
    }
    raise(signal);
}

/// The crash may be for lack of stack. One that the game has set aside itself stays.
void set_stack_aside() {
    static std::array<char, std::size_t{1} << 17> spare;
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    stack = {.ss_sp = spare.data(), .ss_size = spare.size()};
    sigaltstack(&stack, nullptr);
}

}  // namespace

void report_crashes_to(int socket) {
    crash_socket = socket;
    crash_owner = getpid();
    // The first call loads the unwinder, which a handler must not.
    void* frame = nullptr;
    backtrace(&frame, 1);
    if (readlink("/proc/self/exe", own_program.data(), own_program.size() - 1) < 0) own_program = {'?'};
    set_stack_aside();
    for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}) {
        struct sigaction action {};
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != (socket >= 0 ? SIG_DFL : on_crash))
            continue;
        action.sa_handler = socket >= 0 ? on_crash : SIG_DFL;
        action.sa_flags = static_cast<int>(SA_RESETHAND | SA_ONSTACK);
        sigaction(signal, &action, nullptr);
    }
}

}  // namespace retick::game
