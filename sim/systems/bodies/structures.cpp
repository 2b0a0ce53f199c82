#include "sim/systems/bodies/structures.hpp"

#include <algorithm>

namespace retick::bodies {
namespace {

constexpr int storey_height = 8;
constexpr int brick_length = 4;
constexpr int brick_height = 2;

/// Four pillars, with a floor on top of each storey.
std::vector<Plan> tower(Int3 size) {
    const Int3 last = size - Int3{1, 1, 1};
    const int pillar = std::max(std::min(size.x, size.y) / 5, 1);
    Plan plan;
    for (const int x : {0, size.x - pillar}) {
        for (const int y : {0, size.y - pillar}) plan.push_back({{x, y, 0}, {x + pillar - 1, y + pillar - 1, last.z}});
    }
    for (int z = storey_height - 1; z < last.z; z += storey_height) plan.push_back({{0, 0, z}, {last.x, last.y, z}});
    plan.push_back({{0, 0, last.z}, last});
    return {plan};
}

/// A deck along x that lies on a pier at each end.
std::vector<Plan> bridge(Int3 size) {
    const Int3 last = size - Int3{1, 1, 1};
    const int underside = size.z - std::clamp(size.x / 20, 1, size.z);
    const int pier = std::max(size.x / 10, 1);
    std::vector<Plan> plans{{{{0, 0, underside}, last}}};
    if (underside == 0) return plans;
    plans.push_back({{{0, 0, 0}, {pier - 1, last.y, underside - 1}}});
    if (size.x > 1) plans.push_back({{{size.x - pier, 0, 0}, {last.x, last.y, underside - 1}}});
    return plans;
}

/// Loose bricks along x, each course shifted by half a brick.
std::vector<Plan> wall(Int3 size) {
    std::vector<Plan> plans;
    for (int z = 0; z < size.z; z += brick_height) {
        for (int x = z / brick_height % 2 * -brick_length / 2; x < size.x; x += brick_length) {
            plans.push_back(
                {Box{{x, 0, z}, {x + brick_length - 1, size.y - 1, z + brick_height - 1}}.clipped(Box::of_size(size))});
        }
    }
    return plans;
}

}  // namespace

const std::vector<std::string>& structure_names() {
    static const std::vector<std::string> names{"tower", "bridge", "wall"};
    return names;
}

std::vector<Plan> plan_structure(std::string_view name, Int3 size) {
    if (name == "tower") return tower(size);
    return name == "bridge" ? bridge(size) : wall(size);
}

}  // namespace retick::bodies
