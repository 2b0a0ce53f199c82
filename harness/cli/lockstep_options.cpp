#include "harness/cli/lockstep_options.hpp"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <limits>

#include "harness/io/quoting.hpp"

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

Outcome lockstep_outcome(const Console& console, Lockstep& lockstep) {
    const LockstepStatus& status = lockstep.status();
    if (status.phase == LockstepStatus::Phase::failed) {
        if (status.problem.exit_code == ExitCode::bad_input) throw InputError(status.problem.message);
        throw EnvironmentError(status.problem.message);
    }
    Session& session = *lockstep.session();
    const std::string& name = session.source().scenario().name;
    Json json = Json::object(
        {{"name", name},
         {"peer", status.peer},
         {"first_tick", session.source().first_tick()},
         {"ticks", status.agreed_tick},
         {"final_hash", Json()},
         {"desync", Json()},
         {"traffic", Json::object({{"bytes_sent", status.bytes_sent}, {"bytes_received", status.bytes_received}})}});
    if (status.phase == LockstepStatus::Phase::desynced) {
        const Disagreement& desync = status.desync;
        const std::string replay = status.desync_replay.string();
        console.fail(fmt::format("{} {}  {}\n     replay  {}\n     cells   retick diff {} ANOTHER-PEERS.rtk",
                                 console.painted("FAIL", Console::Colour::red), name, describe(desync), replay,
                                 shell_word(replay)));
        json.set("ticks", desync.tick);
        json.set("desync",
                 Json::object(
                     {{"tick", desync.tick}, {"fields", desync.fields}, {"peers", desync.peers}, {"replay", replay}}));
        return {json, ExitCode::failure};
    }
    const std::string hash = hex(session.simulation().hash().sums().hash);
    console.say(fmt::format("{}  tick {}, hash {}, as peer {}", name, status.agreed_tick, hash, status.peer));
    json.set("final_hash", hash);
    return {json};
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
