#include "harness/viewer/timeline.hpp"

#include <algorithm>
#include <utility>

#include "harness/replay/state_codec.hpp"

namespace retick::viewer {

Timeline::Timeline(Source replay, const SessionOptions& options)
    : source_(std::move(replay)), session_(source_, options), tick_(source_.first_tick()) {
    session_.require_faults_to_fit();
    session_.seek(tick_);
    const auto mark = [&](const Input& input) {
        if (input_ticks_.empty() || input_ticks_.back() != input.tick) input_ticks_.push_back(input.tick);
    };
    notes_ = source_.replay()->survey(mark).notes;
    pace_.paused = true;
}

std::string Timeline::activity() const {
    return matches_recording_ ? "replay" : "differs from the recording";
}

void Timeline::advance(double elapsed_s) {
    if (tick_ != session_.simulation().tick()) session_.seek(tick_);
    pace_.run(elapsed_s, [&] { run_tick(); });
    matches_recording_ = session_.matches_recording();
}

void Timeline::run_tick() {
    if (tick_ < last_tick()) {
        session_.advance();
        ++tick_;
    }
    pace_.paused = tick_ == last_tick();
}

void Timeline::step(std::int64_t ticks) {
    scrub_to(tick_ + ticks);
}

void Timeline::scrub_to(std::int64_t tick) {
    pace_.paused = true;
    tick_ = std::clamp(tick, first_tick(), last_tick());
}

void Timeline::submit(const Value& /*command*/) {
    throw InputError("a replay cannot be changed; take over first");
}

void Timeline::add_note(const Note& note) {
    // The source still reads the file as it was, without the notes that were added since.
    Replay(source_.replay()->path()).add_note(note);
    notes_.insert(std::ranges::upper_bound(notes_, note.tick, {}, &Note::tick), note);
}

Beginning Timeline::branch() {
    advance(0);
    const State& shown = session_.simulation().state();
    const auto state = std::make_shared<State>(shown.infos());
    copy_state(shown, *state);
    Scenario scenario = source_.scenario();
    scenario.begin_at(tick_);
    scenario.start = Start{tick_, state};
    const Replay& replay = *source_.replay();
    Simulation& simulation = session_.simulation();
    if (tick_ == last_tick() && !replay.header().saved.is_none()) {
        scenario.inputs = inputs_after_save(replay, simulation);
    } else {
        for (const Value& command : abandoning(replay, simulation)) {
            const auto sequence = static_cast<std::uint32_t>(scenario.inputs.size());
            scenario.inputs.push_back({tick_ + 1, 0, sequence, simulation.check_command(command)});
        }
    }
    Beginning beginning{std::move(scenario)};
    if (matches_recording_ && moved_rules(replay, source_.systems()).empty() &&
        loads_as_stored(replay, simulation, source_.systems()))
        beginning.history = replay;
    for (Note note : notes_) {
        if (note.tick > tick_) break;
        // Without the ticks that it is about, it moves to the first that there is.
        if (!beginning.history && note.tick < tick_)
            note.text = "At tick " + std::to_string(std::exchange(note.tick, tick_)) + ": " + note.text;
        beginning.notes.push_back(std::move(note));
    }
    return beginning;
}

}  // namespace retick::viewer
