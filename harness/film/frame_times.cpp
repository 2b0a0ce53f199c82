#include "harness/film/frame_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "harness/io/ranges.hpp"

namespace retick {

FrameTimes FrameTimes::parse(std::string_view text) {
    constexpr Decimal step_min = Decimal::ratio(1, 1000);
    std::vector<Decimal> parts;
    for (const std::string_view part : split(text, ':')) parts.push_back(Decimal::parse(part).value_or(-1));
    if (parts.size() == 1) parts.push_back(parts[0]);
    if (parts.size() == 2) parts.emplace_back(1);
    if (parts.size() > 3 || parts[0] < 0 || parts[0] > parts[1] || parts[2] < step_min ||
        std::max(parts[1], parts[2]) > ticks_max) {
        throw InputError(
            fmt::format("\"{}\" is not a tick or a range; write T or FROM:TO[:STEP], such as 0:600:10, "
                        "with FROM at most TO, TO at most {} and STEP at least {}",
                        text, ticks_max, step_min.to_string()));
    }
    return {parts[0], parts[1], parts[2]};
}

std::int64_t tick_of(Decimal time) {
    return static_cast<std::int64_t>(time.billionths() / Decimal::unit);
}

std::string frame_stem(const std::string& camera, Decimal time) {
    std::string stem = fmt::format("{}_{:06}", camera, tick_of(time));
    if (time.is_whole()) return stem;
    std::string digits = fmt::format("{:09}", static_cast<std::int64_t>(time.billionths() % Decimal::unit));
    digits.resize(std::max<std::size_t>(digits.find_last_not_of('0') + 1, 3));
    return stem + "_" + digits;
}

}  // namespace retick
