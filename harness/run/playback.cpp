#include "harness/run/playback.hpp"

#include <algorithm>

namespace retick {

Playback::Playback(const Path& path, const SystemList& systems, SessionOptions options)
    : has_faults_(!options.faults.empty()) {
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

bool Playback::is_todays() const {
    return session_ && moved_rules(*replay_, source_->systems()).empty() &&
           loads_as_stored(*replay_, session_->simulation(), source_->systems());
}

Simulation* Playback::simulation() {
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
    if (replay_ && !(session_ && has_faults_) && !is_todays()) shown_ = replay_->keyframe_for(tick);
    if (!shown_ || shown_->tick != tick) {
        shown_.reset();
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
