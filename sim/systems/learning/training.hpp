#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/systems/learning/tasks.hpp"

namespace retick::learning {

/// The slopes of a batch's loss, which is the mean over its samples by their weights.
std::vector<std::int64_t> gradient_of(const Task& task, std::span<const Fixed> values,
                                      std::span<const Sample* const> batch);

/// Keeps samples and trains on them, as the settings say.
class Trainer {
public:
    explicit Trainer(Setup& setup);

    /// A task's network, once it has been loaded or has trained enough to be asked.
    std::optional<Network> ready_network(const View& view, const Task& task) const;
    /// Picks some of one body's samples to keep.
    void collect(Tick& tick, const Task& task, RowId body, std::span<const Sample> samples) const;
    /// One tick's worth, if there is anything new to learn.
    void train(Tick& tick, const Task& task) const;

private:
    void keep(Tick& tick, const Task& task, const Sample& sample, std::int64_t place) const;
    std::vector<const Sample*> draw_batch(const View& view, const Task& task, std::int64_t step) const;
    void descend(std::span<Fixed> values, std::span<Moments> memory, std::span<const std::int64_t> gradient,
                 std::int64_t step) const;

    std::int64_t samples_max_ = 0;
    std::int64_t samples_min_ = 0;
    std::int64_t samples_per_body_ = 0;
    std::int64_t ready_steps_ = 0;
    int batch_ = 0;
    int steps_per_tick_ = 0;
    Fixed rate_;
};

}  // namespace retick::learning
