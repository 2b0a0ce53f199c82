#include "sim/systems/water/column.hpp"

namespace retick::water {
namespace {

using WideVolumes = std::array<std::int64_t, spans_max>;

void lift(std::int64_t amount, Span from, const Spans& after, WideVolumes& held) {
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

Displaced displace(const Spans& before, const Volumes& volumes, const Spans& after) {
    WideVolumes held{};
    Volumes homeless = volumes;
    for (int from = 0; from < spans_max; ++from) {
        if (volumes[from] == 0) continue;
        const Pool pool = before[from].pool(volumes[from]);
        for (int to = 0; to < spans_max; ++to) {
            const std::int32_t staying = pool.between(after[to].bottom(), after[to].top());
            held[to] += staying;
            homeless[from] -= staying;
        }
    }
    for (int from = 0; from < spans_max; ++from) {
        if (homeless[from] != 0) lift(homeless[from], before[from], after, held);
    }

    Displaced result;
    for (int layer = 0; layer < spans_max; ++layer) {
        result.volumes[layer] = static_cast<std::int32_t>(std::min<std::int64_t>(held[layer], volume_max));
        result.spilled += held[layer] - result.volumes[layer];
    }
    return result;
}

}  // namespace retick::water
