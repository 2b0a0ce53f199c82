#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/scenario/scenario.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// What a golden was made from. None of it decides whether a check passes; it explains why one does not.
struct Provenance {
    int hash_version = 0;
    /// 0 when it has no frames.
    int renderer_version = 0;
    /// Of the seed, world, systems, settings, build steps and inputs.
    std::uint64_t scenario_digest = 0;
    std::uint64_t data_digest = 0;
    std::map<std::string, int> rules_versions;

    static Provenance of(const Scenario& scenario, const Simulation& simulation);
    /// What moved since `old` that could change a hash, such as "water rules 1 -> 2".
    std::vector<std::string> simulation_changes_since(const Provenance& old) const;

    friend bool operator==(const Provenance&, const Provenance&) = default;
};

/// Exact measures of work, by name: see Simulation::counters.
using Counters = std::map<std::string, std::int64_t>;

/// The hash of every tick of a run, with the tags that say which fields differ, and the work that the run took.
class Golden {
public:
    static constexpr int format_version = 1;
    /// Its name within a scenario's folder of goldens.
    static constexpr std::string_view file_name = "hashes.txt";

    explicit Golden(Provenance provenance, std::int64_t first_tick = 0)
        : provenance_(std::move(provenance)), first_tick_(first_tick) {}
    /// Throws InputError.
    static Golden parse(std::string_view text, const Origin& origin);
    std::string to_string() const;

    const Provenance& provenance() const { return provenance_; }
    Provenance& provenance() { return provenance_; }
    std::int64_t first_tick() const { return first_tick_; }
    std::int64_t last_tick() const { return first_tick_ + std::ssize(hashes_) - 1; }
    std::optional<std::uint64_t> hash_at(std::int64_t tick) const;

    /// Adds the next tick.
    void append(const StateHash& hash);
    /// The fields whose tags differ from another golden's at a tick that both have, in order of name.
    std::vector<std::string> differing_fields(const Golden& other, std::int64_t tick) const;

    void set_work(Counters counters) { work_ = std::move(counters); }
    /// A line for each of these counters that is above the golden's. One that the golden lacks is left out.
    std::vector<std::string> work_grown(const Counters& counters) const;

private:
    struct TagChange {
        std::int64_t tick;
        std::uint32_t field;
        std::uint16_t tag;
    };

    void parse_header_line(const std::vector<std::string_view>& words, std::optional<std::int64_t>& last_tick);
    void parse_tick_line(const std::vector<std::string_view>& words);
    std::map<std::string, std::uint16_t> tags_at(std::int64_t tick) const;

    Provenance provenance_;
    Counters work_;
    std::int64_t first_tick_;
    std::vector<std::uint64_t> hashes_;
    /// In order of first change, so that a field which stays at its defaults leaves no trace.
    std::vector<std::string> fields_;
    std::vector<TagChange> changes_;
    /// While appending: the last tag of each field of the state.
    std::vector<std::uint16_t> latest_tags_;
};

}  // namespace retick
