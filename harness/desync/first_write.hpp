#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "harness/desync/hunt.hpp"

namespace retick {

/// How to run one side of a desync again, in a fresh process.
struct Rerun {
    Connect connect;
    Brief brief;
    /// The name of a Mode, or empty.
    std::string_view mode;
};

/// One of the writes of two runs.
struct WriteOfASide {
    bool is_ours = true;
    std::size_t index = 0;

    friend bool operator==(const WriteOfASide&, const WriteOfASide&) = default;
};

/// The earliest write that gave a cell another value than the same write of that cell did on the other side, or that
/// the other side did not make. Where both made it, it is ours.
std::optional<WriteOfASide> first_differing_write(std::span<const CellWrite> ours, std::span<const CellWrite> theirs);

/// Runs both sides up to the desync again, and watches the cells that differ through its turn. Sets its `source`, or
/// adds a note that says why not. For a game it finds the marks instead.
void find_first_write(Desync& desync, Reference& reference, const Rerun& ours, const Rerun& theirs);

}  // namespace retick
