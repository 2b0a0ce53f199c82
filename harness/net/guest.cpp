#include <fmt/core.h>

#include <algorithm>

#include "harness/net/participant.hpp"
#include "harness/net/rules.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// A guest that waits holds up nobody, and cannot know how long the host's work takes, so it is the more patient.
constexpr double host_patience_factor = 10;
/// With one more command and the hashes, a packet stays well under `packet::guest_bytes_max`.
constexpr std::size_t input_bytes_per_packet = packet::guest_bytes_max / 8;

/// A base, so that the source outlives the session that runs it.
struct HostsScenario {
    std::optional<Source> source;
};

class Guest final : private HostsScenario, public Participant {
public:
    Guest(const SystemList& systems, const LockstepOptions& options, std::optional<Scenario> script)
        : Participant(options, Transport::connect(options.address, options.token, options.timeout_s)),
          systems_(&systems),
          script_(std::move(script)) {}

    void leave() override {
        if (status().is_over()) return;
        if (status().phase == Phase::running) {
            voice().leave();
        } else if (has_begun()) {
            end(Phase::finished);
        } else {
            fail("had not yet answered when this peer left");
        }
    }

private:
    void handle(const LinkEvent& event) override {
        link_ = event.link;
        if (event.kind == LinkEvent::Kind::opened) {
            send(packet::Hello{rules_of(*systems_), script_ ? std::ssize(script_->inputs) : 0});
        } else if (event.kind == LinkEvent::Kind::packet) {
            read(event.bytes);
        } else if (event.kind == LinkEvent::Kind::refused) {
            fail(event.reason, ExitCode::bad_input);
        } else if (!has_begun()) {
            fail(event.reason);
        } else {
            if (event.kind == LinkEvent::Kind::abandoned) {
                changing_status().dropped.push_back({status().peer, replica().sealed(), "fell silent"});
            }
            fail(fmt::format("{} after tick {}", event.reason, replica().tick()));
        }
        since_heard_ = {};
    }

    void check_patience() override {
        if (since_heard_.seconds() <= host_patience_factor * patience_s()) return;
        fail(fmt::format("kept this peer waiting for {:.0f} s; if it is only slow, raise --timeout",
                         since_heard_.seconds()));
    }

    void read(ByteSpan bytes) {
        try {
            packet::FromHost packet = packet::decode_from_host(bytes);
            const bool is_answer = std::holds_alternative<packet::Welcome>(packet);
            if (!std::holds_alternative<packet::Refusal>(packet) && is_answer == has_begun()) {
                throw InputError("it came out of turn");
            }
            std::visit([&](auto& content) { take(content); }, packet);
        } catch (const InputError& error) {
            if (status().is_over()) throw;  // it was the replay that could not be written
            fail("sent a malformed packet: " + packet::printable(error.what()));
        }
        // What goes wrong from here on is no fault of the host's.
        if (source && !has_begun() && !status().is_over()) enter();
    }

    void take(const packet::Refusal& refusal) {
        fail(fmt::format("{} this peer, as it {}", has_begun() ? "dropped" : "will not have", refusal.reason),
             refusal.is_bad_input ? ExitCode::bad_input : ExitCode::environment);
    }

    void take(packet::Welcome& welcome) {
        Scenario scenario = parse_scenario(welcome.document, "lockstep", system_names(*systems_));
        scenario.config.assets = std::move(welcome.assets);
        scenario.start = std::move(welcome.start);
        if (welcome.peer == 0 || scenario.first_tick() > scenario.ticks)
            throw InputError("its numbers are out of range");
        resolve(scenario, *systems_);
        source.emplace(std::move(scenario), *systems_);
        changing_status().peer = welcome.peer;
    }

    void enter() {
        if (script_) {
            const auto tables = differing_data(script_->config.data, source.value().scenario().config.data);
            if (!tables.empty()) {
                throw InputError(fmt::format("this scenario has other data than the host's, in {}; use the same",
                                             retick::join(tables)),
                                 script_->origin);
            }
        }
        begin(source.value(), status().peer, script_ ? std::move(script_->inputs) : std::vector<Input>());
        reported_ = replica().tick() - 1;
        told_promised_ = replica().tick();
    }

