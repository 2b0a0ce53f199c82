#include "sim/systems/water/column.hpp"

namespace retick::water {
namespace {

void lift(std::int64_t amount, Span from, const Spans& after, std::vector<std::int64_t>& held) {
    int layer = 0;
    while (after[layer].ceiling <= from.floor && after[layer].ceiling != sky) ++layer;
    for (; after[layer].ceiling != sky && after[layer + 1].floor < from.ceiling; ++layer) {
        const std::int64_t part = std::min(amount, std::max<std::int64_t>(0, after[layer].capacity() - held[layer]));
        held[layer] += part;
        amount -= part;
    }
    held[layer] += amount;
}

}  // namespace

Displaced displace(std::span<const Reservoir> before, const Spans& after, Sink sink) {
    Displaced result;
    result.hollows.resize(after.size());
    std::vector<std::int64_t> held(after.size());
    std::vector<std::int32_t> homeless;
    for (std::size_t from = 0; from < before.size(); ++from) {
        const Pool pool = before[from].pool();
        homeless.push_back(before[from].held);
        for (int to = 0; pool.depth() > 0 && to < after.size(); ++to) {
            const std::int32_t staying = pool.between(after[to].bottom(), after[to].top());
            homeless.back() -= staying;
            const std::int64_t gap = pool.bottom - after[to].bottom() - held[to];
            const bool is_over_cave = from > 0 && before[from - 1].span.ceiling > after[to].floor;
            if (staying > 0 && sink == Sink::by_falling && gap > std::max(step_max, is_over_cave ? 0 : staying)) {
                result.falling.push_back({pool.bottom, pool.bottom + staying});
            } else {
                held[to] += staying;
                if (staying > 0 && gap > 0)
                    result.hollows[to] =
                        sink == Sink::by_falling ? static_cast<std::int32_t>(gap) : before[from].hollow;
            }
        }
    }
    for (std::size_t from = 0; from < before.size(); ++from) {
        if (homeless[from] != 0) lift(homeless[from], before[from].span, after, held);
    }
    for (const std::int64_t amount : held) {
        result.volumes.push_back(static_cast<std::int32_t>(std::min<std::int64_t>(amount, volume_max)));
        result.spilled += amount - result.volumes.back();
    }
    return result;
}

}  // namespace retick::water
