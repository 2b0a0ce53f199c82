#include "sim/systems/learning/scores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "sim/engine/math/functions.hpp"
#include "sim/systems/learning/status.hpp"

namespace retick::learning {
namespace {

/// Scoring stops here, before its sums could overflow.
constexpr std::int64_t scored_max = std::int64_t{1} << 29;
constexpr int product_excess_bits = 2 * Fixed::fraction_bits - slope_bits;

std::int64_t square(Fixed value) {
    return shift_rounded(std::int64_t{value.raw} * value.raw, product_excess_bits);
}

Decimal root_mean(const Task& task, const Score& score, std::int64_t squares) {
    const std::int64_t mean = multiply_divide(std::max<std::int64_t>(squares, 0), std::int64_t{1} << slope_bits,
                                              score.count * task.shape.outputs());
    return Decimal::ratio(integer_sqrt(static_cast<std::uint64_t>(mean)), 1 << slope_bits);
}

Decimal error_of(const Task& task, const Score& score) {
    return task.is_yes_or_no ? Decimal::ratio(score.count - score.right, score.count)
                             : root_mean(task, score, score.error_squares);
}

/// The error of the best constant answer, chosen with hindsight.
Decimal baseline_of(const Task& task, const Score& score) {
    if (task.is_yes_or_no) {
        const Decimal yes = Decimal::ratio(score.labels[0], Int128{score.count} * Fixed::unit);
        return std::min(yes, 1 - yes);
    }
    std::int64_t squares = score.label_squares;
    for (const std::int64_t sum : score.labels)
        squares -= multiply_divide(sum, sum, score.count << product_excess_bits);
    return root_mean(task, score, squares);
}

Decimal skill_of(const Task& task, const Score& score) {
    const Decimal baseline = baseline_of(task, score);
    return baseline > 0 ? 1 - error_of(task, score) / baseline : Decimal();
}

Probe task_probe(const char* name, const char* about, std::function<Decimal(const View&, const Task&)> of) {
    std::vector<std::string> names;
    names.reserve(tasks.size());
    for (const Task& task : tasks) names.emplace_back(task.name);
    return {.name = name,
            .about = about,
            .parameters = {Parameter::choice("network", std::move(names), "which network")},
            .measure = [of = std::move(of)](const View& view, const Value& arguments) {
                return of(view, *std::ranges::find(tasks, arguments["network"].text(), &Task::name));
            }};
}

/// It reads 0 until something has been scored.
Probe score_probe(const char* name, const char* about, Decimal (*of)(const Task&, const Score&)) {
    return task_probe(name, about, [of](const View& view, const Task& task) {
        const Score score = view.read(task.score);
        return score.count > 0 ? of(task, score) : Decimal();
    });
}

}  // namespace

void score(Tick& tick, const Task& task, const Network& network, std::span<const Sample> samples) {
    Score sums = tick.read(task.score);
    if (sums.count >= scored_max) return;
    const auto features_of = [&](std::size_t index) -> const Network::Values& { return samples[index].features; };
    const auto add = [&](std::size_t index, const Answer& answer) {
        const Sample& sample = samples[index];
        Fixed worst;
        for (std::size_t part = 0; part < answer.size(); ++part) {
            const Fixed error = answer[part] - sample.label[part];
            worst = std::max(worst, abs(error));
            sums.error_squares += square(error);
            sums.label_squares += square(sample.label[part]);
            sums.labels[part] += sample.label[part].raw;
        }
        const bool is_right =
            task.is_yes_or_no ? cracks_from(answer) == cracks_from(sample.label) : worst <= task.tolerance;
        sums.right += is_right ? 1 : 0;
        ++sums.count;
    };
    for_each_answer(task, network, tick.may_use_simd(), samples.size(), features_of, add);
    tick.write(task.score).set(sums);
}

std::string status(const View& view) {
    std::int64_t steps = 0;
    int skilled = 0;
    for (const Task& task : tasks) {
        steps += view.read(task.progress).steps;
        const Score sums = view.read(task.score);
        skilled += sums.count > 0 && skill_of(task, sums) > 0 ? 1 : 0;
    }
    return steps == 0 ? "collecting" : fmt::format("{} steps, {}/{} skilled", steps, skilled, tasks.size());
}

void declare_probes(Setup& setup) {
    setup.probe(
        task_probe("learning.samples", "The samples that a network keeps to train on",
                   [](const View& view, const Task& task) { return Decimal(view.read(task.samples).last_id()); }));
    setup.probe(task_probe("learning.steps", "The steps of training that a network has taken",
                           [](const View& view, const Task& task) { return Decimal(view.read(task.progress).steps); }));
    setup.probe(score_probe("learning.scored", "The samples that a network has been scored on",
                            [](const Task&, const Score& score) { return Decimal(score.count); }));
    setup.probe(score_probe("learning.accuracy", "The share of a network's answers that were right",
                            [](const Task&, const Score& score) { return Decimal::ratio(score.right, score.count); }));
    setup.probe(score_probe("learning.error",
                            "A network's root mean square error; for fracture, the share it got wrong", error_of));
    setup.probe(score_probe("learning.baseline", "The error of always answering the mean, or the commonest class",
                            baseline_of));
    setup.probe(score_probe("learning.skill", "1 - error / baseline, which is above 0 if a network beats the baseline",
                            skill_of));
}

}  // namespace retick::learning
