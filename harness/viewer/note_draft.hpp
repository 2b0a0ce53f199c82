#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "harness/io/files.hpp"

namespace retick::viewer {

/// A note that is being typed. It has the keyboard from the key that begins it, so no letter can go astray.
struct NoteDraft {
    /// The one at which it was begun.
    std::int64_t tick = 0;
    /// The bug report that it is for, besides the recording; empty for none.
    Path report = {};
    /// In UTF-8.
    std::string text = {};
    /// In bytes.
    std::size_t cursor = 0;

    void type(std::string_view letters);
    /// Backspace, Delete, Left, Right, Home and End, as SDL names them. Any other does nothing.
    void edit(std::string_view key);
};

}  // namespace retick::viewer
