#include "harness/outside/game_factory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "harness/io/guard.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/outside/game_files.hpp"
#include "harness/run/start.hpp"
#include "harness/run/subject_run.hpp"
#include "harness/scenario/document.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

void refuse_unknown_settings(const Value& given, const GameDescription& game) {
    for (const std::string& key : given.keys()) {
        if (game.settings.has(key)) continue;
        const std::span<const std::string> known = game.settings.keys();
        given[key].refuse(fmt::format("the game asks for no setting {}; {}", toml_string(excerpt(key)),
                                      known.empty() ? "see retick_setting" : suggestion(key, known)));
    }
}

}  // namespace

GameFactory::GameFactory(GameProgram program, std::vector<Fault> faults)
    : program_(std::move(program)), faults_(std::move(faults)) {}

GameFactory::~GameFactory() = default;

std::unique_ptr<GameProcess> GameFactory::take_spare(const Scenario& scenario) const {
    // After a fork it is the parent's, and must be neither used nor ended here.
    if (spare_owner_ != getpid()) static_cast<void>(spare_.release());  // NOLINT(*-cplusplus.NewDeleteLeaks)
    const bool fits = spare_ && described_->name == scenario.game && described_seed_ == scenario.config.seed &&
                      described_->settings == scenario.config.settings[game_settings_key];
    return fits ? std::move(spare_) : nullptr;
}

GameDescription GameFactory::describe(const Scenario& scenario) const {
    const std::scoped_lock lock(mutex_);
    const Value& settings = scenario.config.settings[game_settings_key];
    if (described_ && described_->name == scenario.game && described_seed_ == scenario.config.seed &&
        (settings == described_settings_ || settings == described_->settings)) {
        return *described_;
    }
    take_spare(scenario);
    spare_.reset();
    spare_ = std::make_unique<GameProcess>(program_, scenario);
    spare_owner_ = getpid();
    described_seed_ = scenario.config.seed;
    described_settings_ = settings;
    return described_.emplace(spare_->description());
}

void GameFactory::resolve(Scenario& scenario) const {
    const GameDescription game = describe(scenario);
    refuse_unknown_settings(scenario.config.settings[game_settings_key], game);
    scenario.config.settings.set(game_settings_key, game.settings);
    for (Input& input : scenario.inputs) input.command = check_game_input(game, input.command);
    for (NamedProbe& probe : scenario.probes) probe.probe = check_game_probe(game, probe.probe);
}

Scenario GameFactory::parse_started(Value document, const std::string& name) const {
    const Value start = check_start(document.take("start"));
    const Replay replay(path_from(start["replay"]));
    const Scenario recorded = parse_game_scenario(replay.header().scenario, name);
    Value whole = Value::table({{"game", recorded.game}, {"seed", recorded.config.seed}}).from(document.origin());
    whole.merge(recorded.config.settings);
    whole.merge(document);
    Scenario scenario = parse_game_scenario(whole, name);

    const std::int64_t tick = start["tick"].integer();
    replay.require_tick(tick);
    if (const Keyframe keyframe = replay.keyframe_for(tick); keyframe.tick == tick) {
        scenario.start = {tick, std::make_shared<const State>(replay.state_of(keyframe))};
    } else {
        SubjectRun run(open(replay, {.plain = true}), replay);
        run.seek(tick);
        if (!run.matches_recording()) {
            start["tick"].refuse(fmt::format(
                "start: the game does not arrive at the recorded state of tick {}; start from the keyframe at tick {}",
                tick, keyframe.tick));
        }
        const std::shared_ptr<const FrozenState> frozen = run.subject().save()->read();
        scenario.start = {tick, {frozen, &frozen->state()}};
    }
    refuse_what_comes_before(scenario, document["ticks"]);
    return scenario;
}

