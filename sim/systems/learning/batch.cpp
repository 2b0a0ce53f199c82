// `Network::forward` on vectors, with one sample in each lane. network.cpp says the same one sample at a time.

#include "sim/systems/learning/network.hpp"
#include "sim/systems/learning/tanh_table.hpp"

// Other processors take the samples one by one.
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_BROKEN_EMU128 1  // makes HWY_SCALAR the fallback under every compiler
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/systems/learning/batch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace retick::learning::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

bool forward_on_vectors(const Shape& /*shape*/, const Fixed* /*row*/, Network::Batch& /*batch*/) {
    return false;
}

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<std::int32_t> narrow;
constexpr hn::ScalableTag<std::uint32_t> narrow_bits;
constexpr hn::ScalableTag<std::int64_t> wide;
constexpr hn::ScalableTag<std::uint64_t> wide_bits;
using Narrow = hn::Vec<decltype(narrow)>;
using Wide = hn::Vec<decltype(wide)>;
constexpr std::size_t lanes = hn::MaxLanes(narrow);
static_assert(Network::batch_size == 2 * lanes);

/// A value of each sample. Only even lanes can be multiplied into 64 bits, so the odd ones are moved down.
struct Spread {
    Narrow even;
    Narrow odd;
};

struct Sums {
    Wide even;
    Wide odd;
};

HWY_INLINE Spread spread(const std::int32_t* values) {
    const Narrow all = hn::LoadU(narrow, values);
    return {all, hn::BitCast(narrow, hn::ShiftRight<32>(hn::BitCast(wide_bits, all)))};
}

HWY_INLINE void add_products(Sums& sums, const Spread& values, Narrow weight) {
    sums.even += hn::MulEven(values.even, weight);
    sums.odd += hn::MulEven(values.odd, weight);
}

/// The low 32 bits of `shift_rounded`.
HWY_INLINE Narrow rounded(const Sums& sums) {
    const auto nudged = [](Wide sum) {
        const auto bits = hn::BitCast(wide_bits, sum);
        return bits + hn::Set(wide_bits, Fixed::unit / 2) - hn::ShiftRight<63>(bits);
    };
    return hn::OddEven(hn::BitCast(narrow, hn::ShiftLeft<32 - Fixed::fraction_bits>(nudged(sums.odd))),
                       hn::BitCast(narrow, hn::ShiftRight<Fixed::fraction_bits>(nudged(sums.even))));
}

HWY_INLINE Narrow tanh_of(const TanhTable& table, Narrow raw) {
    // Without a sign, so that the lowest number has a size too.
    const Narrow size =
        hn::BitCast(narrow, hn::Min(hn::BitCast(narrow_bits, hn::Abs(raw)), hn::Set(narrow_bits, table_end)));
    const Narrow entry = hn::GatherIndex(narrow, table.data(), hn::ShiftRight<table_step_bits>(size));
    const Narrow rise = entry & hn::Set(narrow, (1 << rise_bits) - 1);
    const Narrow beyond = size & hn::Set(narrow, (1 << table_step_bits) - 1);
    const Narrow value = hn::ShiftRight<rise_bits>(entry) +
                         hn::ShiftRight<table_step_bits>(rise * beyond + hn::Set(narrow, 1 << (table_step_bits - 1)));
    const Narrow sign = hn::BroadcastSignBit(raw);
    return (value ^ sign) - sign;
}

bool forward_on_vectors(const Shape& shape, const Fixed* row, Network::Batch& batch) {
    const TanhTable& table = tanh_table();
    for (int input = 0; input < shape.inputs(); ++input) {
        for (std::int32_t* values : {batch[input].data(), &batch[input][lanes]}) {
            hn::StoreU(
                hn::Clamp(hn::LoadU(narrow, values), hn::Set(narrow, -Fixed::unit), hn::Set(narrow, Fixed::unit)),
                narrow, values);
        }
    }
    std::array<std::array<Spread, 2>, width_max> inputs;
    for (int layer = 0; layer < shape.layers; ++layer) {
        const int count = shape.widths[layer];
        const int neurons = shape.widths[layer + 1];
        for (int input = 0; input < count; ++input)
            inputs[input] = {spread(batch[input].data()), spread(&batch[input][lanes])};
        for (int neuron = 0; neuron < neurons; ++neuron, row += count + 1) {
            const Wide bias = hn::Set(wide, std::int64_t{row[count].raw} * Fixed::unit);
            Sums first{bias, bias};
            Sums second{bias, bias};
#pragma GCC unroll 4
            for (int input = 0; input < count; ++input) {
                const Narrow weight = hn::Set(narrow, row[input].raw);
                add_products(first, inputs[input][0], weight);
                add_products(second, inputs[input][1], weight);
            }
            hn::StoreU(rounded(first), narrow, batch[neuron].data());
            hn::StoreU(rounded(second), narrow, &batch[neuron][lanes]);
        }
        if (layer + 1 == shape.layers) break;
        for (int neuron = 0; neuron < neurons; ++neuron) {
            for (std::int32_t* values : {batch[neuron].data(), &batch[neuron][lanes]})
                hn::StoreU(tanh_of(table, hn::LoadU(narrow, values)), narrow, values);
        }
    }
    return true;
}

#endif

}  // namespace
}  // namespace retick::learning::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace retick::learning {

HWY_EXPORT(forward_on_vectors);

void Network::forward(Batch& batch, std::size_t samples, bool may_use_simd) const {
    if (may_use_simd && HWY_DYNAMIC_DISPATCH(forward_on_vectors)(shape_, weights_.data(), batch)) return;
    Pass pass;
    Values inputs;
    for (std::size_t sample = 0; sample < samples; ++sample) {
        for (int input = 0; input < shape_.inputs(); ++input) inputs[input] = {batch[input][sample]};
        const Values& outputs = forward(inputs, pass);
        for (int output = 0; output < shape_.outputs(); ++output) batch[output][sample] = outputs[output].raw;
    }
}

}  // namespace retick::learning
#endif
