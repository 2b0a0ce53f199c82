#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/game/floats.hpp"
#include "harness/game/wire.hpp"
#include "harness/io/quoting.hpp"
#include "harness/report/summary.hpp"
#include "harness/run/differences.hpp"
#include "harness/run/playback.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr int default_cells_per_field = 8;

/// One of the two sources. A replay's hashes are read from its file, and any others are simulated.
class Side {
public:
    Side(const Path& path, const SystemList& systems, const SessionOptions& options)
        : playback_(path, systems, options), recorded_(options.faults.empty() ? playback_.replay() : nullptr) {}

    Playback& playback() { return playback_; }

    TickDigest digest(std::int64_t tick) {
        if (recorded_ == nullptr) return TickDigest::of(playback_.at(tick));
        if (!reader_ || (*reader_)->tick + 1 != tick || !reader_->next()) reader_ = recorded_->read_from(tick);
        return (*reader_)->digest;
    }

    std::vector<FieldInfo> fields() { return recorded_ != nullptr ? recorded_->header().fields : playback_.fields(); }

    /// Known only for a game's replay.
    std::string float_mode() const { return recorded_ != nullptr ? recorded_float_mode(recorded_->header()) : ""; }

    /// Null when the replay's state at that tick is neither stored nor what simulating gives.
    const StateHash* state(std::int64_t tick) {
        if (recorded_ == nullptr || next_keyframe(tick) == tick) return &playback_.at(tick);
        try {
            const StateHash& hash = playback_.at(tick);
            return hash.sums() == digest(tick).sums ? &hash : nullptr;
        } catch (const InputError&) {
            return nullptr;  // today's rules refuse it
        }
    }

    std::optional<std::int64_t> next_keyframe(std::int64_t tick) const {
        const std::optional<Keyframe> keyframe = recorded_ != nullptr ? recorded_->keyframe_from(tick) : std::nullopt;
        return keyframe ? std::optional(keyframe->tick) : std::nullopt;
    }

private:
    Playback playback_;
    const Replay* recorded_;
    std::optional<TickReader> reader_;
};

TickRange ticks_in_common(const Playback& a, const Playback& b) {
    const TickRange ticks{std::max(a.first_tick(), b.first_tick()), std::min(a.last_tick(), b.last_tick())};
    if (ticks.first <= ticks.last) return ticks;
    throw InputError(fmt::format("the two have no tick in common: A has {} to {}, and B has {} to {}", a.first_tick(),
                                 a.last_tick(), b.first_tick(), b.last_tick()));
}

std::optional<std::int64_t> first_difference(Side& a, Side& b, TickRange ticks, const Console& console) {
    Progress progress(console, "diff", ticks.count());
    for (std::int64_t tick = ticks.first; tick <= ticks.last; ++tick) {
        if (a.digest(tick).sums != b.digest(tick).sums) return tick;
        progress.update(tick - ticks.first);
    }
    return std::nullopt;
}

struct Cells {
    std::optional<std::int64_t> tick;
    std::vector<FieldDifference> differences;
};

/// At the tick itself if both states can be had, and otherwise at the first keyframe where they can.
Cells differing_cells(Side& a, Side& b, std::int64_t tick, std::int64_t last, std::size_t limit) {
    while (tick <= last) {
        const StateHash* ours = a.state(tick);
        const StateHash* theirs = ours != nullptr ? b.state(tick) : nullptr;
        if (theirs != nullptr) return {tick, diff(*ours, *theirs, limit)};
        tick = (ours == nullptr ? a : b).next_keyframe(tick).value_or(last + 1);
    }
    return {};
}

std::string when_compared(const Cells& cells, std::int64_t tick) {
    if (!cells.tick) return "unknown: simulating does not give the recorded state, and no keyframe follows";
    if (*cells.tick == tick) return "these differ in that tick";
    return fmt::format("at the keyframe of tick {}, as simulating does not give the recorded state", *cells.tick);
}

Outcome report_difference(const Invocation& invocation, Side& a, Side& b, std::int64_t tick, std::int64_t last) {
    const Console& console = invocation.console;
    const TickDigest ours = a.digest(tick);
    const TickDigest theirs = b.digest(tick);
    const std::vector<std::string> fields = differing_fields(a.fields(), ours, b.fields(), theirs);
    const std::optional<Region> region = differing_region(ours.sums, theirs.sums);
    const std::int64_t limit = invocation.arguments.integer("--cells", 1, 1'000'000).value_or(default_cells_per_field);
    const Cells cells = differing_cells(a, b, tick, last, limit);

    std::vector<std::pair<std::string, std::string>> lines{{"fields", join(fields)}};
    if (region) lines.emplace_back("place", describe_region(*region));
    lines.emplace_back("cells", when_compared(cells, tick));
    for (const std::string& text : describe_cells(cells.differences, "in A", "in B")) lines.emplace_back("", text);
    const std::optional<std::string> floats = float_mode_note(a.float_mode(), b.float_mode(), "A", "B");
    if (floats) lines.emplace_back("floats", *floats);
    console.fail(fmt::format("A and B differ {} {}{}", invocation.arguments.has("--tick") ? "at" : "from",
                             tick_and_time(tick), detail_lines(lines)));
    return {Json::object({{"tick", tick},
                          {"fields", fields},
                          {"place", region ? region_json(*region) : Json()},
                          {"floats", floats},
                          {"cells_tick", cells.tick},
                          {"cells", cells_json(cells.differences)}}),
            ExitCode::failure};
}

Outcome run_diff(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    // Notices are left out: that a replay departs from a simulation is the finding here, and no warning.
    Side a(*arguments.text("A"), *invocation.systems,
           {.run = invocation.session.run, .games = invocation.session.games});
    Side b(*arguments.text("B"), *invocation.systems,
           {.run = invocation.session.run, .faults = invocation.session.faults, .games = invocation.session.games});
    const TickRange common = ticks_in_common(a.playback(), b.playback());
    TickRange ticks = common;
    if (const auto tick = arguments.integer("--tick", 0, ticks_max)) {
        a.playback().require_tick(*tick);
        b.playback().require_tick(*tick);
        ticks = {*tick, *tick};
    }
    if (const auto tick = first_difference(a, b, ticks, invocation.console)) {
        return report_difference(invocation, a, b, *tick, common.last);
    }
    for (Side* side : {&a, &b}) {
        const Replay* replay = side->playback().replay();
        if (replay != nullptr && !arguments.has("--tick")) replay->require_sound_end();
    }
    invocation.console.say(fmt::format("no difference in ticks {} to {}", ticks.first, ticks.last));
    if (!arguments.has("--tick") && a.playback().last_tick() != b.playback().last_tick()) {
        invocation.console.warn(
            fmt::format("A ends at tick {}, and B at tick {}", a.playback().last_tick(), b.playback().last_tick()));
    }
    return {Json::object({{"tick", Json()}, {"fields", Json()}, {"ticks_compared", ticks.count()}})};
}

}  // namespace

CliCommand diff_command() {
    return {
        .name = "diff",
        .about = "Find the first tick at which two sources differ, and the cells",
        .options = {{"A", "", source_option.about, CliOption::Count::required},
                    {"B", "", "Another. A --fault is planted in this one only", CliOption::Count::required},
                    {"--tick", "T", "Compare only this tick"},
                    {"--cells", "N", "Show up to N values of each field (default: 8)"}},
        .examples = "  retick diff host.rtk guest.rtk\n  retick diff bug.rtk scenarios/trench.toml --tick 600",
        .run = run_diff,
    };
}

}  // namespace retick
