#include "harness/run/world_subject.hpp"

#include <algorithm>
#include <exception>

#include <fmt/core.h>

#include "harness/io/console.hpp"
#include "harness/io/self.hpp"
#include "harness/run/build_info.hpp"
#include "harness/run/frame_sequence.hpp"
#include "harness/run/marked_frame.hpp"
#include "harness/run/missing_thing.hpp"
#include "harness/run/random_commands.hpp"
#include "harness/run/save.hpp"
#include "harness/run/world_variation.hpp"
#include "harness/run/write_traps.hpp"
#include "harness/scenario/camera_motion.hpp"
#include "harness/scenario/frames.hpp"
#include "render/renderer.hpp"

namespace retick {
namespace {

using SharedFields = std::shared_ptr<const std::vector<FieldInfo>>;

class SavedWorld final : public SavedState {
public:
    SavedWorld(SharedFields fields, Snapshot snapshot) : fields_(std::move(fields)), snapshot_(std::move(snapshot)) {}

    std::shared_ptr<const FrozenState> read() const override {
        return std::make_shared<const FrozenState>(*fields_, snapshot_);
    }
    const Snapshot& snapshot() const { return snapshot_; }

private:
    SharedFields fields_;
    Snapshot snapshot_;
};

class TurnRelay final : public Observer {
public:
    TurnRelay(Simulation& simulation, Variation variation, const AfterTurn& next)
        : simulation_(simulation), variation_(variation), next_(next) {}

    void before_turn(std::size_t /*system*/) override { vary_before_turn(variation_); }
    void after_turn(std::size_t system) override {
        vary_after_turn(variation_, simulation_);
        if (next_) next_(system);
    }

private:
    Simulation& simulation_;
    Variation variation_;
    const AfterTurn& next_;
};

/// Thrown to leave a tick once its commands have been applied.
struct CommandsApplied : std::exception {};

class StopAfterCommands final : public Observer {
    void after_turn(std::size_t /*system*/) override { throw CommandsApplied(); }
};

class WorldSubject final : public Subject {
public:
    WorldSubject(std::shared_ptr<const Source> source, SessionOptions options, Variation variation, std::string device)
        : source_(std::move(source)),
          options_(std::move(options)),
          variation_(variation),
          device_(std::move(device)),
          session_(*source_, options_),
          simulation_(session_.simulation()),
          fields_(std::make_shared<const std::vector<FieldInfo>>(simulation_.state().infos())) {
        for (const SystemEntry& entry : simulation_.systems()) {
            turns_.push_back({std::string(entry.info.name), entry.info.rules_version});
        }
        if (variation == Variation::render) renderer();
    }

    const Scenario& scenario() const override { return source_->scenario(); }
    std::span<const RulesVersion> turns() const override { return turns_; }
    std::span<const FieldInfo> fields() const override { return *fields_; }
    Vocabulary vocabulary() override { return vocabulary_of(simulation_); }
    std::optional<std::string> cannot(Ability /*ability*/) const override { return std::nullopt; }
    std::optional<std::string> cannot(Variation variation) const override {
        return variation == Variation::addresses ? std::optional("it is for outside games") : std::nullopt;
    }
    void require_faults_to_fit() const override { session_.require_faults_to_fit(); }
    std::unique_ptr<Subject> another(int threads) const override {
        SessionOptions options = options_;
        options.run.threads = threads;
        return std::make_unique<WorldSubject>(source_, std::move(options), variation_, device_);
    }

    std::int64_t first_tick() const override { return source_->first_tick(); }
    std::int64_t next_tick() const override { return session_.next_tick(); }
    void advance(const AfterTurn& after_turn) override {
        if (next_tick() > first_tick()) before_tick();
        TurnRelay relay(simulation_, variation_, after_turn);
        session_.advance(&relay);
    }
    void advance_with(std::span<const Input> inputs, const AfterTurn& after_turn) override {
        before_tick();
        TurnRelay relay(simulation_, variation_, after_turn);
        session_.advance_with(inputs, &relay);
    }
    std::uint64_t rehearse(std::span<const Value> commands) override {
        if (!stage_) stage_.emplace(scenario().config, RunOptions{.threads = 1}, source_->systems());
        stage_->restore(simulation_.snapshot());
        StopAfterCommands stop;
        try {
            stage_->step(commands, &stop);
        } catch (const CommandsApplied&) {  // NOLINT(bugprone-empty-catch): it is how every rehearsal ends
        }
        return stage_->hash().sums().hash;
    }

