#pragma once

#include <array>
#include <cstdint>

#include "sim/engine/schedule/view.hpp"
#include "sim/systems/learning/network.hpp"

namespace retick::learning {

inline constexpr int outputs_max = 6;
using Answer = std::array<Fixed, outputs_max>;

/// What a network should answer to some features, in the network's own scale. Unused places are zero.
struct Sample {
    Network::Values features{};
    Answer label{};
    /// The `ml_weight` of its material.
    Fixed weight;

    static void columns(Columns<Sample>& add) {
        add("features", &Sample::features);
        add("label", &Sample::label);
        add("weight", &Sample::weight);
    }
};

/// What Adam remembers of one weight: the running means of its slope and of that slope's square.
struct Moments {
    std::int64_t slope = 0;
    std::int64_t square = 0;

    static void columns(Columns<Moments>& add) {
        add("slope", &Moments::slope);
        add("square", &Moments::square);
    }
};

struct Progress {
    /// The samples that it has picked, whether or not it still keeps them.
    std::int64_t picked = 0;
    std::int64_t steps = 0;
    /// How many more it will take unless new samples come.
    std::int32_t steps_left = 0;
    /// 1 if its weights came from a file.
    std::int32_t is_loaded = 0;

    static void columns(Columns<Progress>& add) {
        add("picked", &Progress::picked);
        add("steps", &Progress::steps);
        add("steps_left", &Progress::steps_left);
        add("is_loaded", &Progress::is_loaded);
    }
};

/// Sums over the samples that a network was asked before it could train on them. Squares have `slope_bits`.
struct Score {
    std::int64_t count = 0;
    std::int64_t right = 0;
    std::int64_t error_squares = 0;
    std::int64_t label_squares = 0;
    std::array<std::int64_t, outputs_max> labels{};

    static void columns(Columns<Score>& add) {
        add("count", &Score::count);
        add("right", &Score::right);
        add("error_squares", &Score::error_squares);
        add("label_squares", &Score::label_squares);
        add("labels", &Score::labels);
    }
};

/// What commands have changed. Each is 1 more than its value, or 0 while the setting holds.
struct Overrides {
    std::int32_t mode = 0;
    std::int32_t train = 0;

    static void columns(Columns<Overrides>& add) {
        add("mode", &Overrides::mode);
        add("train", &Overrides::train);
    }
};
inline constexpr Global<Overrides> overrides{"learning.overrides"};

/// Each holds an array under each network's `id`.
inline constexpr Blob<Fixed> weights{"learning.weights"};
inline constexpr Blob<Moments> moments{"learning.moments"};

}  // namespace retick::learning
