#include "harness/outside/game_files.hpp"

#include <fmt/core.h>

#include "harness/io/quoting.hpp"
#include "harness/replay/recorder.hpp"
#include "harness/run/save.hpp"
#include "harness/run/source.hpp"

namespace retick {
namespace {

/// Writes the first state as a replay of one tick, in a folder `data`, and returns its name from the scenario's.
Path write_first_state(Scenario scenario, const Path& folder) {
    const Start start = scenario.start.value();
    StateHash hash(*start.state);
    scenario.end_at(start.tick);
    const Value document = to_document(scenario);
    // The settings are in the name, as a scenario that starts here inherits them.
    const std::string identity = hex(hash.update().hash) + document.to_string();
    Path name = fmt::format("data/{}.rtk", hex(digest_bytes(std::as_bytes(std::span(identity)))));
    Recorder recorder(folder / name,
                      {.scenario = document,
                       .build = Value::table(),
                       .fields = start.state->infos(),
                       .first_tick = start.tick,
                       .built = false},
                      {}, Publish::at_end);
    recorder.end_tick(hash);
    recorder.finish();
    return name;
}

}  // namespace

Scenario parse_game_scenario(const Value& document, const std::string& default_name) {
    if (!document.has("game")) {
        document.refuse(
            "this names no game, so --program has nothing to run; leave out --program, or write game = \"NAME\" "
            "in place of systems and [world]");
    }
    return parse_scenario(document, default_name, {});
}

Scenario game_scenario_of(const Replay& replay) {
    Scenario scenario = parse_game_scenario(replay.header().scenario, "replay");
    if (!replay.header().built) {
        scenario.begin_at(replay.first_tick());
        scenario.start = {replay.first_tick(),
                          std::make_shared<const State>(replay.state_of(replay.keyframe_for(replay.first_tick())))};
    }
    const std::int64_t last_tick = last_tick_to_run(replay, scenario.ticks);
    scenario.inputs = all_inputs_of(replay, last_tick);
    scenario.end_at(last_tick);
    if (replay.has_damaged_end()) scenario.warnings.push_back(incomplete_notice(replay));
    return scenario;
}

std::vector<Path> save_game_scenario(const Scenario& scenario, const Path& path, std::string_view comment) {
    AtomicFile file(path);
    std::vector<Path> files{path};
    Value document = to_document(scenario);
    document.take("name");
    if (scenario.start) {
        const Path name = write_first_state(scenario, path.parent_path());
        files.push_back(path.parent_path() / name);
        document.set("start", Value::table({{"tick", scenario.start->tick}, {"replay", name.string()}}));
    }
    file.write(scenario_text(std::move(document), comment));
    file.commit();
    return files;
}

}  // namespace retick
