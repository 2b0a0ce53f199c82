#include "harness/run/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/replay/named_assets.hpp"
#include "harness/replay/state_codec.hpp"
#include "harness/run/build_info.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using Clock = Timings::Clock;

class TurnWatcher final : public Observer {
public:
    TurnWatcher(Simulation& simulation, std::span<const Fault> faults, Timings* timings, Observer* next)
        : simulation_(simulation), faults_(faults), timings_(timings), next_(next) {}

    void before_turn(std::size_t system) override {
        if (next_ != nullptr) next_->before_turn(system);
        began_ = Clock::now();
    }

    void after_turn(std::size_t system) override {
        if (timings_ != nullptr) timings_->add_turn(system, Clock::now() - began_);
        for (const Fault& fault : faults_) fault.after_turn(simulation_, system);
        if (next_ != nullptr) next_->after_turn(system);
    }

private:
    Simulation& simulation_;
    std::span<const Fault> faults_;
    Timings* timings_;
    Observer* next_;
    Clock::time_point began_;
};

}  // namespace

Session::Session(const Source& source, SessionOptions options)
    : source_(&source),
      options_(std::move(options)),
      simulation_(source.scenario().config, options_.run, source.systems()),
      timings_(simulation_.systems()) {}

void Session::require_faults_to_fit() const {
    for (const Fault& fault : options_.faults) {
        if (const auto reason = fault.obstacle(simulation_, source_->first_tick(), source_->last_tick())) {
            throw fault.never_fires(*reason);
        }
    }
}

const StateHash& Session::advance(Observer* observer) {
    return started_ ? advance_with(next_inputs(), observer) : begin(observer);
}

/// Making the first state is set-up, and is not timed.
const StateHash& Session::begin(Observer* observer) {
    started_ = true;
    tell_warnings();
    if (source_->is_built()) {
        std::vector<Value> steps = source_->scenario().build;
        if (source_->replay() != nullptr) {
            for (Value& step : steps) step = simulation_.check_command(step);
        }
        TurnWatcher watcher(simulation_, options_.faults, nullptr, observer);
        return end_tick(simulation_.build(steps, &watcher));
    }
    if (const Replay* replay = source_->replay()) {
        load(replay->keyframe_for(source_->first_tick()));
    } else {
        const auto left_out = copy_state(*source_->scenario().start.value().state, simulation_.state());
        for (const std::string& field : left_out) {
            if (simulation_.state().find(field) == nullptr) continue;
            throw InputError(fmt::format("these settings give {} another shape than it has in the recorded state; "
                                         "leave them as they were",
                                         field),
                             source_->scenario().origin);
        }
        simulation_.set_tick(source_->first_tick());
    }
    for (std::size_t system = 0; system < simulation_.systems().size(); ++system) {
        for (const Fault& fault : options_.faults) fault.after_turn(simulation_, system);
    }
    return end_tick({});
}

const StateHash& Session::advance_with(std::span<const Input> inputs, Observer* observer) {
    RETICK_ASSERT(started_, "the first tick takes no inputs");
    if (recorder_ && !inputs.empty()) {
        recorder_->add_assets(assets_named_by(inputs, simulation_.config().assets));
        recorder_->begin_tick(inputs);
    }
    std::vector<Value> commands;
    for (const Input& input : inputs) commands.push_back(input.command);
    TurnWatcher watcher(simulation_, options_.faults, &timings_, observer);

    const Clock::time_point began = Clock::now();
    const std::vector<Notice> notices = simulation_.step(commands, &watcher);
    const Clock::time_point stepped = Clock::now();
    simulation_.hash();
    const Clock::time_point hashed = Clock::now();
    timings_.add_tick(hashed - began, hashed - stepped);
    const StateHash& hash = end_tick(notices);
    if (options_.on_tick) options_.on_tick(simulation_);
    return hash;
}

const StateHash& Session::end_tick(std::span<const Notice> notices) {
    const StateHash& hash = simulation_.hash();
    if (recorder_) recorder_->end_tick(hash);
    if (options_.on_notice) {
        for (const Notice& notice : notices) options_.on_notice(simulation_.tick(), notice);
    }
    return hash;
}

