#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "harness/net/participant.hpp"
#include "harness/net/rules.hpp"
#include "harness/net/sequencer.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

class Host final : public Participant {
public:
    Host(const Source& source, int peers, const LockstepOptions& options)
        : Participant(options, Transport::listen(options.address, options.token, options.timeout_s)),
          scenario_(source.whole_scenario()),
          peers_wanted_(peers),
          sent_(source.first_tick(), source.first_tick()),
          expectations_(scenario_),
          own_world_until_(source.last_tick()) {
        begin(source, 0, std::exchange(scenario_.inputs, {}));
        expectations_.check(simulation());
        sequencer_ = std::make_unique<Sequencer>(replica());
        changing_status().address.port = transport().port();
        changing_status().peers = 1;
        tell(fmt::format("listening on {}; tick {} waits for {} peers", status().address.to_string(),
                         source.first_tick() + 1, peers));
    }

    void leave() override {
        if (status().is_over() || stage_ != Stage::playing) return;
        voice().leave();
        if (status().phase == Phase::waiting) voice().end_at(replica().tick());
        changing_status().phase = Phase::running;
        announce_leaving();
    }

    const Expectations* expectations() const override { return &expectations_; }

    std::int64_t expectations_skipped() const override {
        const auto& failures = expectations_.failures();
        return scenario_.skipped_expectations +
               std::ranges::count_if(scenario_.expectations, [&](const Expectation& each) {
                   const TickRange& ticks = each.ticks;
                   const std::int64_t last = ticks.last - (ticks.last - ticks.first) % ticks.step;
                   return last > std::min(own_world_until_, status().agreed_tick) &&
                          std::ranges::count(failures, &each, &Expectations::Failure::expectation) == 0;
               });
    }

private:
    enum class Stage : std::uint8_t { playing, halted, parting };

    void handle(const LinkEvent& event) override {
        if (event.kind == LinkEvent::Kind::opened) {
            strangers_.emplace(event.link, Stopwatch());
        } else if (event.kind == LinkEvent::Kind::refused) {
            tell("turned away a peer that " + event.reason);
        } else if (event.kind != LinkEvent::Kind::packet) {
            drop(event.link, {false, event.reason});
        } else if (strangers_.contains(event.link) || seats().contains(event.link)) {
            try {
                packet::FromGuest packet = packet::decode_from_guest(event.bytes);
                if (std::holds_alternative<packet::Hello>(packet) != strangers_.contains(event.link)) {
                    throw InputError("it came out of turn");
                }
                std::visit([&](auto& content) { take(event.link, content); }, packet);
            } catch (const InputError& error) {
                drop(event.link, {true, "sent a malformed packet: " + packet::printable(error.what())});
            }
        }
    }

    std::optional<packet::Refusal> objection_to(const packet::Hello& hello) {
        const auto differing = differing_rules(simulation(), replica().session().source().systems(), hello.rules);
        if (!differing.empty()) {
            return {{true, fmt::format("has other rules or data ({}); use the same version as the host",
                                       retick::join(differing, "; "))}};
        }
        if (stage_ != Stage::playing || is_leaving_ || is_at_end()) return {{false, "came when the run was ending"}};
        if (peers() == peers_max) return {{false, fmt::format("came when all {} seats were taken", peers_max)}};
        return std::nullopt;
    }

    void take(LinkId link, const packet::Hello& hello) {
        if (const auto refusal = objection_to(hello)) {
            drop(link, *refusal);
            return;
        }
        send_ticks();  // so that the others and the newcomer go on from the same tick
        strangers_.erase(link);
        Seat& seat = sequencer_->add(link);
        seat.given = hello.given;
        const std::uint32_t peer = seat.peer;
        send(link, welcome(peer));
        if (status().phase == Phase::running) {
            send(link, packet::Ticks{replica().sealed(), replica().agreed(), replica().unagreed_inputs()});
        }
        announce_to_all(peer, replica().agreed(), "joins");
    }

    packet::Welcome welcome(std::uint32_t peer) {
        Scenario scenario = scenario_;
        const std::int64_t tick = replica().agreed();
        if (tick > 0 || scenario.start) {
            const auto frozen = replica().state_at(tick);
            scenario.begin_at(tick);
            scenario.start = {tick, std::shared_ptr<const State>(frozen, &frozen->state())};
        }
        return {peer, to_document(scenario), simulation().config().assets, scenario.start};
    }

    void take(LinkId link, packet::Progress& progress) {
        if (stage_ == Stage::playing) sequencer_->take(seats().at(link), std::move(progress));
    }

