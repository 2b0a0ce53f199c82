#pragma once

#include <cstdint>
#include <vector>

#include "harness/sound/voice.hpp"

namespace retick::sound {

/// Left and right by turns.
using Samples = std::vector<std::int16_t>;

/// At the simulation's own speed.
inline constexpr int samples_per_tick = sample_rate / 60;

/// Turns what is heard into samples. It works in integers, so the same calls give the same samples on any machine.
class Synthesiser {
public:
    /// `pace` is simulated time over real time. Slow motion lowers the pitch, but by less than it slows the action.
    explicit Synthesiser(Fixed pace = Fixed::whole(1));

    /// Starts the cues of a tick, and appends so many samples for each channel.
    void play(const Heard& heard, std::int64_t count, Samples& samples);

private:
    /// A sound that goes on, with a noise of its own in each ear.
    struct Bed {
        Bed(Random random, int low_hz, int high_hz)
            : left(random.with(0), low_hz, high_hz), right(random.with(1), low_hz, high_hz) {}

        BandNoise left;
        BandNoise right;
        /// With 30 fraction bits. They follow what is heard slowly, or its changes would click.
        std::int64_t loudness = 0;
        std::int64_t pan = 0;
    };
    struct Pair {
        std::int64_t left = 0;
        std::int64_t right = 0;
    };

    void start(Partial partial, Random random);
    void start_grains(const Heard& heard);
    static void add_bed(Bed& bed, Level level, Pair& sum);

    Fixed pitch_;
    Random random_{0, "sound"};
    Bed fire_;
    Bed rain_;
    Bed water_;
    std::vector<Voice> voices_;
    std::int64_t played_ = 0;
};

}  // namespace retick::sound
