#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/run/exit_code.hpp"
#include "harness/run/expectations.hpp"
#include "harness/run/session.hpp"

namespace retick {

inline constexpr int peers_max = 8;
/// No peer runs further than this beyond the last tick on which all agree.
inline constexpr std::int64_t ticks_in_flight_max = 1200;

struct Address {
    std::string host = "127.0.0.1";
    /// 0 lets a host take any free port.
    std::uint16_t port = 0;

    /// Reads `HOST:PORT`. Throws InputError.
    static Address parse(std::string_view text);
    std::string to_string() const;
};

/// What the host and those who join it both choose.
struct LockstepOptions {
    SessionOptions session;
    /// Where the host listens.
    Address address;
    /// What the host and each guest prove to each other; empty for nothing.
    std::string token;
    /// 60 ticks a second. Otherwise it runs as fast as the slowest peer allows.
    bool real_time = false;
    /// How many ticks pass before a command of this peer applies. The default suits the pace.
    std::optional<std::int64_t> delay_ticks;
    /// The tick on which to leave, if the run lasts that long.
    std::optional<std::int64_t> leave_tick;
    /// The other end of a link is given up after this much silence.
    double timeout_s = 10;
    /// The least time for which a peer that answers, but gets no further, is waited for.
    double busy_s = 60;
    /// The seed of a bot that plays for this peer.
    std::optional<std::uint64_t> bot;
    /// Without one, a replay is kept only on a desync.
    std::optional<Path> record;
    RecordOptions recording;
    /// Is told who comes and goes, a line at a time.
    std::function<void(const std::string&)> on_event;
};

struct Disagreement {
    /// The first on which the peers' hashes differ.
    std::int64_t tick = 0;
    std::vector<std::string> fields;
    /// Those whose hash is not the most common one. A tie goes to the lowest peer's.
    std::vector<std::uint32_t> peers;
};

/// A guest that the host went on without.
struct Drop {
    std::uint32_t peer = 0;
    /// The last for which its inputs apply.
    std::int64_t tick = 0;
    /// Such as "fell silent".
    std::string reason;
};

struct LockstepStatus {
    /// `waiting` is for the peers that tick 1 needs. The last three are final, and in them the replay is complete.
    enum class Phase : std::uint8_t { connecting, waiting, running, finished, desynced, failed };

    Phase phase = Phase::connecting;
    /// With the port that a host was given.
    Address address;
    /// This peer's number. The host's is 0, and none is used twice.
    std::uint32_t peer = 0;
    /// How many take part now, the host included.
    int peers = 0;
    /// The last tick whose hash is known to be the same for all.
    std::int64_t agreed_tick = 0;
    int round_trip_ms = 0;
    /// Over all links, with the headers of UDP and IP.
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;
    /// When `desynced`: what differs, and the replay that ends with this peer's state at that tick.
    Disagreement desync;
    Path desync_replay;
    /// When `failed`: the host refused this peer, dropped it or went away.
    Problem problem;
    std::vector<Drop> dropped;
    /// Once it is over: for each peer that has any, how many of the inputs that it gave were never applied. A guest
    /// that goes early knows only of those that went before it, and of itself.
    std::map<std::uint32_t, std::int64_t> inputs_lost;

    bool is_over() const { return phase >= Phase::finished; }
};

/// One peer of a live run. Call `poll` until it is over. Between calls a thread keeps its links alive, and does no
/// more.
class Lockstep {
public:
    /// Listens, and makes the source's first state. Tick 1 waits for `peers`, the host included. The source's inputs
    /// are the host's, and its last tick ends the run. It outlives this. Throws InputError and EnvironmentError.
    static std::unique_ptr<Lockstep> host(const Source& source, int peers, const LockstepOptions& options);
    /// Begins to connect. This peer gives the inputs of `script`, if any. Throws InputError and EnvironmentError.
    static std::unique_ptr<Lockstep> join(const SystemList& systems, const LockstepOptions& options,
                                          std::optional<Scenario> script = {});

    Lockstep() = default;
    Lockstep(const Lockstep&) = delete;
    Lockstep& operator=(const Lockstep&) = delete;
    virtual ~Lockstep() = default;

    /// Trades packets, and runs the ticks whose inputs are in and whose time has come, for a few milliseconds at most
    /// (or one tick). With nothing to do it waits up to `wait_ms` for a packet. Returns how many ticks it ran.
    /// Throws only for this machine's own trouble, such as a full disk.
    virtual int poll(int wait_ms = 0) = 0;
    /// Queues a command, which all peers will apply after the delay. Throws InputError for one that the systems refuse,
    /// that names a file which the run does not already hold, or that comes while `connecting`.
    virtual void submit(const Value& command) = 0;
    /// A person now steers a player, and begins with these commands. Those of the same names in this peer's script give
    /// way. Throws as `submit` does.
    virtual void take_player(const std::vector<Value>& at_rest) = 0;
    /// Leaves on the last tick for which this peer has given its inputs; poll on until it is over. When the host
    /// leaves, the run ends for all on that tick.
    virtual void leave() = 0;

    virtual const LockstepStatus& status() const = 0;
    /// Null while `connecting`, and then always the same. Look at it, but leave advancing and recording to `poll`.
    virtual Session* session() = 0;
    /// For the camera and for notes. Null while `connecting`, and once it is over.
    virtual Recorder* recorder() = 0;
    /// The scenario's, which the host checks while no other inputs have changed the world. Null for a guest.
    virtual const Expectations* expectations() const { return nullptr; }
    /// How many of them neither failed nor were checked to their end.
    virtual std::int64_t expectations_skipped() const { return 0; }
};

/// Throws InputError unless a host may listen there: on loopback, or with a token. It opens nothing.
void require_safe_to_listen(const Address& address, std::string_view token);

/// Such as "desync at tick 412: peer 2 differs in water.volume".
std::string describe(const Disagreement& desync);

}  // namespace retick