    std::uint64_t hash() override { return simulation_.hash().sums().hash; }
    TickDigest digest() override { return TickDigest::of(simulation_.hash()); }

    std::shared_ptr<const SavedState> save() override {
        return std::make_shared<const SavedWorld>(fields_, simulation_.snapshot());
    }
    std::uint64_t saved_bytes() const override { return simulation_.counters().at("snapshot.bytes"); }
    void restore(const SavedState& saved) override {
        simulation_.restore(dynamic_cast<const SavedWorld&>(saved).snapshot());
    }
    void load(const Keyframe& keyframe) override { session_.load(keyframe); }

    std::unique_ptr<WriteWatcher> watch(std::span<const CellAddress> cells) override {
        return trap_writes(simulation_.state(), cells);
    }

    Decimal measure(const Value& probe) const override { return simulation_.measure(probe); }
    std::optional<std::string> missing(const Value& probe) const override { return missing_thing(simulation_, probe); }
    std::vector<std::string> imbalances() const override {
        std::vector<std::string> lines;
        for (const Ledger::Balance& balance : simulation_.balances()) {
            if (balance.counted == balance.booked) continue;
            lines.push_back(
                fmt::format("{}: {} counted, {} booked", balance.substance, balance.counted, balance.booked));
        }
        return lines;
    }
    std::map<std::string, std::int64_t> counters() const override { return simulation_.counters(); }
    const Timings& timings() const override { return session_.timings(); }

    Recorder& record(const Path& path, std::int64_t keyframe_ticks) override {
        return session_.record(path, {.keyframe_ticks = keyframe_ticks});
    }
    void finish_recording() override { session_.finish_recording(); }
    ReplayHeader replay_header(std::int64_t first_tick, bool built) const override {
        ReplayHeader header = Subject::replay_header(first_tick, built);
        header.build =
            Value::table({{"version", std::string(program_version())}, {"description", build_description()}});
        return header;
    }

    int renderer_version() const override { return retick::renderer_version; }
    void prepare_to_draw() override { renderer(); }
    Image draw(const Frame& frame) override {
        const FilmSettings film = film_settings_of(frame);
        if (film.shutter.raw != 0) {
            // The shutter spans other ticks than this one, and this run must stay where it is.
            if (!filmed_) filmed_.emplace(*source_, SessionOptions{.run = options_.run, .faults = options_.faults});
            return render_golden_frame(*filmed_, renderer(), frame, simulation_.tick());
        }
        const View view = simulation_.view();
        const Camera camera = camera_in(frame, view);
        if (film == FilmSettings{}) return renderer().render(view, camera, render_settings_of(frame));
        Footage still(renderer(), {view.number(), view.number()}, [&](std::int64_t /*tick*/) {
            return Footage::Moment{view, camera, render_settings_of(frame)};
        });
        return still.take(view.number(), film).image;
    }
    Image draw_marked(const SavedState& saved, std::span<const FieldDifference> differences) override {
        restore(saved);
        return marked_frame(renderer(), simulation_, differences);
    }

private:
    Renderer& renderer() { return renderer_ ? *renderer_ : renderer_.emplace(device_); }

    void before_tick() {
        constexpr std::int64_t frames_in_a_run = 4;
        vary_before_tick(variation_, session_);
        if (variation_ != Variation::render || next_tick() < next_frame_) return;
        draw_thumbnail(renderer(), simulation_.view());
        next_frame_ = next_tick() + (last_tick() - first_tick()) / frames_in_a_run;
    }

