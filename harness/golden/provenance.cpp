#include "harness/golden/provenance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/io/quoting.hpp"
#include "harness/scenario/document.hpp"
#include "harness/scenario/matrix.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/math/random.hpp"
#include "sim/engine/state/hash.hpp"

namespace retick {
namespace {

/// A setting that is longer is kept as a digest.
constexpr std::size_t setting_bytes_max = 60;
/// How many settings, entries or keys a message names.
constexpr std::size_t named_changes_max = 12;

Value what_decides_hashes(Value document) {
    for (const char* key : {"name", "ticks", "probe", "expect", "frame"}) document.take(key);
    return document;
}

bool is_table(const Value& value) {
    return value.type() == Value::Type::table;
}

void add_settings(Provenance& provenance, const std::string& table_name, const Value& table) {
    for (const std::string& key : table.keys()) {
        const std::string text = table[key].to_string();
        provenance.settings.emplace(fmt::format("{}.{}", table_name, key),
                                    text.size() <= setting_bytes_max ? text : "#" + hex(digest_of_text(text)));
    }
}

/// An entry is the first table on the way down that holds a plain value.
void add_entries(Provenance& provenance, const std::string& name, const Value& value) {
    const auto holds_table = [&](const std::string& key) { return is_table(value[key]); };
    if (!is_table(value) || !std::ranges::all_of(value.keys(), holds_table)) {
        provenance.entries.emplace(name, static_cast<std::uint32_t>(digest_of_text(value.to_string())));
        return;
    }
    for (const std::string& key : value.keys()) add_entries(provenance, name + "." + toml_key(key), value[key]);
}

void add_step(Provenance& provenance, const Value& step) {
    for (const std::string& key : step.keys()) {
        if (key == "do") continue;
        std::uint32_t& tag = provenance.steps[step["do"].text()][key];
        tag = static_cast<std::uint32_t>(mix(tag + digest_of_text(step[key].to_string())));
    }
}

/// The names that only one of the maps has, or that have other values.
template <class Map>
std::set<std::string> differing_names(const Map& a, const Map& b) {
    std::set<std::string> names;
    for (const auto& [name, value] : a) {
        if (!b.contains(name) || b.at(name) != value) names.insert(name);
    }
    for (const auto& [name, value] : b) {
        if (!a.contains(name)) names.insert(name);
    }
    return names;
}

template <class Map>
typename Map::mapped_type value_or(const Map& map, const std::string& name, const typename Map::mapped_type& absent) {
    return map.contains(name) ? map.at(name) : absent;
}

void append_some(std::vector<std::string>& changes, std::vector<std::string> more) {
    if (more.size() > named_changes_max) {
        const std::size_t left_out = more.size() - named_changes_max;
        more.resize(named_changes_max);
        more.push_back(fmt::format("{} more", left_out));
    }
    changes.insert(changes.end(), more.begin(), more.end());
}

std::vector<std::string> setting_changes(const Provenance& old, const Provenance& now) {
    const bool edited = old.written_digest != now.written_digest;
    std::vector<std::string> changes;
    for (const std::string& name : differing_names(old.settings, now.settings)) {
        // Turning a system on brings all its settings.
        if (edited && !(old.settings.contains(name) && now.settings.contains(name))) continue;
        changes.push_back(fmt::format("{} {} -> {}", name, value_or(old.settings, name, "none"),
                                      value_or(now.settings, name, "none")));
    }
    if (edited) return changes;
    for (const std::string& command : differing_names(old.steps, now.steps)) {
        for (const std::string& key :
             differing_names(value_or(old.steps, command, {}), value_or(now.steps, command, {})))
            changes.push_back(fmt::format("{}.{} (its default or the file that it names)", command, key));
    }
    return changes;
}

std::vector<std::string> data_changes(const Provenance& old, const Provenance& now) {
    if (old.data_digest == now.data_digest) return {};
    std::vector<std::string> changes;
    for (const std::string& name : differing_names(old.entries, now.entries)) changes.push_back("data " + name);
    return old.written_digest && !changes.empty() ? changes : std::vector<std::string>{"the data"};
}

}  // namespace

std::uint64_t digest_of_text(std::string_view text) {
    return digest_bytes(std::as_bytes(std::span(text)));
}

Provenance Provenance::of(const Scenario& scenario, const Path& file, std::span<const RulesVersion> turns,
                          int renderer) {
    Value document = what_decides_hashes(to_document(scenario));
    const Value data = document.take("data");
    Provenance provenance{.hash_version = retick::hash_version, .renderer_version = renderer};
    if (scenario.start) {
        const std::uint64_t hash = StateHash(*scenario.start->state).update().hash;
        document.set("start", hash);
        provenance.settings.emplace("start.state", "#" + hex(hash));
    }
    provenance.scenario_digest = digest_of_text(document.to_string());
    provenance.data_digest = digest_of_text(data.to_string());
    for (const RulesVersion& turn : turns) provenance.rules_versions.emplace(turn.system, turn.version);

    Value written = read_document(SpeltPath::of(file).file);
    written.take("matrix");
    provenance.written_digest = digest_of_text(what_decides_hashes(std::move(written)).to_string());
    const Config& config = scenario.config;
    add_settings(provenance, "world", config.world);
    for (const std::string& system : config.settings.keys()) add_settings(provenance, system, config.settings[system]);
    for (const std::string& table : data.keys()) {
        if (!is_table(data[table])) add_entries(provenance, toml_key(table), data[table]);
        for (const std::string& key : is_table(data[table]) ? data[table].keys() : std::span<const std::string>())
            add_entries(provenance, toml_key(table) + "." + toml_key(key), data[table][key]);
    }
    for (const Value& step : scenario.build) add_step(provenance, step);
    for (const Input& input : scenario.inputs) add_step(provenance, input.command);
    return provenance;
}

std::vector<std::string> Provenance::simulation_changes_since(const Provenance& old) const {
    std::vector<std::string> changes;
    if (hash_version != old.hash_version)
        changes.push_back(fmt::format("hash version {} -> {}", old.hash_version, hash_version));
    for (const std::string& system : differing_names(old.rules_versions, rules_versions)) {
        const bool both = old.rules_versions.contains(system) && rules_versions.contains(system);
        if (both) {
            changes.push_back(
                fmt::format("{} rules {} -> {}", system, old.rules_versions.at(system), rules_versions.at(system)));
        } else if (old.written_digest == written_digest) {
            changes.push_back(fmt::format("{} turned {}", system, rules_versions.contains(system) ? "on" : "off"));
        }
    }
    if (old.written_digest) {
        if (old.written_digest != written_digest) changes.emplace_back("the scenario");
        append_some(changes, setting_changes(old, *this));
    } else if (scenario_digest != old.scenario_digest) {
        changes.emplace_back("a default or a key of the scenario (a golden of format 1 cannot tell which)");
    }
    append_some(changes, data_changes(old, *this));
    return changes;
}

std::vector<std::string> Provenance::look_changes_since(const Provenance& old) const {
    std::vector<std::string> changes;
    if (old.renderer_version != 0 && renderer_version != old.renderer_version)
        changes.push_back(fmt::format("renderer version {} -> {}", old.renderer_version, renderer_version));
    if (old.written_digest) append_some(changes, setting_changes(old, *this));
    append_some(changes, data_changes(old, *this));
    return changes;
}

}  // namespace retick
