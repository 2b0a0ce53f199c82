#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/schedule/catalogue.hpp"
#include "sim/engine/schedule/migrations.hpp"

namespace retick {

/// Brings settings, data, commands and probes up to date with what systems declare in their Migrations. Every
/// simulation does so with all that it is given. Each layer of a scenario also goes through it before it is laid over
/// another, so that an old name and a new one override each other in order.
///
/// Each function throws InputError for a table that gives a key under both its names.
class KeyMigration {
public:
    explicit KeyMigration(const SystemList& systems);

    /// `document` has a table of settings for each system, and `data` unless that is still a list of files.
    void upgrade_document(Value& document);
    /// The same for the document of a replay, which then goes through the `recorded` steps of its systems.
    void upgrade_recorded(Value& document, const RulesVersions& versions);
    /// `settings` has a table for each system.
    void upgrade_settings(Value& settings);
    void upgrade_data(Value& data);
    /// Runs a system's `rewrite_data` on all the data.
    void rewrite_data(std::string_view system, Value& data);
    /// `of` says whether `arguments` are those of a command or of a probe. `name` is its name.
    void upgrade_call(Migrations::Key::Of of, Value& name, Value& arguments);

    /// What the user should change in what was given, each said once.
    const std::vector<Notice>& warnings() const { return warnings_; }

private:
    struct Declared {
        std::string system;
        Migrations migrations;
    };

    void upgrade(Value& table, const Migrations::Key& key, std::string_view rest, const std::string& above);
    void warn(const Value& at, std::string message);

    std::vector<Declared> declared_;
    /// Of all systems. The paths of settings begin with their system's name.
    std::vector<Migrations::Key> keys_;
    std::vector<Notice> warnings_;
};

}  // namespace retick
