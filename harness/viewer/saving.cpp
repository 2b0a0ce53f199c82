#include "harness/viewer/saving.hpp"

#include <algorithm>

#include "harness/replay/named_assets.hpp"
#include "harness/run/rewrite.hpp"
#include "harness/viewer/avatar.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::viewer {
namespace {

constexpr std::int64_t report_ticks = std::int64_t{60} * ticks_per_second;

std::unique_ptr<Recorder> copy_of(const Replay& replay, std::int64_t tick, const Path& path, ReplayHeader header,
                                  Publish publish) {
    header.scenario.set("ticks", ticks_max);
    header.scenario.take("expect");
    const Assets assets = assets_named_by(header.scenario, replay.assets());
    auto recorder = std::make_unique<Recorder>(path, std::move(header), assets, publish);
    try {
        recorder->copy_history(replay.path(), tick);
    } catch (const InputError&) {
        recorder->discard();
        throw;
    }
    return recorder;
}

/// For a tool that has no `abandon`: its `release`, if the last that a replay did with it was to hold something.
Value release_by_history(const Tool& tool, const Replay& replay, std::int64_t tick) {
    const auto fits = [](const Value& given, const Value& pattern) {
        return given["do"].text() == lower_case(pattern["do"].text()) &&
               std::ranges::all_of(pattern.keys(), [&](const std::string& key) { return given.has(key); });
    };
    Value held;
    replay.survey([&](const Input& input) {
        if (input.tick > tick) return;
        if (fits(input.command, tool.release)) held = {};
        if (fits(input.command, tool.command)) held = input.command;
    });
    if (held.is_none()) return {};
    Value values = Value::table();
    for (const std::string& key : tool.command.keys()) {
        if (is_placeholder(tool.command[key])) values.set(tool.command[key].text().substr(1), held[key]);
    }
    return filled_in(tool.release, values);
}

}  // namespace

std::unique_ptr<Recorder> continue_recording(const Replay& history, std::int64_t tick, const Path& path,
                                             const RecordOptions& options) {
    ReplayHeader header = history.header();
    header.saved = {};
    header.keyframe_ticks = options.keyframe_ticks;
    return copy_of(history, tick, path, std::move(header), options.publish);
}

void write_save(Game& game, const Path& recording, const std::vector<Value>& owed, std::string_view view,
                const Path& path) {
    Simulation& simulation = game.session()->simulation();
    const std::int64_t tick = simulation.tick();
    const auto entry = [](std::int64_t at, const Value& command) {
        return Value::table({{"tick", at}, {"command", command}});
    };
    Value inputs = Value::list();
    for (const Value& command : owed) inputs.append(entry(tick + 1, command));
    for (const Input& input : game.session()->source().scenario().inputs) {
        if (input.tick > tick) inputs.append(entry(input.tick, input.command));
    }
    const Replay replay(recording);
    ReplayHeader header = replay.header();
    header.saved = Value::table({{"inputs", inputs}, {"view", std::string(view)}});
    const std::unique_ptr<Recorder> recorder = copy_of(replay, tick, path, std::move(header), Publish::at_end);
    recorder->add_assets(assets_named_by(inputs, simulation.config().assets));
    for (const Note& note : replay.readable_notes()) recorder->note(note);
    recorder->keyframe(simulation.hash());
    recorder->finish();
}

std::vector<Input> inputs_after_save(const Replay& replay, Simulation& simulation) {
    std::vector<Input> inputs;
    if (replay.header().saved.is_none()) return inputs;
    for (const Value& entry : replay.header().saved["inputs"].items()) {
        inputs.push_back({.tick = entry["tick"].integer(),
                          .sequence = static_cast<std::uint32_t>(inputs.size()),
                          .command = simulation.check_command(entry["command"])});
    }
    std::ranges::stable_sort(inputs, {}, &Input::tick);
    return inputs;
}

void write_bug_report(const Path& replay, const SystemList& systems, const Note& mark, const Path& path) {
    if (!mark.picture.empty()) write_file(Path(path).replace_extension(".png"), mark.picture);
    const std::int64_t tick = mark.tick;
    Playback playback(replay, systems, {.run = {.threads = 1}});
    const std::int64_t wanted = std::max(playback.first_tick(), tick - report_ticks);
    const std::int64_t keyframe = playback.replay()->keyframe_for(wanted).tick;
    const Console silent{.quiet = true};
    try {
        // A keyframe needs no simulating, which could fail for the very bug that is being reported.
        trim(playback, {wanted - keyframe <= default_keyframe_ticks ? keyframe : wanted, tick}, path, silent,
             {&mark, 1});
    } catch (const InputError&) {
        trim(playback, {keyframe, tick}, path, silent, {&mark, 1});
    }
}

std::vector<Value> abandoning(const Replay& replay, const Simulation& simulation) {
    std::vector<Value> commands;
    for (const Tool& tool : available_tools(simulation)) {
        if (!tool.abandon.is_none()) {
            commands.push_back(tool.abandon);
        } else if (!tool.release.is_none()) {
            commands.push_back(release_by_history(tool, replay, simulation.tick()));
        }
    }
    std::erase_if(commands, [](const Value& command) { return command.is_none(); });
    const Actions actions = available_actions(simulation);
    const Picker things(simulation.view());
    for (const space::Occupant* body : things.players()) {
        const int player = player_of(simulation, *body);
        if (player != 0) std::ranges::move(halting(actions, player), std::back_inserter(commands));
    }
    return commands;
}

}  // namespace retick::viewer
