#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/engine/math/decimal.hpp"

namespace retick {

/// The times of a film's frames, in ticks: `T` or `FROM:TO[:STEP]`, with TO included. Each may have a fraction.
struct FrameTimes {
    Decimal first;
    Decimal last;
    Decimal step = 1;

    /// Throws InputError.
    static FrameTimes parse(std::string_view text);

    std::int64_t count() const {
        return static_cast<std::int64_t>((last - first).billionths() / step.billionths()) + 1;
    }
    Decimal operator[](std::int64_t index) const { return first + Decimal::from_billionths(step.billionths() * index); }
};

/// The whole tick at or before a time that is not negative.
std::int64_t tick_of(Decimal time);

/// `overview_000123`, and for a quarter of a tick later `overview_000123_250`, which sorts after it with an extension.
std::string frame_stem(const std::string& camera, Decimal time);

}  // namespace retick
