#include "harness/desync/brief.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using Keys = std::vector<std::string>;

constexpr std::array<std::string_view, 2> lists_of_commands{"build", "input"};
/// The keys of a document that hold no setting.
constexpr std::array<std::string_view, 8> other_keys{"name",  "ticks", "systems", "build",
                                                     "input", "probe", "expect",  "frame"};

bool is_table_value(const Value& value) {
    return value.type() == Value::Type::table;
}

std::span<const Value> items_or_none(const Value& list) {
    return list.type() == Value::Type::list ? list.items() : std::span<const Value>();
}

std::set<std::string> keys_of_either(const Value& a, const Value& b) {
    std::set<std::string> keys(a.keys().begin(), a.keys().end());
    keys.insert(b.keys().begin(), b.keys().end());
    return keys;
}

/// What was written, but with the digest of each file in place of its path.
Value with_digests(Value written, const Value& resolved, const Assets& assets) {
    if (written.type() != resolved.type()) return written;
    if (resolved.type() == Value::Type::text && assets.contains(resolved.text())) return resolved;
    if (is_table_value(written)) {
        for (const std::string& key : resolved.keys()) {
            if (written.has(key)) written.set(key, with_digests(written.take(key), resolved[key], assets));
        }
    } else if (written.type() == Value::Type::list && written.items().size() == resolved.items().size()) {
        Value list = Value::list();
        for (std::size_t index = 0; index < written.items().size(); ++index) {
            list.append(with_digests(written.items()[index], resolved.items()[index], assets));
        }
        return list;
    }
    return written;
}

void add_differing_leaves(std::vector<SettingDifference>& found, const Keys& path, const Value& ours,
                          const Value& theirs) {
    if (ours == theirs) return;
    const auto has_parts = [](const Value& value) { return is_table_value(value) || value.is_none(); };
    if (!has_parts(ours) || !has_parts(theirs)) {
        found.push_back({path, false, ours, theirs});
        return;
    }
    for (const std::string& key : keys_of_either(ours, theirs)) {
        Keys longer = path;
        longer.push_back(key);
        add_differing_leaves(found, longer, ours[key], theirs[key]);
    }
}

void add_differing_arguments(std::vector<SettingDifference>& found, const Value& ours, const Value& theirs) {
    if (ours == theirs) return;
    for (const std::string& key : keys_of_either(ours, theirs)) {
        const Keys path{ours["do"].text(), key};
        const auto is_this = [&](const SettingDifference& known) { return known.is_of_command && known.path == path; };
        if (key == "do" || ours[key] == theirs[key] || std::ranges::any_of(found, is_this)) continue;
        found.push_back({path, true, ours[key], theirs[key]});
    }
}

void set_at(Value& table, std::span<const std::string> path, const Value& value) {
    Value inner = table.take(path.front());
    if (path.size() == 1) {
        inner = value;
    } else {
        set_at(inner, path.subspan(1), value);
    }
    table.set(path.front(), std::move(inner));
}

void give_our_arguments(Value& theirs, const Value& ours, const SettingDifference& setting) {
    for (const std::string_view key : lists_of_commands) {
        const std::span<const Value> our_commands = items_or_none(ours[key]);
        const std::span<const Value> given = items_or_none(theirs[key]);
        if (given.empty() || given.size() != our_commands.size()) continue;
        std::vector<Value> commands(given.begin(), given.end());
        for (std::size_t index = 0; index < commands.size(); ++index) {
            if (our_commands[index]["do"].text() != setting.path[0]) continue;
            commands[index].set(setting.path[1], our_commands[index][setting.path[1]]);
        }
        theirs.set(key, Value::list(std::move(commands)));
    }
}

}  // namespace

Brief Brief::resolved(Scenario scenario, bool with_probes) {
    // Neither bears on a hash, and another build may not know all their keys.
    scenario.frames.clear();
    scenario.expectations.clear();
    if (!with_probes) scenario.probes.clear();
    return {to_document(scenario), scenario.config.assets, scenario.start};
}

Brief Brief::as_written(const Scenario& scenario) {
    Brief brief = resolved(scenario);
    if (!scenario.written) return brief;
    Scenario written = *scenario.written;
    written.end_at(scenario.ticks);
    written.config.systems = scenario.config.systems;
    brief.document = with_digests(resolved(std::move(written)).document, brief.document, brief.assets);
    return brief;
}

Brief Brief::from(const Start& state) const {
    Brief rest{document, assets, state};
    rest.document.take("build");
    const Value inputs = rest.document.take("input");
    Value later = Value::list();
    for (const Value& input : items_or_none(inputs)) {
        if (input["tick"].integer() > state.tick) later.append(input);
    }
    if (!later.items().empty()) rest.document.set("input", std::move(later));
    return rest;
}

std::string SettingDifference::name() const {
    if (is_of_command) return join(path, ".");
    Keys keys;
    for (const std::string& key : path) keys.push_back(toml_key(key));
    return join(keys, ".");
}

std::vector<SettingDifference> differing_settings(const Value& ours, const Value& theirs) {
    std::vector<SettingDifference> found;
    for (const std::string& key : keys_of_either(ours, theirs)) {
        if (std::ranges::count(other_keys, key) == 0) add_differing_leaves(found, {key}, ours[key], theirs[key]);
    }
    for (const std::string_view key : lists_of_commands) {
        const std::span<const Value> our_commands = items_or_none(ours[key]);
        const std::span<const Value> their_commands = items_or_none(theirs[key]);
        for (std::size_t index = 0; index < std::min(our_commands.size(), their_commands.size()); ++index) {
            add_differing_arguments(found, our_commands[index], their_commands[index]);
        }
    }
    // A value that both sides have is a likelier cause than a key that one of them lacks.
    std::ranges::stable_partition(
        found, [](const SettingDifference& each) { return !each.ours.is_none() && !each.theirs.is_none(); });
    return found;
}

Brief with_our_values(Brief theirs, const Brief& ours, std::span<const SettingDifference> settings) {
    theirs.assets.insert(ours.assets.begin(), ours.assets.end());
    for (const SettingDifference& setting : settings) {
        if (setting.is_of_command) {
            give_our_arguments(theirs.document, ours.document, setting);
        } else {
            set_at(theirs.document, setting.path, setting.ours);
        }
    }
    return theirs;
}

}  // namespace retick
