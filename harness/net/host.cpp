#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "harness/net/participant.hpp"
#include "harness/net/rules.hpp"
#include "harness/net/sequencer.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// A guest that answers but runs no tick gets this many timeouts, as it may be loading a large world.
constexpr double idle_timeouts_max = 6;

/// Takes as long wherever the two differ.
bool is_same_token(std::string_view expected, std::string_view given) {
    std::size_t difference = expected.size() ^ given.size();
    for (std::size_t index = 0; index < expected.size(); ++index) {
        difference |= static_cast<unsigned char>(expected[index] ^ (index < given.size() ? given[index] : 0));
    }
    return difference == 0;
}

class Host final : public Participant {
public:
    Host(const Source& source, int peers, const LockstepOptions& options)
        : Participant(options, Transport::listen(options.address, options.timeout_s)),
          scenario_(source.whole_scenario()),
          peers_wanted_(peers),
          sent_(source.first_tick(), source.first_tick()) {
        begin(source, 0, std::exchange(scenario_.inputs, {}));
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

private:
    enum class Stage : std::uint8_t { playing, halted, parting };

    void handle(const LinkEvent& event) override {
        if (event.kind == LinkEvent::Kind::opened) {
            strangers_.emplace(event.link, Stopwatch());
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
        if (!options().token.empty() && !is_same_token(options().token, hello.token)) {
            return {{true, "has a wrong token or none; give the host's with --token"}};
        }
        const auto differing = differing_rules(simulation(), replica().session().source().systems(), hello.rules);
        if (!differing.empty()) {
            return {{true, fmt::format("has other rules or data ({}); use the same version as the host",
                                       retick::join(differing, "; "))}};
        }
        if (stage_ != Stage::playing || is_leaving_) return {{false, "came when the run was ending"}};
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
        const std::uint32_t peer = sequencer_->add(link).peer;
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
        std::ranges::move(sequencer_->seal(std::min(voice().promised(), voice().last_tick())),
                          std::back_inserter(unsent_));
        return true;
    }

    void report() override {
        drop_the_idle();
        if (stage_ == Stage::playing) play();
        if (stage_ == Stage::halted &&
            std::ranges::all_of(seats(), [](const auto& entry) { return !!entry.second.sums; })) {
            const packet::Verdict verdict = sequencer_->judge(status().desync.tick);
            changing_status().desync = {status().desync.tick, verdict.fields, verdict.peers};
            send_to_all(verdict);
            part(Phase::desynced);
        }
        if (stage_ == Stage::parting && !transport().has_links()) end(ending_);
    }

    void play() {
        if (options().leave_tick && !is_leaving_ && voice().promised() >= voice().last_tick()) announce_leaving();
        const std::optional<std::int64_t> differing_tick = sequencer_->compare();
        const bool is_running = status().phase == Phase::running;
        const bool is_at_end = is_running && replica().agreed() == voice().last_tick();
        if (is_running) see_off_leavers();
        if (differing_tick) {
            stage_ = Stage::halted;
            changing_status().desync.tick = *differing_tick;
            for (Seat& seat : std::views::values(seats())) seat.idle = {};
            send_to_all(packet::Halt{*differing_tick});
        } else if (is_at_end &&
                   std::ranges::all_of(seats(), [&](const auto& entry) { return is_level(entry.second); })) {
            send_ticks();
            part(Phase::finished);
        } else if (is_time_to_send(sent_ != std::pair(replica().sealed(), replica().agreed()))) {
            send_ticks();
        }
    }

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
            send(link, packet::Ticks{sent_.first, tick, {}});
            transport().close(link);
            seats().erase(link);
            announce_to_all(seat.peer, tick, "leaves");
        }
    }

    void drop_the_idle() {
        for (const auto& [link, since] : std::map(strangers_)) {
            if (since.seconds() > options().timeout_s) drop(link, {false, "did not say who it is"});
        }
        // Only the guests that the others are waiting for are on the clock.
        for (Seat& seat : std::views::values(seats())) {
            const bool owes_hash = seat.reported <= replica().agreed() && seat.reported < replica().sealed();
            const bool owes_inputs = seat.promised <= replica().agreed() && !seat.last_tick;
            if (stage_ == Stage::halted ? seat.sums.has_value() : !owes_hash && !owes_inputs) seat.idle = {};
        }
        const double idle_max_s = idle_timeouts_max * options().timeout_s;
        for (const LinkId link : links_where([&](const Seat& seat) { return seat.idle.seconds() > idle_max_s; })) {
            drop(link, {false, "kept the others waiting"});
        }
    }

    void drop(LinkId link, const packet::Refusal& refusal) {
        const bool is_stranger = strangers_.erase(link) > 0;
        if (!is_stranger && !seats().contains(link)) return;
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
};

}  // namespace

std::unique_ptr<Lockstep> Lockstep::host(const Source& source, int peers, const LockstepOptions& options) {
    require_safe_to_listen(options.address, options.token);
    return std::make_unique<Host>(source, peers, options);
}

}  // namespace retick
