#include "sim/systems/water/testing/plain_water.hpp"

#include <fmt/core.h>

#include "sim/space/materials.hpp"
#include "sim/systems/water/system.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::water {
namespace {

constexpr std::array axes{Int3{1, 0, 0}, Int3{0, 1, 0}};

/// Stands in for water, to read its settings.
struct RulesReader final : System {
    static constexpr SystemInfo info = WaterSystem::info;
    explicit RulesReader(Setup& setup) { setup.shared<Rules>(); }
};

template <class Cell>
std::vector<std::int32_t> plane_of(const View& view, const Grid2<Cell>& grid) {
    const auto reader = view.read(grid);
    const Int3 extent = reader.layout().extent();
    std::vector<std::int32_t> plane;
    plane.reserve(Box::of_size(extent).volume());
    for (int layer = 0; layer < extent.z; ++layer) {
        for (int y = 0; y < extent.y; ++y) {
            for (int x = 0; x < extent.x; ++x) plane.push_back(reader.at(x, y, layer));
        }
    }
    return plane;
}

std::int64_t with_sign_of(std::int64_t sign, std::int64_t size) {
    return sign < 0 ? -size : size;
}

std::int64_t factor(std::int64_t limit, std::int64_t wanted) {
    return wanted > limit ? (limit << factor_bits) / wanted : 1 << factor_bits;
}

}  // namespace

Rules rules_of(std::string_view config) {
    return Sandbox(config, {.threads = 1}, {system_type<RulesReader>()}).view().shared<Rules>();
}

PlainWater::PlainWater(const View& view, const Rules& rules)
    : rules_(rules),
      size_(view.read(volume).layout().extent()),
      floor_(plane_of(view, floor)),
      ceiling_(plane_of(view, ceiling)),
      volume_(plane_of(view, volume)),
      rise_(plane_of(view, rise)),
      flows_{plane_of(view, flow_x), plane_of(view, flow_y)},
      work_(volume_.size()) {}

Span PlainWater::span(std::size_t cell) const {
    return {static_cast<std::int16_t>(floor_[cell]), static_cast<std::int16_t>(ceiling_[cell])};
}

void PlainWater::survey(const View& view) {
    const auto& materials = view.shared<Materials>();
    const auto voxels = view.read(terrain::material);
    const int height = view.world().size.z;
    Box::of_size({size_.x, size_.y, 1}).for_each([&](Int3 at) {
        const auto is_free = [&](int z) {
            return z >= height || (z >= 0 && !materials.is_solid(voxels.at({at.x, at.y, z})));
        };
        std::vector<Span> all;
        for (int z = 0; z <= height; ++z) {
            const auto edge = static_cast<std::int16_t>(z);
            if (is_free(z) && !is_free(z - 1)) all.push_back({edge, sky});
            if (!is_free(z) && is_free(z - 1)) all.back().ceiling = edge;
        }
        if (std::ssize(all) > size_.z) all.erase(all.begin() + size_.z - 1, all.end() - 1);
        Spans spans{};
        std::ranges::copy(all, spans.begin());
        reshape(at.x, at.y, spans);
    });
}

void PlainWater::reshape(int x, int y, const Spans& after) {
    Spans before{};
    Volumes volumes{};
    for (int layer = 0; layer < size_.z; ++layer) {
        before[layer] = span(index({x, y, layer}));
        volumes[layer] = volume_[index({x, y, layer})];
    }
    if (before == after) return;
    volumes = displace(before, volumes, after).volumes;
    bool changed = false;
    for (int layer = 0; layer < face_layers(size_.z); ++layer) {
        const std::size_t cell = index({x, y, layer});
        if (layer < size_.z) {
            changed = changed || before[layer] != after[layer];
            floor_[cell] = after[layer].floor;
            ceiling_[cell] = after[layer].ceiling;
            volume_[cell] = volumes[layer];
            if (changed) rise_[cell] = 0;
        }
        if (!changed) continue;
        flows_[0][cell] = flows_[1][cell] = 0;
        if (x > 0) flows_[0][index({x - 1, y, layer})] = 0;
        if (y > 0) flows_[1][index({x, y - 1, layer})] = 0;
    }
}

std::int64_t PlainWater::overfill(std::size_t cell) const {
    return std::min(volume_[cell] - span(cell).capacity(), rules_.overfill_max);
}

std::int64_t PlainWater::head(std::size_t cell) const {
    std::int64_t height = span(cell).pool(volume_[cell]).surface;
    std::int64_t change = rise_[cell];
    if (is_full(cell)) {
        height += overfill(cell) << pressure_bits;
        change = std::min(change, overfill(cell)) << pressure_bits;
    }
    return height + (std::clamp<std::int64_t>(change, -surge_max, surge_max) * rules_.smoothing >> smoothing_bits);
}

