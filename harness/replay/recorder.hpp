#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/replay/field_packs.hpp"

namespace retick {

/// Writes a replay. For each tick: `begin_tick` with its inputs, then run it, then `end_tick`. The first tick has only
/// an `end_tick`. Nothing is held back, so after a crash the file ends with the inputs of the tick that crashed.
/// Without `finish` the replay is incomplete. Throws EnvironmentError, after which it takes no more.
class Recorder {
public:
    Recorder(const Path& path, ReplayHeader header, const Assets& assets, Publish publish = Publish::early,
             Link link = Link::as_named);

    /// Stores the files that are new, for an input that will name one.
    void add_assets(const Assets& assets);
    void begin_tick(std::span<const Input> inputs);
    /// The hash is up to date, and of the same state every time.
    void end_tick(const StateHash& hash);
    /// Stores the state of the tick that ended last, unless that has been done.
    void keyframe(const StateHash& hash);
    /// Records the next tick by its digest, when its state is not at hand.
    void copy_tick(const TickDigest& digest);

    /// In place of the first `end_tick`: copies all of another replay up to a tick but its notes, at the speed of the
    /// disk. It has this one's fields and first tick. Throws InputError when it is damaged or stops before then.
    void copy_history(const Path& replay, std::int64_t last_tick);

    void note(const Note& note);
    /// Where the player looks from the next tick on: a table with `eye`, `look_at` and `fov`.
    void camera(const Value& pose);

    /// The tick that ended last.
    std::int64_t tick() const { return tick_; }
    /// Whether the next tick to end gets a keyframe. Any other may be given to `copy_tick`.
    bool wants_state() const { return earlier_.empty() || (has_keyframes() && (tick_ + 1) % keyframe_ticks_ == 0); }
    /// Whether it was asked to store states other than the first.
    bool has_keyframes() const { return keyframe_ticks_ > 0; }
    void finish();
    /// Ends it as a crash would, after the inputs of a tick that never finished.
    void leave_unfinished(std::span<const Input> inputs);
    /// Removes the replay, and puts back the file that it replaced.
    void discard() { file_.discard(); }

private:
    struct EarlierKeyframe {
        std::uint64_t number;
        Keyframe::Link link;
    };

    /// Gives it its assets and its links.
    void append_keyframe(Keyframe keyframe);
    /// `moved` has the new offsets of the packs and masks so far, by their old ones.
    void copy_block(const Block& block, std::map<std::uint64_t, std::uint64_t>& moved);

    ReplayFile file_;
    std::int64_t keyframe_ticks_;
    std::int64_t tick_;
    TickDigest digest_;
    Value camera_;
    std::set<std::string> asset_names_;
    std::vector<std::uint64_t> asset_offsets_;
    std::vector<FieldPacks> fields_;
    std::vector<EarlierKeyframe> earlier_;
    Encoder out_;
};

}  // namespace retick
