#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/desync/channel.hpp"
#include "harness/desync/reference.hpp"
#include "sim/engine/state/diff.hpp"

namespace retick {

/// A value that differs, and where it is stored.
struct DifferingCell {
    CellAddress address;
    CellDifference difference;
};

/// The code that made the first differing write.
struct DesyncSource {
    SourceLine line;
    DifferingCell cell;
    /// False for a write that only the other side made. The line is then one of its build.
    bool is_ours = true;
};

/// The two marks of a game between which two runs part.
struct DesyncMarks {
    /// The last at which they agree, if there is one.
    std::optional<Mark> agreed;
    Mark parted;
};

/// Where two runs first differ.
struct Desync {
    std::int64_t tick = 0;
    /// After whose turn. Empty when the two sides have no such turn in common.
    std::string system;
    /// The fields that differ then, with the most telling first.
    std::vector<FieldDifference> fields;
    /// What else bears on it, such as a rules version that differs.
    std::vector<std::string> notes;
    /// Ours. All are null where they are not known.
    TickStates states;
    /// The index of `system`'s turn.
    std::optional<std::size_t> turn;
    /// More of the differing cells than `fields` shows, among whose writes the first is looked for.
    std::vector<DifferingCell> watched;
    std::optional<DesyncSource> source;
    /// For a game, in place of `source`. `system` is then the name of the second.
    std::optional<DesyncMarks> marks;
    /// Our `float_mode` and theirs, if they differ.
    std::pair<std::string, std::string> float_modes;
};

/// One peer, which runs beside the reference. Every call throws PeerLost, and what the peer refuses with.
class Hunt {
public:
    /// Comes before the peer's own words in an error.
    static constexpr std::string_view refusal_prefix = "on the other side: ";

    /// `mode` is the name of the peer's Mode, or empty. `watched` is for `watch_tick`.
    Hunt(Reference& ours, std::unique_ptr<Channel> theirs, const Brief& brief, std::string_view mode = {},
         std::vector<CellAddress> watched = {});

    const Introduction& peer() const { return introduction_; }
    std::int64_t ticks_compared() const { return next_tick_ - first_tick_ + (parting_ ? 1 : 0); }
    /// How the two builds differ in their systems.
    std::vector<std::string> notes() const;
    /// The scenario as the peer runs it, if it can tell.
    std::optional<Value> their_document();

    /// Compares the ticks up to `last_tick`, and returns the moment from which the first one differs. `on_progress` is
    /// told of the last tick that agrees so far.
    std::optional<Moment> run_until(std::int64_t last_tick, const std::function<void(std::int64_t)>& on_progress = {});
    /// Once they have parted, descends the two hash trees to the values. `ours` are the reference's states then.
    Desync explain(TickStates ours);
    /// Has the peer run its next tick, unchecked, and send the states.
    TickStates fetch_states(std::optional<std::size_t> turn);
    /// Has the peer run its next tick, unchecked, and send its writes to the watched cells in that turn.
    std::vector<CellWrite> watch_tick(std::optional<std::size_t> turn);
    SourceLine line_of(std::size_t write);
    /// Has the peer run its next tick, unchecked, and send the marks that it passed.
    std::vector<Mark> mark_tick();
    std::shared_ptr<const FrozenState> state_at_mark(std::size_t mark);

private:
    /// One field as the two sides have it. Either may lack it.
    struct FieldPair {
        std::optional<std::size_t> ours;
        std::optional<std::size_t> theirs;
    };

    template <class Decode>
    auto receive(Decode decode);
    template <class Decode>
    auto ask(const Request& request, Decode decode);
    RunReply receive_run(std::int64_t last_tick);
    FieldDifference descend(const StateHash& hash, const FieldPair& pair, Desync& desync);
    std::vector<ChunkId> differing_chunks(const StateHash& hash, const FieldPair& pair);

    Reference& ours_;
    std::unique_ptr<Channel> theirs_;
    std::int64_t first_tick_;
    /// The first that the peer has not agreed with.
    std::int64_t next_tick_;
    Introduction introduction_;
    std::optional<RunReply> parting_;
};

}  // namespace retick
