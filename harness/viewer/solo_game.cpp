#include "harness/viewer/solo_game.hpp"

#include <algorithm>
#include <utility>

namespace retick::viewer {

Scenario open_ended(Scenario scenario) {
    scenario.ticks = ticks_max;
    scenario.expectations.clear();
    return scenario;
}

SoloGame::SoloGame(const Beginning& beginning, const SystemList& systems, const SessionOptions& options,
                   const Path& replay, const RecordOptions& recording)
    : source_(open_ended(beginning.scenario), systems), session_(source_, options) {
    session_.require_faults_to_fit();
    if (beginning.history) {
        session_.advance();
        recorder_ = &session_.record(continue_recording(*beginning.history, source_.first_tick(), replay, recording));
    } else {
        recorder_ = &session_.record(replay, recording);
        session_.advance();
    }
    for (const Note& note : beginning.notes) recorder_->note(note);
}

void SoloGame::advance(double elapsed_s) {
    if (recorder_ == nullptr) return;
    for (; steps_ > 0; --steps_) run_tick();
    pace_.run(elapsed_s, [&] { run_tick(); });
    if (pace_.paused && !commands_.empty()) run_tick();
}

void SoloGame::step(std::int64_t ticks) {
    pace_.paused = true;
    steps_ += std::max<std::int64_t>(ticks, 0);
}

void SoloGame::submit(const Value& command) {
    commands_.push_back(session_.simulation().check_command(command));
    takeover_.follow(commands_.back());
}

void SoloGame::take_player(const std::vector<Value>& at_rest) {
    takeover_ = Takeover(session_.simulation(), at_rest);
}

void SoloGame::run_tick() {
    const std::int64_t tick = session_.next_tick();
    std::vector<Input> inputs = source_.inputs_at(tick);
    for (Input& input : inputs) takeover_.overrule(input.command);
    for (Value& command : std::exchange(commands_, {})) {
        // The player's come after the scenario's, and must be numbered so.
        const std::uint32_t peer = inputs.empty() ? 0 : inputs.back().peer;
        const std::uint32_t sequence = inputs.empty() ? 0 : inputs.back().sequence + 1;
        inputs.push_back({tick, peer, sequence, std::move(command)});
    }
    session_.advance_with(inputs);
}

void SoloGame::finish() {
    if (recorder_ != nullptr && !commands_.empty()) run_tick();
    recorder_ = nullptr;
    session_.finish_recording();
}

}  // namespace retick::viewer
