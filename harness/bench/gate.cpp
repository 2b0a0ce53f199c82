#include "harness/bench/gate.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <vector>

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
    const std::string line = fmt::format("{} run {} --json --quiet </dev/null", command, arguments);
    std::FILE* const pipe = popen(line.c_str(), "re");  // NOLINT(bugprone-command-processor): the user gave a command
    if (pipe == nullptr) throw EnvironmentError("cannot start " + command);
    std::string output;
    std::array<char, 4096> buffer{};
    while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), pipe))
        output.append(buffer.data(), count);
    pclose(pipe);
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
