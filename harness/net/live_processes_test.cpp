#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <future>
#include <set>

#include "harness/io/console.hpp"
#include "harness/net/enet_transport.hpp"
#include "harness/net/testing/relay.hpp"
#include "harness/replay/replay.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr int patience_s = 120;

/// False when it has not come true in time.
bool wait_until(const std::function<bool()>& condition) {
    for (const Stopwatch stopwatch; stopwatch.seconds() < patience_s;) {
        if (condition()) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

/// A real process in a folder of its own, which holds `flood.toml`. It ends by itself, or with this object.
class Process {
public:
    explicit Process(const std::string& line, const std::string& scenario = small_flood()) {
        folder_.write("flood.toml", scenario);
        run_ = std::async(std::launch::async, [this, line] {
            return folder_.shell(
                fmt::format("TMPDIR=.. timeout -s KILL {} sh -c "
                            "'echo $$ >pid; exec {} --json --threads 1 2>log'",
                            patience_s, line));
        });
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { signal(SIGKILL); }

    const ProgramRun& result() const { return run_.get(); }
    Json json() const { return result().json(); }
    std::string log() const { return folder_.has("log") ? folder_.read("log") : ""; }
    std::string path(const Path& name) const { return folder_.path(name).string(); }

    bool says(const std::string& words) const {
        const auto has_said = [&] { return log().find(words) != std::string::npos; };
        return wait_until([&] { return has_said() || has_ended(); }) && has_said();
    }
    std::uint16_t port() const {
        const std::string words = "listening on 127.0.0.1:";
        if (!says(words)) throw std::runtime_error("the host does not listen: " + log());
        return static_cast<std::uint16_t>(std::stoi(log().substr(log().find(words) + words.size())));
    }
    /// Going by `own.rtk`.
    bool reaches(std::int64_t tick) const {
        const auto has_reached = [&] { return folder_.has("own.rtk") && Replay(path("own.rtk")).last_tick() >= tick; };
        return wait_until([&] { return has_reached() || has_ended(); }) && has_reached();
    }
    /// As the list of processes shows it.
    std::string command_line() const {
        std::string line;
        std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", std::stoi(folder_.read("pid")))), line);
        return line;
    }
    void signal(int number) const {
        wait_until([&] { return folder_.has("log") || has_ended(); });
        if (!has_ended()) kill(std::stoi(folder_.read("pid")), number);
    }

private:
    bool has_ended() const { return run_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

    Workspace folder_;
    std::shared_future<ProgramRun> run_;
};

std::string host_line(std::string_view options) {
    return fmt::format("retick host flood.toml --record own.rtk {}", options);
}

std::string join_line(std::uint16_t port, std::string_view options = "") {
    return fmt::format("retick join 127.0.0.1:{} {}", port, options);
}

ProgramRun diff(const std::string& a, const std::string& b) {
    return Workspace().shell(fmt::format("retick diff '{}' '{}' --json", a, b));
}

std::string tiny_world() {
    return "ticks = 10000\nsystems = [\"water\"]\nworld = {size = [16, 16, 16]}\n"
           "build = [{do = \"fill\", box = [[0, 0, 0], [15, 15, 4]], material = \"stone\"}]\n";
}

/// `tiny_world` with another length, and so many digs on one tick.
std::string tiny_world_with_digs(int ticks, int tick, int digs) {
    std::string text = fmt::format("ticks = {}{}", ticks, tiny_world().substr(tiny_world().find('\n')));
    for (int dig = 0; dig < digs; ++dig) {
        text += fmt::format("[[input]]\ntick = {}\ndo = \"dig\"\nat = [{}, {}, 4]\nradius = 1\n", tick, dig % 16,
                            dig / 16 % 16);
    }
    return text;
}

TEST(LiveProcesses, FourPeersOnABadNetworkAgreeWhileOneJoinsLateAndOneIsKilled) {
    const Process host(host_line("--peers 3 --bot 1 --timeout 6"), tiny_world());
    const Relay relays[]{{host.port(), {10, 100, 1}}, {host.port(), {10, 100, 2}}, {host.port(), {10, 100, 3}}};
    const Process steady(join_line(relays[0].port(), "--bot 2 --record own.rtk --timeout 60"));
    const Process doomed(join_line(relays[1].port(), "--bot 3 --timeout 60"));
    ASSERT_TRUE(host.reaches(2000)) << host.log();
    doomed.signal(SIGSTOP);  // which holds the run, however long the next process takes to start
    const Process late(join_line(relays[2].port(), "--bot 4 --record own.rtk --timeout 60"));
    ASSERT_TRUE(host.says("peer 3 joins")) << host.log();
    doomed.signal(SIGKILL);

    for (const Process* peer : {&host, &steady, &late}) {
        ASSERT_EQ(peer->result().exit_code, 0) << peer->log() << host.log();
        EXPECT_EQ(peer->json()["ticks"].integer(), 10000);
        EXPECT_EQ(peer->json()["final_hash"].text(), host.json()["final_hash"].text());
        EXPECT_THAT(peer->log(), HasSubstr("is dropped, as it fell silent"));
        EXPECT_EQ(diff(host.path("own.rtk"), peer->path("own.rtk")).exit_code, 0);
    }
    EXPECT_EQ(late.json()["dropped"].to_string(), host.json()["dropped"].to_string());
    EXPECT_GT(late.json()["first_tick"].integer(), 1000);
    EXPECT_EQ(Workspace().shell(fmt::format("retick verify '{}' --threads 1", late.path("own.rtk"))).exit_code, 0);
    std::set<std::uint32_t> editors;
    Replay(host.path("own.rtk")).survey([&](const Input& input) { editors.insert(input.peer); });
    EXPECT_THAT(editors, ElementsAre(0, 1, 2, 3));
    EXPECT_GT(relays[0].counts().lost.load(), 0);
    EXPECT_GT(relays[0].counts().overtaken.load(), 0);
}

TEST(LiveProcesses, AllReportAFaultAtItsTickAndTheirReplaysGiveTheCell) {
    const Process host(host_line("--peers 3 --ticks 2000 --keyframes 50"));
    const Process faulty(join_line(host.port(), "--fault 123:water:terrain.material:21,3,8"));
    ASSERT_TRUE(host.says("peer 1 joins"));
    const Process sound(join_line(host.port(), "--delay 20"));

    for (const Process* peer : {&host, &faulty, &sound}) {
        ASSERT_EQ(peer->result().exit_code, 1) << peer->log();
        EXPECT_THAT(peer->log(), HasSubstr("desync at tick 123: peer 1 differs in terrain.material"));
        EXPECT_EQ(Replay(peer->path(peer->json()["desync"]["replay"].text())).last_tick(), 123);
    }
    const Json difference = diff(host.path("own.rtk"), faulty.path("desync-peer-1.rtk")).json();
    EXPECT_EQ(difference["cells_tick"].integer(), 123);
    EXPECT_THAT(difference["cells"].to_string(), HasSubstr("[21,3,8]"));
    EXPECT_EQ(diff(host.path("own.rtk"), sound.path("desync-peer-2.rtk")).exit_code, 0);
}

TEST(LiveProcesses, SteadyTrafficIsSmallInASmallWorldAndInALargeOne) {
    constexpr int ticks = 120;
    constexpr int bytes_per_tick_max = 8000 / 60;
    for (const std::string size : {"72,40,16", "1024,1024,64"}) {
        const Process host(host_line(fmt::format("--real-time --bot 1 --ticks {} --set world.size=[{}]", ticks, size)));
        const Relay relay(host.port(), {});
        const Process guest(join_line(relay.port(), "--real-time --bot 2 --record own.rtk"));
        ASSERT_TRUE(guest.reaches(1)) << guest.log();
        const std::int64_t greeting_up = relay.counts().bytes_to_host;
        const std::int64_t greeting_down = relay.counts().bytes_to_guest;
        const std::int64_t ticks_left = ticks - Replay(guest.path("own.rtk")).last_tick();
        ASSERT_EQ(guest.result().exit_code, 0) << guest.log();
        ASSERT_GT(ticks_left, 0);
        const std::int64_t up = (relay.counts().bytes_to_host - greeting_up) / ticks_left;
        const std::int64_t down = (relay.counts().bytes_to_guest - greeting_down) / ticks_left;
        fmt::print("world {}: {} bytes a tick to the host, {} from it\n", size, up, down);
        EXPECT_LT(up, bytes_per_tick_max);
        EXPECT_LT(down, bytes_per_tick_max);
    }
}

TEST(LiveProcesses, AGuestsScenarioActsAsItWouldAlone) {
    std::string quiet = small_flood();
    quiet.erase(quiet.find("[[input]]"));
    const Process alone("retick run flood.toml");
    const Process host(host_line(""), quiet);
    const Process guest(join_line(host.port(), "--inputs flood.toml"));
    ASSERT_EQ(guest.result().exit_code, 0) << guest.log();
    EXPECT_EQ(guest.json()["final_hash"].text(), alone.json()["final_hash"].text());
    EXPECT_EQ(host.json()["final_hash"].text(), alone.json()["final_hash"].text());
}

TEST(LiveProcesses, AGuestLeavesOnAnAgreedTickAndReturnsAndTheHostsEndIsExit3) {
    const Process host(host_line("--real-time --ticks 100000"));
    const Process first(join_line(host.port(), "--ticks 12"));
    ASSERT_EQ(first.result().exit_code, 0) << first.log();
    EXPECT_EQ(first.json()["ticks"].integer(), 12);
    EXPECT_TRUE(host.says("tick 12: peer 1 leaves"));

    const Process again(join_line(host.port(), "--record own.rtk --timeout 2"));
    ASSERT_TRUE(again.reaches(20)) << again.log();
    host.signal(SIGKILL);
    EXPECT_EQ(again.result().exit_code, 3);
    EXPECT_THAT(again.log(), HasSubstr("fell silent"));
    EXPECT_TRUE(Replay(again.path("own.rtk")).complete());
}

TEST(LiveProcesses, CtrlCAtTheHostEndsTheRunForAllOnOneTick) {
    const Process host(host_line("--real-time --ticks 100000"));
    const Process guest(join_line(host.port(), "--record own.rtk"));
    ASSERT_TRUE(guest.reaches(3));
    host.signal(SIGINT);
    ASSERT_EQ(host.result().exit_code, 0) << host.log();
    EXPECT_EQ(guest.result().exit_code, 3);
    EXPECT_EQ(Replay(guest.path("own.rtk")).last_tick(), host.json()["ticks"].integer());
}

TEST(LiveProcesses, ThousandsOfInputsAllApplyOnTheirTick) {
    const Process host(host_line(""), tiny_world_with_digs(60, 0, 0));
    const Process guest(join_line(host.port(), "--inputs flood.toml"), tiny_world_with_digs(60, 59, 5000));
    for (const Process* peer : {&host, &guest}) {
        ASSERT_EQ(peer->result().exit_code, 0) << peer->log();
        EXPECT_EQ(peer->json()["inputs_lost"].integer(), 0);
        EXPECT_EQ(peer->json()["dropped"].to_string(), "[]");
    }
    int on_time = 0;
    Replay(host.path("own.rtk")).survey([&](const Input& input) { on_time += input.tick == 59 ? 1 : 0; });
    EXPECT_EQ(on_time, 5000);
}

TEST(LiveProcesses, BothSidesCountTheInputsThatCanNeverApply) {
    struct Case {
        const char* host_options;
        const char* guest_options;
        int tick;
    };
    // They lie after the run's end, after the guest's leaving, and before its coming.
    for (const Case& each : {Case{"--ticks 30", "", 31}, Case{"--ticks 60", "--ticks 20", 21},
                             Case{"--peers 1 --real-time --delay 1", "", 1}}) {
        SCOPED_TRACE(each.host_options);
        const Process host(host_line(each.host_options), tiny_world());
        const bool comes_late = each.tick == 1;
        ASSERT_TRUE(!comes_late || host.reaches(3));
        const Process guest(join_line(host.port(), fmt::format("--inputs flood.toml {}", each.guest_options)),
                            tiny_world_with_digs(60, each.tick, 7));
        if (comes_late && host.says("peer 1 joins")) host.signal(SIGINT);
        for (const Process* peer : {&host, &guest}) {
            EXPECT_EQ(peer->json()["inputs_lost"].integer(), 7) << peer->log();
            EXPECT_THAT(peer->log(), HasSubstr("7 of peer 1's inputs were lost"));
        }
    }
}

TEST(LiveProcesses, ASilentGuestIsInTheHostsResultAndLearnsWhyItWasDropped) {
    const Process host(host_line("--real-time --timeout 2"), tiny_world());
    const Process guest(join_line(host.port(), "--record own.rtk --timeout 2"));
    ASSERT_TRUE(guest.reaches(3)) << guest.log();
    guest.signal(SIGSTOP);
    ASSERT_TRUE(host.says("peer 1 is dropped"));
    guest.signal(SIGCONT);
    host.signal(SIGINT);
    EXPECT_EQ(guest.result().exit_code, 3);
    EXPECT_THAT(guest.json()["error"]["message"].text(), HasSubstr("dropped this peer, as it fell silent"));
    for (const Process* peer : {&host, &guest}) {
        EXPECT_THAT(peer->json()["dropped"].to_string(),
                    testing::AllOf(HasSubstr("\"peer\":1"), HasSubstr("\"tick\":"), HasSubstr("fell silent")));
    }
}

TEST(LiveProcesses, TheHostChecksExpectationsUntilAnotherPeerChangesTheWorld) {
    const std::string scenario = small_flood() + "[[expect]]\nprobe = \"volume\"\ntick = 3\nmax = 0\n" +
                                 "[[expect]]\nprobe = \"volume\"\ntick = 30\nmax = 0\n";
    const Process host(host_line(""), scenario);
    const Process guest(join_line(host.port(), "--inputs flood.toml"));
    EXPECT_EQ(host.result().exit_code, 1);
    EXPECT_THAT(host.log(), testing::AllOf(HasSubstr("at tick 3,"), testing::Not(HasSubstr("at tick 30"))));
    EXPECT_EQ(host.json()["skipped_expectations"].integer(), 1);
}

TEST(LiveProcesses, ADesyncsReplayReplacesNoEarlierOne) {
    const Process host(host_line(""));
    const Workspace folder;
    folder.write("desync-peer-1.rtk", "an earlier one");
    const ProgramRun guest = folder.shell(join_line(host.port(), "--json --fault 3:water:terrain.material:21,3,8"));
    EXPECT_EQ(guest.json()["desync"]["replay"].text(), "desync-peer-1-2.rtk");
    EXPECT_EQ(folder.read("desync-peer-1.rtk"), "an earlier one");
}

/// Keeps all that passes. Read it once the relay is gone.
Relay::Tap recording_into(std::string& wire) {
    return [&wire](bool /*is_from_host*/, const Bytes& datagram) {
        wire.append(reinterpret_cast<const char*>(datagram.data()), datagram.size());
    };
}

TEST(LiveProcesses, ARelayReadsWhatIsNotEncrypted) {
    std::string wire;
    {
        const auto host = listen_with_enet({}, patience_s);
        const Relay relay(host->port(), {}, recording_into(wire));
        const auto guest = connect_with_enet({.port = relay.port()}, patience_s);
        ASSERT_TRUE(wait_until([&] { return !guest->receive(0).empty(); }));
        guest->send(0, std::as_bytes(std::span("open-sesame")));
        ASSERT_TRUE(wait_until(
            [&] { return std::ranges::count(host->receive(0), LinkEvent::Kind::packet, &LinkEvent::kind) > 0; }));
    }
    EXPECT_THAT(wire, HasSubstr("open-sesame"));
}

TEST(LiveProcesses, ARelayReadsNeitherTheTokenNorTheWorldNorTheInputs) {
    std::string wire;
    {
        const Process host(host_line("--token open-sesame"));
        const Relay relay(host.port(), {}, recording_into(wire));
        EXPECT_THAT(host.command_line(), testing::AllOf(HasSubstr("--token"), testing::Not(HasSubstr("sesame"))));
        const Process guest(join_line(relay.port(), "--token=open-sesame --inputs flood.toml"));
        ASSERT_EQ(guest.result().exit_code, 0) << guest.log();
        EXPECT_EQ(guest.json()["final_hash"].text(), host.json()["final_hash"].text());
    }
    EXPECT_GT(wire.size(), small_flood().size());
    for (const char* word : {"sesame", "water", "stone", "radius", "hash version", "joins"}) {
        EXPECT_EQ(wire.find(word), std::string::npos) << word;
    }
}

TEST(LiveProcesses, APacketThatIsChangedOnItsWayEndsItsLink) {
    for (const bool from_host : {true, false}) {
        const Process host(host_line("--token sesame"));
        // Only the packets that follow the handshake are so long.
        const Relay relay(host.port(), {}, [from_host](bool is_from_host, Bytes& datagram) {
            if (is_from_host == from_host && datagram.size() > 200) datagram[150] ^= std::byte{1};
        });
        const Process guest(join_line(relay.port(), "--token sesame"));
        EXPECT_EQ(guest.result().exit_code, 3);
        EXPECT_THAT(guest.log(), HasSubstr("changed on its way"));
    }
}

// The scenario is missing, so even without the check the host would stop before it opens a socket.
TEST(LiveProcesses, AHostBeyondLoopbackIsRefusedWithoutAToken) {
    const Process host("env RETICK_TOKEN= retick host missing.toml --listen 0.0.0.0");
    EXPECT_EQ(host.result().exit_code, 2);
    EXPECT_THAT(host.log(), HasSubstr("give --token"));
}

TEST(LiveProcesses, OnlyTheRightTokenLetsAGuestIn) {
    const Process host(host_line("--token sesame"));
    for (const char* options : {"", "--token sesam", "--token sesame2"}) {
        const Process guest(join_line(host.port(), options));
        EXPECT_EQ(guest.result().exit_code, 2);
        EXPECT_THAT(guest.log(), HasSubstr("wrong token"));
    }
    EXPECT_EQ(Process("env RETICK_TOKEN=sesame " + join_line(host.port())).result().exit_code, 0);
    EXPECT_EQ(host.result().exit_code, 0);
}

}  // namespace
}  // namespace retick
