#include "harness/sound/synthesiser.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/engine/math/functions.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/engine/schedule/world.hpp"

namespace retick::sound {
namespace {

static_assert(samples_per_tick * ticks_per_second == sample_rate);

constexpr std::size_t voices_max = 160;
/// A crackle, a drop and a bubble may each start once in so many samples.
constexpr int grain_period = sample_rate / 200;

/// The share of a sound that goes to the right ear. Neither ear is ever left silent.
std::int64_t right_share(std::int64_t pan) {
    return one.raw / 2 + pan * 2 / 5;
}

/// Linear up to half of full scale, and from there it bends towards full scale and never reaches it.
std::int16_t limited(std::int64_t sum) {
    constexpr std::int64_t knee = INT16_MAX / 2;
    const std::int64_t size = std::abs(sum) / 2;
    const std::int64_t over = std::max<std::int64_t>(size - knee, 0);
    const std::int64_t bent = size - over + knee * over / (knee + over);
    return static_cast<std::int16_t>(sum < 0 ? -bent : bent);
}

}  // namespace

Synthesiser::Synthesiser(Fixed pace)
    : pitch_(sqrt(std::clamp(pace, Fixed::ratio(1, 6), one))),
      fire_(random_.with(1), 40, (pitch_ * 260).round()),
      rain_(random_.with(2), (pitch_ * 900).round(), (pitch_ * 7000).round()),
      water_(random_.with(3), (pitch_ * 180).round(), (pitch_ * 1700).round()) {}

void Synthesiser::start(Partial partial, Random random) {
    partial.hz = static_cast<int>(std::int64_t{partial.hz} * pitch_.raw / one.raw);
    partial.decay_ms = (Fixed::whole(partial.decay_ms) / pitch_).round();
    partial.delay_ms = (Fixed::whole(partial.delay_ms) / pitch_).round();
    voices_.emplace_back(partial, random);
    // The faintest gives way, as the others mask its end.
    if (voices_.size() > voices_max) voices_.erase(std::ranges::min_element(voices_, {}, &Voice::amplitude));
}

void Synthesiser::start_grains(const Heard& heard) {
    const Random now = random_.with(4).with(played_);
    // Most grains are faint and a few are loud.
    const auto grain = [&](Level bed, Fixed share) {
        const Fixed strength = now.with(0).share();
        const Fixed aside = now.with(1).between(-one, one);
        return Level{bed.loudness * strength * strength * share, (bed.pan + aside) / 2};
    };
    if (now.with(2).chance(heard.fire.loudness / 4))
        start({grain(heard.fire, one), now.between(1500, 7000), now.with(3).between(1, 6), 0, true}, now);
    if (now.with(4).chance(heard.rain.loudness / 2))
        start({grain(heard.rain, one / 5), now.between(1800, 5200), 2}, now);
    if (now.with(5).chance(heard.water.loudness / 2))
        start({grain(heard.water, one / 3), now.between(350, 1500), now.with(3).between(6, 20), 0, false, 12}, now);
}

void Synthesiser::add_bed(Bed& bed, Level level, Pair& sum) {
    // A time constant of 0.17 s.
    constexpr std::int64_t lag_samples = 8192;
    bed.loudness += ((std::int64_t{level.loudness.raw} << 14) - bed.loudness) / lag_samples;
    bed.pan += (std::int64_t{level.pan.raw} * (1 << 14) - bed.pan) / lag_samples;
    if (bed.loudness < 1 << 14) return;
    const std::int64_t right = right_share(bed.pan / (1 << 14));
    // Beds lie well under the cues.
    const std::int64_t gain = (bed.loudness >> 14) * 2 / 3;
    sum.left += bed.left.next() * gain / one.raw * (one.raw - right) / one.raw;
    sum.right += bed.right.next() * gain / one.raw * right / one.raw;
}

void Synthesiser::play(const Heard& heard, std::int64_t count, Samples& samples) {
    std::int64_t number = 0;
    for (const Cue& cue : heard.cues) {
        const Random random = random_.with(5).with(heard.tick);
        for (const Partial& partial : partials_of(cue, random.with(++number))) start(partial, random.with(++number));
    }
    for (const std::int64_t end = played_ + count; played_ < end; ++played_) {
        if (played_ % grain_period == 0) {
            std::erase_if(voices_, [](const Voice& voice) { return voice.is_over(); });
            start_grains(heard);
        }
        Pair sum;
        for (Voice& voice : voices_) {
            const std::int64_t value = voice.next();
            const std::int64_t right = value * right_share(voice.pan().raw) / one.raw;
            sum = {sum.left + value - right, sum.right + right};
        }
        add_bed(fire_, heard.fire, sum);
        add_bed(rain_, heard.rain, sum);
        add_bed(water_, heard.water, sum);
        samples.push_back(limited(sum.left));
        samples.push_back(limited(sum.right));
    }
}

}  // namespace retick::sound
