#include "harness/run/subject_run.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace retick {

SubjectRun::SubjectRun(std::unique_ptr<Subject> subject, std::optional<Replay> replay, std::span<const Fault> faults)
    : subject_(std::move(subject)), replay_(std::move(replay)) {
    subject_->require_faults_to_fit();
    for (const Fault& fault : faults) skippable_ = std::min(skippable_, fault.tick() - 1);
}

std::int64_t SubjectRun::last_whole_tick() const {
    return replay_ ? std::min(subject_->last_tick(), replay_->last_tick()) : subject_->last_tick();
}

void SubjectRun::require_tick(std::int64_t tick) const {
    if (replay_) replay_->require_tick(tick);
    if (tick >= subject_->first_tick() && tick <= subject_->last_tick()) return;
    throw InputError(fmt::format("there is no tick {}; choose one from {} to {}", tick, subject_->first_tick(),
                                 subject_->last_tick()),
                     subject_->scenario().origin);
}

void SubjectRun::seek(std::int64_t tick) {
    require_tick(tick);
    if (tick < subject_->tick()) subject_ = subject_->another(0);
    const std::int64_t skippable = std::min(tick, skippable_);
    if (replay_ && skippable > next_tick() && !subject_->cannot(Ability::load)) {
        const Keyframe keyframe = replay_->keyframe_for(skippable);
        if (keyframe.tick > next_tick()) subject_->load(keyframe);
    }
    while (next_tick() <= tick) advance();
}

bool SubjectRun::matches_recording() {
    const std::int64_t tick = subject_->tick();
    if (!replay_ || tick > replay_->last_tick()) return true;
    if (!reader_ || (*reader_)->tick + 1 != tick || !reader_->next()) reader_ = replay_->read_from(tick);
    return (*reader_)->digest.sums == subject_->digest().sums;
}

}  // namespace retick
