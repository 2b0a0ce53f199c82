#include "harness/report/changed_areas.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace retick {
namespace {

/// A picture on a phone is about 360 pixels wide, and rings that are nearer than this share of it run into each other.
constexpr int gaps_per_side = 32;

void absorb(ChangedArea& area, const ChangedArea& other) {
    area.left = std::min(area.left, other.left);
    area.top = std::min(area.top, other.top);
    area.right = std::max(area.right, other.right);
    area.bottom = std::max(area.bottom, other.bottom);
    area.pixels += other.pixels;
    if (other.peak_strength <= area.peak_strength) return;
    area.peak_x = other.peak_x;
    area.peak_y = other.peak_y;
    area.peak_strength = other.peak_strength;
}

/// The changed pixels of each square of a grid. All those of a square are near each other, so few are left to join.
std::vector<ChangedArea> areas_by_square(const Image& map, int side) {
    std::map<std::pair<int, int>, ChangedArea> squares;
    const std::uint8_t* rgb = map.rgb.data();
    for (int y = 0; y < map.height; ++y) {
        for (int x = 0; x < map.width; ++x, rgb += 3) {
            if (rgb[0] == rgb[2]) continue;  // grey
            const ChangedArea pixel{x, y, x, y, 1, x, y, rgb[1]};
            const auto [square, is_new] = squares.try_emplace({y / side, x / side}, pixel);
            if (!is_new) absorb(square->second, pixel);
        }
    }
    std::vector<ChangedArea> areas;
    for (const auto& [place, area] : squares) areas.push_back(area);
    return areas;
}

/// Joins areas until no two are within `gap` pixels of each other.
std::vector<ChangedArea> joined(const std::vector<ChangedArea>& areas, int gap) {
    std::vector<ChangedArea> apart;
    for (ChangedArea area : areas) {
        const auto is_near = [&](const ChangedArea& other) {
            return std::max({other.left - area.right, area.left - other.right, other.top - area.bottom,
                             area.top - other.bottom}) <= gap;
        };
        for (auto near = std::ranges::find_if(apart, is_near); near != apart.end();
             near = std::ranges::find_if(apart, is_near)) {
            absorb(*near, area);
            area = *near;
            apart.erase(near);
        }
        apart.push_back(area);
    }
    return apart;
}

}  // namespace

std::vector<ChangedArea> changed_areas(const Image& map) {
    int gap = std::max(2, std::max(map.width, map.height) / gaps_per_side);
    std::vector<ChangedArea> areas = joined(areas_by_square(map, gap), gap);
    while (areas.size() > changed_areas_max) areas = joined(areas, ++gap);
    std::ranges::stable_sort(areas, std::greater(), &ChangedArea::pixels);
    return areas;
}

}  // namespace retick
