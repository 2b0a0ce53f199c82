#include "harness/cli/lockstep_options.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <limits>

#include "harness/cli/lockstep_outcome.hpp"

namespace retick {
namespace {

constexpr int idle_wait_ms = 4;
/// Bots have many of their commands declined, and a log of them all would bury the news.
constexpr int notices_max = 20;

/// While one lives, the first Ctrl-C is only noted.
class Interruption {
public:
    Interruption() {
        noted = false;
        if (sigaction(SIGINT, nullptr, &previous) != 0 || previous.sa_handler == SIG_IGN) return;
        std::signal(SIGINT, [](int /*signal*/) {
            noted = true;
            sigaction(SIGINT, &previous, nullptr);
        });
    }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption() { sigaction(SIGINT, &previous, nullptr); }

    static bool take() { return noted.exchange(false); }

private:
    static inline std::atomic<bool> noted;
    static inline struct sigaction previous;
};

LockstepOptions options_of(const Invocation& invocation, Address address) {
    const Arguments& arguments = invocation.arguments;
    const char* const token = std::getenv("RETICK_TOKEN");
    LockstepOptions options{.session = invocation.session,
                            .address = std::move(address),
                            .token = arguments.text("--token").value_or(token != nullptr ? token : ""),
                            .delay_ticks = arguments.integer("--delay", 1, ticks_in_flight_max),
                            .record = arguments.text("--record"),
                            .recording = record_options(arguments)};
    if (const auto timeout_s = arguments.integer("--timeout", 1, 3600))
        options.timeout_s = static_cast<double>(*timeout_s);
    options.on_event = [console = invocation.console](const std::string& event) {
        // With --json too, on standard error: a script must learn the port before the run ends.
        if (!console.quiet) console.fail(event);
    };
    return options;
}

}  // namespace

LockstepOptions host_options(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const auto port = arguments.integer("--port", 0, std::numeric_limits<std::uint16_t>::max()).value_or(0);
    LockstepOptions options =
        options_of(invocation, {arguments.text("--listen").value_or(Address().host), static_cast<std::uint16_t>(port)});
    require_safe_to_listen(options.address, options.token);
    return options;
}

int peers_wanted(const Arguments& arguments) {
    return static_cast<int>(arguments.integer("--peers", 1, peers_max).value_or(2));
}

LockstepOptions join_options(const Invocation& invocation, std::string_view address) {
    return options_of(invocation, Address::parse(address));
}

void hide_token(int argc, const char* const* argv) {
    // Only the words that the process was started with are on show, and only those are sure to be writable.
    if (argc == 0 || argv[0] != program_invocation_name) return;
    constexpr std::string_view joined = "--token=";
    for (int index = 1; index < argc; ++index) {
        const std::string_view word = argv[index];
        const bool is_value = std::string_view(argv[index - 1]) == "--token";
        if (!is_value && !word.starts_with(joined)) continue;
        const std::string_view token = word.substr(is_value ? 0 : joined.size());
        std::fill_n(const_cast<char*>(token.data()), token.size(), '*');
    }
}

Source open_for_lockstep(const Invocation& invocation, const Path& path, const Overrides& overrides) {
    Source source = Source::open(path, *invocation.systems, overrides);
    if (source.replay() != nullptr && !source.replay()->complete()) {
        source.replay()->require_sound_end();
        invocation.console.warn(incomplete_notice(*source.replay()), source.scenario().origin);
    }
    return source;
}

std::vector<CliOption> with_headless_options(std::vector<CliOption> own) {
    own.insert(own.end(), {{"--bot", "SEED", "Give a random command about twice in 60 ticks"},
                           {"--real-time", "", "Run 60 ticks a second, not as fast as the slowest peer allows"},
                           {"--record", "FILE.rtk", "Write a replay"},
                           keyframes_option});
    own.insert(own.end(), peer_options.begin(), peer_options.end());
    return own;
}

LockstepOptions headless(LockstepOptions options, const Arguments& arguments) {
    if (arguments.has(keyframes_option.name) && !options.record) {
        throw InputError("--keyframes is for a recording; add --record FILE.rtk");
    }
    options.real_time = arguments.has("--real-time");
    options.bot = arguments.integer("--bot", 0, std::numeric_limits<std::int64_t>::max());
    options.session.on_notice = [tell = options.session.on_notice, told = 0](std::int64_t tick,
                                                                             const Notice& notice) mutable {
        if (told > notices_max) return;
        tell(tick, told++ < notices_max ? notice : Notice{"further warnings are left out", {}});
    };
    return options;
}

Outcome run_headless(const Invocation& invocation, Lockstep& lockstep) {
    std::optional<Progress> progress;
    for (const Interruption interruption; !lockstep.status().is_over();) {
        if (Interruption::take()) lockstep.leave();
        if (lockstep.poll(idle_wait_ms) == 0) continue;
        const Scenario& scenario = lockstep.session()->source().scenario();
        if (!progress) progress.emplace(invocation.console, scenario.name, scenario.ticks);
        progress->update(lockstep.status().agreed_tick);
    }
    progress.reset();
    return lockstep_outcome(invocation.console, lockstep);
}

}  // namespace retick