    std::shared_ptr<const Source> source_;
    SessionOptions options_;
    Variation variation_;
    std::string device_;
    Session session_;
    Simulation& simulation_;
    SharedFields fields_;
    std::vector<RulesVersion> turns_;
    /// Where commands are rehearsed.
    std::optional<Simulation> stage_;
    std::optional<Renderer> renderer_;
    /// A second run, for frames with motion blur.
    std::optional<Session> filmed_;
    /// The tick before which the render variation next draws.
    std::int64_t next_frame_ = 0;
};

void drop_unknown_keys(Value& command, const Simulation& simulation) {
    for (const SystemEntry& entry : simulation.systems()) {
        const auto verb = std::ranges::find(entry.commands, command["do"].text(), &Command::name);
        if (verb == entry.commands.end()) continue;
        Value kept = Value::table({{"do", verb->name}});
        for (const Parameter& parameter : verb->parameters) kept.set(parameter.name, command[parameter.name]);
        command = kept;
    }
}

/// A replay's data, less what this build's own has added to what was recorded.
Value without_additions(Value data, const Value& recorded, const Value& built_in) {
    const auto is_table = [](const Value& value) { return value.type() == Value::Type::table; };
    if (!is_table(data) || !is_table(recorded) || !is_table(built_in)) return data;
    for (const std::string& key : built_in.keys()) {
        Value entry = data.take(key);
        if (!recorded.has(key) && entry == built_in[key]) continue;
        data.set(key, without_additions(std::move(entry), recorded[key], built_in[key]));
    }
    return data;
}

}  // namespace

WorldFactory::WorldFactory(const SystemList& systems, SessionOptions options, std::string device)
    : systems_(&systems), options_(std::move(options)), device_(std::move(device)) {}

Scenario WorldFactory::load(const Path& path, std::optional<std::int64_t> ticks) const {
    return Source::open(path, *systems_, {.ticks = ticks}).whole_scenario();
}

Scenario WorldFactory::load_as_written(const Path& path, std::optional<std::int64_t> ticks) const {
    const Source source = Source::open(path, *systems_, {.ticks = ticks, .keep_written = true});
    Scenario scenario = source.whole_scenario();
    if (source.replay() == nullptr) return scenario;
    Scenario written = scenario;
    written.config.data = without_additions(scenario.config.data, source.replay()->header().scenario["data"],
                                            simulation_of_everything(*systems_).config().data);
    scenario.written = std::make_shared<const Scenario>(std::move(written));
    return scenario;
}

// A newer build's replay spells out defaults that this one has never heard of. The hashes show whether they matter.
Scenario WorldFactory::parse(Value document, const Assets& assets, const std::optional<Start>& start) const {
    refuse_a_game(document);
    const auto parsed = [&] {
        Scenario scenario = parse_scenario(document, "bisect", system_names(*systems_));
        scenario.config.assets = assets;
        scenario.start = start;
        return scenario;
    };
    try {
        Scenario scenario = parsed();
        resolve(scenario);
        return scenario;
    } catch (const InputError& error) {
        drop_the_unknown(document, *systems_);
        Scenario scenario = parsed();
        const Simulation simulation(scenario.config, {.threads = 1}, *systems_);
        for (Value& step : scenario.build) drop_unknown_keys(step, simulation);
        for (Input& input : scenario.inputs) drop_unknown_keys(input.command, simulation);
        resolve(scenario);
        Console().warn(std::string("the other side leaves out what it does not know, such as: ") + error.what());
        return scenario;
    }
}

void WorldFactory::resolve(Scenario& scenario) const {
    retick::resolve(scenario, *systems_);
}

void WorldFactory::save(const Scenario& scenario, const Path& path, std::string_view comment) const {
    save_scenario(scenario, *systems_, path, comment);
}

std::unique_ptr<Subject> WorldFactory::open(Scenario scenario, const SubjectOptions& options) const {
    return open(Source(std::move(scenario), *systems_), options);
}

std::unique_ptr<Subject> WorldFactory::open(const Replay& replay, const SubjectOptions& options) const {
    return open(Source(replay, *systems_), options);
}

std::unique_ptr<Subject> WorldFactory::open(Source source, const SubjectOptions& options) const {
    SessionOptions session = options.plain ? SessionOptions{.run = {.threads = options_.run.threads}} : options_;
    if (options.threads > 0) session.run.threads = options.threads;
    session.on_notice = options.notices ? options_.on_notice : nullptr;
    begin_variation(options.variation, session.run);
    return std::make_unique<WorldSubject>(std::make_shared<const Source>(std::move(source)), std::move(session),
                                          options.variation, device_);
}

std::vector<std::string> WorldFactory::moved_rules(const Replay& replay) const {
    return retick::moved_rules(replay, *systems_);
}

std::string WorldFactory::build() const {
    return build_description();
}

std::string WorldFactory::peer_command() const {
    return own_command();
}

}  // namespace retick
