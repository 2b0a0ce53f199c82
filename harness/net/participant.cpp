#include "harness/net/participant.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr double poll_budget_s = 0.004;
constexpr double batch_max_s = 0.025;
/// Batching takes no more than a fifth of a short delay.
constexpr double batch_per_delay_tick_s = 0.2 / ticks_per_second;
constexpr double heartbeat_s = 0.25;
constexpr double busy_timeouts = 6;
/// How many times as slow as this one another machine may be.
constexpr double slowness_max = 10;

}  // namespace

Participant::Participant(LockstepOptions options, std::unique_ptr<Transport> transport)
    : options_(std::move(options)), transport_(std::move(transport)), status_{.address = options_.address} {}

void Participant::begin(const Source& source, std::uint32_t peer, std::vector<Input> script) {
    const Stopwatch work;
    playing_ = std::make_unique<Playing>(source, options_, peer, std::move(script));
    note_work(work);
    status_.peer = peer;
    status_.phase = Phase::waiting;
    status_.agreed_tick = replica().agreed();
}

int Participant::poll(int wait_ms) {
    if (status_.is_over()) return 0;
    const std::vector<LinkEvent> events = transport_->receive(is_busy_ ? 0 : wait_ms);
    const Stopwatch work;
    for (const LinkEvent& event : events) {
        handle(event);
        if (status_.is_over()) return 0;
    }
    transport_->measure(status_);
    note_work(work);
    check_patience();
    if (!playing_ || status_.is_over()) return 0;
    const int ticks = run_ticks();
    is_busy_ = ticks > 0;
    report();
    note_work(work);
    status_.agreed_tick = replica().agreed();
    return ticks;
}

int Participant::run_ticks() {
    int ticks = 0;
    for (const Stopwatch stopwatch; prepare_tick() && stopwatch.seconds() < poll_budget_s; ++ticks) {
        const bool is_catching_up = replica().sealed() > replica().tick() + voice().delay_ticks();
        if (replica().tick() >= voice().last_tick() || !replica().run_next(is_catching_up)) break;
        after_tick();
    }
    return ticks;
}

Voice& Participant::ready_voice() {
    if (!playing_) throw InputError("the host has not yet sent the world; wait for it");
    return voice();
}

void Participant::submit(const Value& command) {
    ready_voice().submit(command);
}

void Participant::take_player(const std::vector<Value>& at_rest) {
    ready_voice().take_player(at_rest);
}

void Participant::end(Phase phase) {
    transport_.reset();
    status_.phase = phase;
    if (!playing_) return;
    status_.agreed_tick = replica().agreed();
    count_lost_inputs();
    if (phase == Phase::desynced) {
        status_.desync_replay = replica().finish_at_desync(status_.desync.tick, status_.peer);
    } else {
        replica().session().finish_recording();
    }
}

void Participant::count_lost_inputs() {
    const std::int64_t last_tick = status_.phase == Phase::desynced ? status_.desync.tick : replica().tick();
    auto own = std::ranges::find(accounts_, status_.peer, &packet::Account::peer);
    // The host knows best what was applied, as it may run ticks that a dropped guest never does.
    if (own == accounts_.end()) {
        own = accounts_.insert(own, {.peer = status_.peer, .applied = replica().inputs_of(status_.peer, last_tick)});
    }
    own->given = voice().given();
    for (const packet::Account& account : accounts_) {
        if (account.given > account.applied) status_.inputs_lost[account.peer] = account.given - account.applied;
    }
}

double Participant::patience_s() const {
    return std::max(options_.busy_s, busy_timeouts * options_.timeout_s) + slowness_max * longest_work_s_;
}

void Participant::note(packet::Tally tally) {
    status_.dropped = std::move(tally.dropped);
    accounts_ = std::move(tally.accounts);
}

bool Participant::is_time_to_send(bool has_news) {
    const double batch_s = std::min(batch_max_s, batch_per_delay_tick_s * static_cast<double>(voice().delay_ticks()));
    if (since_sent_.seconds() < (has_news ? batch_s : heartbeat_s)) return false;
    since_sent_ = {};
    return true;
}

void Participant::announce(const packet::Roster& roster) {
    status_.peers = static_cast<int>(roster.peers);
    tell(fmt::format("tick {}: peer {} {}", roster.tick, roster.peer, roster.news));
}

void Participant::tell(const std::string& event) const {
    if (options_.on_event) options_.on_event(event);
}

std::string describe(const Disagreement& desync) {
    if (desync.fields.empty()) {
        return fmt::format("desync at tick {}: the peer that differs did not say in which fields", desync.tick);
    }
    std::vector<std::string> peers;
    peers.reserve(desync.peers.size());
    for (const std::uint32_t peer : desync.peers) peers.push_back(fmt::format("peer {}", peer));
    return fmt::format("desync at tick {}: {} {} in {}", desync.tick, join(peers),
                       peers.size() == 1 ? "differs" : "differ", join(desync.fields));
}

}  // namespace retick
