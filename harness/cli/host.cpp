#include "harness/cli/commands.hpp"
#include "harness/cli/lockstep_options.hpp"

namespace retick {
namespace {

Outcome run_host(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const LockstepOptions options = headless(host_options(invocation), arguments);
    const Source source = open_for_lockstep(invocation, *arguments.text("SOURCE"),
                                            {arguments.texts("--set"), arguments.integer("--ticks", 0, ticks_max)});
    return run_headless(invocation, *Lockstep::host(source, peers_wanted(arguments), options));
}

}  // namespace

CliCommand host_command() {
    std::vector<CliOption> options{source_option,
                                   {"--ticks", "N", "End the run at tick N"},
                                   {"--set", "KEY=VALUE", "Change a key of the scenario", CliOption::Count::any}};
    options.insert(options.end(), hosting_options.begin(), hosting_options.end());
    return {
        .name = "host",
        .about = "Run in lockstep with the peers that join, and compare their hashes on every tick",
        .options = with_headless_options(std::move(options)),
        .examples = "  retick host scenarios/trench.toml --port 7777 --peers 3 --bot 1 --record host.rtk",
        .run = run_host,
    };
}

}  // namespace retick
