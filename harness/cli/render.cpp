#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "harness/scenario/frames.hpp"
#include "sim/data/text.hpp"
#include "sim/data/toml.hpp"

namespace retick {
namespace {

/// The camera that follows a replay's own track.
constexpr std::string_view player_camera = "player";

std::vector<Frame> known_cameras(const Arguments& arguments, const Scenario& scenario) {
    const std::optional<std::string> file = arguments.text("--cameras");
    if (!file) return scenario.frames;
    std::vector<Frame> frames = parse_frames(parse_toml(read_text(*file), Origin(*file))["frame"], ticks_max);
    if (frames.empty())
        throw InputError("there is no [[frame]] table in this file; write one as in a scenario", Origin(*file));
    return frames;
}

Value look_keys(const Arguments& arguments) {
    Value keys = Value::table();
    if (const auto style = arguments.text("--style")) keys.set("style", *style);
    if (const auto view = arguments.text("--view")) keys.set("view", *view);
    const std::vector<std::string> off = arguments.texts("--off");
    if (!off.empty()) keys.set("off", Value::list({off.begin(), off.end()}));
    return keys;
}

/// The camera that is named, or else the first, with the command line's changes.
Frame chosen_camera(const Arguments& arguments, const Scenario& scenario, const RecordedTick* recorded) {
    std::vector<Frame> frames = known_cameras(arguments, scenario);
    if (recorded != nullptr && !recorded->camera.is_none()) {
        frames.push_back({.name = std::string(player_camera), .look = recorded->camera});
    }
    Frame frame{.name = arguments.has("--eye") ? "camera" : "overview"};
    if (const auto name = arguments.text("--camera")) {
        std::vector<std::string> names;
        for (const Frame& known : frames) names.push_back(known.name);
        const auto found = std::ranges::find(frames, *name, &Frame::name);
        if (found == frames.end())
            throw InputError(fmt::format("no camera is named \"{}\"; {}", *name, suggestion(*name, names)));
        frame = *found;
    } else if (!frames.empty() && !arguments.has("--eye")) {
        frame = frames.front();
    }
    const auto fov = arguments.number("--fov", 0, 180);
    const auto quality = arguments.text("--quality");
    frame.look.merge(Value::table({{"eye", arguments.numbers("--eye", ',', 3)},
                                   {"look_at", arguments.numbers("--look-at", ',', 3)},
                                   {"fov", fov ? Value(*fov) : Value()},
                                   {"size", arguments.numbers("--size", 'x', 2)},
                                   {"quality", quality ? Value(*quality) : Value()}}));
    frame.look.merge(look_keys(arguments));
    frame.look = check_look(frame.look);
    return frame;
}

Outcome render(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Source source = Source::open(*arguments.text("SOURCE"), *invocation.systems);
    const TickRange ticks = TickRange::parse(*arguments.text("--ticks"));
    source.require_tick(ticks.first);
    source.require_tick(ticks.last);
    const Shard shard = arguments.shard();
    const auto camera_at = [&](std::int64_t tick) {
        const Replay* replay = source.replay();
        return chosen_camera(arguments, source.scenario(), replay != nullptr ? &*replay->read_from(tick) : nullptr);
    };
    Frame frame = camera_at(ticks.first);
    const Path out = *arguments.text("--out");
    Session session(source, invocation.session);
    session.require_faults_to_fit();
    Renderer renderer(invocation.device);
    RenderSettings settings = render_settings_of(frame);
    settings.layers = arguments.has("--layers");

    const View view = session.simulation().view();
    const std::int64_t begin = shard.begin(ticks.count());
    const std::int64_t end = shard.end(ticks.count());
    Progress progress(invocation.console, frame.name, end - begin);
    Json frames = Json::list();
    for (std::int64_t index = begin; index < end; ++index) {
        // Only a tick that has just run tells which chunks were awake.
        if (settings.look.view == "awake" && ticks[index] > source.first_tick()) {
            session.seek(ticks[index] - 1);
            session.advance();
        }
        session.seek(ticks[index]);
        if (frame.name == player_camera) frame = camera_at(ticks[index]);
        const Image image = renderer.render(view, camera_of(frame, view.world().size), settings);
        const Path path = out / frame_file_name(frame.name, ticks[index]);
        write_file(path, encode_png(image));
        for (const Layer& layer : renderer.layers())
            write_file(Path(path).replace_extension(fmt::format("{}.png", layer.name)), encode_png(layer.image));
        frames.append(
            Json::object({{"tick", ticks[index]}, {"path", path.string()}, {"pixel_hash", hex(pixel_hash(image))}}));
        invocation.console.say(path.string());
        progress.update(index + 1 - begin);
    }
    return {Json::object({{"device", renderer.device().name}, {"frames", frames}})};
}

}  // namespace

CliCommand render_command() {
    return {
        .name = "render",
        .about = "Render frames as PNG files",
        .options = {source_option,
                    {"--ticks", "T|FROM:TO[:STEP]", "The ticks to render", CliOption::Count::required},
                    {"--out", "DIR", "Where the frames go, as CAMERA_000123.png", CliOption::Count::required},
                    {"--camera", "NAME", "One of the cameras (default: the first, or else an overview)"},
                    {"--cameras", "FILE.toml", "Take the [[frame]] tables from this file"},
                    {"--eye", "X,Y,Z", "Where the camera is, in voxels"},
                    {"--look-at", "X,Y,Z", "What it points at"},
                    {"--fov", "DEGREES", "The vertical field of view"},
                    {"--size", "WxH", "In pixels"},
                    {"--quality", "NAME", "draft, golden, fine or high"},
                    {"--style", "NAME", "natural or sandbox"},
                    {"--view", "NAME", "A debug view: heat, flow, stress, awake, or a grid as FIELD[:COLUMN]"},
                    {"--off", "EFFECT", "Leave an effect out; may be repeated", CliOption::Count::any},
                    {"--layers", "", "Also write depth, normal, material and motion images"},
                    shard_option},
        .examples =
            "  retick render scenarios/trench.toml --ticks 0:600:60 --out frames\n"
            "  retick render bug.rtk --ticks 412 --eye -20,-30,60 --look-at 80,24,8 --size 1920x1080 --out .",
        .run = render,
    };
}

}  // namespace retick
