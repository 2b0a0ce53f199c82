#include "harness/desync/peer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/io/console.hpp"
#include "harness/run/build_info.hpp"

namespace retick {
namespace {

/// However many ticks it was sent, it reports after this long.
constexpr double silence_max_s = 0.25;

void tell_driver(int descriptor, ByteSpan bytes) {
    if (!write_all(descriptor, bytes)) throw EnvironmentError("the driver is gone");
}

void drop_unknown_keys(Value& command, const Simulation& simulation) {
    for (const SystemEntry& entry : simulation.systems()) {
        const auto verb = std::ranges::find(entry.commands, command["do"].text(), &Command::name);
        if (verb == entry.commands.end()) continue;
        Value kept = Value::table({{"do", verb->name}});
        for (const Parameter& parameter : verb->parameters) kept.set(parameter.name, command[parameter.name]);
        command = kept;
    }
}

Scenario parsed(const OpenRequest& request, const SystemList& systems) {
    Scenario scenario = parse_scenario(request.document, "bisect", system_names(systems));
    scenario.config.assets = request.assets;
    scenario.start = request.start;
    return scenario;
}

/// A newer driver spells out defaults that this build has never heard of. The hashes will show whether they matter.
Scenario scenario_of(OpenRequest& request, const SystemList& systems) {
    try {
        Scenario scenario = parsed(request, systems);
        resolve(scenario, systems);
        return scenario;
    } catch (const InputError& error) {
        drop_the_unknown(request.document, systems);
        Scenario scenario = parsed(request, systems);
        const Simulation simulation(scenario.config, {.threads = 1}, systems);
        for (Value& step : scenario.build) drop_unknown_keys(step, simulation);
        for (Input& input : scenario.inputs) drop_unknown_keys(input.command, simulation);
        resolve(scenario, systems);
        Console().warn(std::string("the other side leaves out what it does not know, such as: ") + error.what());
        return scenario;
    }
}

}  // namespace

Peer::Peer(const SystemList& systems, SessionOptions options, std::string device)
    : systems_(&systems), options_(std::move(options)), device_(std::move(device)) {
    options_.on_notice = {};  // the driver's own run would say the same
}

Bytes Peer::answer(ByteSpan request) {
    try {
        return std::visit([&](auto&& each) { return serve(std::forward<decltype(each)>(each)); },
                          decode_request(request));
    } catch (...) {
        return encode_refusal(current_problem());
    }
}

Bytes Peer::serve(OpenRequest request) {
    if (session_) throw InputError("a scenario is already open");
    const ModeRun& variation =
        variation_.emplace(request.mode.empty() ? nullptr : &mode_named(request.mode), device_);
    Scenario scenario = scenario_of(request, *systems_);
    options_.run = variation.varied(options_.run);
    session_ = std::make_unique<Session>(source_.emplace(std::move(scenario), *systems_), options_);
    session_->require_faults_to_fit();

    const Simulation& simulation = session_->simulation();
    Introduction introduction{.build = build_description(), .fields = simulation.state().infos()};
    for (const SystemEntry& entry : simulation.systems()) {
        introduction.rules.push_back({std::string(entry.info.name), entry.info.rules_version});
    }
    driver_turns_ = request.systems.size();
    common_turns_ = std::ranges::mismatch(request.systems, introduction.rules, {}, {}, &RulesVersion::system).in1 -
                    request.systems.begin();
    return encode_reply(introduction);
}

Bytes Peer::serve(const RunRequest& request) {
    if (driver_turns_ == 0 || parted_ || request.hashes.size() % driver_turns_ != 0) {
        throw InputError("these hashes are not those of the next ticks");
    }
    RunReply reply;
    const Stopwatch stopwatch;
    for (std::span rest(request.hashes); !rest.empty() && !session_->finished(); rest = rest.subspan(driver_turns_)) {
        reply.parted = !run_tick(rest.first(driver_turns_));
        if (reply.parted) break;
        ++reply.agreed;
        if (stopwatch.seconds() > silence_max_s) break;
    }
    if (reply.parted) {
        Simulation& simulation = session_->simulation();
        const FrozenState& frozen =
            parted_.emplace(simulation.state().infos(), differs_since_ ? differing_ : simulation.snapshot());
        reply.turn = differs_since_;
        for (std::size_t field = 0; field < frozen.state().size(); ++field) {
            reply.field_sums.push_back(frozen.hash().field_sum(field));
        }
    } else if (session_->finished()) {
        const auto unfired = std::ranges::find(options_.faults, false, &Fault::fired);
        if (unfired != options_.faults.end()) throw unfired->never_fires("the field has no record there in that tick");
    }
    return encode_reply(reply);
}

bool Peer::run_tick(std::span<const std::uint64_t> expected) {
    expected_ = expected;
    differs_since_.reset();
    if (session_->next_tick() > session_->source().first_tick()) variation_.value().before_tick(*session_);
    return session_->advance(this).sums().hash == expected.back();
}

void Peer::before_turn(std::size_t /*system*/) {
    variation_.value().before_turn();
}

// What heals within its tick is no desync: two builds may well share out the same work differently among systems.
void Peer::after_turn(std::size_t system) {
    Simulation& simulation = session_->simulation();
    variation_.value().after_turn(simulation);
    if (system >= common_turns_) return;
    if (simulation.hash().sums().hash == expected_[system]) {
        differs_since_.reset();
    } else if (!differs_since_) {
        differs_since_ = system;
        differing_ = simulation.snapshot();
    }
}

const FrozenState& Peer::parted_state(std::size_t field) const {
    if (!parted_ || field >= parted_->state().size()) throw InputError("there is no such field to descend");
    return *parted_;
}

Bytes Peer::serve(const BoxesRequest& request) const {
    return encode_reply(parted_state(request.field).hash().boxes(request.field));
}

Bytes Peer::serve(const ChunksRequest& request) const {
    Nodes nodes;
    for (const std::uint32_t box : request.boxes) {
        std::ranges::copy(parted_state(request.field).hash().chunks(request.field, box), std::back_inserter(nodes));
    }
    return encode_reply(nodes);
}

Bytes Peer::serve(const ValuesRequest& request) const {
    return encode_reply(parted_state(request.field).state()[request.field].bytes(request.chunk));
}

void serve_standard_streams(Peer& peer) {
    // A system's own printing must not land among the messages.
    const int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const std::string line = greeting(Role::peer);
    tell_driver(out, std::as_bytes(std::span(line)));

    Inbox inbox(Role::driver);
    std::array<std::byte, 65536> buffer{};
    for (;;) {
        const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EINTR)) return;
        inbox.add(std::span(buffer).first(std::max<ssize_t>(count, 0)));
        while (const std::optional<Bytes> request = inbox.take()) tell_driver(out, framed(peer.answer(*request)));
    }
}

}  // namespace retick
