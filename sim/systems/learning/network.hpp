#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/engine/math/random.hpp"
#include "sim/systems/learning/fields.hpp"

namespace retick::learning {

inline constexpr int layers_max = 3;
/// No weight is larger, which keeps every sum within 64 bits.
inline constexpr Fixed weight_max = Fixed::whole(32);
/// The fraction bits of a slope: the change in the loss for a change in one value.
inline constexpr int slope_bits = 24;

/// The tanh of a 16.16 number of any size, within two steps.
Fixed tanh(std::int64_t raw);

/// The widths of a network, from its inputs to its outputs.
struct Shape {
    int layers = 0;
    std::array<int, layers_max + 1> widths{};

    constexpr int inputs() const { return widths[0]; }
    constexpr int outputs() const { return widths[layers]; }
    /// Where a layer begins among the weights. Each of its neurons has a weight for each input, and then a bias.
    constexpr std::size_t start_of(int layer) const {
        std::size_t start = 0;
        for (int before = 0; before < layer; ++before) start += row_of(before) * widths[before + 1];
        return start;
    }
    constexpr std::size_t row_of(int layer) const { return static_cast<std::size_t>(widths[layer]) + 1; }
    constexpr std::size_t weight_count() const { return start_of(layers); }
};

/// A multi-layer perceptron over weights that it does not own. Hidden layers use tanh, and the last is linear.
class Network {
public:
    using Values = std::array<Fixed, width_max>;
    /// The inputs, and then the outputs of each layer.
    using Pass = std::array<Values, layers_max + 1>;
    static constexpr std::size_t batch_size = 16;
    /// For each input or output, its raw value in each of several samples.
    using Batch = std::array<std::array<std::int32_t, batch_size>, width_max>;

    Network(const Shape& shape, std::span<const Fixed> values) : shape_(shape), weights_(values) {}

    /// Returns the outputs, which lie in `pass`. Inputs are brought to between -1 and 1.
    const Values& forward(std::span<const Fixed> inputs, Pass& pass) const;
    /// The same for the first `samples` of a batch, and much quicker. The outputs take the place of the inputs.
    void forward(Batch& batch, std::size_t samples, bool may_use_simd) const;
    /// Adds the slope of each weight to `gradient`, given those of the outputs of a pass.
    void backward(const Pass& pass, std::span<const std::int64_t> output_slopes,
                  std::span<std::int64_t> gradient) const;

private:
    Shape shape_;
    std::span<const Fixed> weights_;
};

/// Glorot's uniform weights, and no biases.
std::vector<Fixed> random_weights(const Shape& shape, Random random);

}  // namespace retick::learning
