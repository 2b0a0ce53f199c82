#include "harness/cli/commands.hpp"
#include "harness/cli/lockstep_options.hpp"

namespace retick {
namespace {

Outcome run_join(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    LockstepOptions options = headless(join_options(invocation, *arguments.text("ADDRESS")), arguments);
    options.leave_tick = arguments.integer("--ticks", 0, ticks_max);
    std::optional<Scenario> script;
    if (const auto path = arguments.text("--inputs")) script = open_for_lockstep(invocation, *path).whole_scenario();
    return run_headless(invocation, *Lockstep::join(*invocation.systems, options, std::move(script)));
}

}  // namespace

CliCommand join_command() {
    return {
        .name = "join",
        .about = "Take part in a host's run, from its start or from wherever it is",
        .options = with_headless_options({{"ADDRESS", "", "The host's HOST:PORT", CliOption::Count::required},
                                          {"--inputs", "SOURCE", "Give the inputs of this scenario or replay"},
                                          {"--ticks", "N", "Leave on tick N"}}),
        .examples = "  retick join 127.0.0.1:7777 --bot 2 --record guest.rtk",
        .run = run_join,
    };
}

}  // namespace retick
