#include "harness/io/signals.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <utility>

namespace retick {
namespace {

/// A handler may neither lock nor allocate, hence the fixed table. A forked child inherits it, hence the owner.
struct Entry {
    std::atomic<const char*> path;
    std::atomic<pid_t> owner;
};
std::array<Entry, 64> entries;

void remove_files_and_die(int signal) {
    remove_unfinished_files();
    // Not SA_RESETHAND: a second signal, on another thread, would end the process before the files are gone.
    std::signal(signal, SIG_DFL);
    raise(signal);
}

}  // namespace

RemoveOnSignal::RemoveOnSignal(std::string path) : path_(std::move(path)) {
    for (; slot_ < entries.size(); ++slot_) {
        const char* free = nullptr;
        if (!entries[slot_].path.compare_exchange_strong(free, path_.c_str())) continue;
        entries[slot_].owner = getpid();
        break;
    }
}

RemoveOnSignal::~RemoveOnSignal() {
    if (slot_ < entries.size()) entries[slot_].path = nullptr;
}

void remove_unfinished_files() {
    for (const Entry& entry : entries) {
        const char* path = entry.path;
        if (path != nullptr && entry.owner == getpid()) unlink(path);
    }
}

void set_alarm(double seconds) {
    constexpr std::int64_t micro = 1'000'000;
    const auto total = static_cast<std::int64_t>(seconds * micro);
    const itimerval timer{.it_value = {total / micro, total % micro}};
    setitimer(ITIMER_REAL, &timer, nullptr);
}

void install_signal_handlers() {
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, how a child ended is lost
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT, SIGSEGV}) {
        struct sigaction action {};
        // One that is ignored, as under nohup, or that a sanitizer handles, stays so.
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
        action.sa_handler = remove_files_and_die;
        sigaction(signal, &action, nullptr);
    }
}

}  // namespace retick