Scenario GameFactory::load_file(const Path& path, const Overrides& overrides) const {
    const ReadingSources reading;
    const auto [document, combination] = read_plain_document(path, overrides.settings);
    const Path file = SpeltPath::of(path).file;
    const std::string name = file.stem().string();
    Scenario scenario = document.has("start") ? parse_started(document, name) : parse_game_scenario(document, name);
    scenario.name = combination.name_for(scenario.name);
    scenario.matrix = combination.values;
    scenario.outside_files = outside_of(file, reading.files());
    return scenario;
}

Scenario GameFactory::load_with(const Path& path, const Overrides& overrides) const {
    Scenario scenario = is_replay(path) ? game_scenario_of(Replay(path)) : load_file(path, overrides);
    if (is_replay(path) && !overrides.settings.empty()) {
        const std::optional<Start> start = scenario.start;
        scenario = parse_game_scenario(
            with_plain_settings(to_document(scenario).from(scenario.origin), overrides.settings), scenario.name);
        scenario.start = start;
    }
    if (overrides.keep_written) scenario.written = std::make_shared<const Scenario>(scenario);
    resolve(scenario);
    if (overrides.ticks && *overrides.ticks < scenario.first_tick()) {
        throw InputError(fmt::format("there is no tick {}; choose one from {} to {}", *overrides.ticks,
                                     scenario.first_tick(), scenario.ticks),
                         scenario.origin);
    }
    if (overrides.ticks) scenario.end_at(*overrides.ticks);
    return scenario;
}

Scenario GameFactory::load(const Path& path, std::optional<std::int64_t> ticks) const {
    return load_with(path, {.ticks = ticks});
}

Scenario GameFactory::load_as_written(const Path& path, std::optional<std::int64_t> ticks) const {
    return load_with(path, {.ticks = ticks, .keep_written = true});
}

Scenario GameFactory::parse(Value document, const Assets& /*assets*/, const std::optional<Start>& start) const {
    Scenario scenario = parse_game_scenario(document, "bisect");
    scenario.start = start;
    resolve(scenario);
    return scenario;
}

void GameFactory::save(const Scenario& scenario, const Path& path, std::string_view comment) const {
    save_game_scenario(scenario, path, comment);
}

std::unique_ptr<Subject> GameFactory::open_with(Scenario scenario, std::optional<Replay> replay,
                                                const SubjectOptions& options) const {
    std::unique_ptr<GameProcess> process;
    if (options.variation == Variation::none) {
        const std::scoped_lock lock(mutex_);
        process = take_spare(scenario);
    }
    GameRun run{program_, std::move(scenario), std::move(replay), options.plain ? std::vector<Fault>() : faults_,
                options.variation};
    return open_game(std::make_shared<const GameRun>(std::move(run)), std::move(process));
}

std::unique_ptr<Subject> GameFactory::open(Scenario scenario, const SubjectOptions& options) const {
    return open_with(std::move(scenario), std::nullopt, options);
}

std::unique_ptr<Subject> GameFactory::open(const Replay& replay, const SubjectOptions& options) const {
    Scenario scenario = game_scenario_of(replay);
    resolve(scenario);
    return open_with(std::move(scenario), replay, options);
}

std::vector<std::string> GameFactory::moved_rules(const Replay& replay) const {
    const ReplayHeader& header = replay.header();
    const GameDescription game = describe(parse_game_scenario(header.scenario, "replay"));
    std::vector<std::string> moved;
    if (header.hash_version != hash_version)
        moved.push_back(fmt::format("hash version {} -> {}", header.hash_version, hash_version));
    for (const RulesVersion& then : header.rules) {
        if (then.version != game.rules_version)
            moved.push_back(fmt::format("{} rules {} -> {}", game.name, then.version, game.rules_version));
    }
    return moved;
}

std::string GameFactory::build() const {
    const std::scoped_lock lock(mutex_);
    return described_ ? described_->build : program_.command;
}

std::string GameFactory::peer_command() const {
    return fmt::format("{} --program {}", own_command(), shell_word(program_.command));
}

}  // namespace retick
