#include "harness/run/frame_sequence.hpp"

#include <fmt/core.h>

#include <map>
#include <memory>

#include "harness/film/exr.hpp"
#include "harness/film/frame_store.hpp"
#include "harness/io/draft.hpp"
#include "harness/scenario/camera_motion.hpp"
#include "harness/scenario/frames.hpp"
#include "render/footage.hpp"

namespace retick {
namespace {

std::uint64_t digest_of_words(std::string_view text) {
    return digest_bytes(std::as_bytes(std::span(text)));
}

/// What all frames depend on. The program itself counts, as a developer changes the renderer before its version.
std::uint64_t digest_of_rules(const Config& config) {
    const Value rules = Value::list({config.seed, config.world, config.systems, config.settings, config.data});
    return mix(digest_of_words(rules.to_string())) + digest_bytes(read_file("/proc/self/exe"));
}

/// Where the camera was a tick ago, as far as its path goes.
Camera camera_a_tick_ago(const Frame& frame, const View& view, const Camera& camera) {
    const Int3 size = view.world().size;
    const Camera now = camera_on_path(frame, size, view.number());
    Camera before = camera_on_path(frame, size, view.number() - 1);
    before.eye += camera.eye - now.eye;
    before.look_at += camera.look_at - now.look_at;
    return before;
}

/// Takes a sequence's frames from a session.
class Shoot {
public:
    Shoot(Session& session, Renderer& renderer, const Sequence& sequence)
        : session_(&session),
          sequence_(&sequence),
          footage_(renderer, {session.source().first_tick(), session.source().last_tick()},
                   [this](std::int64_t tick) { return moment_at(tick); }) {}

    /// A digest of the states and the cameras that a frame shows.
    std::uint64_t key_of(Decimal time) {
        const Footage::Span span = footage_.span_of(time, film_at(time));
        // The session only goes forward, so a frame of several ticks needs their scenes made on the way.
        if (span.first == span.last) {
            if (!keys_.contains(span.first)) go_to(span.first);
        } else {
            footage_.hold(span);
        }
        keys_.erase(keys_.begin(), keys_.lower_bound(span.first));
        std::string text = fmt::format("{} {} {}", time.to_string(), sequence_->layers, sequence_->extension);
        for (std::int64_t tick = span.first; tick <= span.last; ++tick) text += keys_.at(tick);
        return digest_of_words(text);
    }

    Picture picture_at(Decimal time) { return footage_.take(time, film_at(time)); }

    /// `name` is that of the picture's own file.
    FrameStore::Files files_of(Decimal time, const Path& name) {
        const FilmSettings film = film_at(time);
        const auto picture = std::make_shared<const Picture>(footage_.take(time, film));
        FrameStore::Files frame{film.high_range ? pixel_hash(picture->light) : pixel_hash(picture->image)};
        frame.files.push_back({name.string(), [picture, is_exr = film.high_range] {
                                   return is_exr ? encode_exr(picture->light, picture->surfaces)
                                                 : encode_png(picture->image);
                               }});
        for (const Layer& layer : picture->layers) {
            frame.files.push_back({Path(name).replace_extension(fmt::format("{}.png", layer.name)).string(),
                                   [picture, &layer] { return encode_png(layer.image); }});
        }
        return frame;
    }

private:
    FilmSettings film_at(Decimal time) const {
        FilmSettings film = film_settings_of(sequence_->frame_at(tick_of(time)));
        film.high_range = sequence_->extension == ".exr";
        return film;
    }

    Frame go_to(std::int64_t tick) {
        Frame frame = sequence_->frame_at(tick);
        // Only a tick that has just run tells which chunks were awake.
        const bool is_there = session_->next_tick() == tick + 1;
        if (!is_there && render_settings_of(frame).look.view == "awake" && tick > session_->source().first_tick()) {
            session_->seek(tick - 1);
            session_->advance();
        }
        session_->seek(tick);
        keys_[tick] = fmt::format(" {} {}", session_->simulation().hash().sums().hash, frame.look.to_string());
        return frame;
    }

    Footage::Moment moment_at(std::int64_t tick) {
        const Frame frame = go_to(tick);
        const View view = session_->simulation().view();
        const Camera camera = camera_in(frame, view);
        RenderSettings settings = render_settings_of(frame);
        settings.layers = sequence_->layers;
        if (frame.look.has("path")) settings.camera_before = camera_a_tick_ago(frame, view, camera);
        return {view, camera, settings};
    }

    Session* session_;
    const Sequence* sequence_;
    Footage footage_;
    /// What each tick adds to the key of a frame that shows it.
    std::map<std::int64_t, std::string> keys_;
};

}  // namespace

std::vector<RenderedFrame> render_sequence(Session& session, Renderer& renderer, const Sequence& sequence,
                                           const Console& console,
                                           const std::function<void(const std::vector<RenderedFrame>&)>& then) {
    const FrameTimes& times = sequence.ticks;
    const std::string name = sequence.frame_at(tick_of(times.first)).name;
    const std::uint64_t rules = digest_of_rules(session.simulation().config());
    FrameStore store(sequence.folder, fmt::format("{}-{}-of-{}", name, sequence.shard.number, sequence.shard.of));
    const std::int64_t begin = sequence.shard.begin(times.count());
    const std::int64_t end = sequence.shard.end(times.count());

    Shoot shoot(session, renderer, sequence);
    std::vector<RenderedFrame> frames;
    for (Progress progress(console, name, end - begin); begin + std::ssize(frames) < end;
         progress.update(std::ssize(frames))) {
        const Decimal time = times[begin + std::ssize(frames)];
        const std::string file_name = frame_stem(name, time) + sequence.extension;
        const std::uint64_t key = mix(rules) + shoot.key_of(time);
        const std::optional<std::uint64_t> found = store.find(key);
        frames.push_back({time, sequence.folder / file_name, found.value_or(0), found.has_value()});
        if (found) continue;
        FrameStore::Files files = shoot.files_of(time, file_name);
        frames.back().pixel_hash = files.pixel_hash;
        store.add(key, std::move(files));
    }
    store.flush();
    remove_stale_drafts(sequence.folder);
    then(frames);
    store.finish();
    return frames;
}

RenderedFrame render_image(Session& session, Renderer& renderer, const Sequence& sequence, const Path& path) {
    AtomicFile file(path);
    const FrameStore::Files frame = Shoot(session, renderer, sequence).files_of(sequence.ticks.first, path);
    for (const FrameStore::File& layer : std::span(frame.files).subspan(1))
        write_file(layer.name, layer.encode(), Link::replace);
    file.write(frame.files.front().encode());
    file.commit();
    return {sequence.ticks.first, path, frame.pixel_hash};
}

Image render_golden_frame(Session& session, Renderer& renderer, const Frame& frame, std::int64_t tick) {
    const Sequence sequence{.frame_at = [&](std::int64_t /*tick*/) { return frame; }};
    return Shoot(session, renderer, sequence).picture_at(tick).image;
}

}  // namespace retick
