#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "harness/net/packets.hpp"
#include "harness/net/replica.hpp"
#include "harness/net/transport.hpp"

namespace retick {

/// What the host knows of a guest.
struct Seat {
    std::uint32_t peer = 0;
    /// Known once it says that it is leaving.
    std::optional<std::int64_t> last_tick;
    std::int64_t promised = 0;
    /// Ticks do not wait for the inputs of a late guest until it has caught up.
    bool has_caught_up = false;
    /// The last tick whose hash has come.
    std::int64_t reported = 0;
    /// Up to `reported`, those that are yet to be compared.
    std::deque<std::uint64_t> hashes;
    /// How many inputs have come, and the tick of the last.
    std::uint32_t sequence = 0;
    std::int64_t input_tick = 0;
    /// How many it has been given, whether they have come or not.
    std::int64_t given = 0;
    /// Of its commands, encoded.
    std::size_t unsealed_bytes = 0;
    /// For how long it has owed the host something and given nothing.
    Stopwatch idle;
    bool was_called_busy = false;
    /// Its answer to a halt.
    std::optional<std::vector<std::uint64_t>> sums;

    bool has_left_by(std::int64_t tick) const { return last_tick && *last_tick <= tick; }
};

/// The host's bookkeeping, without its links: it puts all peers' inputs in one order, and compares their hashes.
class Sequencer {
public:
    /// The replica outlives this.
    explicit Sequencer(Replica& replica) : replica_(&replica) {}

    std::map<LinkId, Seat>& seats() { return seats_; }
    /// The guest begins with the state of the agreed tick.
    Seat& add(LinkId link);
    /// Also forgets its inputs for the ticks that are not sealed.
    void remove(LinkId link);

    /// Throws InputError for what no honest guest sends, and then nothing has changed.
    void take(Seat& seat, packet::Progress progress);
    void take_own(std::vector<Input> inputs);
    /// Seals the ticks that all have promised, the host up to `own_promised`. Returns their inputs.
    std::vector<Input> seal(std::int64_t own_promised);
    /// Agrees on the ticks that all have run, up to the first on which they differ, which it returns.
    std::optional<std::int64_t> compare();
    /// From the sums that the guests have given for that tick.
    packet::Verdict judge(std::int64_t tick);

private:
    /// Returns the bytes of its commands.
    std::size_t check(const Seat& seat, packet::Progress& progress);

    Replica* replica_;
    std::map<LinkId, Seat> seats_;
    std::uint32_t next_peer_ = 1;
    std::vector<Input> unsealed_;
};

}  // namespace retick
