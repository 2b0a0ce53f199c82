#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace retick {

/// A way to run that must change no hash. Each stands for a known cause of desyncs.
struct Mode {
    enum class Kind : std::uint8_t {
        repeat,
        shuffle,
        threads,
        rollback,
        late_join,
        full_hash,
        caches,
        no_sleep,
        scalar,
        probes,
        render,
        poison,
        locale,
    };

    Kind kind = Kind::repeat;
    std::string_view name;
    std::string_view about;
    /// What to look for when it fails.
    std::string_view suspect;
    /// Variables for the peer's process, as the shell writes them.
    std::string_view environment;
};

/// The plainest first.
std::span<const Mode> all_modes();
/// Throws InputError.
const Mode& mode_named(const std::string& name);

}  // namespace retick