    void take(LinkId link, packet::Sums& sums) {
        if (stage_ != Stage::halted || sums.fields.size() != simulation().state().size()) {
            throw InputError("these sums were not asked for");
        }
        seats().at(link).sums = std::move(sums.fields);
    }

    bool prepare_tick() override {
        if (status().phase == Phase::waiting && peers() >= peers_wanted_) changing_status().phase = Phase::running;
        if (stage_ != Stage::playing || status().phase != Phase::running) return false;
        voice().promise(replica().sealed());
        sequencer_->take_own(voice().take());
        own_world_until_ = std::min(own_world_until_, voice().scripted_until());
        for (Input& input : sequencer_->seal(std::min(voice().promised(), voice().last_tick()))) {
            if (input.peer != 0) own_world_until_ = std::min(own_world_until_, input.tick - 1);
            unsent_.push_back(std::move(input));
        }
        return true;
    }

    void after_tick() override {
        if (replica().tick() <= own_world_until_) expectations_.check(simulation());
    }

    void report() override {
        if (stage_ == Stage::playing) play();
        if (stage_ == Stage::halted && is_time_to_send(false)) send_to_all(packet::Pulse{});
        if (stage_ == Stage::halted &&
            std::ranges::all_of(seats(), [](const auto& entry) { return !!entry.second.sums; })) {
            const packet::Verdict verdict = sequencer_->judge(status().desync.tick);
            changing_status().desync = {status().desync.tick, verdict.fields, verdict.peers};
            settle_all();
            send_to_all(verdict);
            part(Phase::desynced);
        }
        if (stage_ == Stage::parting && !transport().has_links()) end(ending_);
    }

    void play() {
        if (options().leave_tick && !is_leaving_ && voice().promised() >= voice().last_tick()) announce_leaving();
        const std::optional<std::int64_t> differing_tick = sequencer_->compare();
        const bool is_running = status().phase == Phase::running;
        if (is_running) see_off_leavers();
        if (differing_tick) {
            stage_ = Stage::halted;
            changing_status().desync.tick = *differing_tick;
            for (Seat& seat : std::views::values(seats())) seat.idle = {};
            send_to_all(packet::Halt{*differing_tick});
        } else if (is_at_end() &&
                   std::ranges::all_of(seats(), [&](const auto& entry) { return is_level(entry.second); })) {
            settle_all();
            send_ticks();
            part(Phase::finished);
        } else if (!is_running || is_at_end()) {
            // To hear that the last tick is agreed ends a guest's run, so that waits for the tally.
            if (is_time_to_send(false)) send_to_all(packet::Pulse{});
        } else if (is_time_to_send(sent_ != std::pair(replica().sealed(), replica().agreed()))) {
            send_ticks();
        }
    }

    bool is_at_end() { return status().phase == Phase::running && replica().agreed() == voice().last_tick(); }

    /// Whether its hashes have been compared as far as they are owed.
    bool is_level(const Seat& seat) {
        return seat.hashes.empty() && seat.reported >= std::min(seat.last_tick.value_or(ticks_max), replica().agreed());
    }

    void see_off_leavers() {
        for (const LinkId link : links_where([&](const Seat& seat) {
                 return seat.has_left_by(std::min(replica().agreed(), voice().last_tick() - 1)) && is_level(seat);
             })) {
            const Seat seat = seats().at(link);
            const std::int64_t tick = seat.last_tick.value();
            settle(seat);
            send(link, packet::Ticks{sent_.first, tick, {}});
            transport().close(link);
            sequencer_->remove(link);
            announce_to_all(seat.peer, tick, "leaves");
        }
    }

    void check_patience() override {
        for (const auto& [link, since] : std::map(strangers_)) {
            if (since.seconds() > patience_s()) drop(link, {false, "did not say who it is"});
        }
        // Only the guests that the others are waiting for are on the clock.
        for (Seat& seat : std::views::values(seats())) {
            const bool owes_hash = seat.reported <= replica().agreed() && seat.reported < replica().sealed();
            const bool owes_inputs = seat.promised <= replica().agreed() && !seat.last_tick;
            if (stage_ == Stage::halted ? seat.sums.has_value() : !owes_hash && !owes_inputs) seat.idle = {};
            const bool is_busy = seat.idle.seconds() > options().timeout_s;
            if (is_busy && !std::exchange(seat.was_called_busy, true)) {
                tell(fmt::format("tick {}: peer {} keeps the others waiting", replica().agreed(), seat.peer));
            }
        }
        const double idle_max_s = patience_s();
        for (const LinkId link : links_where([&](const Seat& seat) { return seat.idle.seconds() > idle_max_s; })) {
            drop(link,
                 {false,
                  fmt::format("kept the others waiting for {:.0f} s; if it is only slow, raise the host's --timeout",
                              idle_max_s)});
        }
    }

