#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/game_commands.hpp"
#include "harness/film/video.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/run/frame_sequence.hpp"
#include "harness/run/sound_track.hpp"
#include "harness/scenario/frames.hpp"
#include "harness/scenario/key_case.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/data/toml.hpp"

namespace retick {
namespace {

/// The camera that follows a replay's own track.
constexpr std::string_view player_camera = "player";
constexpr int focus_max = 16000;

std::vector<Frame> known_cameras(const Arguments& arguments, const Scenario& scenario) {
    const std::optional<std::string> file = arguments.text("--cameras");
    if (!file) return scenario.frames;
    Value document = parse_toml(read_text(*file), Origin(*file));
    lower_keys(document);
    std::vector<Frame> frames = parse_frames(document["frame"], ticks_max);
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
    if (const auto aperture = arguments.number("--aperture", 0, FilmSettings::aperture_max))
        keys.set("aperture", *aperture);
    if (const auto focus = arguments.number("--focus", 1, focus_max)) keys.set("focus", *focus);
    if (const auto shutter = arguments.number("--shutter", 0, FilmSettings::shutter_max)) keys.set("shutter", *shutter);
    if (arguments.has("--alpha")) keys.set("alpha", true);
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
        const auto found = index_of_name(names, *name);
        if (!found) throw InputError(fmt::format("no camera is named \"{}\"; {}", *name, suggestion(*name, names)));
        frame = frames[*found];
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

bool is_one_image(const Path& out) {
    return extension_of(out) == ".png" || extension_of(out) == ".exr";
}

/// Of each frame's file.
std::string frame_extension(const Arguments& arguments, const Path& out) {
    const std::string implied = is_one_image(out) ? extension_of(out) : ".png";
    const std::optional<std::string> format = arguments.text("--format");
    std::string extension = format ? "." + lower_case(*format) : implied;
    if (extension != ".png" && extension != ".exr")
        throw InputError(fmt::format("--format takes png or exr, not \"{}\"", *format));
    if (extension != implied && (is_one_image(out) || is_video(out)))
        throw InputError(
            fmt::format("this name does not fit --format {}; leave that out, or give --out a folder", *format),
            Origin(out.string()));
    return extension;
}

/// A film's frames wait in a folder beside it, from which a render that was cut short goes on.
Sequence sequence_of(const Arguments& arguments, const Source& source) {
    const Path out = *arguments.text("--out");
    Sequence sequence{FrameTimes::parse(*arguments.text("--ticks")),
                      arguments.shard(),
                      out,
                      {},
                      arguments.has("--layers"),
                      frame_extension(arguments, out)};
    const std::int64_t first_tick = tick_of(sequence.ticks.first);
    source.require_tick(first_tick);
    source.require_tick(tick_of(sequence.ticks.last) + (sequence.ticks.last.is_whole() ? 0 : 1));
    const auto camera_at = [&arguments, &source](std::int64_t tick) {
        const Replay* replay = source.replay();
        return chosen_camera(arguments, source.scenario(), replay != nullptr ? &*replay->read_from(tick) : nullptr);
    };
    sequence.frame_at = [camera_at, first = camera_at(first_tick)](std::int64_t tick) {
        return first.name == player_camera ? camera_at(tick) : first;
    };
    require_format(out, {".png", ".exr", ".mp4", ".wav"});
    if (is_one_image(out) && (sequence.ticks.count() > 1 || arguments.has("--shard")))
        throw InputError("an image holds one tick; for a range or a shard, give --out a folder", Origin(out.string()));
    if (!is_video(out)) return sequence;
    if (arguments.has("--shard"))
        throw InputError(
            fmt::format("give each shard a folder as --out, then make the film with {} merge", program_word()));
    if (sequence.layers) throw InputError("a film has no place for --layers; give --out a folder");
    if (film_settings_of(sequence.frame_at(first_tick)).alpha)
        throw InputError("an .mp4 file has no alpha; leave that out, or give --out a folder");
    require_ffmpeg();
    sequence.folder += ".frames";
    return sequence;
}

Outcome run_render(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Source source = Source::open(*arguments.text("SOURCE"), *invocation.systems);
    const Path out = *arguments.text("--out");
    const Decimal fps = arguments.number(fps_option.name, fps_min, fps_max).value_or(ticks_per_second);
    const Sequence sequence = sequence_of(arguments, source);
    Session session(source, invocation.session);
    session.require_faults_to_fit();
    if (extension_of(out) == ".wav") {
        if (arguments.has("--shard")) throw InputError("a sound track is made whole; leave --shard out");
        if (arguments.has("--silent")) throw InputError("a .wav file is the sound alone; leave --silent out");
        write_sound_track(out, source, invocation.session, sequence, fps);
        invocation.console.say(out.string());
        return {Json::object({{"frames", Json::list()}, {"sound", out.string()}})};
    }
    Renderer renderer(invocation.device);
    std::optional<TemporaryFolder> scratch;
    const Path sound = is_video(out) && !arguments.has("--silent") ? scratch.emplace() / "sound.wav" : Path();
    if (!sound.empty()) write_sound_track(sound, source, invocation.session, sequence, fps);

    const auto make_film = [&](const std::vector<RenderedFrame>& frames) {
        if (!is_video(out)) return;
        std::vector<Path> files;
        files.reserve(frames.size());
        for (const RenderedFrame& frame : frames) files.push_back(frame.path);
        write_video(files, out, fps, sound);
        for (const Path& file : files) std::filesystem::remove(file);
    };
    Json frames = Json::list();
    for (const RenderedFrame& frame :
         is_one_image(out) ? std::vector{render_image(session, renderer, sequence, out)}
                           : render_sequence(session, renderer, sequence, invocation.console, make_film)) {
        const std::string path = (is_video(out) ? out : frame.path).string();
        Json entry = Json::object(
            {{"tick", frame.tick}, {"path", path}, {"pixel_hash", hex(frame.pixel_hash)}, {"reused", frame.reused}});
        // merge checks a shard's frames, and reads no EXR.
        if (sequence.extension == ".exr" && arguments.has("--shard"))
            entry.set("file_hash", hex(digest_bytes(read_file(frame.path))));
        frames.append(entry);
        if (!is_video(out)) invocation.console.say(path);
    }
    if (is_video(out)) {
        std::error_code not_empty;
        std::filesystem::remove(sequence.folder, not_empty);
        invocation.console.say(out.string());
    }
    return {Json::object({{"device", renderer.device().name}, {"frames", frames}})};
}

}  // namespace

CliCommand render_command() {
    return {
        .name = "render",
        .about = "Render frames as PNG or EXR files, or as a film",
        .options = {source_option,
                    {"--ticks", "T|FROM:TO[:STEP]", "The ticks to render; a fraction is a time between two",
                     CliOption::Count::required},
                    {"--out", "DIR|FILE.png|FILE.exr|FILE.mp4|FILE.wav",
                     "A folder for frames named CAMERA_000123.png, one image, a film, or its sound alone",
                     CliOption::Count::required},
                    {"--format", "png|exr", "Of the frames in a folder (default: png)"},
                    fps_option,
                    {"--silent", "", "Leave the sound out of a film"},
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
                    {"--aperture", "VOXELS", "The lens's diameter, for depth of field"},
                    {"--focus", "VOXELS", "The distance that is sharp (default: that of --look-at)"},
                    {"--shutter", "TICKS", "How long the shutter is open, for motion blur"},
                    {"--alpha", "", "Leave the sky and the backdrop clear"},
                    {"--layers", "", "Also write depth, normal, material and motion images"},
                    shard_option},
        .examples =
            "  retick render scenarios/trench.toml --ticks 0:600:60 --out frames\n"
            "  retick render bug.rtk --ticks 0:3600:2 --cameras flight.toml --out bug.mp4 --fps 30\n"
            "  retick render scenarios/tower.toml --ticks 30:60:0.25 --shutter 0.125 --aperture 2 --out slow.mp4\n"
            "  retick render bug.rtk --ticks 412 --eye -20,-30,60 --look-at 80,24,8 --size 1920x1080 --out bug.png",
        .run = [](const Invocation& invocation) { return (invocation.program ? render_game : run_render)(invocation); },
    };
}

}  // namespace retick
