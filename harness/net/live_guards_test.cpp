#include <gmock/gmock.h>

#include "harness/io/console.hpp"
#include "harness/net/packets.hpp"
#include "harness/net/rules.hpp"
#include "harness/net/transport.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

using testing::HasSubstr;
using Phase = LockstepStatus::Phase;

constexpr double guard_patience_s = 60;

Source open_flood(const Workspace& folder) {
    folder.write("flood.toml", small_flood());
    return Source::open(folder.path("flood.toml"), built_in_systems());
}

Value dig() {
    return Value::table({{"do", "dig"}, {"at", Int3{20, 5, 2}}, {"radius", 2}});
}

/// A host that waits for three, an honest guest, and a link on which a test says what it likes. All in this thread.
class LiveGuards : public testing::Test {
protected:
    LiveGuards() : host(Lockstep::host(source, 3, options({}))) { join(); }

    static LockstepOptions options(Address address) {
        return {.session = {.run = {.threads = 1}}, .address = std::move(address), .timeout_s = guard_patience_s};
    }

    Lockstep& join() {
        Lockstep& guest = *guests.emplace_back(Lockstep::join(built_in_systems(), options(host->status().address)));
        poll_until([&] { return guest.status().phase != Phase::connecting; });
        return guest;
    }

    void poll_until(const std::function<bool()>& condition) {
        for (const Stopwatch stopwatch; !condition();) {
            if (stopwatch.seconds() > guard_patience_s) throw std::runtime_error("it never happened");
            host->poll(1);
            for (const auto& guest : guests) guest->poll();
            for (const LinkEvent& event : link ? link->receive(0) : std::vector<LinkEvent>()) {
                is_open = true;
                if (event.kind != LinkEvent::Kind::packet) continue;
                const packet::FromHost heard = packet::decode_from_host(event.bytes);
                if (const auto* said = std::get_if<packet::Refusal>(&heard)) refusal = said->reason;
            }
        }
    }

    void greet(const Value& rules = rules_of(built_in_systems())) {
        link = Transport::connect(host->status().address, "", guard_patience_s);
        poll_until([&] { return is_open; });
        say(packet::Hello{rules});
    }

    void say(const packet::FromGuest& packet) { link->send(0, packet::encode(packet)); }

    void expect_refusal_and_a_good_end(const std::string& words) {
        poll_until([&] { return !refusal.empty(); });
        EXPECT_THAT(refusal, HasSubstr(words));
        if (host->status().phase == Phase::waiting) join();
        expect_a_good_end();
    }

    void expect_a_good_end() {
        poll_until([&] { return host->status().is_over() && guests[0]->status().is_over(); });
        for (Lockstep* peer : {host.get(), guests[0].get()}) {
            EXPECT_EQ(peer->status().phase, Phase::finished) << peer->status().problem.message;
            EXPECT_EQ(peer->status().agreed_tick, 40);
        }
    }

    Workspace folder;
    Source source = open_flood(folder);
    std::unique_ptr<Lockstep> host;
    std::vector<std::unique_ptr<Lockstep>> guests;
    std::unique_ptr<Transport> link;
    bool is_open = false;
    std::string refusal;
};

TEST_F(LiveGuards, OtherRulesAndDataAreRefusedByName) {
    Value rules = rules_of(built_in_systems());
    rules.set("water rules", 999);
    rules.set("materials data", "other");
    rules.set("hex rules", 999);
    greet(rules);
    expect_refusal_and_a_good_end("999 at the guest");
    EXPECT_THAT(refusal,
                testing::AllOf(HasSubstr("water rules"), HasSubstr("materials data"), testing::Not(HasSubstr("hex"))));
}

TEST_F(LiveGuards, AMalformedPacketDropsItsSender) {
    greet();
    link->send(0, Bytes(9, std::byte{0x77}));
    expect_refusal_and_a_good_end("malformed");
}

TEST_F(LiveGuards, AnOversizedPacketDropsItsSender) {
    greet();
    link->send(0, Bytes(packet::guest_bytes_max + 1));
    expect_refusal_and_a_good_end("oversized");
}

TEST_F(LiveGuards, AFloodOfPacketsDropsItsSender) {
    greet();
    poll_until([&] {
        for (int count = 0; count < 200; ++count) say(packet::Progress{});
        return !refusal.empty();
    });
    expect_refusal_and_a_good_end("flood");
}

TEST_F(LiveGuards, AFloodOfCommandsDropsItsSender) {
    greet();
    const packet::Progress more{.inputs = std::vector<Input>(5000, {.tick = 1, .command = dig()})};
    const std::size_t bytes = more.inputs.size() * packet::encoded_bytes(dig());
    for (std::size_t sent = 0; sent <= packet::unsealed_bytes_max; sent += bytes) say(more);
    expect_refusal_and_a_good_end("too many commands");
}

TEST_F(LiveGuards, AHashOfTheFutureDropsItsSender) {
    greet();
    say(packet::Progress{.promised = 40, .hashes = std::vector<std::uint64_t>(5)});
    expect_refusal_and_a_good_end("nobody can have run");
}

TEST_F(LiveGuards, NoCommandMakesAPeerOpenAFile) {
    const Value command =
        Value::table({{"do", "import"}, {"file", folder.path("flood.toml").string()}, {"at", Int3{}}});
    EXPECT_THROW(guests[0]->submit(command), InputError);
    greet();
    say(packet::Progress{.promised = 1, .inputs = {{.tick = 1, .command = command}}});
    expect_refusal_and_a_good_end("is not among the stored files");
}

TEST_F(LiveGuards, EightPeersPlayAndANinthIsTurnedAway) {
    greet();  // it promises nothing, which holds the run at its start
    while (guests.size() < peers_max - 2) join();
    EXPECT_EQ(host->status().peers, peers_max);
    EXPECT_THAT(join().status().problem.message, HasSubstr("all 8 seats"));
    link.reset();
    expect_a_good_end();
}

TEST_F(LiveGuards, ASubmittedCommandReachesAll) {
    host->submit(dig());
    join();
    expect_a_good_end();
    Session alone(source, {.run = {.threads = 1}});
    alone.seek(40);
    const StateSums sums = guests[0]->session()->simulation().hash().sums();
    EXPECT_EQ(sums, host->session()->simulation().hash().sums());
    EXPECT_NE(sums, alone.simulation().hash().sums());
}

}  // namespace
}  // namespace retick
