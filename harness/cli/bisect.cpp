#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/desync_options.hpp"
#include "harness/desync/peer.hpp"
#include "harness/desync/revision.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/build_info.hpp"

namespace retick {
namespace {

HuntResult hunt_with(const std::string& command, Reference& ours, const Invocation& invocation) {
    ProcessChannel theirs(command, seconds_of(invocation.arguments, "--timeout").value_or(default_patience_s));
    Progress progress(invocation.console, ours.scenario().name, ours.scenario().ticks);
    return hunt(ours, theirs, {.on_progress = [&](std::int64_t tick) { progress.update(tick); }});
}

void print_desync(const Invocation& invocation, const std::string& name, const HuntResult& result,
                  const Evidence& evidence) {
    const Desync& desync = result.desync.value();
    Details details = details_of(desync, "here", "there");
    details.emplace_back("here", build_description());
    details.emplace_back("there", result.their_build);
    evidence.add_to(details);
    const char* other = invocation.arguments.has("--with") ? "--with" : "--with-rev";
    details.emplace_back("repeat",
                         fmt::format("{} bisect {} {} {}{}", program_name(),
                                     shell_word(evidence.replay.value_or(*invocation.arguments.text("SOURCE"))), other,
                                     shell_word(*invocation.arguments.text(other)), invocation.repeated_options));
    print_failure(invocation.console, name, headline_of(desync), details);
}

Outcome bisect(const Invocation& invocation) {
    const Stopwatch stopwatch;
    const Arguments& arguments = invocation.arguments;
    if (arguments.has("--with") == arguments.has("--with-rev")) {
        throw InputError("bisect needs one other side; give either --with 'COMMAND' or --with-rev REV");
    }
    Reference ours(scenario_to_compare(invocation), *invocation.systems, invocation.session);
    const std::string command = arguments.has("--with")
                                    ? *arguments.text("--with")
                                    : "exec " + shell_word(build_revision(*arguments.text("--with-rev")).string());
    HuntResult result = hunt_with(command, ours, invocation);

    const std::string& name = ours.scenario().name;
    Evidence evidence;
    if (result.desync) {
        evidence = leave_evidence(ours, *result.desync, evidence_options(invocation));
        print_desync(invocation, name, result, evidence);
        // One that was due after the two sides parted has no bearing on the answer.
        for (const Fault& fault : invocation.session.faults) {
            if (fault.tick() > result.desync->tick) fault.mark_fired();
        }
    } else {
        invocation.console.say(fmt::format("{} {}  {} agree with {}",
                                           invocation.console.painted("ok  ", Console::Colour::green), name,
                                           counted(result.ticks_compared, "tick"), result.their_build));
    }
    Json json = Json::object();
    add_desync(json, result.desync);
    evidence.add_to(json);
    json.set("ticks_compared", result.ticks_compared);
    json.set("their_build", result.their_build);
    json.set("wall_s", stopwatch.seconds());
    return {json, result.desync ? ExitCode::failure : ExitCode::success};
}

Outcome be_peer(const Invocation& invocation) {
    Peer peer(*invocation.systems, invocation.session, invocation.device);
    serve_standard_streams(peer);
    mark_faults_fired(invocation);  // the driver was told of any that did not
    return {Json::object()};
}

}  // namespace

CliCommand bisect_command() {
    return {
        .name = "bisect",
        .about = "Find the tick, system, field and cell at which another retick first differs",
        .options = {source_option,
                    {"--with", "'COMMAND'", "A line of the shell that starts the other retick"},
                    {"--with-rev", "REV", "Build the other retick from this git revision"},
                    last_tick_option,
                    evidence_option,
                    no_frames_option,
                    {"--timeout", "S", "How long the other side may be silent (default: 20)"}},
        .examples =
            "  retick bisect scenarios/trench.toml --with-rev HEAD~3\n"
            "  retick bisect bug.rtk --with 'ssh arm-box retick'\n"
            "  retick bisect scenarios/trench.toml --with 'retick --fault 412:water:water.volume:10,24'",
        .run = bisect,
    };
}

CliCommand peer_command() {
    return {
        .name = peer_command_name,
        .about = "Be the other side of `bisect`, on standard input and output",
        .examples = "  retick bisect bug.rtk --with retick",
        .run = be_peer,
        .hidden = true,
    };
}

}  // namespace retick
