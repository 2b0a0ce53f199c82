#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

// Every child process is started here. None outlives its Child, nor this process, however that ends.

namespace retick {

/// How a shell ends when it cannot find the command.
inline constexpr int exit_not_found = 127;

/// A program to start, and how.
struct Launch {
    enum class Input : std::uint8_t {
        none,
        /// What `Child::write` sends.
        written,
        /// Standard input and output are both the other end of `Child::socket`.
        socket,
        /// None, and `side_descriptor` is the other end of `Child::socket`.
        side_socket,
    };
    static constexpr int side_descriptor = 3;
    enum class Output : std::uint8_t { captured, discarded, our_errors };

    /// The first word is the program, which is looked for on PATH. No shell reads them.
    std::vector<std::string> words;
    Input input = Input::none;
    Output output = Output::captured;
    Output errors = Output::our_errors;
    /// `NAME=value`, laid over our own environment.
    std::vector<std::string> environment;
    /// Where it starts; empty for our own folder.
    std::string folder;
    /// Counted from its start; 0 for no limit.
    double timeout_s = 0;
    /// Lets it use our terminal, as ssh does for a password. While there is one, only the program itself is ended with
    /// its Child, and not all that it started.
    bool may_prompt = false;
    /// Whether the program is this one, whatever the first word says. The files that it reads count as ours.
    bool is_self = false;

    /// A line for `sh -c`. `arguments` are its `$1` and so on.
    static Launch shell(std::string line, const std::vector<std::string>& arguments = {});
    /// This same program in a fresh process.
    static Launch self(const std::vector<std::string>& arguments);
};

struct ChildResult {
    /// A program has `finished` when it exited by itself, with any status; ChildWork, only when it returned.
    enum class End : std::uint8_t { finished, crashed, timed_out };

    End end = End::finished;
    /// What was captured of a program's standard output, or what the work returned.
    std::string output;
    /// Of more than a few MiB, the middle is left out.
    std::string errors;
    /// "signal 11 (Segmentation fault)" or "exit status 1".
    std::string cause;
    /// 0 when a signal ended it.
    int exit_status = 0;
    int signal = 0;
    /// The last value that the work stored, or -1. It outlives a crash.
    std::int64_t progress = -1;

    bool succeeded() const { return end == End::finished && exit_status == 0; }
    /// As a shell's `$?`: 128 plus the signal, for one that ended it.
    int shell_status() const { return signal != 0 ? 128 + signal : exit_status; }
};

/// What it returns must not be empty.
using ChildWork = std::function<std::string(std::atomic<std::int64_t>& progress)>;

/// A running process. Destroying it ends the process and all that it started. Throws EnvironmentError when no process
/// can be made; a program that is not there ends as in a shell, with `exit_not_found`.
class Child {
public:
    explicit Child(const Launch& launch);
    /// Runs work in a forked copy of this process, so that its crash or hang is only a result. A timeout of 0 is none.
    /// Threads do not survive a fork, so this process must not have used a Renderer or run a simulation on several.
    /// All that it prints goes to our standard error, or with `capture` to the result's `errors`.
    Child(const ChildWork& work, double timeout_s, bool capture = false);
    Child(Child&& other) noexcept;
    Child& operator=(Child&& other) noexcept;
    ~Child();

    /// For Input::socket and Input::side_socket. It stays this object's own. Send with MSG_NOSIGNAL.
    int socket() const;
    /// Waits until all is sent to its standard input. False when it no longer reads, or its time has run out.
    bool write(std::span<const std::byte> bytes);
    /// Closes its standard input and waits for its end. Call this or `stop` once.
    ChildResult finish();
    /// As `finish`, but it has timed out unless it ends within so many seconds.
    ChildResult stop(double grace_s);

    /// For work: from now on, its time limit starts again whenever it stores another progress.
    void renew_on_progress();

    /// Waits until one of them has ended, by itself or by its time limit, and returns its index. Its `finish` then
    /// returns at once. `meanwhile` is called many times a second.
    static std::size_t wait_for_any(std::span<Child* const> children, const std::function<void()>& meanwhile = {});

private:
    class Process;
    std::unique_ptr<Process> process_;
};

inline ChildResult run_child(const Launch& launch) {
    return Child(launch).finish();
}

inline ChildResult run_in_child(const ChildWork& work, double timeout_s) {
    return Child(work, timeout_s).finish();
}

}  // namespace retick
