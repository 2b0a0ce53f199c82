#pragma once

#include <vector>

#include "sim/engine/state/field.hpp"

// What Table and Blob do with ids and slots, whatever their records.

namespace retick::detail {

/// The ids of a table's rows, in order.
std::vector<RowId> row_ids(const Field& table);

/// The ids that have an array, in order.
std::vector<RowId> blob_ids(const Field& blobs);

/// The first id after `last` whose slot is free, or 0 when none is.
RowId next_row_id(const Field& table, RowId last);

}  // namespace retick::detail