    void drop(LinkId link, const packet::Refusal& refusal) {
        const bool is_stranger = strangers_.erase(link) > 0;
        if (!is_stranger && !seats().contains(link)) return;
        if (!is_stranger) {
            changing_status().dropped.push_back({seats().at(link).peer, replica().sealed(), refusal.reason});
            settle(seats().at(link));
        }
        send(link, refusal);
        transport().close(link);
        if (is_stranger) {
            tell("turned away a peer that " + refusal.reason);
            return;
        }
        const std::uint32_t peer = seats().at(link).peer;
        sequencer_->remove(link);
        announce_to_all(peer, replica().sealed(), "is dropped, as it " + refusal.reason);
    }

    /// Closes a guest's account, and tells all, that guest included.
    void settle(const Seat& seat) {
        given_by_peer_[seat.peer] = seat.given;
        send_tally();
    }

    void settle_all() {
        given_by_peer_[0] = voice().given();
        for (const Seat& seat : std::views::values(seats())) given_by_peer_[seat.peer] = seat.given;
        send_tally();
    }

    void send_tally() {
        // Every sealed tick runs, unless a desync comes first.
        const std::int64_t tick = stage_ == Stage::halted ? status().desync.tick : replica().sealed();
        packet::Tally tally{status().dropped};
        for (const auto& [peer, given] : given_by_peer_) {
            tally.accounts.push_back({peer, given, replica().inputs_of(peer, tick)});
        }
        send_to_all(tally);
        note(std::move(tally));
    }

    void part(Phase ending) {
        stage_ = Stage::parting;
        ending_ = ending;
        for (const LinkId link : std::views::keys(seats())) transport().close(link);
        seats().clear();
    }

    void announce_leaving() {
        if (!std::exchange(is_leaving_, true)) announce_to_all(0, voice().last_tick(), "leaves, which ends the run");
    }

    void announce_to_all(std::uint32_t peer, std::int64_t tick, std::string news) {
        const packet::Roster roster{peer, tick, static_cast<std::uint32_t>(peers()), std::move(news)};
        announce(roster);
        send_to_all(roster);
    }

    void send_ticks() {
        if (status().phase != Phase::running) return;
        sent_ = {replica().sealed(), replica().agreed()};
        send_to_all(packet::Ticks{sent_.first, sent_.second, std::exchange(unsent_, {})});
    }

    void send_to_all(const packet::FromHost& packet) {
        const Bytes bytes = packet::encode(packet);
        for (const LinkId link : std::views::keys(seats())) transport().send(link, bytes);
    }

    void send(LinkId link, const packet::FromHost& packet) { transport().send(link, packet::encode(packet)); }

    template <class Test>
    std::vector<LinkId> links_where(Test test) {
        std::vector<LinkId> links;
        for (const auto& [link, seat] : seats()) {
            if (test(seat)) links.push_back(link);
        }
        return links;
    }

    std::map<LinkId, Seat>& seats() { return sequencer_->seats(); }
    int peers() { return static_cast<int>(seats().size()) + 1; }

    /// Without its inputs.
    Scenario scenario_;
    int peers_wanted_;
    std::unique_ptr<Sequencer> sequencer_;
    /// Links that have not yet said hello.
    std::map<LinkId, Stopwatch> strangers_;
    Stage stage_ = Stage::playing;
    Phase ending_ = Phase::finished;
    bool is_leaving_ = false;
    /// The sealed and the agreed tick, as the guests know them.
    std::pair<std::int64_t, std::int64_t> sent_;
    std::vector<Input> unsent_;
    /// How many inputs each peer whose part is over was given.
    std::map<std::uint32_t, std::int64_t> given_by_peer_;
    Expectations expectations_;
    /// Up to this tick no inputs apply but the scenario's, as far as is sealed.
    std::int64_t own_world_until_;
};

}  // namespace

std::unique_ptr<Lockstep> Lockstep::host(const Source& source, int peers, const LockstepOptions& options) {
    require_safe_to_listen(options.address, options.token);
    return std::make_unique<Host>(source, peers, options);
}

}  // namespace retick
