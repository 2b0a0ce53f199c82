#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/replay/replay.hpp"
#include "harness/scenario/load.hpp"

namespace retick {

/// What a command was asked to run: a scenario or a replay. It never changes, so any number of sessions may share it.
class Source {
public:
    /// `scenario` is resolved.
    Source(Scenario scenario, const SystemList& systems);
    /// Throws InputError when these systems cannot run it.
    Source(Replay replay, const SystemList& systems);
    /// A replay whose settings are overridden becomes a scenario, as its hashes no longer apply. Throws InputError.
    static Source open(const Path& path, const SystemList& systems, const Overrides& overrides = {});

    /// A replay's inputs and first state stay in its file, and are not in here. Its build steps are unchecked.
    const Scenario& scenario() const { return scenario_; }
    /// A scenario that runs as this source does, and needs no file.
    Scenario whole_scenario() const;
    /// Null for a scenario.
    const Replay* replay() const { return replay_ ? &*replay_ : nullptr; }
    const SystemList& systems() const { return *systems_; }

    std::int64_t first_tick() const { return replay_ ? replay_->first_tick() : scenario_.first_tick(); }
    /// For an incomplete replay this is the tick that it never finished, so a run to the end repeats a crash.
    std::int64_t last_tick() const { return scenario_.ticks; }
    std::int64_t last_whole_tick() const { return replay_ ? std::min(last_tick(), replay_->last_tick()) : last_tick(); }
    /// Whether the first state comes from the build steps. Otherwise it is a recorded one.
    bool is_built() const { return replay_ ? replay_->header().built : !scenario_.start; }
    /// Throws InputError for a tick that it does not have, whole.
    void require_tick(std::int64_t tick) const;
    /// A replay is read from its keyframe each time, and its commands are yet to be checked.
    std::vector<Input> inputs_at(std::int64_t tick) const;

private:
    Scenario scenario_;
    std::optional<Replay> replay_;
    const SystemList* systems_;
};

/// A replay's last tick, or the one that it never finished. `planned` is the last tick of its scenario.
std::int64_t last_tick_to_run(const Replay& replay, std::int64_t planned);
/// Those of a replay up to that tick. Throws InputError when there are too many to hold.
std::vector<Input> all_inputs_of(const Replay& replay, std::int64_t last_tick);

/// Takes out of another build's scenario the systems, settings and data tables that this one does not have.
void drop_the_unknown(Value& document, const SystemList& systems);

/// The versions that have moved since a replay was recorded, such as "water rules 1 -> 2".
std::vector<std::string> moved_rules(const Replay& replay, const SystemList& systems);

}  // namespace retick
