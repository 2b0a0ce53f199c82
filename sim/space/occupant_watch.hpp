#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sim/space/publishing.hpp"

namespace retick::space {

/// Which occupants may have changed, so that a system need not look at all of them in each tick. Keep it in a cache.
class OccupantWatch {
public:
    /// The rows of a kind that may have changed since the last call for it, in the order of their table. At the first,
    /// that is all. Nothing if none has changed, come or gone; a row that has gone is not listed.
    std::optional<std::vector<RowId>> changed_rows(const View& view, const OccupantKind& kind);

private:
    /// By the keys of a kind's table and of a field that it follows.
    std::map<std::pair<std::uint64_t, std::uint64_t>, Cursor> cursors_;
};

}  // namespace retick::space
