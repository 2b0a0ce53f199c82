#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "harness/desync/protocol.hpp"
#include "harness/subject/subject.hpp"

namespace retick {

/// Our side of a hunt: one run, which keeps its hash after every turn, and its state after each turn that no peer has
/// yet agreed with. It never runs a tick twice, since a static or a clock would give a second run other values.
class Reference {
public:
    /// The subject has not begun. Throws InputError for a fault that could never fire.
    explicit Reference(std::unique_ptr<Subject> subject);

    const Subject& subject() const { return *subject_; }
    const Scenario& scenario() const { return subject_->scenario(); }
    std::size_t turns() const { return subject_->turns().size(); }

    /// The last tick whose hashes it has.
    std::int64_t known_until() const { return subject_->tick(); }
    bool finished() const { return subject_->finished(); }
    /// Runs one more stretch of ticks, which takes a fraction of a second.
    void extend();
    /// Those of each turn of these ticks.
    std::span<const std::uint64_t> hashes(std::int64_t first, std::int64_t last) const;
    double slowest_tick_s() const { return slowest_tick_s_; }

    /// Lets go of the states up to the end of this tick.
    void release_until(std::int64_t tick);
    bool has_states_of(std::int64_t tick) const { return tick >= first_kept_ && tick <= known_until(); }
    TickStates states_at(const Moment& moment) const;

    /// Asks, before a tick has been run, that its last state be kept for good.
    void pin(std::int64_t tick) { pinned_[tick]; }
    /// Runs on to a pinned tick if it must.
    Start pinned_state(std::int64_t tick);

private:
    using Saved = std::shared_ptr<const SavedState>;

    void run_tick();

    std::unique_ptr<Subject> subject_;
    std::vector<std::uint64_t> hashes_;
    /// One for each turn, from the first of `first_kept_`.
    std::deque<Saved> kept_;
    std::int64_t first_kept_;
    Saved before_kept_;
    std::map<std::int64_t, Saved> pinned_;
    double stretch_s_ = 0.005;
    double slowest_tick_s_ = 0;
};

}  // namespace retick
