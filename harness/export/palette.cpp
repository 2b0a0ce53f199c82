#include "harness/export/palette.hpp"

#include <algorithm>
#include <utility>

namespace retick {
namespace {

using Use = std::pair<Swatch, std::int64_t>;

/// Swatches of one kind that share an entry.
struct Cluster {
    explicit Cluster(std::vector<Use> swatches) : members(std::move(swatches)), mean(members.front().first) {
        mean.rgb = 0;
        for (const int shift : {0, 8, 16}) {
            std::int64_t count = 0;
            std::int64_t sum = 0;
            for (const auto& [swatch, uses] : members) {
                count += uses;
                sum += uses * level(swatch, shift);
            }
            const std::int64_t middle = (sum + count / 2) / count;
            mean.rgb |= static_cast<std::uint32_t>(middle) << shift;
            std::int64_t squares = 0;
            for (const auto& [swatch, uses] : members)
                squares += uses * (level(swatch, shift) - middle) * (level(swatch, shift) - middle);
            if (squares > error) widest_shift = shift;
            error = std::max(error, squares);
        }
    }

    static std::int64_t level(Swatch swatch, int shift) { return swatch.rgb >> shift & 0xff; }

    /// At the mean of the widest channel. Neither half is empty unless the error is 0.
    std::pair<Cluster, Cluster> halves() const {
        const auto of = [this](const Use& use) { return level(use.first, widest_shift); };
        const std::int64_t cut = std::min(level(mean, widest_shift), of(std::ranges::max(members, {}, of)) - 1);
        std::vector<Use> low;
        std::vector<Use> high;
        for (const Use& use : members) (of(use) <= cut ? low : high).push_back(use);
        return {Cluster(std::move(low)), Cluster(std::move(high))};
    }

    std::vector<Use> members;
    Swatch mean;
    /// The squared error of the channel that has most, and where that channel lies in a colour.
    std::int64_t error = 0;
    int widest_shift = 0;
};

}  // namespace

Palette palette_of(const std::map<Swatch, std::int64_t>& uses, std::size_t most) {
    std::map<std::uint8_t, std::vector<Use>> kinds;
    for (const auto& [swatch, count] : uses) kinds[swatch.kind].emplace_back(swatch, count);
    std::vector<Cluster> clusters;
    for (auto& [kind, members] : kinds) clusters.emplace_back(std::move(members));
    while (!clusters.empty() && clusters.size() < most) {
        const auto worst = std::ranges::max_element(clusters, {}, &Cluster::error);
        if (worst->error == 0) break;
        auto [low, high] = worst->halves();
        *worst = std::move(low);
        clusters.push_back(std::move(high));
    }
    Palette palette;
    for (const Cluster& cluster : clusters) {
        for (const auto& [swatch, count] : cluster.members) palette.index[swatch] = palette.entries.size();
        palette.entries.push_back(cluster.mean);
    }
    return palette;
}

}  // namespace retick
