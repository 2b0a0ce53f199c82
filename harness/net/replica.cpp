#include "harness/net/replica.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace retick {
namespace {

/// With so much in unagreed states, a peer waits for the others.
constexpr std::uint64_t held_bytes_max = std::uint64_t{256} << 20;
/// After a stall, so much of the lost time is made up.
constexpr double lag_max_s = 0.1;

/// Commands come from other machines, so nothing may turn a path into a file's content.
SessionOptions without_files(SessionOptions options) {
    options.run.load_file = {};
    return options;
}

/// An earlier desync's replay may be the only sight of a rare bug.
Path free_desync_name(std::uint32_t peer) {
    Path name = fmt::format("desync-peer-{}.rtk", peer);
    std::error_code unreadable;
    for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(name, unreadable)); ++number) {
        name = fmt::format("desync-peer-{}-{}.rtk", peer, number);
    }
    return name;
}

/// Copies a replay up to a tick, and gives it the state of that tick, which no simulation can be trusted to repeat.
void copy_until(const Replay& replay, const Snapshot& last, const Path& out) {
    State state(replay.header().fields);
    StateHash hash(state);
    Recorder recorder(out, replay.header(), replay.assets(), Publish::at_end);
    for (const Note& note : replay.survey().notes) {
        if (note.tick <= last.tick()) recorder.note(note);
    }
    TickReader reader = replay.read_from(replay.first_tick());
    for (std::optional keyframe = replay.keyframe_from(reader->tick);; reader.next()) {
        const std::int64_t tick = reader->tick;
        recorder.camera(reader->camera);
        recorder.begin_tick(reader->inputs);
        if (tick == last.tick()) {
            Snapshots(state).restore(last);
        } else if (keyframe && keyframe->tick == tick) {
            replay.load(*keyframe, state);
            keyframe = replay.keyframe_from(tick + 1);
        } else {
            recorder.copy_tick(reader->digest);
            continue;
        }
        hash.update();
        recorder.end_tick(hash);
        recorder.keyframe(hash);
        if (tick == last.tick()) break;
    }
    recorder.finish();
}

}  // namespace

Replica::Replica(const Source& source, const LockstepOptions& options)
    : real_time_(options.real_time),
      replay_path_(options.record ? *options.record : scratch_.emplace() / "run.rtk"),
      session_(source, without_files(options.session)),
      snapshots_(session_.simulation().state()),
      sealed_(source.first_tick()) {
    session_.require_faults_to_fit();
    recorder_ = &session_.record(replay_path_, scratch_ ? RecordOptions{0, Publish::at_end} : options.recording);
    hold(session_.advance());
}

void Replica::hold(const StateHash& hash) {
    held_.push_back({snapshots_.take(session_.simulation().tick()), hash.sums().hash, snapshots_.bytes_copied()});
}

void Replica::seal(std::int64_t tick, const std::vector<Input>& inputs) {
    sealed_ = tick;
    inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
}

bool Replica::run_next(bool hurry) {
    if (tick() == sealed_ || held_.back().bytes_copied - held_.front().bytes_copied > held_bytes_max) return false;
    if (real_time_ && !hurry) {
        const double now_s = clock_.seconds();
        if (now_s < next_tick_s_) return false;
        next_tick_s_ = std::max(next_tick_s_, now_s - lag_max_s) + 1.0 / ticks_per_second;
    }
    const auto inputs = std::ranges::equal_range(inputs_, tick() + 1, {}, &Input::tick);
    hold(session_.advance_with(std::vector(inputs.begin(), inputs.end())));
    return true;
}

void Replica::agree(std::int64_t tick) {
    while (agreed() < tick && held_.size() > 1) held_.pop_front();
    for (; !inputs_.empty() && inputs_.front().tick <= agreed(); inputs_.pop_front())
        ++agreed_inputs_[inputs_.front().peer];
}

std::int64_t Replica::inputs_of(std::uint32_t peer, std::int64_t tick) const {
    const auto agreed = agreed_inputs_.find(peer);
    return (agreed == agreed_inputs_.end() ? 0 : agreed->second) +
           std::ranges::count_if(inputs_, [&](const Input& input) { return input.peer == peer && input.tick <= tick; });
}

std::shared_ptr<const FrozenState> Replica::state_at(std::int64_t tick) {
    return std::make_shared<const FrozenState>(session_.simulation().state().infos(), held_at(tick).snapshot);
}

std::vector<std::uint64_t> Replica::field_sums_at(std::int64_t tick) {
    const auto frozen = state_at(tick);
    std::vector<std::uint64_t> sums(frozen->state().size());
    for (std::size_t field = 0; field < sums.size(); ++field) sums[field] = frozen->hash().field_sum(field);
    return sums;
}

Path Replica::finish_at_desync(std::int64_t tick, std::uint32_t peer) {
    session_.finish_recording();
    Path out = scratch_ ? free_desync_name(peer) : replay_path_;
    copy_until(Replay(replay_path_), held_at(tick).snapshot, out);
    return out;
}

}  // namespace retick
