#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/lockstep_options.hpp"
#include "harness/cli/lockstep_outcome.hpp"
#include "harness/viewer/shared_game.hpp"
#include "harness/viewer/solo_game.hpp"
#include "harness/viewer/window.hpp"

namespace retick {
namespace {

using viewer::Viewer;

constexpr Int3 default_window_size{1280, 720};
constexpr int window_side_max = 8192;

void require_one_way_to_play(const Arguments& arguments) {
    const bool joins = arguments.has("--join");
    if (joins == arguments.has("SOURCE")) throw InputError("give either a SOURCE to play, or --join HOST:PORT");
    if (joins && arguments.has("--host")) throw InputError("--host needs a SOURCE, and no --join");
    if (arguments.has("--resume") && arguments.has("--watch")) throw InputError("give --resume or --watch, not both");
    for (const CliOption& option : hosting_options) {
        if (arguments.has(option.name) && !arguments.has("--host"))
            throw InputError(fmt::format("{} is for hosting; add --host", option.name));
    }
    for (const CliOption& option : peer_options) {
        if (arguments.has(option.name) && !arguments.has("--host") && !joins)
            throw InputError(fmt::format("{} is for a shared game; add --host or --join", option.name));
    }
}

Int3 window_size(const Arguments& arguments) {
    const Int3 size = arguments.has("--size") ? arguments.numbers("--size", 'x', 2).point() : default_window_size;
    if (std::min(size.x, size.y) < 1 || std::max(size.x, size.y) > window_side_max)
        throw InputError(fmt::format("--size is out of range; give each side from 1 to {}", window_side_max));
    return size;
}

viewer::ViewerOptions viewer_options(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    viewer::ViewerOptions options{.session = invocation.session,
                                  .recording = record_options(arguments),
                                  .author = arguments.text("--author").value_or("")};
    if (const auto record = arguments.text("--record")) {
        std::error_code missing;
        if (std::filesystem::equivalent(*record, arguments.text("SOURCE").value_or(""), missing))
            throw InputError("--record names the source itself; choose another file");
        options.record = *record;
    }
    return options;
}

std::optional<LockstepOptions> sharing_options(const Invocation& invocation) {
    if (const auto address = invocation.arguments.text("--join")) return join_options(invocation, *address);
    return invocation.arguments.has("--host") ? std::optional(host_options(invocation)) : std::nullopt;
}

bool resumes(const Arguments& arguments, const Source& source) {
    if (source.replay() == nullptr || arguments.has("--watch")) return false;
    return arguments.has("--resume") || !source.replay()->header().saved.is_none();
}

/// A shared game begins where a scenario does, or where a game that is resumed had come to.
Scenario scenario_to_host(const Invocation& invocation, const Source& source) {
    if (!resumes(invocation.arguments, source)) return source.whole_scenario();
    viewer::Timeline timeline(source, {.run = invocation.session.run});
    timeline.scrub_to(timeline.last_tick());
    return timeline.branch().scenario;
}

Json list_written(const Console& console, const std::string& verb, const std::vector<Path>& paths) {
    Json list = Json::list();
    for (const Path& path : paths) {
        console.say(verb + " " + path.string());
        list.append(path.string());
    }
    return list;
}

/// Hosts the source, or joins if there is none.
std::unique_ptr<Lockstep> share(const Invocation& invocation, LockstepOptions options,
                                const std::optional<Source>& source, Viewer& viewer) {
    options.real_time = true;
    options.session = viewer.session_options();
    options.record = viewer.name_recording(source ? source->scenario().name : "joined");
    options.on_event = [&viewer, print = options.on_event](const std::string& event) {
        viewer.tell(event);
        if (print) print(event);
    };
    if (!source) return Lockstep::join(*invocation.systems, options);
    return Lockstep::host(*source, peers_wanted(invocation.arguments), options);
}

Outcome play(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    require_one_way_to_play(arguments);
    viewer::check_tool_commands(*invocation.systems);
    const Int3 size = window_size(arguments);
    const std::optional<Decimal> percent = arguments.number("--resolution", 1, 100);
    const std::optional<LockstepOptions> sharing = sharing_options(invocation);
    std::optional<Source> source;
    if (const auto path = arguments.text("SOURCE")) {
        if (is_replay(*path) && !game_of(Replay(*path).header()).empty()) {
            throw InputError(
                "the viewer shows only the voxel world; see a game's replay with `retick share` and --program",
                Origin(*path));
        }
        source = Source::open(*path, *invocation.systems, {arguments.texts("--set")});
    }
    if (source && sharing)
        source = Source(viewer::open_ended(scenario_to_host(invocation, *source)), *invocation.systems);
    std::unique_ptr<Lockstep> lockstep;
    Viewer viewer(viewer_options(invocation));

    // Both come before the game, so that a machine which lacks one is left with no recording and no peers.
    const std::unique_ptr<viewer::Window> window = viewer::Window::open(size.x, size.y);
    Renderer renderer(invocation.device);
    if (sharing) {
        lockstep = share(invocation, *sharing, source, viewer);
        viewer.open(std::make_unique<viewer::SharedGame>(*lockstep));
    } else if (resumes(arguments, *source)) {
        viewer.resume(std::move(*source));
    } else {
        viewer.open(std::move(*source));
    }
    viewer::Painter painter(renderer,
                            percent ? viewer::Resolution(viewer::double_of(*percent) / 100) : viewer::Resolution());
    window->show(viewer, painter);
    viewer.finish();
    Outcome outcome =
        lockstep ? lockstep_outcome(invocation.console, *lockstep)
                 : Outcome{Json::object({{"replays", list_written(invocation.console, "recorded", viewer.recordings())},
                                         {"tick", viewer.status().tick},
                                         {"hash", viewer.status().hash}})};
    outcome.json.set("saves", list_written(invocation.console, "saved", viewer.saves()));
    outcome.json.set("reports", list_written(invocation.console, "reported", viewer.reports()));
    return outcome;
}

}  // namespace

CliCommand play_command() {
    CliCommand command{
        .name = "play",
        .about = "Play a scenario in a window and record it, or watch a replay",
        .options = {{"SOURCE", "", "A scenario (.toml) or a saved game to play, or a replay (.rtk) to watch"},
                    {"--resume", "", "Play on from the end of a replay, as from a saved game"},
                    {"--watch", "", "Watch a saved game"},
                    {"--record", "FILE.rtk",
                     "Where the recording goes, unless a file is there (default: the first free NAME-N.rtk)"},
                    keyframes_option,
                    {"--set", "KEY=VALUE", "Change a key of the scenario", CliOption::Count::any},
                    {"--author", "NAME", "Who writes the notes"},
                    {"--size", "WxH", "Of the window (default: 1280x720)"},
                    {"--resolution", "PERCENT", "Always render this share of its width (default: what keeps up)"},
                    {"--host", "", "Let others join"},
                    {"--join", "HOST:PORT", "Join a game, in place of a SOURCE"}},
        .examples =
            "  retick play scenarios/trench.toml\n"
            "  retick play bug.rtk\n"
            "  retick play trench-save-1.rtk\n"
            "  retick play scenarios/trench.toml --host --port 7777\n"
            "  retick play --join 127.0.0.1:7777",
        .run = play,
    };
    command.options.insert(command.options.end(), hosting_options.begin(), hosting_options.end());
    command.options.insert(command.options.end(), peer_options.begin(), peer_options.end());
    return command;
}

}  // namespace retick