std::int64_t PlainWater::room(std::size_t cell) const {
    return is_full(cell) ? rules_.overfill_max - overfill(cell) : span(cell).capacity() - volume_[cell] + filling_slack;
}

std::int64_t PlainWater::wanted_flow(std::size_t near, std::size_t far, std::int64_t flow) const {
    const std::int64_t sill = std::max(span(near).bottom(), span(far).bottom());
    const std::int64_t lintel = std::min(span(near).top(), span(far).top());
    const std::int64_t level = std::max(span(near).pool(volume_[near]).surface, span(far).pool(volume_[far]).surface);
    const std::int64_t depth = std::min(level, lintel) - sill;
    if (depth < rules_.film) return 0;

    std::int64_t weight =
        std::min<std::int64_t>(depth, rules_.weighted_depth_max) * rules_.weight_per_voxel / voxel_units;
    const bool pressed = is_full(near) || is_full(far);
    if (pressed) {
        weight <<= pressure_bits;
        bool filled = false;
        for (const std::size_t cell : {near, far}) {
            if (!is_full(cell)) continue;
            const std::int64_t grip = rules_.weight_max / (ceiling_[cell] - floor_[cell]);
            weight = std::min(weight, grip * (lintel - sill) / voxel_units);
            filled = filled || volume_[cell] - rise_[cell] < span(cell).capacity();
        }
        if (filled) flow /= 1 << filling_bits;
    }
    const std::int64_t push = shift_rounded((work_[near].head - work_[far].head) * weight, weight_bits);
    flow += pressed ? shift_rounded(push, pressure_bits) : push;
    const std::int64_t size = std::min<std::int64_t>(std::abs(flow), flow_max);
    return with_sign_of(flow, size - divide_up<std::int64_t>(size * rules_.friction, 1 << weight_bits));
}

template <class Visit>
void PlainWater::for_each_span(const Visit& visit) const {
    for (int y = 0; y < size_.y; ++y) {
        for (int x = 0; x < size_.x; ++x) {
            for (Int3 at{x, y, 0};; ++at.z) {
                visit(at, index(at));
                if (ceiling_[index(at)] == sky) break;
            }
        }
    }
}

template <class Visit>
void PlainWater::for_each_face(const Visit& visit) {
    for_each_span([&](Int3 at, std::size_t near) {
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            Int3 next = Int3{at.x, at.y, 0} + axes[axis];
            if (next.x == size_.x || next.y == size_.y) continue;
            for (;; ++next.z) {
                const std::size_t far = index(next);
                if (floor_[near] < ceiling_[far] && floor_[far] < ceiling_[near]) {
                    visit(near, far, flows_[axis][index({at.x, at.y, at.z + next.z})]);
                }
                if (ceiling_[far] >= ceiling_[near]) break;
            }
        }
    });
}

void PlainWater::step() {
    for_each_span([&](Int3, std::size_t cell) { work_[cell] = {.head = head(cell)}; });
    for_each_face([&](std::size_t near, std::size_t far, std::int32_t& flow) {
        flow = static_cast<std::int32_t>(wanted_flow(near, far, flow));
        work_[flow > 0 ? near : far].out += std::abs(flow);
        work_[flow > 0 ? far : near].in += std::abs(flow);
    });
    for_each_span([&](Int3, std::size_t cell) { rise_[cell] = 0; });
    for_each_face([&](std::size_t near, std::size_t far, std::int32_t& flow) {
        const std::size_t from = flow > 0 ? near : far;
        const std::size_t to = flow > 0 ? far : near;
        const std::int64_t share = std::min(factor(volume_[from], work_[from].out), factor(room(to), work_[to].in));
        flow = static_cast<std::int32_t>(flow * share / (1 << factor_bits));
        rise_[near] -= flow;
        rise_[far] += flow;
    });
    for_each_span([&](Int3, std::size_t cell) { volume_[cell] += rise_[cell]; });
}

std::string PlainWater::difference(const View& view) const {
    std::string found;
    const auto compare = [&](const auto& grid, const Plane& ours) {
        const Plane theirs = plane_of(view, grid);
        const auto cell = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
        if (cell == ours.size() || !found.empty()) return;
        found = fmt::format("{} at [{}, {}, {}] is {} and should be {}", grid.name, cell % size_.x,
                            cell / size_.x % size_.y, cell / size_.x / size_.y, theirs[cell], ours[cell]);
    };
    compare(floor, floor_);
    compare(ceiling, ceiling_);
    compare(flow_x, flows_[0]);
    compare(flow_y, flows_[1]);
    compare(rise, rise_);
    compare(volume, volume_);
    return found;
}

}  // namespace retick::water
