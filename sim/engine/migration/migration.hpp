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
#include "sim/engine/schedule/migrations.hpp"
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

}  // namespace retick
