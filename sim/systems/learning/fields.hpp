#pragma once

#include <array>
#include <cstdint>

#include "sim/engine/schedule/view.hpp"

namespace retick::learning {

/// The most inputs of a network, and the most neurons in one of its layers.
inline constexpr int width_max = 20;
/// The most outputs of a network.
inline constexpr int outputs_max = 6;
/// What a network gives. Unused places are zero.
using Answer = std::array<Fixed, outputs_max>;

/// What a network should answer to some features, in the network's own scale. Unused places are zero.
struct Sample {
    /// Each from -1 to 1.
    std::array<Fixed, width_max> features{};
    /// The exact answer.
    Answer label{};
    /// The `ml_weight` of its material.
    Fixed weight;

    /// See Columns.
    static void columns(Columns<Sample>& add) {
        add("features", &Sample::features);
        add("label", &Sample::label);
        add("weight", &Sample::weight);
    }
};

/// What Adam remembers of one weight: the running means of its slope and of that slope's square.
struct Moments {
    /// With 24 fraction bits.
    std::int64_t slope = 0;
    /// With 48 fraction bits.
    std::int64_t square = 0;

    /// See Columns.
    static void columns(Columns<Moments>& add) {
        add("slope", &Moments::slope);
        add("square", &Moments::square);
    }
};

/// How far one network has trained.
struct Progress {
    /// The samples that it has picked, whether or not it still keeps them.
    std::int64_t picked = 0;
    /// The steps of training that it has taken.
    std::int64_t steps = 0;
    /// How many more it will take unless new samples come.
    std::int32_t steps_left = 0;
    /// 1 if its weights came from a file.
    std::int32_t is_loaded = 0;

    /// See Columns.
    static void columns(Columns<Progress>& add) {
        add("picked", &Progress::picked);
        add("steps", &Progress::steps);
        add("steps_left", &Progress::steps_left);
        add("is_loaded", &Progress::is_loaded);
    }
};

/// Sums over the samples that a network was asked before it could train on them. Squares have 24 fraction bits.
struct Score {
    /// How many samples there were.
    std::int64_t count = 0;
    /// How many of them it got right, for a question of yes or no.
    std::int64_t right = 0;
    /// The sum of the squares of its errors.
    std::int64_t error_squares = 0;
    /// The sum of the squares of the labels.
    std::int64_t label_squares = 0;
    /// The sum of the labels, for each output, in 16.16.
    std::array<std::int64_t, outputs_max> labels{};

    /// See Columns.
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
    /// From 1 for "off" to 3 for "drive", or 0.
    std::int32_t mode = 0;
    /// 1 for false and 2 for true, or 0.
    std::int32_t train = 0;

    /// See Columns.
    static void columns(Columns<Overrides>& add) {
        add("mode", &Overrides::mode);
        add("train", &Overrides::train);
    }
};
/// What the command `learn` has changed.
inline constexpr Global<Overrides> overrides{"learning.overrides"};

/// Under each network's id, its weights, neuron by neuron, each within ±32.
inline constexpr Blob<Fixed> weights{"learning.weights"};
/// Under each network's id, one for each weight.
inline constexpr Blob<Moments> moments{"learning.moments"};

}  // namespace retick::learning
