#include "sim/systems/learning/network.hpp"

#include <algorithm>

#include "sim/engine/math/functions.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/systems/learning/tanh_table.hpp"

namespace retick::learning {
namespace {

TanhTable make_tanh_table() {
    const auto value_at = [](std::size_t index) {
        constexpr std::int64_t fine_one = std::int64_t{1} << 32;
        const auto raw = static_cast<std::int64_t>(index << table_step_bits);
        const std::int64_t decay = fine_exp_negative(2 * raw * Fixed::unit);
        return Fixed::ratio(fine_one - decay, fine_one + decay).raw;
    };
    TanhTable table{};
    for (std::size_t index = 0; index < table.size(); ++index)
        table[index] = (value_at(index) << rise_bits) + value_at(index + 1) - value_at(index);
    return table;
}

Fixed look_up(const TanhTable& table, std::int64_t raw) {
    const std::int64_t size = std::min<std::int64_t>(raw < 0 ? -raw : raw, table_end);
    const std::int32_t entry = table[size >> table_step_bits];
    const std::int64_t rise = entry & ((1 << rise_bits) - 1);
    const std::int64_t beyond = size & ((1 << table_step_bits) - 1);
    const std::int64_t value = (entry >> rise_bits) + shift_rounded(rise * beyond, table_step_bits);
    return Fixed::from_raw(raw < 0 ? -value : value);
}

}  // namespace

const TanhTable& tanh_table() {
    static const TanhTable table = make_tanh_table();
    return table;
}

Fixed tanh(std::int64_t raw) {
    return look_up(tanh_table(), raw);
}

const Network::Values& Network::forward(std::span<const Fixed> inputs, Pass& pass) const {
    const TanhTable& table = tanh_table();
    for (int input = 0; input < shape_.inputs(); ++input) pass[0][input] = std::clamp(inputs[input], -one, one);
    const Fixed* row = weights_.data();
    for (int layer = 0; layer < shape_.layers; ++layer) {
        const int count = shape_.widths[layer];
        const bool is_last = layer + 1 == shape_.layers;
        for (int neuron = 0; neuron < shape_.widths[layer + 1]; ++neuron, row += count + 1) {
            std::int64_t sum = std::int64_t{row[count].raw} * Fixed::unit;
#pragma GCC unroll 4
            for (int input = 0; input < count; ++input) sum += std::int64_t{row[input].raw} * pass[layer][input].raw;
            const Fixed value = Fixed::from_raw(shift_rounded(sum, Fixed::fraction_bits));
            pass[layer + 1][neuron] = is_last ? value : look_up(table, value.raw);
        }
    }
    return pass[shape_.layers];
}

void Network::backward(const Pass& pass, std::span<const std::int64_t> output_slopes,
                       std::span<std::int64_t> gradient) const {
    const auto times = [](std::int64_t slope, Fixed by) { return shift_rounded(slope * by.raw, Fixed::fraction_bits); };
    std::array<std::int64_t, width_max> slopes{};
    std::ranges::copy(output_slopes, slopes.begin());
    for (int layer = shape_.layers - 1; layer >= 0; --layer) {
        const Values& inputs = pass[layer];
        const int count = shape_.widths[layer];
        std::array<std::int64_t, width_max> input_slopes{};
        std::size_t row = shape_.start_of(layer);
        for (int neuron = 0; neuron < shape_.widths[layer + 1]; ++neuron, row += count + 1) {
            const std::int64_t slope = slopes[neuron];
            for (int input = 0; input < count; ++input) gradient[row + input] += times(slope, inputs[input]);
            gradient[row + count] += slope;
            if (layer == 0) continue;
            for (int input = 0; input < count; ++input) input_slopes[input] += times(slope, weights_[row + input]);
        }
        for (int input = 0; input < count; ++input)
            slopes[input] = times(input_slopes[input], one - inputs[input] * inputs[input]);
    }
}

std::vector<Fixed> random_weights(const Shape& shape, Random random) {
    std::vector<Fixed> drawn;
    for (int layer = 0; layer < shape.layers; ++layer) {
        const Fixed bound = sqrt(Fixed::ratio(6, shape.widths[layer] + shape.widths[layer + 1]));
        for (int neuron = 0; neuron < shape.widths[layer + 1]; ++neuron) {
            for (int input = 0; input < shape.widths[layer]; ++input)
                drawn.push_back(random.with(std::ssize(drawn)).between(-bound, bound));
            drawn.emplace_back();
        }
    }
    return drawn;
}

}  // namespace retick::learning
