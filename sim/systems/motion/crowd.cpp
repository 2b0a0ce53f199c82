#include "sim/systems/motion/crowd.hpp"

#include <algorithm>

namespace retick::motion {

std::vector<Mover> gather(const View& view) {
    const auto& kinds = view.shared<Kinds>();
    std::vector<Mover> movers;
    view.read(entities).for_each([&](RowId id, const Entity& entity) {
        movers.push_back({.id = id, .kind = &kinds[entity.kind], .entity = entity});
    });
    std::ranges::stable_sort(movers, {}, [](const Mover& mover) { return mover.entity.position.z; });
    return movers;
}

void find_neighbours(std::vector<Mover>& movers) {
    struct Reach {
        Extent extent;
        Mover* mover = nullptr;
    };
    std::vector<Reach> reaches;
    for (Mover& mover : movers) {
        const Vec3 margin{abs(mover.travel.x), abs(mover.travel.y), {}};
        if (mover.is_solid()) reaches.push_back({{mover.extent().low - margin, mover.extent().high + margin}, &mover});
    }
    std::ranges::stable_sort(reaches, {}, [](const Reach& reach) { return reach.extent.low.x; });
    for (auto first = reaches.begin(); first != reaches.end(); ++first) {
        for (auto next = first + 1; next != reaches.end() && next->extent.low.x < first->extent.high.x; ++next) {
            if (first->extent.common_area(next->extent) == 0) continue;
            first->mover->neighbours.push_back(next->mover);
            next->mover->neighbours.push_back(first->mover);
        }
    }
}

}  // namespace retick::motion
