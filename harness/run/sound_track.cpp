#include "harness/run/sound_track.hpp"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <utility>

#include "harness/scenario/camera_motion.hpp"
#include "harness/sound/ear.hpp"
#include "harness/sound/synthesiser.hpp"

namespace retick {
namespace {

/// Two channels of 16 bits.
constexpr std::int64_t bytes_per_sample = 4;

void write_wav_header(AtomicFile& file, std::int64_t samples) {
    constexpr std::uint32_t header_rest = 36;
    if (samples > (UINT32_MAX - header_rest) / bytes_per_sample)
        throw InputError("a sound track lasts at most 6 hours; raise --fps, list fewer ticks, or give --silent");
    const auto bytes = static_cast<std::uint32_t>(samples * bytes_per_sample);
    const auto write_words = [&](std::initializer_list<std::uint32_t> words) {
        file.write(std::as_bytes(std::span(words)));
    };
    file.write("RIFF");
    write_words({header_rest + bytes});
    file.write("WAVEfmt ");
    // The size of this part; PCM in 2 channels; samples and bytes a second; the bytes of a sample, and 16 bits.
    write_words(
        {16, 1 | 2 << 16, sound::sample_rate, sound::sample_rate * bytes_per_sample, bytes_per_sample | 16 << 16});
    file.write("data");
    write_words({bytes});
}

}  // namespace

void write_sound_track(const Path& path, const Source& source, SessionOptions options, const Sequence& sequence,
                       Decimal fps) {
    const FrameTimes& times = sequence.ticks;
    // The sample at which the film shows a time in ticks.
    const auto sample_at = [&](Decimal tick) {
        const Int128 frames = Int128{(tick - times.first).billionths()} * Decimal::unit / times.step.billionths();
        return static_cast<std::int64_t>(frames * sound::sample_rate / fps.billionths());
    };
    const std::int64_t total =
        multiply_divide(times.count() * sound::sample_rate, Decimal::unit, static_cast<std::int64_t>(fps.billionths()));
    AtomicFile file(path);
    write_wav_header(file, total);

    // The frames' session tells of these.
    options.on_notice = {};
    Session session(source, std::move(options));
    sound::Ear ear(session.simulation());
    const Decimal pace = std::min(times.step, Decimal(10'000)) * fps / Decimal(ticks_per_second);
    sound::Synthesiser synthesiser(std::min(pace, Decimal(1)).fixed());
    const std::int64_t first = tick_of(times.first);
    const std::int64_t last = tick_of(times.last);
    Camera camera;
    if (times.first.is_whole() && first > source.first_tick()) {
        // What happens in a tick is heard only by an ear that has listened to the one before.
        session.seek(first - 1);
        ear.listen(camera);
    }
    session.seek(first);
    std::int64_t frame = 0;
    std::int64_t written = 0;
    for (std::int64_t tick = first; tick <= last; ++tick) {
        if (tick > first) session.advance();
        // Only the ticks of frames are sure to have a camera.
        if (frame < times.count() && tick_of(times[frame]) == tick)
            camera = camera_in(sequence.frame_at(tick), session.simulation().view());
        while (frame < times.count() && tick_of(times[frame]) <= tick) ++frame;
        const std::int64_t end = tick == last ? total : sample_at(Decimal(tick + 1));
        sound::Samples samples;
        synthesiser.play(ear.listen(camera), end - std::exchange(written, end), samples);
        file.write(std::as_bytes(std::span(samples)));
    }
    file.commit();
}

}  // namespace retick
