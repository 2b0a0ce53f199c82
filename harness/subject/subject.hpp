#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/replay/recorder.hpp"
#include "harness/replay/replay.hpp"
#include "harness/scenario/scenario.hpp"
#include "harness/subject/frozen_state.hpp"
#include "harness/subject/write_watcher.hpp"
#include "render/image.hpp"
#include "sim/engine/data/parameter.hpp"
#include "sim/engine/state/diff.hpp"

namespace retick {

class Timings;

/// What a subject may be unable to do.
enum class Ability : std::uint8_t {
    /// Go back to a state that it saved.
    restore,
    /// Take a state that another run stored: a keyframe, or a scenario's `start`.
    load,
    rehearse,
    draw,
};

/// A way of running that must change no hash, and that only the subject itself can bring about.
enum class Variation : std::uint8_t {
    none,
    shuffle,
    threads,
    full_hash,
    drop_caches,
    no_sleep,
    scalar,
    probes,
    render,
    poison_stack,
    locale,
    addresses,
};

/// The name of a command or a probe, and the keys that it takes.
struct Signature {
    std::string name;
    std::vector<Parameter> parameters;
};

/// What a subject can be told and asked.
struct Vocabulary {
    std::vector<Signature> commands;
    std::vector<Signature> probes;
    /// Returns a command in canonical form, or throws InputError.
    std::function<Value(const Value& command)> check_command;
    /// Where the points, columns and boxes of commands lie.
    Box bounds;
    /// The live state, if it is at hand, so that commands can be aimed at what it holds.
    const State* state = nullptr;
};

/// The state of a subject at one moment. It is cheap to keep.
class SavedState {
public:
    SavedState() = default;
    SavedState(const SavedState&) = delete;
    SavedState& operator=(const SavedState&) = delete;
    virtual ~SavedState() = default;

    /// A whole copy with its hash tree, by which to descend to a cell.
    virtual std::shared_ptr<const FrozenState> read() const = 0;
};

/// A point within a tick that an outside game has marked. Unlike turns, they may vary from tick to tick.
struct Mark {
    std::string name;
    SourceLine place;
    /// The subject's `float_mode` there.
    std::string floats;
    std::uint64_t hash = 0;
    /// Null before there is a state, and in another process.
    std::shared_ptr<const SavedState> state;
};

/// Is told of the end of each turn, by its index. It may hash and save.
using AfterTurn = std::function<void(std::size_t turn)>;

/// One run of something deterministic, as `check`, `verify`, `bisect`, `synctest`, `fuzz` and `shrink` see it. A tick
/// is a fixed list of turns, and the state is a fixed list of fields. Ask `cannot` before using an Ability.
class Subject {
public:
    Subject() = default;
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;
    virtual ~Subject() = default;

    /// What it runs, with nothing left to a default. A replay's inputs and first state stay in its file.
    virtual const Scenario& scenario() const = 0;
    /// In the order in which they run.
    virtual std::span<const RulesVersion> turns() const = 0;
    /// In order of name.
    virtual std::span<const FieldInfo> fields() const = 0;
    /// Valid for as long as the subject is.
    virtual Vocabulary vocabulary() = 0;
    /// Why not, in words for a user; nothing when it can.
    virtual std::optional<std::string> cannot(Ability ability) const = 0;
    virtual std::optional<std::string> cannot(Variation variation) const = 0;
    /// Throws InputError for a planted fault that could never fire in this run.
    virtual void require_faults_to_fit() const {}
    /// Another run of the same scenario or replay, from its beginning. Any number of threads may ask at once.
    virtual std::unique_ptr<Subject> another(int threads) const = 0;

    virtual std::int64_t first_tick() const = 0;
    std::int64_t last_tick() const { return scenario().ticks; }
    /// The tick that `advance` will run: at first, `first_tick`.
    virtual std::int64_t next_tick() const = 0;
    /// The tick that ran last.
    std::int64_t tick() const { return next_tick() - 1; }
    bool finished() const { return next_tick() > last_tick(); }
    /// Runs the next tick with the inputs of its scenario or replay. A first tick that is a stored state has no turns.
    virtual void advance(const AfterTurn& after_turn = {}) = 0;
    /// Runs a tick other than the first with these checked inputs in their place.
    virtual void advance_with(std::span<const Input> inputs, const AfterTurn& after_turn = {}) = 0;
    /// The hash just after these commands, were they the next tick's. The run itself does not notice.
    virtual std::uint64_t rehearse(std::span<const Value> commands);

    /// The hash of all state, as it is now.
    virtual std::uint64_t hash() = 0;
    /// The same, with what tells which fields and which region differ.
    virtual TickDigest digest() = 0;

    virtual std::shared_ptr<const SavedState> save() = 0;
    /// How many bytes saving has copied so far.
    virtual std::uint64_t saved_bytes() const = 0;
    /// Takes the state and the tick that it saved at the end of a tick.
    virtual void restore(const SavedState& saved);
    /// Takes the state and the tick of a keyframe of its replay.
    virtual void load(const Keyframe& keyframe);

    /// Null if it cannot tell which code writes. Ask once, before the first tick, of a subject that runs on one thread.
    virtual std::unique_ptr<WriteWatcher> watch(std::span<const CellAddress> /*cells*/) { return nullptr; }

    virtual bool has_marks() const { return false; }
    /// As `advance`, for a subject that has marks. The first is the tick's beginning, and the last its end.
    virtual std::vector<Mark> advance_through_marks() { return {}; }
    /// How it rounds floats and treats denormals just now; empty for one that has no floats.
    virtual std::string float_mode() const { return {}; }

    /// The value of one of the scenario's probes.
    virtual Decimal measure(const Value& probe) const = 0;
    /// For a probe of something that it names, while there is no such thing: what kind of thing, such as "body".
    virtual std::optional<std::string> missing(const Value& /*probe*/) const { return std::nullopt; }
    /// A line for each substance of which it holds another amount than it has booked.
    virtual std::vector<std::string> imbalances() const { return {}; }
    /// Exact measures of the work done so far, by name.
    virtual std::map<std::string, std::int64_t> counters() const { return {}; }
    virtual const Timings& timings() const = 0;

    /// Records every tick from now on, with a keyframe at the multiples of `keyframe_ticks`; 0 stores only the first.
    virtual Recorder& record(const Path& path, std::int64_t keyframe_ticks = default_keyframe_ticks) = 0;
    /// Completes the replay. Does nothing unless it is recording.
    virtual void finish_recording() = 0;
    /// What a replay of it begins with. `built` says that the first state is what the build steps make.
    virtual ReplayHeader replay_header(std::int64_t first_tick, bool built) const;

    /// Rises whenever the same state gives other pixels.
    virtual int renderer_version() const { return 0; }
    /// Opens what drawing needs, so that a missing device is found before the run. Throws EnvironmentError.
    virtual void prepare_to_draw() {}
    /// The present state, as one of the scenario's frames shows it.
    virtual Image draw(const Frame& frame);
    /// A saved state, with the first of these differences that has a place marked. The run cannot go on afterwards.
    virtual Image draw_marked(const SavedState& saved, std::span<const FieldDifference> differences);
};

}  // namespace retick
