#pragma once

#include <array>
#include <cstdint>

#include "sim/space/edit.hpp"

namespace retick::undo {

/// A terrain::Patch as the history stores it.
struct StoredPatch {
    std::array<std::int16_t, 3> low{};
    std::array<std::int16_t, 3> high{};
    std::uint32_t colour = 0;
    std::uint16_t material = 0;
    std::uint16_t ramp = 0;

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
inline constexpr Global<terrain::StrokeId> strokes_begun{"undo.strokes_begun"};

/// The stroke that the next `undo` takes back, or 0 if there is none or the system is off.
terrain::StrokeId newest_stroke(const View& view);

}  // namespace retick::undo
