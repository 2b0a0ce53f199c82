#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/math/fixed.hpp"

// What reaches a listener in one tick: all that an Ear finds, and all that a Synthesiser needs.

namespace retick::sound {

/// What a material sounds like when it is struck.
enum class Timbre : std::uint8_t { soft, stone, wood, metal, glass };

/// How loud something is where the listener stands, and from which side it comes.
struct Level {
    /// From 0 to 1, which is full scale.
    Fixed loudness;
    /// From -1, the listener's left, to 1.
    Fixed pan;
};

/// A sound that starts in this tick and dies away by itself.
struct Cue {
    enum class Kind : std::uint8_t { impact, breaking, blast, splash };

    Kind kind = Kind::impact;
    Timbre timbre = Timbre::stone;
    /// Of what made it, in metres. Large things sound low.
    Fixed size;
    Level level;
};

struct Heard {
    std::int64_t tick = 0;
    /// The loudest first.
    std::vector<Cue> cues;
    /// These three go on for as long as their causes do.
    Level fire;
    Level rain;
    Level water;

    /// The loudness of the strongest blow or blast, for a controller's rumble.
    Fixed jolt() const {
        for (const Cue& cue : cues) {
            if (cue.kind != Cue::Kind::splash) return cue.level.loudness;
        }
        return {};
    }
};

}  // namespace retick::sound
