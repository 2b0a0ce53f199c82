#include "harness/net/rules.hpp"

#include <fmt/core.h>

#include "harness/net/packets.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::string_view hash_key = "hash version";
constexpr std::string_view scheduler_key = "scheduler rules";

std::string rules_key(std::string_view system) {
    return fmt::format("{} rules", system);
}

std::string data_key(std::string_view table) {
    return fmt::format("{} data", table);
}

std::string shown(const Value& version) {
    return version.is_none() ? "none" : packet::printable(excerpt(version.to_string()));
}

}  // namespace

Value rules_of(const SystemList& systems) {
    Value rules = Value::table();
    rules.set(hash_key, hash_version);
    rules.set(scheduler_key, SystemInfo().rules_version);
    for (const SystemType& type : systems) rules.set(rules_key(type.info.name), type.info.rules_version);
    const Value data = built_in_data(systems);
    for (const std::string& table : data.keys()) {
        const std::string text = data[table].to_string();
        rules.set(data_key(table), fmt::format("{:016x}", digest_bytes(std::as_bytes(std::span(text)))));
    }
    return rules;
}

std::vector<std::string> differing_rules(const Simulation& run, const SystemList& systems, const Value& guest) {
    std::vector<std::string> used{std::string(hash_key), std::string(scheduler_key)};
    for (const SystemEntry& entry : run.systems()) used.push_back(rules_key(entry.info.name));
    for (const std::string& table : run.config().data.keys()) used.push_back(data_key(table));

    const Value ours = rules_of(systems);
    std::vector<std::string> differing;
    for (const std::string& key : used) {
        if (ours[key] == guest[key]) continue;
        differing.push_back(
            fmt::format("{}: {} at the host, {} at the guest", key, shown(ours[key]), shown(guest[key])));
    }
    return differing;
}

std::vector<std::string> differing_data(const Value& ours, const Value& theirs) {
    std::vector<std::string> names;
    for (const std::string& table : ours.keys()) {
        if (theirs.has(table) && ours[table] != theirs[table]) names.push_back(table);
    }
    return names;
}

}  // namespace retick
