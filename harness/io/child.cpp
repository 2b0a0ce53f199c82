#include "harness/io/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>

#include "harness/io/console.hpp"

namespace retick {
namespace {

using Counter = std::atomic<std::int64_t>;

[[noreturn]] void fail_to_start() {
    throw EnvironmentError(fmt::format("cannot start a process: {}", std::strerror(errno)));
}

/// A counter that a child shares with its parent.
std::shared_ptr<Counter> make_shared_counter() {
    void* memory = mmap(nullptr, sizeof(Counter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail_to_start();
    return {new (memory) Counter(-1), [](Counter* counter) { munmap(counter, sizeof(Counter)); }};
}

/// It is noexcept so that an exception ends the child, and cannot unwind into the parent's code.
[[noreturn]] void be_child(const ChildWork& work, Counter& progress, int pipe) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(STDERR_FILENO, STDOUT_FILENO);  // a system's own printing must not land in the parent's JSON
    const std::string output = work(progress);
    std::FILE* stream = fdopen(pipe, "w");
    const bool sent = stream != nullptr && std::fwrite(output.data(), 1, output.size(), stream) == output.size();
    _exit(sent && std::fflush(nullptr) == 0 ? 0 : 1);
}

/// Reads until the other end closes. False when the time runs out first.
bool read_to_end(int pipe, std::string& output, double timeout_s) {
    const Stopwatch stopwatch;
    std::array<char, 65536> buffer{};
    for (;;) {
        const double left_s = timeout_s > 0 ? timeout_s - stopwatch.seconds() : 1;
        if (left_s <= 0) return false;
        pollfd waiting{pipe, POLLIN, 0};
        if (poll(&waiting, 1, static_cast<int>(std::min(left_s, 1.0) * 1000) + 1) <= 0) continue;
        const ssize_t count = read(pipe, buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EINTR)) return true;
        if (count > 0) output.append(buffer.data(), count);
    }
}

}  // namespace

ChildResult run_in_child(const ChildWork& work, double timeout_s) {
    const std::shared_ptr<Counter> progress = make_shared_counter();
    std::array<int, 2> pipe{};
    if (pipe2(pipe.data(), O_CLOEXEC) != 0) fail_to_start();
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) be_child(work, *progress, pipe[1]);
    close(pipe[1]);
    if (child < 0) {
        close(pipe[0]);
        fail_to_start();
    }

    ChildResult result;
    if (!read_to_end(pipe[0], result.output, timeout_s)) {
        // SIGTERM first, which lets it remove its unfinished files.
        constexpr double grace_s = 1;
        kill(child, SIGTERM);
        if (!read_to_end(pipe[0], result.output, grace_s)) kill(child, SIGKILL);
        result.end = ChildResult::End::timed_out;
    }
    close(pipe[0]);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (result.end == ChildResult::End::finished && (status != 0 || result.output.empty())) {
        result.end = ChildResult::End::crashed;
        result.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        result.cause = WIFSIGNALED(status)
                           ? fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
                           : fmt::format("exit status {}", WEXITSTATUS(status));
    }
    result.progress = *progress;
    return result;
}

}  // namespace retick
