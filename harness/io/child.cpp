#include "harness/io/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <limits>

#include "harness/io/console.hpp"
#include "harness/io/descriptor.hpp"
#include "harness/io/files.hpp"
#include "harness/io/guard.hpp"
#include "harness/io/self.hpp"

namespace retick {
namespace {

using Counter = std::atomic<std::int64_t>;

constexpr int exit_not_runnable = 126;
constexpr double never = std::numeric_limits<double>::infinity();
/// From SIGTERM, which lets a process remove its unfinished files, to SIGKILL.
constexpr double last_words_s = 1;
/// The longest wait between two looks at the time limits.
constexpr int slice_ms = 20;

[[noreturn]] void fail_to_start(int error = errno) {
    throw EnvironmentError(fmt::format("cannot start a process: {}", std::strerror(error)));
}

/// The two ends of a pipe or a socket.
struct Ends {
    Descriptor ours;
    Descriptor theirs;
};

/// Ours is the end that reads.
Ends make_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start();
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
Ends make_socket() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_start();
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// A counter that a child shares with its parent.
std::shared_ptr<Counter> make_shared_counter() {
    void* memory = mmap(nullptr, sizeof(Counter), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail_to_start();
    return {new (memory) Counter(-1), [](Counter* counter) { munmap(counter, sizeof(Counter)); }};
}

/// It is noexcept so that an exception ends the child, and cannot unwind into the parent's code.
[[noreturn]] void be_child(const ChildWork& work, Counter& progress, int pipe) noexcept {
    dup2(STDERR_FILENO, STDOUT_FILENO);  // a system's own printing must not land in the parent's JSON
    const std::string output = work(progress);
    _exit(write_all(pipe, std::as_bytes(std::span(output))) && std::fflush(nullptr) == 0 ? 0 : 1);
}

bool has_terminal() {
    return static_cast<bool>(Descriptor(open("/dev/tty", O_RDONLY | O_CLOEXEC)));
}

std::vector<std::string> environment_with(std::vector<std::string> settings) {
    const auto name_of = [](std::string_view setting) { return setting.substr(0, setting.find('=')); };
    for (char** ours = environ; *ours != nullptr; ++ours) {
        if (std::ranges::count(settings, name_of(*ours), name_of) == 0) settings.emplace_back(*ours);
    }
    return settings;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// The arguments of posix_spawn.
struct SpawnPlan {
    posix_spawn_file_actions_t actions{};
    posix_spawnattr_t attributes{};

    explicit SpawnPlan(bool own_group) {
        posix_spawn_file_actions_init(&actions);
        posix_spawnattr_init(&attributes);
        sigset_t ignored_here;
        sigemptyset(&ignored_here);
        sigaddset(&ignored_here, SIGXFSZ);
        posix_spawnattr_setsigdefault(&attributes, &ignored_here);
        posix_spawnattr_setflags(&attributes,
                                 static_cast<short>(POSIX_SPAWN_SETSIGDEF | (own_group ? POSIX_SPAWN_SETPGROUP : 0)));
    }
    SpawnPlan(const SpawnPlan&) = delete;
    SpawnPlan& operator=(const SpawnPlan&) = delete;
    ~SpawnPlan() {
        posix_spawn_file_actions_destroy(&actions);
        posix_spawnattr_destroy(&attributes);
    }

    void give(int ours, int as) { posix_spawn_file_actions_adddup2(&actions, ours, as); }
    void give_nothing(int as) { posix_spawn_file_actions_addopen(&actions, as, "/dev/null", O_RDWR, 0); }

    /// Returns the pipe, for output that is captured.
    Ends route(int stream, Launch::Output where) {
        if (where == Launch::Output::discarded) give_nothing(stream);
        if (where == Launch::Output::our_errors) give(STDERR_FILENO, stream);
        if (where != Launch::Output::captured) return {};
        Ends pipe = make_pipe();
        give(pipe.theirs.get(), stream);
        return pipe;
    }
};

/// Takes what a pipe holds now, and closes it at its end. The bound keeps an endless writer from holding us.
void drain(Descriptor& pipe, std::string& text) {
    constexpr int reads_max = 16;
    std::array<char, 65536> buffer{};
    for (int reads = 0; pipe && reads < reads_max; ++reads) {
        const ssize_t count = read(pipe.get(), buffer.data(), buffer.size());
        if (count < 0) return;
        if (count == 0) pipe = {};
        text.append(buffer.data(), count);
    }
}

/// A child that hangs may print without end.
void keep_ends(std::string& text) {
    constexpr std::size_t end_bytes = std::size_t{1} << 20;
    if (text.size() > 4 * end_bytes) text.replace(end_bytes, text.size() - 2 * end_bytes, "\n...\n");
}

}  // namespace

class Child::Process {
public:
    explicit Process(const Launch& launch) {
        const bool own_group = !launch.may_prompt || !has_terminal();
        SpawnPlan plan(own_group);
        Ends input = launch.input == Launch::Input::none ? Ends() : make_socket();
        Ends output;
        const bool is_aside = launch.input == Launch::Input::side_socket;
        if (input.theirs && !is_aside) {
            plan.give(input.theirs.get(), STDIN_FILENO);
        } else {
            plan.give_nothing(STDIN_FILENO);
        }
        if (launch.input == Launch::Input::socket) {
            plan.give(input.theirs.get(), STDOUT_FILENO);
        } else {
            output = plan.route(STDOUT_FILENO, launch.output);
        }
        Ends errors = plan.route(STDERR_FILENO, launch.errors);
        // Last, as one of the pipes may have that number here.
        if (is_aside) plan.give(input.theirs.get(), Launch::side_descriptor);
        if (!launch.folder.empty()) posix_spawn_file_actions_addchdir_np(&plan.actions, launch.folder.c_str());

        std::vector<std::string> environment = launch.environment;
        if (const int log = guard_log(); launch.is_self && log >= 0) {
            plan.give(log, log);
            environment.push_back(fmt::format("{}={}", guard_log_variable, log));
        }
        environment = environment_with(std::move(environment));
        std::vector<std::string> words = launch.words;
        std::string program = launch.is_self ? own_executable() : words.at(0);
        if (launch.is_self && is_emulated()) {
            words = Launch::shell("exec " + own_command() + R"( "$@")", {words.begin() + 1, words.end()}).words;
            program = words.front();
        }
        pid_t id = 0;
        const int error = posix_spawnp(&id, program.c_str(), &plan.actions, &plan.attributes, pointers_to(words).data(),
                                       pointers_to(environment).data());
        if (error == EAGAIN || error == ENOMEM) fail_to_start(error);
        if (error != 0) {
            result_.exit_status = error == ENOENT ? exit_not_found : exit_not_runnable;
            result_.cause = fmt::format("exit status {} ({}: {})", result_.exit_status, program, std::strerror(error));
            return;
        }
        input_ = std::move(input.ours);
        output_ = std::move(output.ours);
        errors_ = std::move(errors.ours);
        adopt(id, own_group, launch.timeout_s);
    }

    Process(const ChildWork& work, double timeout_s, bool capture) : progress_(make_shared_counter()) {
        Ends output = make_pipe();
        Ends errors = capture ? make_pipe() : Ends();
        std::fflush(nullptr);
        const pid_t id = fork();
        if (id < 0) fail_to_start();
        if (id == 0) {
            lifeline_ = {};
            output.ours = {};
            errors.ours = {};
            if (capture) dup2(errors.theirs.get(), STDERR_FILENO);
            be_child(work, *progress_, output.theirs.get());
        }
        output_ = std::move(output.ours);
        errors_ = std::move(errors.ours);
        adopt(id, false, timeout_s);
    }

    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() {
        limit_to(0);
        finish();
    }

    int socket() const { return input_.get(); }

    /// Collects output and keeps the time limit, without waiting. True once it has ended.
    bool attend() {
        if (id_ == 0) return true;
        // It stays a zombie until its group is ended, so that its number cannot pass to another process.
        siginfo_t end{};
        const bool ended = waitid(P_PID, id_, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0;
        drain(output_, result_.output);
        drain(errors_, result_.errors);
        keep_ends(result_.errors);
        if (renews_ && result_.end != ChildResult::End::timed_out && *progress_ != result_.progress) {
            result_.progress = *progress_;
            start_limit();
        }
        if (ended) {
            reap(end);
        } else if (age_.seconds() >= deadline_s_) {
            kill(target_, result_.end == ChildResult::End::timed_out ? SIGKILL : SIGTERM);
            result_.end = ChildResult::End::timed_out;
            deadline_s_ = age_.seconds() + last_words_s;
        }
        return ended;
    }

    /// Adds what tells that it needs attention.
    void watch(std::vector<pollfd>& events) const {
        for (const Descriptor* each : {&output_, &errors_, &exit_}) events.push_back({each->get(), POLLIN, 0});
    }

    bool write(std::span<const std::byte> bytes) {
        while (!bytes.empty() && !attend()) {
            const ssize_t count = send(input_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
            if (count >= 0) {
                bytes = bytes.subspan(count);
            } else if (errno == EAGAIN || errno == EINTR) {
                wait({{input_.get(), POLLOUT, 0}});
            } else {
                break;
            }
        }
        return bytes.empty();
    }

    void renew_on_progress() { renews_ = progress_ != nullptr; }
    void limit_to(double grace_s) { deadline_s_ = std::min(deadline_s_, age_.seconds() + grace_s); }

    ChildResult finish() {
        // A forked sibling may hold a copy of the socket, so closing it is not enough.
        if (input_) shutdown(input_.get(), SHUT_RDWR);
        input_ = {};
        while (!attend()) wait({});
        return std::move(result_);
    }

private:
    void start_limit() { deadline_s_ = timeout_s_ > 0 ? age_.seconds() + timeout_s_ : never; }

    void adopt(pid_t id, bool own_group, double timeout_s) {
        id_ = id;
        target_ = own_group ? -id : id;
        timeout_s_ = timeout_s;
        start_limit();
        // It only cuts a wait short, so a kernel without it is no failure.
        exit_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, id, 0)));
        // When one end of a pipe closes, Linux signals the owner of the other. We hold both, so even SIGKILL to us
        // ends the child's whole group.
        for (const Descriptor* end : {&lifeline_.ours, &lifeline_.theirs}) {
            fcntl(end->get(), F_SETOWN, target_);
            fcntl(end->get(), F_SETSIG, SIGTERM);
            fcntl(end->get(), F_SETFL, O_ASYNC);
        }
    }

    void wait(std::vector<pollfd> events) const {
        watch(events);
        poll(events.data(), events.size(), slice_ms);
    }

    void reap(const siginfo_t& end) {
        if (end.si_pid != 0) kill(target_, SIGKILL);
        waitpid(std::exchange(id_, 0), nullptr, 0);
        (end.si_code == CLD_EXITED ? result_.exit_status : result_.signal) = end.si_status;
        result_.cause = end.si_code == CLD_EXITED
                            ? fmt::format("exit status {}", end.si_status)
                            : fmt::format("signal {} ({})", end.si_status, strsignal(end.si_status));
        const bool work_was_cut_short = progress_ && (end.si_status != 0 || result_.output.empty());
        if (result_.end == ChildResult::End::finished && (end.si_code != CLD_EXITED || work_was_cut_short))
            result_.end = ChildResult::End::crashed;
        if (progress_) result_.progress = *progress_;
    }

    Stopwatch age_;
    double timeout_s_ = 0;
    bool renews_ = false;
    double deadline_s_ = never;
    /// 0 when there is no process.
    pid_t id_ = 0;
    /// What to signal: the process, or the negative of its group.
    pid_t target_ = 0;
    Descriptor input_;
    Descriptor output_;
    Descriptor errors_;
    Descriptor exit_;
    Ends lifeline_ = make_pipe();
    /// Only for ChildWork.
    std::shared_ptr<Counter> progress_;
    ChildResult result_;
};

Launch Launch::shell(std::string line, const std::vector<std::string>& arguments) {
    Launch launch{.words = {"/bin/sh", "-c", std::move(line), "sh"}};
    launch.words.insert(launch.words.end(), arguments.begin(), arguments.end());
    return launch;
}

Launch Launch::self(const std::vector<std::string>& arguments) {
    // Under the name that we were started by, so that it prints commands as we do.
    Launch launch{.words = {program_invocation_name}, .is_self = true};
    launch.words.insert(launch.words.end(), arguments.begin(), arguments.end());
    return launch;
}

Child::Child(const Launch& launch) : process_(std::make_unique<Process>(launch)) {}
Child::Child(const ChildWork& work, double timeout_s, bool capture)
    : process_(std::make_unique<Process>(work, timeout_s, capture)) {}
Child::Child(Child&& other) noexcept = default;
Child& Child::operator=(Child&& other) noexcept = default;
Child::~Child() = default;

int Child::socket() const {
    return process_->socket();
}

bool Child::write(std::span<const std::byte> bytes) {
    return process_->write(bytes);
}

ChildResult Child::finish() {
    return process_->finish();
}

void Child::renew_on_progress() {
    process_->renew_on_progress();
}

ChildResult Child::stop(double grace_s) {
    process_->limit_to(grace_s);
    return process_->finish();
}

std::size_t Child::wait_for_any(std::span<Child* const> children, const std::function<void()>& meanwhile) {
    RETICK_ASSERT(!children.empty(), "there is no child to wait for");
    for (;;) {
        std::vector<pollfd> events;
        for (std::size_t index = 0; index < children.size(); ++index) {
            if (children[index]->process_->attend()) return index;
            children[index]->process_->watch(events);
        }
        poll(events.data(), events.size(), slice_ms);
        if (meanwhile) meanwhile();
    }
}

}  // namespace retick