    void take(packet::Ticks& ticks) {
        if (ticks.sealed < replica().sealed() || ticks.sealed > ticks.agreed + ticks_in_flight_max ||
            ticks.agreed > std::max(reported_, replica().agreed())) {
            throw InputError("its ticks are out of range");
        }
        std::int64_t earliest = replica().sealed() + 1;
        for (Input& input : ticks.inputs) {
            if (input.tick < earliest || input.tick > ticks.sealed) throw InputError("its inputs are out of order");
            earliest = input.tick;
            input.command = simulation().check_command(input.command);
        }
        voice().confirm(ticks.inputs);
        replica().seal(ticks.sealed, ticks.inputs);
        replica().agree(ticks.agreed);
        changing_status().phase = Phase::running;
    }

    void take(const packet::Roster& roster) {
        announce(roster);
        if (roster.peer != 0 || roster.tick >= voice().last_tick()) return;
        host_leaves_ = true;
        voice().end_at(roster.tick);
    }

    void take(const packet::Halt& halt) {
        if (halted_ || halt.tick < replica().agreed() || halt.tick > replica().tick()) {
            throw InputError("its tick is out of range");
        }
        halted_ = true;
        changing_status().desync.tick = halt.tick;
        send(packet::Sums{replica().field_sums_at(halt.tick)});
    }

    void take(packet::Verdict& verdict) {
        if (!halted_ || status().desync.tick < replica().agreed()) throw InputError("it came out of turn");
        changing_status().desync.fields = std::move(verdict.fields);
        changing_status().desync.peers = std::move(verdict.peers);
        end(Phase::desynced);
    }

    void take(packet::Tally& tally) { note(std::move(tally)); }
    void take(const packet::Pulse& /*pulse*/) {}

    bool prepare_tick() override {
        voice().promise(replica().sealed());
        return !halted_;
    }

    void report() override {
        if (has_arrived()) {
            if (host_leaves_) {
                fail(fmt::format("ended the run early, on tick {}", replica().tick()));
            } else {
                end(Phase::finished);
            }
        } else if (is_time_to_send(reported_ < replica().tick() || told_promised_ < voice().promised())) {
            send_progress();
        }
    }

    void send_progress() {
        std::vector<Input> inputs;
        std::size_t bytes = 0;
        for (Input& input : voice().take()) {
            if (bytes > input_bytes_per_packet) {
                send(packet::Progress{told_promised_, false, {}, std::exchange(inputs, {}), voice().given()});
                bytes = 0;
            }
            bytes += packet::encoded_bytes(input.command);
            inputs.push_back(std::move(input));
        }
        told_promised_ = voice().promised();
        packet::Progress progress{
            told_promised_, told_promised_ >= voice().last_tick(), {}, std::move(inputs), voice().given()};
        while (reported_ < replica().tick()) progress.hashes.push_back(replica().hash_at(++reported_));
        send(progress);
    }

    /// Whether all agree on its last tick, of which it has told the host.
    bool has_arrived() {
        return !halted_ && status().phase == Phase::running && replica().agreed() >= voice().last_tick() &&
               reported_ == replica().tick();
    }

    void send(const packet::FromGuest& packet) { transport().send(link_, packet::encode(packet)); }

    void fail(const std::string& what_the_host_did, ExitCode exit_code = ExitCode::environment) {
        // The host hangs up right after its last packet, so both may come in one poll.
        if (has_begun() && has_arrived() && !host_leaves_) {
            end(Phase::finished);
            return;
        }
        const std::string message = fmt::format("the host at {} {}", status().address.to_string(), what_the_host_did);
        changing_status().problem = {exit_code, message};
        end(halted_ && status().desync.tick >= replica().agreed() ? Phase::desynced : Phase::failed);
    }

    const SystemList* systems_;
    std::optional<Scenario> script_;
    LinkId link_ = 0;
    Stopwatch since_heard_;
    /// The last tick whose hash was sent.
    std::int64_t reported_ = 0;
    std::int64_t told_promised_ = 0;
    bool host_leaves_ = false;
    bool halted_ = false;
};

}  // namespace

std::unique_ptr<Lockstep> Lockstep::join(const SystemList& systems, const LockstepOptions& options,
                                         std::optional<Scenario> script) {
    return std::make_unique<Guest>(systems, options, std::move(script));
}

}  // namespace retick
