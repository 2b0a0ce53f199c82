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

/// What a command did that is no change to the terrain. Send one to make the command a stroke. It comes back in
/// `Recalled`, and all but its bytes is the sender's to interpret.
struct Mark {
    /// Tells whose it is: the `key` of one of the sender's fields.
    std::uint64_t owner = 0;
    /// Such as how much was added.
    std::int64_t amount = 0;
    /// How much the sender keeps in its own fields for this, which counts against `undo.memory`.
    std::int64_t bytes = 0;
    /// The first voxel of the box in which it acted.
    Int3 low;
    /// The last one.
    Int3 high;

    /// See Columns.
    static void columns(Columns<Mark>& add) {
        add("owner", &Mark::owner);
        add("amount", &Mark::amount);
        add("bytes", &Mark::bytes);
        add("low", &Mark::low);
        add("high", &Mark::high);
    }
};

/// Which commands make one stroke together. The ids are those that the command `stroke` was given.
struct Joining {
    /// Of the commands that are being applied, or 0.
    std::int64_t open = 0;
    /// Of the stroke that was made last, or 0 once that has been undone.
    std::int64_t last = 0;

    /// See Columns.
    static void columns(Columns<Joining>& add) {
        add("open", &Joining::open);
        add("last", &Joining::last);
    }
};

/// Under the id of each stroke that can be undone, its marks, in order.
inline constexpr Blob<Mark> marks{"undo.marks"};
/// Which commands make one stroke together.
inline constexpr Global<Joining> joining{"undo.joining"};
/// Under the id of each stroke that can be undone, what it replaced, in the order of the edits.
inline constexpr Blob<StoredPatch> history{"undo.history"};
/// What is yet to be added to the newest stroke, as a PagedList. It is empty whenever no event is waiting.
inline constexpr Blob<StoredPatch> pending{"undo.pending"};
/// The id of the last stroke that was made, or 0.
inline constexpr Global<terrain::StrokeId> strokes_begun{"undo.strokes_begun"};

}  // namespace retick::undo
