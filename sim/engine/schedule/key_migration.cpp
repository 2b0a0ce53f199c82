#include "sim/engine/schedule/key_migration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick {

KeyMigration::KeyMigration(const SystemList& systems) {
    for (const SystemType& type : systems) {
        declared_.push_back({std::string(type.info.name), migrations_of(type)});
        for (Migrations::Key key : declared_.back().migrations.keys()) {
            if (key.of == Migrations::Key::Of::setting) key.path = fmt::format("{}.{}", type.info.name, key.path);
            keys_.push_back(std::move(key));
        }
    }
}

void KeyMigration::upgrade_document(Value& document) {
    upgrade_settings(document);
    if (document["data"].type() != Value::Type::table) return;
    Value data = document.take("data");
    upgrade_data(data);
    document.set("data", std::move(data));
}

void KeyMigration::upgrade_recorded(Value& document, const RulesVersions& versions) {
    upgrade_document(document);
    for (const auto& [system, migrations] : declared_) {
        const auto recorded = versions.find(system);
        if (recorded == versions.end()) continue;
        for (const Migrations::RecordedStep& step : migrations.recorded_steps()) {
            if (step.from_version < recorded->second) continue;
            Value settings = document.take(system);
            Value data = document.take("data");
            step.apply(settings, data);
            document.set(system, std::move(settings));
            document.set("data", std::move(data));
        }
    }
}

void KeyMigration::upgrade_settings(Value& settings) {
    for (const Migrations::Key& key : keys_) {
        if (key.of == Migrations::Key::Of::setting) upgrade(settings, key, key.path, "");
    }
}

void KeyMigration::upgrade_data(Value& data) {
    for (const Migrations::Key& key : keys_) {
        if (key.of == Migrations::Key::Of::data) upgrade(data, key, key.path, "data.");
    }
}

void KeyMigration::rewrite_data(std::string_view system, Value& data) {
    const auto declared = std::ranges::find(declared_, system, &Declared::system);
    if (declared == declared_.end()) return;
    for (const Migrations::DataRewrite& rewrite : declared->migrations.data_rewrites()) {
        rewrite(data, [this](const Value& at, std::string message) { warn(at, std::move(message)); });
    }
}

void KeyMigration::upgrade_call(Migrations::Key::Of of, Value& name, Value& arguments) {
    for (const Migrations::Key& key : keys_) {
        if (key.of == of && lower_case(name.text()) == key.path) {
            name = Value(key.new_name).from(name.origin());
        } else if (key.of == Migrations::Key::Of::argument && lower_case(name.text()) == key.owner) {
            upgrade(arguments, key, key.path, key.owner + ": ");
        }
    }
}

void KeyMigration::warn(const Value& at, std::string message) {
    if (std::ranges::count(warnings_, message, &Notice::message) == 0)
        warnings_.push_back({std::move(message), at.origin()});
}

void KeyMigration::upgrade(Value& table, const Migrations::Key& key, std::string_view rest, const std::string& above) {
    if (table.type() != Value::Type::table) return;
    const std::size_t dot = rest.find('.');
    const std::string part = lower_case(rest.substr(0, dot));
    for (const std::string& name : std::vector(table.keys().begin(), table.keys().end())) {
        if (part != "*" && lower_case(name) != part) continue;
        Value entry = table.take(name);
        if (dot != std::string_view::npos) {
            upgrade(entry, key, rest.substr(dot + 1), above + name + ".");
            table.set(name, std::move(entry));
        } else if (key.new_name.empty()) {
            warn(entry, fmt::format("{}{} has no effect: {}", above, name, key.reason));
        } else {
            const auto is_new = [&](const std::string& other) { return lower_case(other) == lower_case(key.new_name); };
            if (std::ranges::any_of(table.keys(), is_new)) {
                entry.refuse(fmt::format("{0}{1} is the old name of {2}; give only {2}", above, name, key.new_name));
            }
            Value converted = key.convert ? key.convert(entry) : entry;
            table.set(key.new_name, std::move(converted.from(entry.origin())));
        }
    }
}

}  // namespace retick
