#include "harness/bench/gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "harness/io/child.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// Each look at the evidence is a chance to be wrong, so there is one only each time that the pairs have doubled.
constexpr int first_look_pairs = 10;
/// It passes early once a slowdown of this much more than the tolerance is ruled out.
constexpr double margin = 0.03;

}  // namespace

GateVerdict run_gate(const std::function<double()>& ours, const std::function<double()>& theirs,
                     const GateOptions& options) {
    std::vector<double> ratios;
    GateVerdict verdict;
    for (int look = first_look_pairs; !verdict.conclusive && verdict.pairs < options.pairs_max; look *= 2) {
        for (; verdict.pairs < std::min(look, options.pairs_max); ++verdict.pairs) {
            // Each side goes first in turn, so that a machine that is warming up or slowing down favours neither.
            const bool we_begin = verdict.pairs % 2 == 0;
            const double first = we_begin ? ours() : theirs();
            const double second = we_begin ? theirs() : ours();
            ratios.push_back(we_begin ? first / second : second / first);
        }
        verdict.ratio = Ratio::of(ratios);
        verdict.slower = verdict.ratio.low > 1 + options.tolerance;
        verdict.conclusive = verdict.slower || verdict.ratio.high < 1 + options.tolerance + margin;
    }
    return verdict;
}

Json run_other_program(const std::string& command, const std::string& arguments) {
    const std::string line = fmt::format("{} run {} --json --quiet", command, arguments);
    Launch launch = Launch::shell(line);
    launch.may_prompt = true;
    const std::string output = run_child(launch).output;
    try {
        // The exit status is of no use here, as a run that fails an expectation still has its timings.
        Json result = Json::parse(output);
        result["timings"]["ticks_s"].number();
        return result;
    } catch (const InputError&) {
        throw EnvironmentError(
            fmt::format("`{}` printed \"{}\" and no timings; it must start a retick that can run this source", line,
                        excerpt(output)));
    }
}

}  // namespace retick
