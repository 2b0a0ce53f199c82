#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/engine/migration/old_field.hpp"

namespace retick {

/// The rows of a table that take another id, by their old one.
using NewIds = std::map<RowId, RowId>;

/// Finds free slots for the rows that would share one, or have slot 0, in a table of today's layout. Throws InputError
/// when there are more rows than slots.
NewIds make_room(const OldField& old, const Layout& today);

/// Whether a field has anything but zeros to lose.
bool holds_values(const OldField& old);

/// Copies a field into an empty one of today's, column by name and record by place. `new_ids` are those of the table
/// that it is or goes with, which has been filled first. Returns the columns that hold values and have no place. Throws
/// InputError, with the field part filled, when the records themselves do not fit.
std::vector<std::string> fit(const OldField& old, Field& today, const NewIds& new_ids);

}  // namespace retick
