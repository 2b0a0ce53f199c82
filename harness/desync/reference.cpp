#include "harness/desync/reference.hpp"

#include <algorithm>
#include <functional>

#include "harness/io/console.hpp"

namespace retick {
namespace {

/// Long enough to hide a snapshot and a network's delay, and short enough to run twice.
constexpr double stretch_max_s = 0.2;
constexpr std::int64_t stretch_ticks_max = 4096;
/// The peer checks one stretch while we run the next.
constexpr std::size_t checkpoints_max = 2;

class TurnHook final : public Observer {
public:
    explicit TurnHook(std::function<void(std::size_t)> act) : act_(std::move(act)) {}
    void after_turn(std::size_t system) override { act_(system); }

private:
    std::function<void(std::size_t)> act_;
};

}  // namespace

Reference::Reference(Scenario scenario, const SystemList& systems, SessionOptions options)
    : source_(std::move(scenario), systems), options_(std::move(options)) {
    options_.on_notice = {};  // ticks are run more than once, and past the one that matters
    restart();
    session_->require_faults_to_fit();
}

void Reference::restart() {
    session_.reset();
    session_ = std::make_unique<Session>(source_, options_);
}

void Reference::extend() {
    if (finished()) return;
    RETICK_ASSERT(session_->next_tick() == known_until() + 1, "a reference is extended after it went back");
    if (!hashes_.empty()) checkpoints_[session_->next_tick()] = simulation().snapshot();
    if (checkpoints_.size() > checkpoints_max) checkpoints_.erase(checkpoints_.begin());

    TurnHook keep_hash([&](std::size_t /*system*/) { hashes_.push_back(simulation().hash().sums().hash); });
    const Stopwatch stretch;
    for (std::int64_t count = 0; count < stretch_ticks_max && !finished(); ++count) {
        const Stopwatch tick;
        const std::size_t size_after = hashes_.size() + turns();
        const std::uint64_t hash = session_->advance(&keep_hash).sums().hash;
        hashes_.resize(size_after, hash);  // a recorded first state has no turns
        slowest_tick_s_ = std::max(slowest_tick_s_, tick.seconds());
        if (stretch.seconds() > stretch_s_) break;
    }
    stretch_s_ = std::min(2 * stretch_s_, stretch_max_s);
}

std::span<const std::uint64_t> Reference::hashes(std::int64_t first, std::int64_t last) const {
    RETICK_ASSERT(first >= source_.first_tick() && last <= known_until(), "these ticks have not been run");
    return std::span(hashes_).subspan((first - source_.first_tick()) * turns(), (last - first + 1) * turns());
}

void Reference::rewind_to_before(std::int64_t tick) {
    const auto later = checkpoints_.upper_bound(tick);
    if (later != checkpoints_.begin()) {
        simulation().restore(std::prev(later)->second);
    } else {
        restart();
    }
    while (session_->next_tick() < tick) session_->advance();
    if (tick > source_.first_tick()) checkpoints_[tick] = simulation().snapshot();
}

std::shared_ptr<const FrozenState> Reference::revisit(const Moment& moment) {
    const std::size_t turn = moment.turn.value_or(turns() - 1);
    std::optional<Snapshot> kept;
    // A snapshot after every turn follows the dirty marks as the hash did, and so holds what was hashed.
    TurnHook keep([&](std::size_t system) {
        if (system > turn) return;
        kept = simulation().snapshot();
        repeats_itself_ = simulation().hash().sums().hash == hashes(moment.tick, moment.tick)[system];
    });
    const auto run_again = [&] {
        rewind_to_before(moment.tick);
        session_->advance(&keep);
    };
    run_again();
    if (!repeats_itself_) {
        // Something that no snapshot holds has moved on, but a new run may still get there.
        checkpoints_.clear();
        run_again();
    }
    return std::make_shared<const FrozenState>(simulation().state().infos(), kept ? *kept : simulation().snapshot());
}

void Reference::record(std::int64_t tick, const Path& path) {
    rewind_to_before(tick);
    session_->record(path);
    session_->advance();
    session_->finish_recording();
}

}  // namespace retick
