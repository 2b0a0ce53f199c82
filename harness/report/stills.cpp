#include "harness/report/stills.hpp"

#include <stb_image_write.h>

#include "harness/scenario/frames.hpp"

namespace retick {
namespace {

Bytes encode_jpeg(const Image& image) {
    constexpr int quality_percent = 85;
    const auto append = [](void* file, void* data, int size) {
        const auto* first = static_cast<const std::byte*>(data);
        static_cast<Bytes*>(file)->insert(static_cast<Bytes*>(file)->end(), first, first + size);
    };
    Bytes file;
    stbi_write_jpg_to_func(append, &file, image.width, image.height, 3, image.rgb.data(), quality_percent);
    return file;
}

}  // namespace

void skip_to(Subject& subject, const Replay& replay, std::int64_t tick) {
    if (const Keyframe keyframe = replay.keyframe_for(tick);
        keyframe.tick >= subject.next_tick() && !subject.cannot(Ability::load))
        subject.load(keyframe);
    while (subject.next_tick() <= tick) subject.advance();
}

Bytes still_of(Subject& subject, const Replay& replay, Int3 size) {
    const std::vector<Frame>& frames = subject.scenario().frames;
    Value look = frames.empty() ? Value::table() : frames.front().look;
    // The camera of a tick is recorded before it runs, so the first has none.
    const std::int64_t seen_at = std::min(std::max(subject.tick(), replay.first_tick() + 1), replay.last_tick());
    if (const Value camera = replay.read_from(seen_at)->camera; !camera.is_none()) {
        look.take("path");
        look.take("follow");
        look.merge(camera);
    }
    look.set("size", Value::list({size.x, size.y}));
    look.set("quality", "draft");
    // A game tells its pictures apart by name.
    const std::string name = frames.empty() ? default_game_frame().name : frames.front().name;
    return encode_jpeg(subject.draw({.name = name, .look = check_look(look)}));
}

}  // namespace retick
