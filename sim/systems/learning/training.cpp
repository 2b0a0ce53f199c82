#include "sim/systems/learning/training.hpp"

#include <algorithm>

#include "sim/engine/math/functions.hpp"

namespace retick::learning {
namespace {

/// Training goes on for this many steps after the last new sample, so that a quiet world costs nothing.
constexpr std::int32_t steps_per_lesson = 800;
/// The spans of Adam's two running means, in steps.
constexpr std::int64_t slope_memory = 8;
constexpr std::int64_t square_memory = 256;
constexpr std::int64_t slope_max = std::int64_t{4} << slope_bits;
/// Added to the root of the mean square, so that rounding noise is not taken for a steady slope.
constexpr std::int64_t slope_floor = 256;
/// The rate has halved after this many steps, and goes on falling to an eighth.
constexpr std::int64_t rate_half_life = 1000;
constexpr std::int64_t rate_fall_max = 8;

}  // namespace

std::vector<std::int64_t> gradient_of(const Task& task, std::span<const Fixed> values,
                                      std::span<const Sample* const> batch) {
    std::vector<std::int64_t> gradient(values.size());
    std::int64_t total_weight = 0;
    for (const Sample* sample : batch) total_weight += abs(sample->weight).raw;
    if (total_weight == 0) return gradient;
    const Network network(task.shape, values);
    Network::Pass pass;
    for (const Sample* sample : batch) {
        const Answer answer = answer_of(task, network.forward(sample->features, pass));
        // Both losses have the same slope: the answer less the label.
        std::array<std::int64_t, outputs_max> slopes{};
        for (std::size_t part = 0; part < slopes.size(); ++part) {
            const std::int64_t error = std::int64_t{answer[part].raw} - sample->label[part].raw;
            slopes[part] =
                multiply_divide(error * (1 << (slope_bits - Fixed::fraction_bits)), sample->weight.raw, total_weight);
        }
        network.backward(pass, slopes, gradient);
    }
    return gradient;
}

Trainer::Trainer(Setup& setup) {
    const auto count = [&](const char* name, int min, int max, int fallback, const char* about) {
        return setup.setting(Parameter::integer(name, min, max, "", about).otherwise(fallback)).int32();
    };
    samples_max_ = count("samples_max", 1, 65'536, 4096, "how many samples each network keeps");
    samples_min_ = count("samples_min", 1, 1'000'000, 200, "how many it must have picked before it trains");
    samples_per_body_ = count("samples_per_body", 1, 32'768, 256, "the most that it picks from a body at a time");
    ready_steps_ = count("ready_steps", 1, 1'000'000'000, 400, "the steps of training before it is asked anything");
    batch_ = count("batch", 1, 1024, 32, "the samples in a step of training");
    steps_per_tick_ = count("steps_per_tick", 1, 256, 4, "the steps of training in a tick");
    rate_ =
        setup.setting(Parameter::number("rate", "0.0002", 1, "", "the first learning rate").otherwise("0.02")).fixed();
}

std::optional<Network> Trainer::ready_network(const View& view, const Task& task) const {
    const Progress progress = view.read(task.progress);
    const std::span<const Fixed> values = view.read(weights).get(task.id);
    if ((progress.is_loaded == 0 && progress.steps < ready_steps_) || values.size() != task.shape.weight_count())
        return std::nullopt;
    return Network(task.shape, values);
}

void Trainer::collect(Tick& tick, const Task& task, RowId body, std::span<const Sample> samples) const {
    const Random random = tick.random("learning.pick").with(task.id).with(body);
    Progress progress = tick.read(task.progress);
    std::int64_t wanted = samples_per_body_;
    // Knuth's selection sampling picks evenly from the body, and Vitter's reservoir keeps evenly from the whole run.
    for (std::int64_t index = 0; index < std::ssize(samples); ++index) {
        if (random.with(index).below(std::ssize(samples) - index) >= wanted) continue;
        --wanted;
        progress.picked = std::max<std::int64_t>(progress.picked, 0) + 1;
        progress.steps_left = steps_per_lesson;
        keep(tick, task, samples[index], random.with(-progress.picked).below(progress.picked));
    }
    tick.write(task.progress).set(progress);
}

void Trainer::keep(Tick& tick, const Task& task, const Sample& sample, std::int64_t place) const {
    const auto kept = tick.write(task.samples);
    if (kept.last_id() < samples_max_) {
        kept.insert(sample);
    } else if (const auto id = static_cast<RowId>(place + 1); place < samples_max_ && kept.find(id) != nullptr) {
        kept.set(id, sample);
    }
}

std::vector<const Sample*> Trainer::draw_batch(const View& view, const Task& task, std::int64_t step) const {
    const Random random = view.lasting_random("learning.batch").with(task.id).with(step);
    const auto kept = view.read(task.samples);
    std::vector<const Sample*> batch;
    for (int draw = 0; draw < batch_; ++draw) {
        if (const Sample* sample = kept.find(1 + random.with(draw).below(kept.last_id()))) batch.push_back(sample);
    }
    return batch;
}

void Trainer::descend(std::span<Fixed> values, std::span<Moments> memory, std::span<const std::int64_t> gradient,
                      std::int64_t step) const {
    const std::int64_t age = std::clamp<std::int64_t>(step, 0, rate_half_life * (rate_fall_max - 1));
    const std::int64_t rate = divide_rounded(rate_.raw * rate_half_life, rate_half_life + age);
    // A plain mean over the first steps takes the place of Adam's correction for starting from zero.
    const std::int64_t slope_span = std::min(age + 1, slope_memory);
    const std::int64_t square_span = std::min(age + 1, square_memory);
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::int64_t slope = std::clamp(gradient[index], -slope_max, slope_max);
        Moments& mean = memory[index];
        mean.slope += divide_rounded(slope - mean.slope, slope_span);
        mean.square += divide_rounded(slope * slope - mean.square, square_span);
        const std::int64_t spread = integer_sqrt(static_cast<std::uint64_t>(mean.square)) + slope_floor;
        const std::int64_t moved = values[index].raw - divide_rounded(rate * mean.slope, spread);
        values[index] = Fixed::from_raw(std::clamp<std::int64_t>(moved, -weight_max.raw, weight_max.raw));
    }
}

void Trainer::train(Tick& tick, const Task& task) const {
    Progress progress = tick.read(task.progress);
    if (progress.picked < samples_min_ || progress.steps_left <= 0) return;
    const std::size_t count = task.shape.weight_count();
    if (tick.read(weights).get(task.id).size() != count)
        tick.write(weights).set(task.id,
                                random_weights(task.shape, tick.lasting_random("learning.start").with(task.id)));
    if (tick.read(moments).get(task.id).size() != count) tick.write(moments).set(task.id, std::vector<Moments>(count));

    const std::span<Fixed> values = tick.write(weights).edit(task.id);
    const std::span<Moments> memory = tick.write(moments).edit(task.id);
    const int steps = std::min(steps_per_tick_, progress.steps_left);
    for (int step = 0; step < steps; ++step, ++progress.steps)
        descend(values, memory, gradient_of(task, values, draw_batch(tick, task, progress.steps)), progress.steps);
    progress.steps_left -= steps;
    tick.write(task.progress).set(progress);
    tick.count("training_steps", steps);
}

}  // namespace retick::learning
