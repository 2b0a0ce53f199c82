#include "harness/io/ranges.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/quoting.hpp"

namespace retick {
namespace {

/// Nothing unless every part is a number of at most `limit`.
std::vector<std::int64_t> numbers_in(std::string_view text, char separator, std::uint64_t limit) {
    std::vector<std::int64_t> numbers;
    for (const std::string_view part : split(text, separator)) {
        const std::optional<std::uint64_t> number = parse_count(part);
        if (!number || *number > limit) return {};
        numbers.push_back(static_cast<std::int64_t>(*number));
    }
    return numbers;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        parts.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

TickRange TickRange::parse(std::string_view text, const Origin& origin) {
    const std::vector<std::int64_t> parts = numbers_in(text, ':', ticks_max);
    if (parts.size() == 1) return {parts[0], parts[0]};
    if (parts.empty() || parts.size() > 3 || parts[0] > parts[1] || (parts.size() == 3 && parts[2] == 0)) {
        throw InputError(fmt::format("\"{}\" is not a tick or a range; write T or FROM:TO[:STEP], such as 0:600:10, "
                                     "with FROM at most TO, TO at most {} and STEP at least 1",
                                     text, ticks_max),
                         origin);
    }
    return {parts[0], parts[1], parts.size() == 3 ? parts[2] : 1};
}

Shard Shard::parse(std::string_view text) {
    constexpr std::uint64_t shards_max = 1'000'000;
    const std::vector<std::int64_t> parts = numbers_in(text, '/', shards_max);
    if (parts.size() != 2 || parts[0] < 1 || parts[0] > parts[1]) {
        throw InputError(fmt::format("--shard {} is not a shard; write I/N with I from 1 to N, such as 2/4", text));
    }
    return {parts[0], parts[1]};
}

}  // namespace retick
