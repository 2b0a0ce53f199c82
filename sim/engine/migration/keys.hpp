#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/migration/migration.hpp"
#include "sim/engine/schedule/catalogue.hpp"

namespace retick {

/// Brings settings and data up to date with the keys that systems have renamed or retired. Each layer of a scenario
/// goes through it before it is laid over another, so that an old name and a new one override each other in order.
class KeyMigration {
public:
    explicit KeyMigration(const SystemList& systems);

    /// `document` has a table of settings for each system, and `data` unless that is still a list of files. Throws
    /// InputError when it gives a key under both names.
    void upgrade_document(Value& document);
    void upgrade_data(Value& data);

    /// One for each retired key that was given.
    const std::vector<Notice>& warnings() const { return warnings_; }

private:
    void upgrade(Value& table, const Migrations::Key& key, std::string_view rest, const std::string& above);

    /// The paths of settings begin with their system's name.
    std::vector<Migrations::Key> keys_;
    std::vector<Notice> warnings_;
};

}  // namespace retick
