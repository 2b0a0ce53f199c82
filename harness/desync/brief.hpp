#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/scenario/scenario.hpp"

namespace retick {

/// A scenario as a peer is sent it. It needs no file.
struct Brief {
    Value document;
    Assets assets;
    std::optional<Start> start;

    /// With every value as this side runs it. Probes bear on no hash, so they are left out unless asked for.
    static Brief resolved(Scenario scenario, bool with_probes = false);
    /// With only the values that its author gave, so that the peer fills in its own defaults and data.
    static Brief as_written(const Scenario& scenario);

    /// The rest of the same run, from a state of it.
    Brief from(const Start& state) const;
};

/// A setting, a value of the data, or a key of a command, to which two documents give other values.
struct SettingDifference {
    /// The keys that lead to it; for a command, its verb and the key.
    std::vector<std::string> path;
    bool is_of_command = false;
    /// `none` where a side has no such key.
    Value ours;
    Value theirs;

    /// `water.damping`, `data.materials.stone.density` or `dig.radius`
    std::string name() const;
};

/// Compares two documents of one scenario. Each key of a command comes once, however often the command is given.
std::vector<SettingDifference> differing_settings(const Value& ours, const Value& theirs);

/// `theirs`, with the values that `ours` has for these settings.
Brief with_our_values(Brief theirs, const Brief& ours, std::span<const SettingDifference> settings);

}  // namespace retick
