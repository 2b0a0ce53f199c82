#include "sim/engine/schedule/migrations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/schedule/system.hpp"

namespace retick {

void Migrations::state(int from_version, std::function<void(Migration&)> apply) {
    const auto after = std::ranges::upper_bound(steps_, from_version, {}, &Step::from_version);
    steps_.insert(after, {from_version, std::move(apply)});
}

void Migrations::recorded(int from_version, std::function<void(Value&, Value&)> apply) {
    const auto after = std::ranges::upper_bound(recorded_steps_, from_version, {}, &RecordedStep::from_version);
    recorded_steps_.insert(after, {from_version, std::move(apply)});
}

void Migrations::reference(const FieldName& field, std::string column, const FieldName& table) {
    references_.push_back({std::string(field.name), std::move(column), std::string(table.name)});
}

void Migrations::rename_setting(std::string from, std::string to, Convert convert) {
    RETICK_ASSERT(from != to, "the setting " + from + " needs a new name");
    keys_.push_back({.path = std::move(from), .new_name = std::move(to), .convert = std::move(convert)});
}

void Migrations::retire_setting(std::string name, std::string reason) {
    keys_.push_back({.path = std::move(name), .reason = std::move(reason)});
}

void Migrations::rename_data(std::string path, std::string to, Convert convert) {
    RETICK_ASSERT(!("." + path).ends_with("." + to), "the data key " + path + " needs a new name");
    keys_.push_back(
        {.of = Key::Of::data, .path = std::move(path), .new_name = std::move(to), .convert = std::move(convert)});
}

void Migrations::retire_data(std::string path, std::string reason) {
    keys_.push_back({.of = Key::Of::data, .path = std::move(path), .reason = std::move(reason)});
}

void Migrations::rename_command(std::string from, std::string to) {
    keys_.push_back({.of = Key::Of::command, .path = std::move(from), .new_name = std::move(to)});
}

void Migrations::rename_probe(std::string from, std::string to) {
    keys_.push_back({.of = Key::Of::probe, .path = std::move(from), .new_name = std::move(to)});
}

void Migrations::rename_argument(std::string owner, std::string from, std::string to, Convert convert) {
    RETICK_ASSERT(from != to, fmt::format("the key {} of {} needs a new name", from, owner));
    keys_.push_back({.of = Key::Of::argument,
                     .path = std::move(from),
                     .new_name = std::move(to),
                     .convert = std::move(convert),
                     .owner = std::move(owner)});
}

void Migrations::retire_argument(std::string owner, std::string name, std::string reason) {
    keys_.push_back(
        {.of = Key::Of::argument, .path = std::move(name), .reason = std::move(reason), .owner = std::move(owner)});
}

void Migrations::rewrite_data(DataRewrite rewrite) {
    data_rewrites_.push_back(std::move(rewrite));
}

Migrations migrations_of(const SystemType& type) {
    Migrations migrations;
    if (type.migrations != nullptr) type.migrations(migrations);
    const auto is_older = [&](const auto& step) { return step.from_version < type.info.rules_version; };
    RETICK_ASSERT(
        std::ranges::all_of(migrations.steps(), is_older) && std::ranges::all_of(migrations.recorded_steps(), is_older),
        fmt::format("{} migrates from its own rules version; raise that", type.info.name));
    return migrations;
}

}  // namespace retick
