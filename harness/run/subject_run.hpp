#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "harness/run/fault.hpp"
#include "harness/subject/subject.hpp"

namespace retick {

/// What a Session is to the world, for any subject: a run that can go to a tick, and is held against its replay.
class SubjectRun {
public:
    /// The subject has not begun, and was opened with that replay and those faults.
    SubjectRun(std::unique_ptr<Subject> subject, std::optional<Replay> replay, std::span<const Fault> faults = {});

    /// Until the next `seek`.
    Subject& subject() { return *subject_; }
    /// Null for a scenario.
    const Replay* replay() const { return replay_ ? &*replay_ : nullptr; }
    std::int64_t last_whole_tick() const;
    /// Throws InputError for a tick that it does not have, whole.
    void require_tick(std::int64_t tick) const;

    std::int64_t next_tick() const { return subject_->next_tick(); }
    void advance() { subject_->advance(); }
    /// Makes `tick` the one that ran last, through a keyframe if the subject can load one and no fault is skipped.
    void seek(std::int64_t tick);
    /// False when the replay has another hash for the tick that ran last.
    bool matches_recording();

private:
    std::unique_ptr<Subject> subject_;
    std::optional<Replay> replay_;
    /// The last tick that a keyframe may stand in for.
    std::int64_t skippable_ = ticks_max;
    std::optional<TickReader> reader_;
};

}  // namespace retick
