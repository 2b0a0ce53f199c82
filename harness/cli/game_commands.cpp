#include "harness/cli/game_commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/film/video.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/replay/state_codec.hpp"
#include "harness/scenario/frames.hpp"
#include "harness/scenario/keys.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

SubjectRun run_of_source(const GameFactory& factory, const Invocation& invocation, const Overrides& overrides) {
    const Path path = *invocation.arguments.text("SOURCE");
    Scenario scenario = factory.load_with(path, overrides);
    // With other settings, its hashes no longer apply.
    std::optional<Replay> replay;
    if (is_replay(path) && overrides.settings.empty()) replay.emplace(path);
    return {factory.open_with(std::move(scenario), replay, {}), replay, invocation.session.faults};
}

std::string type_name_of(const Column& column) {
    return fmt::format("{}{}", column.is_float ? 'f' : column.is_signed ? 'i' : 'u', column.bytes * 8);
}

Json describe_game_inputs(const Console& console, const GameDescription& game) {
    Json inputs = Json::list();
    for (const GameVerb& verb : game.verbs) {
        Json keys = Json::list();
        console.say("  input    " + verb.name);
        for (const GameKey& key : verb.keys) {
            const Parameter range = key.parameter();
            const bool has_range = key.low != key.high;
            console.say(
                fmt::format("{:13}{}: {}{}{}", "", range.name, key.count > 1 ? fmt::format("{} of ", key.count) : "",
                            type_name_of(key.column),
                            has_range ? fmt::format(", {} to {}", range.min.to_string(), range.max.to_string()) : ""));
            keys.append(Json::object({{"name", range.name},
                                      {"type", type_name_of(key.column)},
                                      {"count", key.count},
                                      {"required", range.required},
                                      {"min", has_range ? Json(range.min) : Json()},
                                      {"max", has_range ? Json(range.max) : Json()}}));
        }
        inputs.append(Json::object({{"name", verb.name}, {"keys", keys}}));
    }
    return inputs;
}

/// The [[frame]] that `--camera` names, or else the first, in the size of `--size`.
Frame chosen_picture(const Arguments& arguments, const Scenario& scenario) {
    Frame frame = scenario.frames.empty() ? default_game_frame() : scenario.frames.front();
    if (const auto name = arguments.text("--camera")) {
        const auto known = std::ranges::find(scenario.frames, *name, &Frame::name);
        frame = known != scenario.frames.end() ? *known : default_game_frame();
        frame.name = file_safe_name(*name);
    }
    frame.look.merge(Value::table({{"size", arguments.numbers("--size", 'x', 2)}}));
    frame.look = check_game_look(frame.look);
    return frame;
}

}  // namespace

OpenedGame::OpenedGame(const Invocation& invocation, const Overrides& overrides)
    : factory(invocation.program.value(), invocation.session.faults),
      run(run_of_source(factory, invocation, overrides)) {}

Outcome describe_game(const Invocation& invocation) {
    const Console& console = invocation.console;
    if (invocation.arguments.has("SYSTEM")) throw InputError("a game has no systems; leave out the name");
    const GameDescription game = GameFactory(invocation.program.value()).describe({});
    console.say(game.build);
    for (const std::string& key : game.settings.keys())
        console.say(fmt::format("  setting  {} (default {})", key, game.settings[key].to_string()));
    for (const FieldInfo& field : game.fields) {
        std::vector<std::string> columns;
        for (const Column& column : field.columns) columns.push_back(column.name + " " + type_name_of(column));
        console.say(fmt::format("  field    {} ({}): {}", field.name, name_of(field.layout.kind()), join(columns)));
    }
    const Json inputs = describe_game_inputs(console, game);
    for (const std::string& probe : game.probes) console.say("  probe    " + probe);
    const bool restores = game.cannot_restore.empty();
    console.say("  restore  " + (restores ? "yes" : "no: " + game.cannot_restore));
    console.say(fmt::format("  picture  {}", game.draws ? "yes" : "no"));
    return {Json::object({{"game", game.name},
                          {"rules_version", game.rules_version},
                          {"build", game.build},
                          {"settings", game.settings},
                          {"fields", fields_as_value(game.fields)},
                          {"inputs", inputs},
                          {"probes", game.probes},
                          {"restores", restores},
                          {"draws", game.draws}})};
}

Outcome render_game(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    constexpr std::array<std::string_view, 6> for_games{"SOURCE", "--ticks", "--out", "--camera", "--size", "--shard"};
    for (const std::string& name : arguments.names()) {
        if (std::ranges::count(for_games, name) + std::ranges::count(common_options, name, &CliOption::name) == 0)
            throw InputError(fmt::format("a game draws its own picture; leave out {}", name));
    }
    const Path out = *arguments.text("--out");
    const TickRange ticks = TickRange::parse(*arguments.text("--ticks"));
    require_format(out, {".png"});
    const bool is_one_file = extension_of(out) == ".png";
    if (is_one_file && ticks.count() > 1)
        throw InputError("a PNG file holds one tick; for a range, give --out a folder", Origin(out.string()));

    OpenedGame game(invocation, {});
    const Scenario& scenario = game.run.subject().scenario();
    if (const auto reason = game.run.subject().cannot(Ability::draw)) throw InputError(*reason, scenario.origin);
    game.run.require_tick(ticks.first);
    game.run.require_tick(ticks.last);
    const Frame frame = chosen_picture(arguments, scenario);
    const Shard shard = arguments.shard();
    Json frames = Json::list();
    for (std::int64_t index = shard.begin(ticks.count()); index < shard.end(ticks.count()); ++index) {
        const std::int64_t tick = ticks[index];
        game.run.seek(tick);
        if (!game.run.matches_recording())
            invocation.console.warn(fmt::format("tick {} differs from the recording", tick), scenario.origin);
        const Image image = game.run.subject().draw(frame);
        const Path path = is_one_file ? out : out / frame_file_name(frame.name, tick);
        write_file(path, encode_png(image));
        invocation.console.say(path.string());
        frames.append(Json::object(
            {{"tick", tick}, {"path", path.string()}, {"pixel_hash", hex(pixel_hash(image))}, {"reused", false}}));
    }
    return {Json::object({{"device", Json()}, {"frames", frames}})};
}

}  // namespace retick
