#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "sim/systems/bodies/bodies.hpp"
#include "sim/systems/learning/network.hpp"

namespace retick::learning {

/// One of the three things that are learnt: its network, and the fields that are its alone.
struct Task {
    std::string_view name;
    std::uint32_t id = 0;
    Shape shape;
    /// Then its answer is a probability, and its loss the cross-entropy. Otherwise that is half the squared error.
    bool is_yes_or_no = false;
    /// An answer is right if no part of it is further than this from the label.
    Fixed tolerance;
    Table<Sample> samples;
    Global<Progress> progress;
    Global<Score> score;
};

/// In the order of `bodies::Question`.
inline constexpr std::array<Task, 3> tasks{{
    {"stress",
     0,
     {3, {20, 16, 8, 1}},
     false,
     Fixed::ratio(1, 20),
     Table<Sample>{"learning.stress_samples"},
     Global<Progress>{"learning.stress_progress"},
     Global<Score>{"learning.stress_score"}},
    {"fracture",
     1,
     {2, {16, 8, 1}},
     true,
     Fixed::ratio(1, 2),
     Table<Sample>{"learning.fracture_samples"},
     Global<Progress>{"learning.fracture_progress"},
     Global<Score>{"learning.fracture_score"}},
    {"debris",
     2,
     {2, {8, 4, outputs_max}},
     false,
     Fixed::ratio(1, 4),
     Table<Sample>{"learning.debris_samples"},
     Global<Progress>{"learning.debris_progress"},
     Global<Score>{"learning.debris_score"}},
}};

constexpr const Task& task_of(bodies::Question question) {
    return tasks[static_cast<std::size_t>(question)];
}

/// No part of a label, or of an answer, is further from zero.
inline constexpr Fixed answer_max = Fixed::whole(4);

/// What a network's outputs mean.
Answer answer_of(const Task& task, const Network::Values& outputs);

/// Asks a network about `features_of(index)` for each index below `count`, and calls `visit(index, answer)` in order.
template <class FeaturesOf, class Visit>
void for_each_answer(const Task& task, const Network& network, bool may_use_simd, std::size_t count,
                     FeaturesOf features_of, Visit visit) {
    Network::Batch batch{};
    Network::Values outputs;
    for (std::size_t first = 0; first < count; first += Network::batch_size) {
        const std::size_t samples = std::min(count - first, Network::batch_size);
        for (std::size_t sample = 0; sample < samples; ++sample) {
            const auto& features = features_of(first + sample);
#pragma GCC unroll 20
            for (std::size_t input = 0; input < features.size(); ++input) batch[input][sample] = features[input].raw;
        }
        network.forward(batch, samples, may_use_simd);
        for (std::size_t sample = 0; sample < samples; ++sample) {
            for (int output = 0; output < task.shape.outputs(); ++output) outputs[output] = {batch[output][sample]};
            visit(first + sample, answer_of(task, outputs));
        }
    }
}

// Between the units of bodies and those of the networks.
Answer label_of(Fixed stress);
Answer label_of(bool cracks);
Answer label_of(const bodies::Launch& launch);
Fixed stress_from(const Answer& answer);
bool cracks_from(const Answer& answer);
bodies::Launch launch_from(const Answer& answer);

}  // namespace retick::learning
