#pragma once

#include <cstdint>
#include <vector>

#include "harness/sound/heard.hpp"
#include "sim/engine/math/random.hpp"

namespace retick::sound {

/// In a second, for each of the two channels.
inline constexpr int sample_rate = 48'000;

/// White noise through two one-pole filters that leave a band, at about the same power whatever its width.
class BandNoise {
public:
    BandNoise(Random random, int low_hz, int high_hz);

    /// Of about a third of `Fixed::unit`, as a root mean square.
    std::int64_t next();

private:
    std::uint64_t state_;
    /// With 16 fraction bits, as are the rest.
    std::int64_t high_share_;
    std::int64_t low_share_;
    std::int64_t gain_;
    std::int64_t once_ = 0;
    std::int64_t twice_ = 0;
    std::int64_t below_ = 0;
};

/// One part of a sound: a tone or a band of noise that starts at once and dies away exponentially.
struct Partial {
    Level level;
    /// Of a tone, or the top of a band.
    int hz = 440;
    /// In which it falls to 1/e.
    int decay_ms = 50;
    int delay_ms = 0;
    bool is_noise = false;
    /// How far a tone glides in each `decay_ms`, in hundredths of its first pitch.
    int glide_percent = 0;
};

/// The partials of a cue: the ringing modes of a struck thing, the crack and patter of a break, and so on.
std::vector<Partial> partials_of(const Cue& cue, Random random);

/// A partial as it plays.
class Voice {
public:
    Voice(const Partial& partial, Random random);

    /// With 16 fraction bits.
    std::int64_t next();
    /// Whether it has fallen below the last bit of a sample.
    bool is_over() const { return amplitude_ < std::int64_t{1} << 14; }
    /// With 30 fraction bits. One that has yet to start has all of its own.
    std::int64_t amplitude() const { return amplitude_; }
    Fixed pan() const { return pan_; }

private:
    BandNoise noise_;
    bool is_noise_;
    Fixed pan_;
    std::int64_t delay_samples_;
    /// With 30 fraction bits, like the next.
    std::int64_t amplitude_;
    std::int64_t kept_per_sample_;
    /// In 2^-32 turns, like the next two.
    std::uint32_t phase_ = 0;
    std::int64_t step_;
    std::int64_t step_change_;
};

}  // namespace retick::sound
