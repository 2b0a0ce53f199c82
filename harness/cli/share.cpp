#include "harness/report/share.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/cli/trim.hpp"
#include "harness/io/quoting.hpp"

namespace retick {
namespace {

constexpr std::int64_t shared_frames_max = 1000;

/// A step chooses the frames. Without one they are spread evenly, with as many again for the ticks of notes.
std::vector<std::int64_t> ticks_to_draw(const Arguments& arguments, const Replay& replay,
                                        std::optional<TickRange> range) {
    std::set<std::int64_t> ticks;
    if (range && range->step > 1 && !arguments.has("--frames")) {
        if (range->count() > shared_frames_max)
            throw InputError(fmt::format("a page holds at most {} frames; give a larger step", shared_frames_max));
        for (std::int64_t index = 0; index < range->count(); ++index)
            ticks.insert(std::min((*range)[index], replay.last_tick()));
        return {ticks.begin(), ticks.end()};
    }
    const std::int64_t count = arguments.integer("--frames", 0, shared_frames_max).value_or(30);
    const std::int64_t span = replay.last_tick() - replay.first_tick();
    for (std::int64_t index = 0; index < count; ++index)
        ticks.insert(replay.last_tick() - span * index / std::max<std::int64_t>(count - 1, 1));
    for (const Note& note : replay.readable_notes()) {
        if (std::ssize(ticks) < 2 * count) ticks.insert(std::clamp(note.tick, replay.first_tick(), replay.last_tick()));
    }
    return {ticks.begin(), ticks.end()};
}

Int3 shared_frame_size(const Arguments& arguments) {
    constexpr int side_max = 4096;
    const Int3 size = arguments.has("--size") ? arguments.numbers("--size", 'x', 2).point() : Int3{640, 360};
    if (std::min(size.x, size.y) < 1 || std::max(size.x, size.y) > side_max)
        throw InputError(fmt::format("--size is out of range; give each side from 1 to {}", side_max));
    return size;
}

Outcome run_share(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    refuse_faults(invocation, "share shows a replay as it was recorded");
    const Path out = output_path(arguments, ".html", "REPLAY");
    Replay replay(*arguments.text("REPLAY"));
    ShareOptions options{.name = replay.path().stem().string() + ".rtk", .size = shared_frame_size(arguments)};
    AtomicFile file(out);
    const TemporaryFolder folder;
    std::optional<TickRange> range;
    if (const auto ticks = arguments.text("--ticks")) {
        // What lies outside the range is not given away.
        range = TickRange::parse(*ticks);
        write_trimmed(invocation, replay, {range->first, range->last}, folder / options.name);
        replay = Replay(folder / options.name);
    }
    replay.require_tick(replay.first_tick());
    options.frame_ticks = ticks_to_draw(arguments, replay, range);
    const SharedPage page = share_page(replay, *invocation.subjects(), options, invocation.console);
    file.write(page.html);
    file.commit();
    for (const std::string& warning : page.warnings)
        invocation.console.warn(warning, Origin(*arguments.text("REPLAY")));
    invocation.console.say(fmt::format("{}  ticks {} to {}, {}, {:.1f} MB", out.string(), replay.first_tick(),
                                       replay.last_tick(), counted(std::ssize(page.frame_ticks), "frame"),
                                       static_cast<double>(page.html.size()) / 1e6));
    return {Json::object({{"path", out.string()},
                          {"first_tick", replay.first_tick()},
                          {"ticks", replay.last_tick()},
                          {"complete", replay.complete()},
                          {"frames", page.frame_ticks},
                          {"bytes", page.html.size()}})};
}

}  // namespace

CliCommand share_command() {
    return {
        .name = "share",
        .about = "Make one HTML page of a replay, for someone who has no Retick",
        .options = {replay_option,
                    {"--out", "FILE.html", "The page", CliOption::Count::required},
                    {"--ticks", "FROM:TO[:STEP]", "Show and include only these ticks, with a frame at each STEP"},
                    {"--frames", "N", "Spread N frames over the ticks, and add one for each note (default: 30)"},
                    {"--size", "WxH", "Of the frames (default: 640x360)"}},
        .examples =
            "  retick share bug.rtk --out bug.html\n  retick share soak.rtk --ticks 8400:9100:10 --out bug.html",
        .run = run_share,
    };
}

}  // namespace retick
