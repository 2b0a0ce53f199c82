#include "sim/engine/migration/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick {

KeyMigration::KeyMigration(const SystemList& systems) {
    for (const SystemType& type : systems) {
        Migrations migrations;
        if (type.migrations != nullptr) type.migrations(migrations);
        for (Migrations::Key key : migrations.keys()) {
            if (!key.is_data) key.path = fmt::format("{}.{}", type.info.name, key.path);
            keys_.push_back(std::move(key));
        }
    }
}

void KeyMigration::upgrade_document(Value& document) {
    for (const Migrations::Key& key : keys_) {
        if (!key.is_data) upgrade(document, key, key.path, "");
    }
    if (document["data"].type() != Value::Type::table) return;
    Value data = document.take("data");
    upgrade_data(data);
    document.set("data", std::move(data));
}

void KeyMigration::upgrade_data(Value& data) {
    for (const Migrations::Key& key : keys_) {
        if (key.is_data) upgrade(data, key, key.path, "data.");
    }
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
            warnings_.push_back({fmt::format("{}{} has no effect: {}", above, name, key.reason), entry.origin()});
        } else {
            const auto is_new = [&](const std::string& other) { return lower_case(other) == lower_case(key.new_name); };
            if (std::ranges::any_of(table.keys(), is_new)) {
                entry.refuse(fmt::format("{0}{1} is the old name of {0}{2}; give only {2}", above, name, key.new_name));
            }
            Value converted = key.convert ? key.convert(entry) : entry;
            table.set(key.new_name, std::move(converted.from(entry.origin())));
        }
    }
}

}  // namespace retick
