#include "harness/run/save.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/import/import.hpp"
#include "harness/io/quoting.hpp"
#include "harness/replay/state_codec.hpp"
#include "harness/run/missing_thing.hpp"
#include "harness/run/session.hpp"
#include "harness/scenario/keys.hpp"
#include "harness/scenario/mentions.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// The order in which people write a scenario. Other keys follow in the order of the alphabet.
constexpr std::array<std::string_view, 12> leading_keys{"name", "game",  "tick",    "do",    "of",    "probe",
                                                        "seed", "ticks", "systems", "start", "world", "data"};

std::vector<std::string> keys_in_order(const Value& table) {
    std::vector<std::string> keys(table.keys().begin(), table.keys().end());
    std::ranges::stable_sort(keys, {}, [](const std::string& key) { return std::ranges::find(leading_keys, key); });
    return keys;
}

std::string assignments(const Value& table) {
    std::string text;
    for (const std::string& key : keys_in_order(table))
        text += fmt::format("{} = {}\n", toml_key(key), table[key].to_string());
    return text;
}

std::string toml_of(Value document) {
    std::string lists;
    for (const std::string_view key : table_lists) {
        const Value tables = document.take(key);
        for (const Value& table : tables.is_none() ? std::span<const Value>() : tables.items()) {
            lists += fmt::format("\n[[{}]]\n{}", key, assignments(table));
        }
    }
    std::string sections;
    for (const std::string& key : keys_in_order(document)) {
        if (document[key].type() != Value::Type::table || key == "start") continue;
        const Value table = document.take(key);
        if (!table.keys().empty()) sections += fmt::format("\n[{}]\n{}", toml_key(key), assignments(table));
    }
    return assignments(document) + sections + lists;
}

std::string commented(std::string_view text) {
    if (text.ends_with('\n')) text.remove_suffix(1);
    std::string lines;
    for (const std::string_view line : split(text, '\n'))
        lines += fmt::format("#{}{}\n", line.empty() ? "" : " ", line);
    return lines;
}

/// What must be laid over `base` to give `value`.
Value beyond(const Value& value, const Value& base) {
    if (value == base) return {};
    if (value.type() != Value::Type::table || base.type() != Value::Type::table) return value;
    Value rest;
    for (const std::string& key : value.keys()) {
        if (const Value entry = beyond(value[key], base[key]); !entry.is_none()) rest.set(key, entry);
    }
    return rest;
}

/// A part of a run may lack the input that made what a probe names, and would then end in an error. Takes those probes
/// and their expectations out of the document, and returns them as comments.
std::string take_idle_probes(Value& document, const Scenario& scenario, const SystemList& systems) {
    if (scenario.probes.empty()) return {};
    const Value probes = document.take("probe");
    const Value expectations = document.take("expect");
    Mentions mentions;
    // Built-in data brings no thing into a world, though it may have a word such as "crate".
    Value written = document;
    const Value data = written.take("data");
    const Value built_in = built_in_data(systems);
    mentions.add(written);
    for (const std::string& table : data.keys()) {
        if (data[table] != built_in[table]) mentions.add(data[table]);
    }
    Simulation simulation(scenario.config, {.threads = 1}, systems);
    if (scenario.start) copy_state(*scenario.start->state, simulation.state());
    std::vector<bool> is_idle;
    for (const NamedProbe& each : scenario.probes)
        is_idle.push_back(!mentions.could_bring(each.probe) && missing_thing(simulation, each.probe));

    Value idle;
    const auto file_under = [&](std::string_view key, const Value& table, bool leave_out) {
        Value& target = leave_out ? idle : document;
        Value tables = target.has(key) ? target.take(key) : Value::list();
        tables.append(table);
        target.set(key, std::move(tables));
    };
    for (std::size_t index = 0; index < is_idle.size(); ++index)
        file_under("probe", probes.items()[index], is_idle[index]);
    for (std::size_t index = 0; index < scenario.expectations.size(); ++index)
        file_under("expect", expectations.items()[index], is_idle[scenario.expectations[index].probe]);
    if (idle.is_none()) return {};
    return "\n" + commented("These name something that does not exist in these ticks.\n" + toml_of(idle));
}

/// The files beside a scenario.
class SideFiles {
public:
    SideFiles(const Path& scenario, const Assets& assets) : assets_(assets), files_{scenario} {}

    /// Writes each asset that a value names, and names its file in its place.
    Value with_assets_as_files(const Value& value) {
        Value changed = value.type() == Value::Type::list ? Value::list() : value;
        if (value.type() == Value::Type::list) {
            for (const Value& item : value.items()) changed.append(with_assets_as_files(item));
        } else if (value.type() == Value::Type::table) {
            for (const std::string& key : value.keys()) changed.set(key, with_assets_as_files(value[key]));
        } else if (value.type() == Value::Type::text && assets_.contains(value.text())) {
            const Bytes& content = *assets_.at(value.text());
            changed = add(fmt::format("{}{}", hex(digest_bytes(content)), extension_of_import(content)),
                          [&](const Path& path) { write_file(path, content, Link::replace); });
        }
        return changed;
    }

    /// Writes the state as a replay of one tick, and returns the value of `start`.
    Value start_of(Scenario scenario, const SystemList& systems) {
        const std::int64_t tick = scenario.first_tick();
        scenario.end_at(tick);
        const Source source(std::move(scenario), systems);
        Session session(source, {.run = {.threads = 1}});
        // The settings are in the name, as a scenario that starts here inherits them.
        const std::string identity = hex(session.advance().sums().hash) + to_document(source.scenario()).to_string();
        const std::string name = fmt::format("{}.rtk", hex(digest_bytes(std::as_bytes(std::span(identity)))));
        return Value::table({{"tick", tick}, {"replay", add(name, [&](const Path& path) {
                                                  session.record(path, {.publish = Publish::at_end});
                                                  session.finish_recording();
                                              })}});
    }

    const std::vector<Path>& files() const { return files_; }

private:
    template <class Write>
    std::string add(const std::string& name, Write write) {
        const Path path = files_.front().parent_path() / "data" / name;
        if (std::ranges::count(files_, path) == 0) {
            write(path);
            files_.push_back(path);
        }
        return "data/" + name;
    }

    const Assets& assets_;
    std::vector<Path> files_;
};

}  // namespace

std::vector<Path> save_scenario(const Scenario& scenario, const SystemList& systems, const Path& path,
                                std::string_view comment) {
    AtomicFile file(path);
    SideFiles side_files(path, scenario.config.assets);
    Value document = to_document(scenario);
    document.take("name");
    const std::string idle_probes = take_idle_probes(document, scenario, systems);
    document.set("data", beyond(document["data"], built_in_data(systems)));
    if (scenario.start) {
        document.take("world");
        document.set("start", side_files.start_of(scenario, systems));
    }
    file.write(scenario_text(side_files.with_assets_as_files(document), comment));
    file.write(idle_probes);
    file.commit();
    return side_files.files();
}

std::string scenario_text(Value document, std::string_view comment) {
    return (comment.empty() ? "" : commented(comment)) + toml_of(std::move(document));
}

}  // namespace retick
