#include "harness/sound/voice.hpp"

#include <algorithm>
#include <array>

#include "sim/engine/math/functions.hpp"
#include "sim/engine/math/one.hpp"

namespace retick::sound {
namespace {

constexpr int samples_per_ms = sample_rate / 1000;
constexpr int lowest_hz = 20;
constexpr int highest_hz = 16'000;

/// The share of the way to its input that a one-pole filter goes in a sample: 1 - e^(-2 pi f / rate).
std::int64_t pole_share(int hz) {
    return (one - exp(-Fixed::ratio(std::int64_t{hz} * 6283, std::int64_t{sample_rate} * 1000))).raw;
}

/// How a material rings.
struct Ring {
    /// The lowest mode of a thing 25 cm long.
    int hz;
    int decay_ms;
    /// The top of the noise of the contact itself.
    int click_hz;
};

/// By Timbre.
constexpr std::array rings{Ring{90, 25, 500}, Ring{310, 18, 3000}, Ring{230, 45, 1800}, Ring{620, 320, 5000},
                           Ring{1900, 110, 9000}};

Level scaled(Level level, Fixed share) {
    return {level.loudness * share, level.pan};
}

void add_strike(const Cue& cue, int delay_ms, Random random, std::vector<Partial>& partials) {
    // The first three modes of a free bar, in hundredths of the lowest.
    constexpr std::array modes{100, 276, 540};
    const Ring& ring = rings.at(static_cast<std::size_t>(cue.timbre));
    const Fixed size = std::clamp(cue.size * 4, Fixed::ratio(1, 8), Fixed::whole(12));
    const int hz = (random.between(Fixed::ratio(9, 10), Fixed::ratio(11, 10)) * ring.hz / sqrt(size)).round();
    for (int mode = 0; mode < std::ssize(modes); ++mode) {
        partials.push_back({scaled(cue.level, Fixed::ratio(1, 2 + 2 * mode)), hz * modes.at(mode) / 100,
                            ring.decay_ms / (1 + mode), delay_ms});
    }
    partials.push_back({cue.level, ring.click_hz, 12, delay_ms, true});
}

/// Smaller and quieter strikes over the next `over_ms`.
void add_patter(Cue cue, int over_ms, Random random, std::vector<Partial>& partials) {
    cue.size = std::min(cue.size / 4, Fixed::ratio(1, 6));
    for (int piece = 1; piece <= 4; ++piece) {
        cue.level = scaled(cue.level, Fixed::ratio(3, 5));
        add_strike(cue, random.with(piece).between(over_ms * piece / 8, over_ms * piece / 4), random.with(-piece),
                   partials);
    }
}

}  // namespace

BandNoise::BandNoise(Random random, int low_hz, int high_hz)
    : state_(random.bits()),
      high_share_(pole_share(high_hz)),
      low_share_(pole_share(low_hz)),
      gain_((one / sqrt(Fixed::from_raw(high_share_))).raw) {}

std::int64_t BandNoise::next() {
    const std::int64_t white = static_cast<std::int64_t>(mix(++state_) >> 47) - one.raw;
    once_ += (white - once_) * high_share_ / one.raw;
    twice_ += (once_ - twice_) * high_share_ / one.raw;
    below_ += (twice_ - below_) * low_share_ / one.raw;
    return (twice_ - below_) * gain_ / one.raw;
}

std::vector<Partial> partials_of(const Cue& cue, Random random) {
    std::vector<Partial> partials;
    switch (cue.kind) {
        case Cue::Kind::impact: add_strike(cue, 0, random, partials); break;
        case Cue::Kind::breaking:
            partials.push_back({cue.level, cue.timbre == Timbre::soft ? 1200 : 6000, 45, 0, true});
            add_strike(cue, 0, random, partials);
            add_patter(cue, 300, random, partials);
            break;
        case Cue::Kind::blast:
            partials.push_back({cue.level, 5000, 35, 0, true});
            partials.push_back({cue.level, 500, 220, 0, true});
            partials.push_back({cue.level, 110, 400 + std::min(cue.size.round(), 8) * 100, 0, true});
            partials.push_back({.level = cue.level, .hz = 62, .decay_ms = 200, .glide_percent = -8});
            break;
        case Cue::Kind::splash:
            partials.push_back({cue.level, 4000, 130, 0, true});
            // Bubbles, whose pitch rises as they near the surface (van den Doel, 2005).
            for (int bubble = 0; bubble < 4; ++bubble) {
                const Random own = random.with(bubble);
                partials.push_back({scaled(cue.level, Fixed::ratio(1, 4)), own.between(250, 900), 30,
                                    own.with(0).below(200), false, 15});
            }
            break;
    }
    return partials;
}

Voice::Voice(const Partial& partial, Random random)
    : noise_(random, std::max(partial.hz / 12, lowest_hz), std::clamp(partial.hz, 2 * lowest_hz, highest_hz)),
      is_noise_(partial.is_noise),
      pan_(partial.level.pan),
      delay_samples_(partial.delay_ms * samples_per_ms),
      amplitude_(partial.hz > highest_hz ? 0 : std::int64_t{partial.level.loudness.raw} << 14),
      kept_per_sample_((1 << 30) - (1 << 30) / (std::max(partial.decay_ms, 1) * samples_per_ms)),
      step_((std::int64_t{partial.hz} << 32) / sample_rate),
      step_change_(step_ * partial.glide_percent / 100 / (std::max(partial.decay_ms, 1) * samples_per_ms)) {}

std::int64_t Voice::next() {
    if (delay_samples_-- > 0) return 0;
    amplitude_ = amplitude_ * kept_per_sample_ >> 30;
    step_ += step_change_;
    phase_ += static_cast<std::uint32_t>(step_);
    return (is_noise_ ? noise_.next() : fine_sin(phase_) >> 14) * amplitude_ / (1 << 30);
}

}  // namespace retick::sound
