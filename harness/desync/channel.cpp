#include "harness/desync/channel.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "harness/io/child.hpp"
#include "harness/io/console.hpp"
#include "harness/io/files.hpp"
#include "harness/io/quoting.hpp"

namespace retick {
namespace {

bool has_terminal() {
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal >= 0) close(terminal);
    return terminal >= 0;
}

/// False when the time runs out first.
bool wait_for(int socket, short events, double limit_s) {
    for (const Stopwatch stopwatch; stopwatch.seconds() < limit_s;) {
        pollfd waiting{socket, events, 0};
        const double slice_s = std::clamp(limit_s - stopwatch.seconds(), 0.0, 1.0);
        if (poll(&waiting, 1, static_cast<int>(slice_s * 1000) + 1) > 0) return true;
    }
    return false;
}

[[noreturn]] void become_peer(const char* line, int socket, bool own_group) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (own_group) setpgid(0, 0);
    dup2(socket, STDIN_FILENO);
    dup2(socket, STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", line, nullptr);
    _exit(exit_not_found);
}

}  // namespace

PeerLost PeerLost::foreign(std::string_view detail) {
    return {Cause::foreign, fmt::format("the other side speaks another protocol: {}; it must be a retick of the same "
                                        "protocol version, with nothing else on its standard output",
                                        detail)};
}

// A group of its own lets us end all that the command started, but would keep ssh from asking for a password.
ProcessChannel::ProcessChannel(const std::string& command, double patience_s)
    : patience_s_(patience_s), has_own_group_(!has_terminal()) {
    const std::string line = fmt::format("{} {}", command, peer_command_name);
    // Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
    std::array<int, 2> ends{-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) process_ = fork();
    if (process_ == 0) become_peer(line.c_str(), ends[1], has_own_group_);
    const int error = errno;
    close(ends[1]);
    if (process_ < 0) {
        close(ends[0]);
        throw EnvironmentError(fmt::format("cannot start the other side: {}", std::strerror(error)));
    }
    socket_ = ends[0];
    const std::string line_of_greeting = greeting(Role::driver);
    write(std::as_bytes(std::span(line_of_greeting)));
}

ProcessChannel::~ProcessChannel() {
    close(socket_);
    if (process_ > 0) reap();
}

std::string ProcessChannel::reap() {
    constexpr double grace_s = 0.5;
    constexpr useconds_t pause_us = 500;
    // It stays a zombie until its group is ended, so that its number cannot pass to another process.
    siginfo_t end{};
    for (const Stopwatch stopwatch; stopwatch.seconds() < grace_s; usleep(pause_us)) {
        if (waitid(P_PID, process_, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0) break;
    }
    kill(has_own_group_ ? -process_ : process_, SIGKILL);
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
    }
    process_ = -1;
    if (end.si_pid == 0) return "it closed its standard output";
    if (end.si_code == CLD_EXITED) return fmt::format("exit status {}", end.si_status);
    return fmt::format("signal {} ({})", end.si_status, strsignal(end.si_status));
}

void ProcessChannel::give_up(double waited_s) const {
    throw PeerLost(PeerLost::Cause::hung,
                   fmt::format("the other side hangs: it {} within {:.1f} s; if it is only slow, raise --timeout",
                               inbox_.greeted() ? "did not answer" : "did not greet", waited_s));
}

void ProcessChannel::write(ByteSpan bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            bytes = bytes.subspan(count);
        } else if (errno != EAGAIN && errno != EINTR) {
            return;  // it is gone, and what it left to read will say why
        } else if (!wait_for(socket_, POLLOUT, patience_s_)) {
            read_some();
            take();  // a program that never reads may still have shown what it is
            give_up(patience_s_);
        }
    }
}

void ProcessChannel::send(ByteSpan request) {
    write(framed(request));
}

bool ProcessChannel::read_some() {
    std::array<std::byte, 65536> buffer{};
    const ssize_t count = recv(socket_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0) inbox_.add(std::span(buffer).first(count));
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

std::optional<Bytes> ProcessChannel::take() {
    try {
        return inbox_.take();
    } catch (const InputError& error) {
        throw PeerLost::foreign(error.what());
    }
}

Bytes ProcessChannel::receive(double work_s) {
    for (const Stopwatch stopwatch;;) {
        if (std::optional<Bytes> message = take()) return std::move(*message);
        const double limit_s = patience_s_ + (inbox_.greeted() ? work_s : 0);
        if (!wait_for(socket_, POLLIN, limit_s - stopwatch.seconds())) give_up(limit_s);
        if (read_some()) continue;
        const std::string end = reap();
        throw PeerLost(PeerLost::Cause::died,
                       inbox_.greeted() ? fmt::format("the other side died: {}", end)
                                        : fmt::format("the other side died before it greeted: {}; the command must "
                                                      "start a retick that has `bisect`",
                                                      end));
    }
}

std::string own_program() {
    return shell_word(std::filesystem::read_symlink("/proc/self/exe").string());
}

}  // namespace retick
