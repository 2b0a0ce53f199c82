#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/subject/subject.hpp"

namespace retick {

/// A way to run that must change no hash. Each stands for a known cause of desyncs.
struct Mode {
    /// What the harness does for it, over and above the subject's variation.
    enum class Kind : std::uint8_t { straight, rollback, late_join };

    std::string_view name;
    Kind kind = Kind::straight;
    Variation variation = Variation::none;
    std::string_view about;
    /// What to look for when it fails.
    std::string_view suspect;
    /// Variables for the peer's process, as the shell writes them.
    std::string_view environment;

    /// Why a subject cannot be run in this way, in words for a user; nothing when it can.
    std::optional<std::string> obstacle_in(const Subject& subject) const;
};

/// The plainest first.
std::span<const Mode> all_modes();
/// The one that changes nothing but the process.
const Mode& repeat_mode();
/// Throws InputError.
const Mode& mode_named(const std::string& name);

}  // namespace retick
