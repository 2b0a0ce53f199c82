#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/net/lockstep.hpp"
#include "harness/replay/codec.hpp"
#include "harness/run/exit_code.hpp"
#include "harness/scenario/scenario.hpp"

// What the host of a live run and its guests say to each other through a Channel. docs/lockstep.md defines the bytes.

namespace retick::packet {

inline constexpr std::uint64_t lockstep_version = 2;
/// The most that one command of a guest may take, encoded.
inline constexpr std::size_t command_bytes_max = std::size_t{64} << 10;
/// The most that the host holds of one guest's commands until their ticks are sealed: some 200,000 of them.
inline constexpr std::size_t unsealed_bytes_max = std::size_t{8} << 20;
inline constexpr std::size_t guest_bytes_max = std::size_t{512} << 10;

/// A guest's first words.
struct Hello {
    /// See `rules_of`.
    Value rules;
    /// How many inputs its script has.
    std::int64_t given = 0;
};

/// From a guest, again and again.
struct Progress {
    /// With these inputs it has given all that it has up to this tick.
    std::int64_t promised = 0;
    /// Whether that is its last tick.
    bool leaving = false;
    /// Of the ticks that it has run since it last spoke.
    std::vector<std::uint64_t> hashes;
    /// They may go beyond `promised`, so that one tick's can fill many packets.
    std::vector<Input> inputs;
    /// How many inputs it has been given so far, sent or not.
    std::int64_t given = 0;
};

/// Answers a Halt: the sum of each field at that tick.
struct Sums {
    std::vector<std::uint64_t> fields;
};

/// Answers a Hello.
struct Welcome {
    std::uint32_t peer = 0;
    /// The scenario, without its inputs.
    Value document;
    Assets assets;
    /// Without one, the guest runs the build steps.
    std::optional<Start> start;
};

/// From the host, again and again.
struct Ticks {
    /// With these inputs, those of all peers are known up to this tick.
    std::int64_t sealed = 0;
    std::int64_t agreed = 0;
    std::vector<Input> inputs;
};

/// A peer has joined or left.
struct Roster {
    std::uint32_t peer = 0;
    std::int64_t tick = 0;
    /// How many take part now.
    std::uint32_t peers = 0;
    /// Such as "joins".
    std::string news;
};

/// The hashes of this tick differ.
struct Halt {
    std::int64_t tick = 0;
};

/// What the Sums showed.
struct Verdict {
    std::vector<std::string> fields;
    std::vector<std::uint32_t> peers;
};

/// The host's last words to a guest that it will not have.
struct Refusal {
    /// Whether the guest's user can mend it. Otherwise it is the environment's fault.
    bool is_bad_input = false;
    std::string reason;
};

/// What became of one peer's inputs.
struct Account {
    std::uint32_t peer = 0;
    std::int64_t given = 0;
    std::int64_t applied = 0;
};

/// Follows a drop or a leave, and comes before the packet that ends a guest's run. Each replaces the last.
struct Tally {
    std::vector<Drop> dropped;
    /// Of the peers whose part is over.
    std::vector<Account> accounts;
};

/// From a host that has nothing else to say, so that it is not taken to hang.
struct Pulse {};

using FromGuest = std::variant<Hello, Progress, Sums>;
using FromHost = std::variant<Refusal, Welcome, Ticks, Roster, Halt, Verdict, Tally, Pulse>;

Bytes encode(const FromGuest& packet);
Bytes encode(const FromHost& packet);
// Whatever the bytes are, these return or throw InputError. Text that is meant for a terminal comes out printable.
FromGuest decode_from_guest(ByteSpan bytes);
FromHost decode_from_host(ByteSpan bytes, Allowance allowance = {});

std::size_t encoded_bytes(const Value& command);
/// Another machine's text, cut short and without control characters.
std::string printable(std::string_view text);

}  // namespace retick::packet
