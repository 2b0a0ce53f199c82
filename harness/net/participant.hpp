#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "harness/net/packets.hpp"
#include "harness/net/replica.hpp"
#include "harness/net/transport.hpp"
#include "harness/net/voice.hpp"

namespace retick {

/// What the host and a guest have in common: a world, inputs of their own, and the rhythm of polling.
class Participant : public Lockstep {
public:
    int poll(int wait_ms) final;
    void submit(const Value& command) final;
    void take_player(const std::vector<Value>& at_rest) final;
    const LockstepStatus& status() const final { return status_; }
    Session* session() final { return playing_ ? &playing_->replica.session() : nullptr; }
    Recorder* recorder() final { return playing_ && !status_.is_over() ? &playing_->replica.recorder() : nullptr; }

protected:
    using Phase = LockstepStatus::Phase;

    Participant(LockstepOptions options, std::unique_ptr<Transport> transport);

    virtual void handle(const LinkEvent& event) = 0;
    /// Once a poll's packets are handled: gives up on whoever has kept this peer waiting for too long.
    virtual void check_patience() = 0;
    /// Before each tick: gives this peer's inputs. False when no tick may run.
    virtual bool prepare_tick() = 0;
    virtual void after_tick() {}
    /// At the end of each poll: tells the others what is new.
    virtual void report() = 0;

    /// The source outlives this.
    void begin(const Source& source, std::uint32_t peer, std::vector<Input> script);
    bool has_begun() const { return playing_ != nullptr; }
    /// Hangs up, counts the lost inputs, and completes the replay.
    void end(Phase phase);
    /// How long to wait for a peer that answers but gets no further. It has the same work to do as this one, so that
    /// grows with this one's longest.
    double patience_s() const;
    /// Takes the host's word on who was dropped and what was lost.
    void note(packet::Tally tally);
    /// Whether to send now. News waits a little, so that one packet carries a few ticks.
    bool is_time_to_send(bool has_news);
    void announce(const packet::Roster& roster);
    void tell(const std::string& event) const;

    const LockstepOptions& options() const { return options_; }
    LockstepStatus& changing_status() { return status_; }
    Transport& transport() { return *transport_; }
    Replica& replica() { return playing_->replica; }
    Voice& voice() { return playing_->voice; }
    Simulation& simulation() { return replica().session().simulation(); }

private:
    struct Playing {
        Playing(const Source& source, const LockstepOptions& options, std::uint32_t peer, std::vector<Input> script)
            : replica(source, options), voice(replica.session(), options, peer, std::move(script)) {}

        Replica replica;
        Voice voice;
    };

    /// Throws InputError while there is no world.
    Voice& ready_voice();
    int run_ticks();
    void note_work(const Stopwatch& work) { longest_work_s_ = std::max(longest_work_s_, work.seconds()); }
    void count_lost_inputs();

    LockstepOptions options_;
    std::unique_ptr<Transport> transport_;
    std::unique_ptr<Playing> playing_;
    LockstepStatus status_;
    std::vector<packet::Account> accounts_;
    Stopwatch since_sent_;
    double longest_work_s_ = 0;
    bool is_busy_ = false;
};

}  // namespace retick
