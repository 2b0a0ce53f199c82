#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick::water {

/// Water for one span.
struct Parcel {
    /// A voxel of the span. A solid voxel stands for the next span above it, and z = `sky` for the column's highest.
    Int3 at;
    /// In `voxel_units`: positive to give water to the span, negative to take it.
    std::int32_t amount = 0;
};

/// Asks the water system to move parcels, in order. It books none of them: the sender either holds the water in fields
/// that it counts (`Setup::counts`), or books it on an account of its own. It does that when the Receipt comes, so
/// that nothing is lost when a span is dry or full, or when water is off and no receipt comes at all.
struct Transfer {
    /// The sender's `info.name`, or another constant by which it knows its receipts.
    std::string_view sender;
    /// They are moved in order.
    std::vector<Parcel> parcels;
};

/// The answer to a Transfer, in the same turn: the same parcels, each with the amount that did move. A span gives no
/// more than it holds and takes no more than fills it, and nothing moves outside the world's sides.
struct Receipt {
    /// As in the Transfer.
    std::string_view sender;
    /// Each with the amount that moved.
    std::vector<Parcel> parcels;
};

}  // namespace retick::water
