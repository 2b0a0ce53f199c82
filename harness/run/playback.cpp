#include "harness/run/playback.hpp"

#include <algorithm>

namespace retick {

Playback::Playback(const Path& path, const SystemList& systems, SessionOptions options) {
    if (is_replay(path)) replay_.emplace(path);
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

void Playback::require_tick(std::int64_t tick) const {
    if (replay_) {
        replay_->require_tick(tick);
    } else {
        source_->require_tick(tick);
    }
}

World Playback::world() const {
    if (session_) return session_->simulation().view().world();
    const Value& world = replay_.value().header().scenario["world"];
    return {world["size"].point(), world["voxel"].number(), world["gravity"].number()};
}

Session& Playback::session() {
    if (!session_) std::rethrow_exception(refusal_);
    return *session_;
}

bool Playback::fits_the_systems() const {
    return session_ && std::ranges::all_of(replay_.value().header().fields, [&](const FieldInfo& stored) {
               const Field* field = session_->simulation().state().find(stored.name);
               return field != nullptr && field->info().same_shape(stored);
           });
}

const StateHash& Playback::at(std::int64_t tick) {
    shows_stored_ = replay_ && !fits_the_systems() && replay_->keyframe_for(tick).tick == tick;
    if (!shows_stored_) {
        session().seek(tick);
        return session().simulation().hash();
    }
    if (!stored_) {
        stored_ = std::make_unique<State>(replay_->header().fields);
        stored_hash_.emplace(*stored_);
    }
    replay_->load(replay_->keyframe_for(tick), *stored_);
    stored_hash_->update();
    return *stored_hash_;
}

}  // namespace retick
