#include "harness/film/sequence.hpp"

#include <fmt/core.h>

#include <set>

#include "harness/film/frame_store.hpp"
#include "harness/scenario/camera_motion.hpp"
#include "harness/scenario/frames.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

std::uint64_t digest_of(std::string_view text) {
    return digest_bytes(std::as_bytes(std::span(text)));
}

/// What all frames depend on. The program itself counts, as a developer changes the renderer before its version.
std::uint64_t digest_of_rules(const Config& config) {
    const Value rules = Value::list({config.seed, config.world, config.systems, config.settings, config.data});
    return mix(digest_of(rules.to_string())) + digest_bytes(read_file("/proc/self/exe"));
}

/// The drafts that a killed render left of these frames. Other shards may be writing theirs.
void remove_drafts(const Path& folder, const std::vector<RenderedFrame>& frames) {
    std::set<std::string> stems;
    for (const RenderedFrame& frame : frames) stems.insert("." + frame.path.stem().string());
    std::error_code absent;
    for (const Path& path : std::set<Path>(fs::directory_iterator(folder, absent), {})) {
        const std::string name = path.filename().string();
        if (name.ends_with(".part") && stems.contains(name.substr(0, name.find('.', name.rfind('_')))))
            fs::remove(path);
    }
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
            digest_of(fmt::format("{} {} {} {} {}", rules, session.simulation().hash().sums().hash, tick,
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
    remove_drafts(sequence.folder, frames);
    then(frames);
    store.finish();
    return frames;
}

}  // namespace retick
