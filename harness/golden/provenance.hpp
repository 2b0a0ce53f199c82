#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/io/files.hpp"
#include "harness/replay/records.hpp"
#include "harness/scenario/scenario.hpp"

namespace retick {

std::uint64_t digest_of_text(std::string_view text);

/// What a golden was made from. None of it decides whether a check passes; it explains why one does not.
struct Provenance {
    /// Short digests, by name.
    using Tags = std::map<std::string, std::uint32_t>;

    int hash_version = 0;
    /// 0 when it has no frames.
    int renderer_version = 0;
    /// Of the seed, world, systems, settings, build steps and inputs, with their defaults filled in.
    std::uint64_t scenario_digest = 0;
    std::uint64_t data_digest = 0;
    std::map<std::string, int> rules_versions;

    /// Of the same keys as the file has them. A golden of format 1 lacks it, and all that follows.
    std::optional<std::uint64_t> written_digest;
    /// Values as TOML, by names such as `water.damping`.
    std::map<std::string, std::string> settings;
    /// By names such as `materials.stone`.
    Tags entries;
    /// By command and key, over all build steps and inputs.
    std::map<std::string, Tags> steps;

    /// `scenario` is what `file` resolves to.
    static Provenance of(const Scenario& scenario, const Path& file, std::span<const RulesVersion> turns, int renderer);
    /// What moved since `old` that could change a hash, such as "water rules 1 -> 2" or "water.damping 0.2 -> 0.3".
    std::vector<std::string> simulation_changes_since(const Provenance& old) const;
    /// The same for what could change a pixel and no hash.
    std::vector<std::string> look_changes_since(const Provenance& old) const;
};

}  // namespace retick
