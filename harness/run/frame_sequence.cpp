#include "harness/run/frame_sequence.hpp"

#include <fmt/core.h>

#include "harness/film/frame_store.hpp"
#include "harness/io/draft.hpp"
#include "harness/scenario/camera_motion.hpp"
#include "harness/scenario/frames.hpp"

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

void go_to(Session& session, std::int64_t tick, const RenderSettings& settings) {
    // Only a tick that has just run tells which chunks were awake.
    if (settings.look.view == "awake" && tick > session.source().first_tick()) {
        session.seek(tick - 1);
        session.advance();
    }
    session.seek(tick);
}

std::vector<FrameStore::File> render_files(Renderer& renderer, const View& view, const Frame& frame,
                                           RenderSettings settings) {
    const Int3 size = view.world().size;
    const Camera camera = camera_in(frame, view);
    if (settings.layers && frame.look.has("path")) {
        const Camera now = camera_on_path(frame, size, view.number());
        Camera& before = settings.camera_before.emplace(camera_on_path(frame, size, view.number() - 1));
        before.eye += camera.eye - now.eye;
        before.look_at += camera.look_at - now.look_at;
    }
    const Path name = frame_file_name(frame.name, view.number());
    std::vector<FrameStore::File> files;
    files.push_back({name.string(), renderer.render(view, camera, settings)});
    for (const Layer& layer : renderer.layers()) {
        files.push_back({Path(name).replace_extension(fmt::format("{}.png", layer.name)).string(), layer.image});
    }
    return files;
}

}  // namespace

std::vector<RenderedFrame> render_sequence(Session& session, Renderer& renderer, const Sequence& sequence,
                                           const Console& console,
                                           const std::function<void(const std::vector<RenderedFrame>&)>& then) {
    const TickRange& ticks = sequence.ticks;
    const std::string name = sequence.frame_at(ticks.first).name;
    const std::uint64_t rules = digest_of_rules(session.simulation().config());
    FrameStore store(sequence.folder, fmt::format("{}-{}-of-{}", name, sequence.shard.number, sequence.shard.of));
    const std::int64_t begin = sequence.shard.begin(ticks.count());
    const std::int64_t end = sequence.shard.end(ticks.count());

    std::vector<RenderedFrame> frames;
    for (Progress progress(console, name, end - begin); begin + std::ssize(frames) < end;
         progress.update(std::ssize(frames))) {
        const std::int64_t tick = ticks[begin + std::ssize(frames)];
        const Frame frame = sequence.frame_at(tick);
        RenderSettings settings = render_settings_of(frame);
        settings.layers = sequence.layers;
        go_to(session, tick, settings);

        const std::uint64_t key =
            digest_of_words(fmt::format("{} {} {} {} {}", rules, session.simulation().hash().sums().hash, tick,
                                        frame.look.to_string(), sequence.layers));
        const std::optional<std::uint64_t> found = store.find(key);
        RenderedFrame& rendered = frames.emplace_back(
            RenderedFrame{tick, sequence.folder / frame_file_name(name, tick), found.value_or(0), found.has_value()});
        if (found) continue;
        std::vector<FrameStore::File> files = render_files(renderer, session.simulation().view(), frame, settings);
        rendered.pixel_hash = pixel_hash(files.front().image);
        store.add(key, std::move(files));
    }
    store.flush();
    remove_stale_drafts(sequence.folder);
    then(frames);
    store.finish();
    return frames;
}

RenderedFrame render_image(Session& session, Renderer& renderer, const Sequence& sequence, const Path& path) {
    const std::int64_t tick = sequence.ticks.first;
    const Frame frame = sequence.frame_at(tick);
    RenderSettings settings = render_settings_of(frame);
    settings.layers = sequence.layers;
    AtomicFile file(path);
    go_to(session, tick, settings);
    const std::vector<FrameStore::File> files = render_files(renderer, session.simulation().view(), frame, settings);
    for (const FrameStore::File& layer : std::span(files).subspan(1)) {
        const std::string ending = Path(layer.name).stem().extension().string() + ".png";
        write_file(Path(path).replace_extension(ending), encode_png(layer.image), Link::replace);
    }
    file.write(encode_png(files.front().image));
    file.commit();
    return {tick, path, pixel_hash(files.front().image)};
}

}  // namespace retick
