#include "harness/run/playback.hpp"

#include <algorithm>

#include "harness/replay/state_codec.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

Playback::Playback(const Path& path, const SystemList& systems, SessionOptions options)
    : has_faults_(!options.faults.empty()), games_(options.games), faults_(options.faults) {
    if (is_replay(path)) replay_.emplace(path);
    if (replay_) game_name_ = game_of(replay_->header());
    if (!game_name_.empty()) forget_tick_rate();
    if (games_ && !replay_) {
        game_ =
            std::make_unique<SubjectRun>(games_->open(games_->load(path), {.plain = !has_faults_}), replay_, faults_);
        game_name_ = game_->subject().scenario().game;
        return;
    }
    try {
        source_ = std::make_unique<Source>(replay_ ? Source(*replay_, systems) : Source::open(path, systems));
    } catch (const InputError&) {
        if (!replay_) throw;
        refusal_ = std::current_exception();
        return;
    }
    session_ = std::make_unique<Session>(*source_, std::move(options));
    session_->require_faults_to_fit();
}

std::int64_t Playback::first_tick() const {
    if (replay_) return replay_->first_tick();
    return game_ ? game_->subject().first_tick() : source_->first_tick();
}

std::int64_t Playback::last_tick() const {
    if (replay_) return replay_->last_tick();
    return game_ ? game_->subject().last_tick() : source_->last_tick();
}

std::vector<FieldInfo> Playback::fields() {
    if (game_name_.empty()) return session().simulation().state().infos();
    return {game().subject().fields().begin(), game().subject().fields().end()};
}

void Playback::require_tick(std::int64_t tick) const {
    if (replay_) {
        replay_->require_tick(tick);
    } else if (game_) {
        game_->require_tick(tick);
    } else {
        source_->require_tick(tick);
    }
}

World Playback::world() const {
    if (session_) return session_->simulation().view().world();
    if (!game_name_.empty()) return {{1, 1, 1}, 1, 0};
    const Value& world = replay_.value().header().scenario["world"];
    return {world["size"].point(), world["voxel"].number(), world["gravity"].number()};
}

Session& Playback::session() {
    if (games_ && !game_name_.empty()) throw InputError("this is for the voxel world, and a game has none");
    if (!session_) std::rethrow_exception(refusal_);
    return *session_;
}

SubjectRun& Playback::game() {
    if (!games_) std::rethrow_exception(refusal_);
    if (!game_) game_ = std::make_unique<SubjectRun>(games_->open(*replay_, {.plain = !has_faults_}), replay_, faults_);
    return *game_;
}

const StateHash& Playback::game_at(std::int64_t tick) {
    game().seek(tick);
    if (!played_) {
        played_ = std::make_unique<State>(fields());
        played_hash_.emplace(*played_);
    }
    copy_state(game().subject().save()->read()->state(), *played_);
    played_hash_->update();
    return *played_hash_;
}

bool Playback::is_todays() const {
    return session_ && moved_rules(*replay_, source_->systems()).empty() &&
           loads_as_stored(*replay_, session_->simulation(), source_->systems());
}

Simulation* Playback::simulation() {
    if (!game_name_.empty()) return nullptr;
    if (!shown_) return &session().simulation();
    if (!session_) return nullptr;
    if (!is_migrated_) session_->load(*shown_);
    is_migrated_ = true;
    Simulation& simulation = session_->simulation();
    const auto is_on = [&](const Loss& loss) { return simulation.view().is_on(loss.owner); };
    return std::ranges::any_of(session_->load_report().losses, is_on) ? nullptr : &simulation;
}

const StateHash& Playback::at(std::int64_t tick) {
    shown_.reset();
    is_migrated_ = false;
    if (replay_ && !((session_ || games_) && has_faults_) && !is_todays()) shown_ = replay_->keyframe_for(tick);
    if (!shown_ || shown_->tick != tick) {
        shown_.reset();
        if (!game_name_.empty()) return game_at(tick);
        session().seek(tick);
        return session().simulation().hash();
    }
    if (!stored_) {
        stored_ = std::make_unique<State>(replay_->header().fields);
        stored_hash_.emplace(*stored_);
    }
    replay_->load(*shown_, *stored_);
    stored_hash_->update();
    return *stored_hash_;
}

}  // namespace retick
