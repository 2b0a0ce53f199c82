#include "harness/game/library/recent_past.hpp"

#include "harness/replay/recorder.hpp"

namespace retick::game {

void RecentPast::limit_to(std::size_t ticks) {
    limit_ = ticks;
    while (ticks_.size() > limit_) ticks_.pop_front();
}

void RecentPast::add(std::int64_t tick, std::vector<Input> inputs, State& state, std::uint64_t hash) {
    if (!snapshots_) snapshots_.emplace(state);
    ticks_.push_back({std::move(inputs), snapshots_->take(tick), hash});
    limit_to(limit_);
}

std::optional<std::int64_t> RecentPast::first_tick() const {
    return ticks_.empty() ? std::nullopt : std::optional(ticks_.front().state.tick());
}

std::optional<std::uint64_t> RecentPast::hash_at(std::int64_t tick) const {
    if (ticks_.empty() || tick < first_tick() || tick > ticks_.back().state.tick()) return std::nullopt;
    return ticks_[tick - *first_tick()].hash;
}

void RecentPast::write(const Path& path, ReplayHeader header) const {
    State state(header.fields);
    StateHash hash(state);
    Snapshots loader(state);
    header.keyframe_ticks = 1;
    Recorder recorder(path, std::move(header), {}, Publish::at_end, Link::follow);
    for (const Kept& kept : ticks_) {
        if (&kept != &ticks_.front()) recorder.begin_tick(kept.inputs);
        loader.restore(kept.state);
        hash.update();
        recorder.end_tick(hash);
    }
    recorder.finish();
}

}  // namespace retick::game