std::vector<Input> Session::next_inputs() {
    const std::int64_t tick = next_tick();
    if (source_->replay() == nullptr) return source_->inputs_at(tick);
    const bool is_whole = read_to(tick - 1) && reader_->next();
    std::vector<Input> inputs = is_whole ? (*reader_)->inputs : source_->inputs_at(tick);
    // A file may hold anything, and an old one may lack keys that have since been added.
    for (Input& input : inputs) input.command = simulation_.check_command(input.command);
    if (is_whole && recorder_) recorder_->camera((*reader_)->camera);
    return inputs;
}

bool Session::read_to(std::int64_t tick) {
    const Replay* replay = source_->replay();
    if (replay == nullptr || tick > replay->last_tick()) return false;
    if (!reader_ || (*reader_)->tick != tick) reader_ = replay->read_from(tick);
    return true;
}

const RecordedTick* Session::recorded() {
    return started_ && read_to(simulation_.tick()) ? &**reader_ : nullptr;
}

bool Session::matches_recording() {
    const RecordedTick* tick = recorded();
    return tick == nullptr || tick->digest.sums == simulation_.hash().sums();
}

void Session::load(const Keyframe& keyframe) {
    tell_warnings();
    const std::vector<std::string> told = warnings_of(load_report_);
    load_report_ = load_keyframe(*source_->replay(), keyframe, simulation_, source_->systems());
    started_ = true;
    for (const std::string& warning : warnings_of(load_report_)) {
        if (std::ranges::count(told, warning) == 0) tell(warning);
    }
    loaded_tick_ = keyframe.tick;
}

void Session::seek(std::int64_t tick) {
    source_->require_tick(tick);
    if (tick + 1 < next_tick()) {
        RETICK_ASSERT(!recorder_, "a recording cannot go back");
        prepare_to_load(simulation_.state(), {});
        simulation_.set_tick(0);
        started_ = false;
    }
    std::int64_t skippable = tick;
    for (const Fault& fault : options_.faults) skippable = std::min(skippable, fault.tick() - 1);
    if (source_->replay() != nullptr && !recorder_ && skippable >= next_tick()) {
        const Keyframe keyframe = source_->replay()->keyframe_for(skippable);
        if (keyframe.tick >= next_tick()) load(keyframe);
    }
    while (next_tick() <= tick) advance();
    if (source_->replay() != nullptr && loaded_tick_ != tick) report_departure();
}

void Session::report_departure() {
    if (departure_reported_ || !options_.faults.empty()) return;
    const std::vector<std::string> moved = moved_rules(*source_->replay(), source_->systems());
    if (moved.empty() && matches_recording()) return;
    departure_reported_ = true;
    tell(fmt::format("this tick was simulated from the keyframe at tick {}{}, and {}",
                     loaded_tick_.value_or(source_->first_tick()),
                     moved.empty() ? "" : fmt::format(" under other rules than it was recorded with ({})", join(moved)),
                     matches_recording() ? "still has the recorded hash" : "differs from the recording"));
}

void Session::tell_warnings() {
    if (std::exchange(warnings_told_, true)) return;
    for (const std::string& warning : source_->scenario().warnings) tell(warning);
}

void Session::tell(std::string message) const {
    if (options_.on_notice) options_.on_notice(simulation_.tick(), {std::move(message), source_->scenario().origin});
}

Recorder& Session::record(const Path& path, const RecordOptions& options) {
    Scenario scenario = source_->scenario();
    scenario.inputs.clear();
    const bool built = source_->is_built() && !started_;
    const std::int64_t first_tick = started_ ? simulation_.tick() : source_->first_tick();
    if (!built) scenario.begin_at(first_tick);
    ReplayHeader header{
        .scenario = to_document(scenario),
        .build = Value::table({{"version", std::string(program_version())}, {"description", build_description()}}),
        .fields = simulation_.state().infos(),
        .first_tick = first_tick,
        .built = built,
        .keyframe_ticks = options.keyframe_ticks};
    for (const SystemEntry& entry : simulation_.systems()) {
        header.rules.push_back({std::string(entry.info.name), entry.info.rules_version});
    }
    const Assets assets = assets_named_by(header.scenario, simulation_.config().assets);
    recorder_ = std::make_unique<Recorder>(path, std::move(header), assets, options.publish, options.link);
    for (std::string& notice : embedding_notices(scenario)) tell(std::move(notice));
    if (started_) recorder_->end_tick(simulation_.hash());
    return *recorder_;
}

void Session::finish_recording() {
    if (!recorder_) return;
    if (recorder_->has_keyframes()) recorder_->keyframe(simulation_.hash());
    recorder_->finish();
    recorder_.reset();
}

}  // namespace retick
