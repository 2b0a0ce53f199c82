#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "harness/replay/recorder.hpp"
#include "harness/run/fault.hpp"
#include "harness/run/keyframes.hpp"
#include "harness/run/source.hpp"
#include "harness/run/timings.hpp"

namespace retick {

class SubjectFactory;

struct SessionOptions {
    RunOptions run;
    std::vector<Fault> faults;
    /// Is told what the systems have to say, and when a seek does not give what was recorded, with the tick.
    std::function<void(std::int64_t tick, const Notice&)> on_notice;
    /// Is called after each tick that has turns.
    std::function<void(Simulation&)> on_tick = {};
    /// That of `--program`, if it was given. A Playback runs an outside game with it.
    std::shared_ptr<const SubjectFactory> games;
};

struct RecordOptions {
    /// 0 stores only the first state.
    std::int64_t keyframe_ticks = default_keyframe_ticks;
    Publish publish = Publish::early;
    Link link = Link::as_named;
};

/// One run of a source: feeds the simulation its inputs, plants the faults, hashes every tick, keeps the time, and
/// may record.
class Session {
public:
    /// The source outlives the session.
    Session(const Source& source, SessionOptions options);

    const Source& source() const { return *source_; }
    Simulation& simulation() { return simulation_; }
    const Timings& timings() const { return timings_; }
    /// Throws InputError for a fault that could never fire.
    void require_faults_to_fit() const;

    /// The tick that `advance` will run: at first, the source's first.
    std::int64_t next_tick() const { return started_ ? simulation_.tick() + 1 : source_->first_tick(); }
    bool finished() const { return next_tick() > source_->last_tick(); }
    /// Runs the next tick and hashes it. `observer` sees each turn after any fault is planted. A first tick that is a
    /// recorded state has no turns: it is loaded, and its faults are planted.
    const StateHash& advance(Observer* observer = nullptr);
    /// Runs a tick other than the first with these checked inputs in place of the source's.
    const StateHash& advance_with(std::span<const Input> inputs, Observer* observer = nullptr);
    /// Makes `tick` the one that ran last, going forwards or back. In a replay it loads the keyframe before that tick,
    /// unless that would skip a fault or leave a gap in a recording.
    void seek(std::int64_t tick);
    /// Takes the state and the tick of a keyframe of the source.
    void load(const Keyframe& keyframe);
    /// What became of the keyframe that was loaded last.
    const LoadReport& load_report() const { return load_report_; }

    /// What the source's replay holds for the tick that ran last; null where there is none.
    const RecordedTick* recorded();
    /// False when the replay has another hash for the tick that ran last.
    bool matches_recording();

    /// Records every tick from now on, beginning with the one that ran last, if any.
    Recorder& record(const Path& path, const RecordOptions& options = {});
    /// Records every tick from now on with a recorder that already has those up to the one that ran last.
    Recorder& record(std::unique_ptr<Recorder> recorder) { return *(recorder_ = std::move(recorder)); }
    /// Completes the replay with a keyframe of the last tick. Does nothing unless it is recording.
    void finish_recording();

private:
    const StateHash& begin(Observer* observer);
    const StateHash& end_tick(std::span<const Notice> notices);
    std::vector<Input> next_inputs();
    /// Moves the reader to a tick. False when the source has recorded no such tick.
    bool read_to(std::int64_t tick);
    void report_departure();
    void tell_warnings();
    void tell(std::string message) const;

    const Source* source_;
    SessionOptions options_;
    Simulation simulation_;
    Timings timings_;
    bool started_ = false;
    std::optional<TickReader> reader_;
    /// The tick of the keyframe that was loaded last.
    std::optional<std::int64_t> loaded_tick_;
    LoadReport load_report_;
    bool warnings_told_ = false;
    bool departure_reported_ = false;
    std::unique_ptr<Recorder> recorder_;
};

}  // namespace retick
