#pragma once

#include <array>
#include <cstdint>

#include "sim/space/edit.hpp"

namespace retick::undo {

/// A terrain::Patch as the history stores it.
struct StoredPatch {
    /// The first voxel of its box.
    std::array<std::int16_t, 3> low{};
    /// The last voxel of its box.
    std::array<std::int16_t, 3> high{};
    /// As in `terrain.colour`.
    std::uint32_t colour = 0;
    /// A MaterialId.
    std::uint16_t material = 0;
    /// A terrain::Ramp.
    std::uint16_t ramp = 0;

    /// See Columns.
    static void columns(Columns<StoredPatch>& add) {
        add("low", &StoredPatch::low);
        add("high", &StoredPatch::high);
        add("colour", &StoredPatch::colour);
        add("material", &StoredPatch::material);
        add("ramp", &StoredPatch::ramp);
    }
};

/// Under the id of each stroke that can be undone, what it replaced, in the order of the edits.
inline constexpr Blob<StoredPatch> history{"undo.history"};
/// What is yet to be added to the newest stroke, as a PagedList. It is empty whenever no event is waiting.
inline constexpr Blob<StoredPatch> pending{"undo.pending"};
/// The id of the last stroke that was made, or 0.
inline constexpr Global<terrain::StrokeId> strokes_begun{"undo.strokes_begun"};

}  // namespace retick::undo
