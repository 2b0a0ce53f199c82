#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/replay/blocks.hpp"
#include "harness/replay/records.hpp"

namespace retick {

/// A whole tick as a replay has it.
struct RecordedTick {
    std::int64_t tick = 0;
    /// Left empty for the tick at which reading began.
    std::vector<Input> inputs;
    TickDigest digest;
    /// The player's camera, if there is one.
    Value camera;

    friend bool operator==(const RecordedTick&, const RecordedTick&) = default;
};

/// What only reading all of a replay can tell.
struct Survey {
    std::int64_t inputs = 0;
    std::vector<std::int64_t> keyframes;
    /// In order of tick.
    std::vector<Note> notes;
    std::uint64_t hash_bytes = 0;
    std::uint64_t keyframe_bytes = 0;
    std::uint64_t asset_bytes = 0;
};

class TickReader;

/// An open replay. Opening reads the header and what follows the last keyframe; all else is read when it is asked for.
/// It needs none of the systems that recorded it. Copies are cheap, and any number of threads may use one.
///
/// A true prefix of a replay is an incomplete replay of its whole ticks. Anything else is damage: an InputError, thrown
/// by whichever call comes upon it.
class Replay {
public:
    /// `allowance` bounds the memory of each thing that is read.
    explicit Replay(const Path& path, Allowance allowance = {});

    /// Reads all of the file. Returns what precedes its first damage, as an incomplete replay; or itself, if there is
    /// none. Throws InputError when not one tick can be saved.
    Replay sound_part() const;
    /// Whether it is such a part.
    bool is_salvaged() const;
    /// Whether its ticks stop at damage. Damage before its last keyframe shows only when that is read.
    bool has_damaged_end() const;
    /// Throws InputError if they do.
    void require_sound_end() const;

    const Path& path() const;
    const ReplayHeader& header() const;
    std::uint32_t format_version() const;
    std::uint64_t file_bytes() const;
    /// Whether its recorder finished it.
    bool complete() const;
    std::int64_t first_tick() const { return header().first_tick; }
    /// The last whole tick; one less than the first when there is none.
    std::int64_t last_tick() const;
    bool has_ticks() const { return last_tick() >= first_tick(); }
    /// Of the tick after the last, which the recorder began and never finished.
    const std::vector<Input>& unfinished_inputs() const;
    /// Throws InputError, with the range, unless it has that tick.
    void require_tick(std::int64_t tick) const;

    Assets assets() const;
    /// The last keyframe at or before a tick.
    Keyframe keyframe_for(std::int64_t tick) const;
    /// The first keyframe at or after a tick, if there is one.
    std::optional<Keyframe> keyframe_from(std::int64_t tick) const;
    /// Gives a state the values of a keyframe. Returns the names of the fields that it lacks or shapes otherwise.
    std::vector<std::string> load(const Keyframe& keyframe, State& state) const;
    /// A keyframe in the replay's own fields.
    State state_of(const Keyframe& keyframe) const;
    /// A reader that stands at a tick.
    TickReader read_from(std::int64_t tick) const;
    /// Reads all of the file, and so finds any damage.
    Survey survey(const std::function<void(const Input&)>& on_input = {}) const;
    /// In order of tick. Damage hides only those between it and the last keyframe.
    std::vector<Note> readable_notes() const;
    /// Replaces the file with one that also has this note. This object goes on showing the old one.
    void add_note(const Note& note) const;

private:
    friend class TickReader;
    struct Opened;

    std::shared_ptr<const Opened> opened_;
};

/// Tells a user that a replay is incomplete or damaged, and where it stops.
std::string incomplete_notice(const Replay& replay);

/// Goes through a replay's ticks in order, in constant memory.
class TickReader {
public:
    const RecordedTick& operator*() const { return current_; }
    const RecordedTick* operator->() const { return &current_; }
    /// Moves to the next whole tick. False when there is none.
    bool next();
    /// The last keyframe that it has passed. That of a tick is passed on the way to the next tick.
    const Keyframe& last_keyframe() const { return keyframe_.value(); }

private:
    friend class Replay;

    /// Stands before the first keyframe.
    explicit TickReader(std::shared_ptr<const Replay::Opened> opened);
    /// Takes in the next block. Nothing where there is no sound one.
    std::optional<Block> advance();
    /// The same, but what should be a block and is not is damage. Nothing at the replay's end.
    std::optional<Block> advance_checked();
    void apply(const Block& block);
    void start_at(const Keyframe& keyframe);

    std::shared_ptr<const Replay::Opened> opened_;
    BlockReader blocks_;
    std::uint64_t offset_ = 0;
    RecordedTick current_;
    std::vector<Input> next_inputs_;
    Value next_camera_;
    std::optional<Keyframe> keyframe_;
};

}  // namespace retick
