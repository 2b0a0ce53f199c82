#include "harness/cli/each_scenario.hpp"

#include <algorithm>
#include <array>

#include "harness/scenario/matrix.hpp"

namespace retick {
namespace {

/// These name one file, one tick of one run, or a share of one job.
bool is_about_one_run(const Arguments& arguments) {
    return std::ranges::any_of(std::array{"--record", "--hashes", "--probes", "--break", "--shard"},
                               [&](const char* option) { return arguments.has(option); });
}

Outcome run_each(const CliCommand& command, Invocation invocation, const SeveralScenarios& several) {
    Json results = Json::list();
    ExitCode exit_code = ExitCode::success;
    for (const Combination& combination : several.combinations()) {
        const std::string source = several.file().string() + combination.suffix;
        invocation.arguments.replace(command.options.front().name, source);
        invocation.console.say(source);
        Outcome outcome;
        try {
            outcome = command.run(invocation);
        } catch (const InputError& error) {
            throw InputError(std::string(error.what()) + " (in " + source + ")", error.origin());
        }
        outcome.json.set("source", source);
        outcome.json.set("matrix", combination.values);
        results.append(std::move(outcome.json));
        exit_code = worst(exit_code, outcome.exit_code);
    }
    return {Json::object({{"passed", exit_code == ExitCode::success}, {"scenarios", results}}), exit_code};
}

}  // namespace

Outcome run_for_each_scenario(const CliCommand& command, const Invocation& invocation) {
    try {
        return command.run(invocation);
    } catch (const SeveralScenarios& several) {
        if (!command.takes_each_of_a_matrix || is_about_one_run(invocation.arguments)) throw;
        return run_each(command, invocation, several);
    }
}

}  // namespace retick
