#include "harness/net/sequencer.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace retick {

Seat& Sequencer::add(LinkId link) {
    const std::int64_t tick = replica_->agreed();
    return seats_[link] = {.peer = next_peer_++,
                           .promised = tick,
                           .has_caught_up = tick == replica_->sealed(),
                           .reported = tick - 1};
}

void Sequencer::remove(LinkId link) {
    std::erase_if(unsealed_, [peer = seats_.at(link).peer](const Input& input) { return input.peer == peer; });
    seats_.erase(link);
}

std::size_t Sequencer::check(const Seat& seat, packet::Progress& progress) {
    const std::int64_t reported = seat.reported + std::ssize(progress.hashes);
    if (reported > replica_->sealed()) throw InputError("it has hashes of ticks that nobody can have run");
    if (progress.promised < std::max(seat.promised, reported) ||
        progress.promised > seat.last_tick.value_or(ticks_max) ||
        progress.promised > replica_->sealed() + ticks_in_flight_max) {
        throw InputError("its ticks are out of range");
    }
    std::int64_t earliest = std::max(seat.promised + 1, seat.input_tick);
    const std::int64_t latest = seat.last_tick.value_or(replica_->sealed() + ticks_in_flight_max);
    std::size_t bytes = 0;
    for (Input& input : progress.inputs) {
        if (input.tick < earliest || input.tick > latest) throw InputError("its inputs are out of order");
        earliest = input.tick;
        input.command = replica_->session().simulation().check_command(input.command);
        bytes += packet::encoded_bytes(input.command);
    }
    if (seat.unsealed_bytes + bytes > packet::unsealed_bytes_max) throw InputError("it has too many commands waiting");
    return bytes;
}

void Sequencer::take(Seat& seat, packet::Progress progress) {
    seat.unsealed_bytes += check(seat, progress);
    for (Input& input : progress.inputs) {
        seat.input_tick = input.tick;
        const std::int64_t tick = std::max(input.tick, replica_->sealed() + 1);
        unsealed_.push_back({tick, seat.peer, seat.sequence++, std::move(input.command)});
    }
    seat.given = std::max({seat.given, progress.given, std::int64_t{seat.sequence}});
    if (!progress.hashes.empty()) seat.idle = {};
    seat.hashes.insert(seat.hashes.end(), progress.hashes.begin(), progress.hashes.end());
    seat.reported += std::ssize(progress.hashes);
    seat.promised = progress.promised;
    seat.has_caught_up = seat.has_caught_up || seat.promised >= replica_->sealed();
    if (progress.leaving) seat.last_tick = seat.promised;
}

void Sequencer::take_own(std::vector<Input> inputs) {
    std::ranges::move(inputs, std::back_inserter(unsealed_));
}

std::vector<Input> Sequencer::seal(std::int64_t own_promised) {
    std::int64_t tick = std::min(own_promised, replica_->agreed() + ticks_in_flight_max);
    for (const Seat& seat : std::views::values(seats_)) {
        if (seat.has_caught_up && !seat.last_tick) tick = std::min(tick, seat.promised);
    }
    if (tick <= replica_->sealed()) return {};
    const auto due = std::ranges::partition(unsealed_, [&](const Input& input) { return input.tick > tick; });
    std::vector<Input> inputs(std::make_move_iterator(due.begin()), std::make_move_iterator(due.end()));
    unsealed_.erase(due.begin(), due.end());
    // The order in which they arrived has no say.
    std::ranges::sort(inputs, {},
                      [](const Input& input) { return std::tuple(input.tick, input.peer, input.sequence); });
    for (Seat& seat : std::views::values(seats_)) {
        for (const Input& input : inputs) {
            if (input.peer == seat.peer) seat.unsealed_bytes -= packet::encoded_bytes(input.command);
        }
    }
    replica_->seal(tick, inputs);
    return inputs;
}

std::optional<std::int64_t> Sequencer::compare() {
    // A new guest's first hash is of a tick that the others have already agreed on.
    for (std::int64_t tick = replica_->agreed(); tick <= replica_->tick(); ++tick) {
        const auto is_awaited = [&](const Seat& seat) {
            return seat.reported < tick && !seat.has_left_by(seat.reported);
        };
        if (std::ranges::any_of(std::views::values(seats_), is_awaited)) break;
        for (Seat& seat : std::views::values(seats_)) {
            if (seat.hashes.empty() || seat.reported - std::ssize(seat.hashes) + 1 != tick) continue;
            if (seat.hashes.front() != replica_->hash_at(tick)) return tick;
            seat.hashes.pop_front();
        }
        replica_->agree(tick);
    }
    return std::nullopt;
}

packet::Verdict Sequencer::judge(std::int64_t tick) {
    std::map<std::uint32_t, std::vector<std::uint64_t>> sums{{0, replica_->field_sums_at(tick)}};
    for (const Seat& seat : std::views::values(seats_)) {
        if (seat.sums) sums.emplace(seat.peer, *seat.sums);
    }
    const auto all = std::views::values(sums);
    const auto common =
        *std::ranges::max_element(all, {}, [&](const auto& each) { return std::ranges::count(all, each); });

    packet::Verdict verdict;
    for (const auto& [peer, own] : sums) {
        if (own != common) verdict.peers.push_back(peer);
    }
    const State& state = replica_->session().simulation().state();
    for (std::size_t field = 0; field < state.size(); ++field) {
        if (std::ranges::any_of(all, [&](const auto& each) { return each[field] != common[field]; })) {
            verdict.fields.push_back(state[field].info().name);
        }
    }
    return verdict;
}

}  // namespace retick
