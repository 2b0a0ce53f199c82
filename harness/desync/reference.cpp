#include "harness/desync/reference.hpp"

#include <algorithm>

#include "harness/io/console.hpp"

namespace retick {
namespace {

/// Long enough to hide a network's delay.
constexpr double stretch_max_s = 0.2;
constexpr std::int64_t stretch_ticks_max = 4096;
/// The peer checks one stretch while we run the next, so twice this is kept, beside the state itself.
constexpr std::uint64_t stretch_bytes_max = std::uint64_t{32} << 20;

}  // namespace

Reference::Reference(std::unique_ptr<Subject> subject)
    : subject_(std::move(subject)), first_kept_(subject_->first_tick()) {
    subject_->require_faults_to_fit();
}

void Reference::run_tick() {
    const std::size_t size_after = hashes_.size() + turns();
    const auto keep = [&](std::size_t /*turn*/) {
        const std::uint64_t hash = subject_->hash();
        const bool is_unchanged = !kept_.empty() && hash == hashes_.back();
        kept_.push_back(is_unchanged ? kept_.back() : subject_->save());
        hashes_.push_back(hash);
    };
    subject_->advance(keep);
    while (hashes_.size() < size_after) keep(0);  // a stored first state has no turns
    if (const auto pinned = pinned_.find(known_until()); pinned != pinned_.end()) pinned->second = kept_.back();
}

void Reference::extend() {
    const Stopwatch stretch;
    const std::uint64_t bytes_before = subject_->saved_bytes();
    for (std::int64_t count = 0; count < stretch_ticks_max && !finished(); ++count) {
        const Stopwatch tick;
        run_tick();
        slowest_tick_s_ = std::max(slowest_tick_s_, tick.seconds());
        if (stretch.seconds() > stretch_s_ || subject_->saved_bytes() - bytes_before > stretch_bytes_max) break;
    }
    stretch_s_ = std::min(2 * stretch_s_, stretch_max_s);
}

std::span<const std::uint64_t> Reference::hashes(std::int64_t first, std::int64_t last) const {
    RETICK_ASSERT(first >= subject_->first_tick() && last <= known_until(), "these ticks have not been run");
    return std::span(hashes_).subspan((first - subject_->first_tick()) * turns(), (last - first + 1) * turns());
}

void Reference::release_until(std::int64_t tick) {
    for (; first_kept_ <= std::min(tick, known_until()); ++first_kept_) {
        before_kept_ = kept_[turns() - 1];
        kept_.erase(kept_.begin(), kept_.begin() + static_cast<std::ptrdiff_t>(turns()));
    }
}

TickStates Reference::states_at(const Moment& moment) const {
    RETICK_ASSERT(has_states_of(moment.tick), "the states of this tick are not kept");
    const std::size_t first = (moment.tick - first_kept_) * turns();
    const Saved& before = first == 0 ? before_kept_ : kept_[first - 1];
    const Saved& during = kept_[first + moment.turn.value_or(turns() - 1)];
    const Saved& after = kept_[first + turns() - 1];
    TickStates states{before ? before->read() : nullptr, during->read()};
    states.after = after == during ? states.during : after->read();
    return states;
}

Start Reference::pinned_state(std::int64_t tick) {
    while (known_until() < tick) {
        release_until(known_until());
        extend();
    }
    const std::shared_ptr<const FrozenState> frozen = pinned_.at(tick)->read();
    return {tick, {frozen, &frozen->state()}};
}

}  // namespace retick
