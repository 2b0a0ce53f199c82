#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/golden/provenance.hpp"
#include "harness/replay/records.hpp"

namespace retick {

/// The scenario that a golden was written for.
struct Owner {
    std::string name;
    /// Its file, from the folder that holds all goldens.
    std::string path;
};

/// The record of a golden frame that `--update` wrote.
struct FrameRecord {
    std::uint64_t pixel_hash = 0;
    /// The low bits of the hash of the state that it shows.
    std::uint32_t state_tag = 0;
    /// Of its `[[frame]]`'s keys.
    std::uint32_t camera_tag = 0;
};

/// By the names of their files.
using FrameRecords = std::map<std::string, FrameRecord>;

/// A golden that a newer program wrote.
class NewerGolden : public InputError {
public:
    using InputError::InputError;
};

/// Exact measures of work, by name: see Simulation::counters.
using Counters = std::map<std::string, std::int64_t>;

/// The hash of every tick of a run, with the tags that say which fields differ, and the work that the run took.
class Golden {
public:
    static constexpr int format_version = 2;
    /// Its name within a scenario's folder of goldens.
    static constexpr std::string_view file_name = "hashes.txt";

    explicit Golden(Provenance provenance, std::int64_t first_tick = 0)
        : provenance_(std::move(provenance)), first_tick_(first_tick) {}
    /// Throws InputError.
    static Golden parse(std::string_view text, const Origin& origin);
    static Golden read(const Path& file) { return parse(read_text(file), Origin(file.string())); }
    /// Whether a file begins as a golden does, however damaged it is further on.
    static bool is_one(const Path& file);
    std::string to_string() const;

    const Provenance& provenance() const { return provenance_; }
    Provenance& provenance() { return provenance_; }
    std::int64_t first_tick() const { return first_tick_; }
    std::int64_t last_tick() const { return first_tick_ + std::ssize(hashes_) - 1; }
    std::optional<std::uint64_t> hash_at(std::int64_t tick) const;

    /// Adds the next tick. The digest has a tag for each of `fields`.
    void append(const TickDigest& digest, std::span<const FieldInfo> fields);
    /// The first tick that both have, with other hashes.
    std::optional<std::int64_t> first_difference(const Golden& other) const;
    /// The fields whose tags differ from another golden's at a tick that both have, in order of name.
    std::vector<std::string> differing_fields(const Golden& other, std::int64_t tick) const;

    const Counters& work() const { return work_; }
    void set_work(Counters counters) { work_ = std::move(counters); }
    /// A line for each of these counters that is above the golden's. One that the golden lacks is left out.
    std::vector<std::string> work_grown(const Counters& counters) const;

    /// A golden of format 1 has none of these.
    std::optional<Owner> owner;
    FrameRecords frames;
    /// Of the text of the ProbeSamples that were written beside it, if any were.
    std::optional<std::uint64_t> probes_digest;

private:
    struct TagChange {
        std::int64_t tick;
        std::uint32_t field;
        std::uint16_t tag;
    };

    void parse_header_line(const std::vector<std::string_view>& words, std::optional<std::int64_t>& last_tick);
    /// The header's lines that format 1 lacks. False for any other.
    bool parse_record_line(std::string_view line, const std::vector<std::string_view>& words);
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
