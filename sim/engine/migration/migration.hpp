#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/engine/data/value.hpp"
#include "sim/engine/migration/old_field.hpp"
#include "sim/engine/schedule/tick.hpp"

// How what was stored under a system's old rules opens under today's: see docs/migration.md.

namespace retick {

class Simulation;
class StateLoader;

/// A stored state on its way from one rules version of a system to the next. Fields and columns go by the names that
/// they have at that point. A name that is not there is an InputError.
///
/// When all steps are done, each field goes into today's field of its name, column by name and record by place. So a
/// field or column that is added, reordered or widened, and a grid that grows, need no step.
class Migration {
public:
    /// Today's simulation, for its world and its shared tables. Its fields are still empty.
    View view() const;
    /// Today's checked settings of the system whose step this is.
    const Value& settings() const;

    /// Whether the state has a field, of any system. Those of the systems that run earlier are migrated already.
    bool has(std::string_view field) const { return fields_.contains(field); }
    /// A field as it is at this point, for a formula to read.
    OldField field(std::string_view name) const;

    /// Gives a field another name, and keeps its values.
    void rename_field(std::string_view from, const std::string& to);
    /// Adds a field with the records of another, as a start for deriving it.
    void copy_field(std::string_view from, const std::string& to);
    /// Says that a field's values are not needed.
    void drop_field(std::string_view name);
    /// Takes a field out, to be read in `then`.
    OldField take(std::string_view name);

    /// Here and in `drop_column` and `rescale`, "position" stands for `position.x` and all its other parts.
    void rename_column(std::string_view field, std::string_view from, const std::string& to);
    /// Says that a column's values are not needed.
    void drop_column(std::string_view field, std::string_view column);
    /// Multiplies the stored integers by `numerator / denominator`, and rounds to nearest.
    void rescale(std::string_view field, std::string_view column, std::int64_t numerator, std::int64_t denominator = 1);
    /// Adds or replaces a column, with the integer that `formula` gives for each record as it was before this call. A
    /// grid's cells of zeros stay zero.
    void derive(std::string_view field, const std::string& column, OldField::Formula formula);

    /// For a change that is more than one of columns. `write` runs in a turn of this system once every other field has
    /// been loaded, and uses today's fields, accounts and events. It may capture this object by reference.
    void then(std::function<void(Tick&)> write);
    /// Inside `then`: the id that a stored row has today. It differs only where the table has fewer slots than it had,
    /// and two rows met in one.
    RowId new_id(std::string_view table, RowId old_id) const;

private:
    friend class StateLoader;

    Migration(const State& stored, const Simulation& simulation);
    OldField& edit(std::string_view name);

    const Simulation* simulation_;
    /// Whose step is running, as an index into the simulation's systems.
    std::size_t system_ = 0;
    std::map<std::string, OldField, std::less<>> fields_;
    std::vector<std::pair<std::size_t, std::function<void(Tick&)>>> writes_;
    /// For each table, the rows that had to take another id.
    std::map<std::string, std::map<RowId, RowId>, std::less<>> new_ids_;
};

/// All that a system has changed since its first release. It declares them in `static void migrations(Migrations&
/// add)`.
class Migrations {
public:
    /// Gives a key's new value for its old one.
    using Convert = std::function<Value(const Value&)>;

    /// What `state` declares.
    struct Step {
        /// The rules version that it starts from.
        int from_version = 0;
        /// Takes a state to the version after.
        std::function<void(Migration&)> apply;
    };
    /// What `reference` declares.
    struct Reference {
        /// Today's name of the field that holds the ids.
        std::string field;
        /// Its column of ids.
        std::string column;
        /// Today's name of the table whose rows they name.
        std::string table;
    };
    /// A setting, or a key of the data, that is renamed or retired.
    struct Key {
        /// False for a setting.
        bool is_data = false;
        /// The old name of a setting, or the path of a key.
        std::string path;
        /// Empty for a key that is retired.
        std::string new_name;
        /// Optional: gives the new value.
        Convert convert;
        /// Why a retired key has gone, for the warning.
        std::string reason;
    };

    /// Takes a state from one rules version to the next. A state that is several versions old goes through each step in
    /// turn. The step from 0 is run alone, for a state that was stored before this system existed.
    void state(int from_version, std::function<void(Migration&)> apply);
    /// Says that a column of today's holds ids of a table's rows, so that it follows a row that is given another id.
    void reference(const FieldName& field, std::string column, const FieldName& table);

    /// A scenario names no rules version, so a setting whose unit or meaning changes needs a new name and a `convert`.
    void rename_setting(std::string from, std::string to, Convert convert = {});
    /// A scenario that gives it opens with a warning, which ends in `reason`.
    void retire_setting(std::string name, std::string reason);
    /// `path` leads to a table or key of the data, and `*` in it stands for every entry: "species.*.speed". `to` takes
    /// the place of its last part.
    void rename_data(std::string path, std::string to, Convert convert = {});
    /// As `retire_setting`, for a path into the data.
    void retire_data(std::string path, std::string reason);

    /// In order of version.
    const std::vector<Step>& steps() const { return steps_; }
    /// In the order declared.
    const std::vector<Reference>& references() const { return references_; }
    /// In the order declared, which is the order in which they apply.
    const std::vector<Key>& keys() const { return keys_; }

private:
    std::vector<Step> steps_;
    std::vector<Reference> references_;
    std::vector<Key> keys_;
};

}  // namespace retick
