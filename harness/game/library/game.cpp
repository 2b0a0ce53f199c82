#include "harness/game/library/game.hpp"

#include "harness/game/floats.hpp"
#include "harness/io/ranges.hpp"

namespace retick::game {

void Game::seal() {
    if (std::exchange(is_sealed, true)) return;
    state.seal();
    description.fields = state.fields();
    description.cannot_restore = state.cannot_restore(is_restorable);
    description.draws = static_cast<bool>(draw);
}

ReplayHeader Game::replay_header(std::int64_t first_tick) const {
    ReplayHeader header = description.replay_header(first_tick, first_tick == 0);
    header.build.set("floats", std::string(float_mode()));
    // Nobody knows how long it will be played.
    header.scenario = Value::table({{"game", description.name},
                                    {"name", description.name},
                                    {"seed", seed},
                                    {"ticks", ticks_max},
                                    {"settings", description.settings}});
    return header;
}

void Game::record(const Path& path, std::int64_t keyframe_ticks) {
    finish_recording();
    ReplayHeader header = replay_header(tick);
    header.keyframe_ticks = keyframe_ticks;
    recorder_ = std::make_unique<Recorder>(path, std::move(header), Assets(), Publish::early, Link::follow);
}

void Game::before_tick() {
    state.forget();
    if (recent.is_on() && !recent.first_tick()) recent.add(tick, {}, state.copied_state(), state.copy().sums().hash);
    if (!recorder_ || recorder_->tick() == tick) return;
    const StateHash& hash = state.copy();
    recorded_sums_ = hash.sums();
    recorder_->end_tick(hash);
}

void Game::note_inputs(const std::vector<Given>& inputs) {
    inputs_.clear();
    for (const Given& given : inputs) {
        inputs_.push_back({.tick = tick,
                           .sequence = static_cast<std::uint32_t>(inputs_.size()),
                           .command = description.verbs[given.verb].command_of(given.data)});
    }
    if (recorder_) recorder_->begin_tick(inputs_);
}

void Game::note_tick() {
    if (recent.is_on() || (recorder_ && recorder_->wants_state())) {
        const StateHash& hash = state.copy();
        recorded_sums_ = hash.sums();
        if (recent.is_on()) recent.add(tick, std::exchange(inputs_, {}), state.copied_state(), hash.sums().hash);
        if (recorder_) recorder_->end_tick(hash);
    } else if (recorder_) {
        const TickDigest digest = state.digest();
        recorded_sums_ = digest.sums;
        recorder_->copy_tick(digest);
    }
}

void Game::note(const std::string& text) {
    if (recorder_) recorder_->note({tick, text});
}

void Game::finish_recording() {
    if (!recorder_) return;
    if (is_in_tick) {
        recorder_->leave_unfinished({});
    } else {
        before_tick();
        // The game may have changed its state since the tick, on its way out.
        const StateHash& hash = state.copy();
        if (recorder_->has_keyframes() && hash.sums() == recorded_sums_) recorder_->keyframe(hash);
        recorder_->finish();
    }
    recorder_.reset();
}

void Game::write_recent(const Path& path) const {
    const std::optional<std::int64_t> first = recent.first_tick();
    if (!first) throw InputError("no tick has been kept; call retick_keep_recent before the ticks");
    recent.write(path, replay_header(*first));
}

}  // namespace retick::game
