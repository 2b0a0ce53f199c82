#include "sim/systems/bodies/features.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

namespace retick::bodies {
namespace {

/// Distances and strengths of this size become 1/2.
constexpr int usual_size = 16;

/// The last result of a computation. Most features cost a division, and are the same for many cells.
template <class Key, class Result>
class Recent {
public:
    template <class Compute>
    const Result& of(const Key& key, Compute compute) {
        if (key_ != key) [[unlikely]] {
            result_ = compute();
            key_ = key;
        }
        return result_;
    }

private:
    std::optional<Key> key_;
    Result result_{};
};

/// A plane of cells, and the force and moment that the body would pass through it if it were one beam.
struct Section {
    std::int64_t cells = 0;
    Vector places;
    Vector force;
    /// About the low corner of the body's bounds, in cells.
    Vector moment;
    /// For each of its cells.
    Real shear;
    Vector bending;
    /// The stresses from those, by material and by the thickness across.
    Recent<MaterialId, Fixed> shear_stress;
    Recent<std::tuple<MaterialId, int, int>, Fixed> bending_stress;
};

void pass_along(std::span<Section> sections) {
    Vector force;
    Vector moment;
    for (Section& section : sections) {
        if (section.cells == 0) continue;
        const Vector middle = section.places / section.cells;
        const Vector before = abs(moment - cross(middle, force));
        const Real force_before = length(force);
        force += section.force;
        moment += section.moment;
        section.shear = std::max(force_before, length(force)) / section.cells;
        section.bending = highest(before, abs(moment - cross(middle, force))) / section.cells;
    }
}

/// Along x, y and z.
std::array<std::vector<Section>, 3> sections_of(const Shape& shape, const BalancedLoads& loads) {
    std::array<std::vector<Section>, 3> sections;
    for (int axis = 0; axis < 3; ++axis) sections[axis].resize(shape.bounds.size().*int3_parts[axis]);
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Int3 at = shape.cells[cell].at() - shape.bounds.low;
        const Vector force = loads.cells[cell].force;
        const Vector moment =
            Vector{force.z * at.y - force.y * at.z, force.x * at.z - force.z * at.x, force.y * at.x - force.x * at.y} +
            loads.cells[cell].torque;
        const auto add_to = [&](Section& section) {
            ++section.cells;
            section.places += Vector::of(at);
            section.force += force;
            section.moment += moment;
        };
        add_to(sections[0][at.x]);
        add_to(sections[1][at.y]);
        add_to(sections[2][at.z]);
    }
    for (std::vector<Section>& along : sections) pass_along(along);
    return sections;
}

Fixed sixths(int count) {
    static constexpr std::array shares{Fixed{},
                                       Fixed::ratio(1, 6),
                                       Fixed::ratio(2, 6),
                                       Fixed::ratio(3, 6),
                                       Fixed::ratio(4, 6),
                                       Fixed::ratio(5, 6),
                                       Fixed::whole(1)};
    return shares[count];
}

Fixed sized(Real value) {
    return squashed((value / usual_size).fixed());
}

/// What the features of stress take from a cell's material.
struct Bearer {
    Bearer() = default;
    Bearer(const Substance& substance, const BalancedLoads& loads)
        : gain(loads.gain / substance.strength),
          strength(sized(substance.strength)),
          density(squashed(substance.density.fixed())),
          even_stress(stress(one / std::ssize(loads.cells))) {}

    Fixed stress(Real force) const {
        return force == zero ? Fixed{} : squashed(std::min(capped_product(force, gain), stress_max).fixed());
    }

    Real gain;
    Fixed strength;
    Fixed density;
    /// If all cells shared the load.
    Fixed even_stress;
};

/// Highest first, by a sorting network, as no branch could foresee the order.
void sort_six(std::array<std::int32_t, 6>& values) {
    constexpr std::array<std::array<int, 2>, 12> pairs{
        {{0, 5}, {1, 3}, {2, 4}, {1, 2}, {3, 4}, {0, 3}, {2, 5}, {0, 1}, {2, 3}, {4, 5}, {1, 2}, {3, 4}}};
#pragma GCC unroll 12
    for (const auto& [first, second] : pairs) {
        const std::int32_t a = values[first];
        const std::int32_t b = values[second];
        values[first] = a > b ? a : b;
        values[second] = a > b ? b : a;
    }
}

}  // namespace

std::vector<StressFeatures> stress_features(const Shape& shape, const Rules& rules, const BalancedLoads& loads) {
    std::array<std::vector<Section>, 3> sections = sections_of(shape, loads);
    const auto hardest = static_cast<std::size_t>(std::ranges::max_element(loads.pressures) - loads.pressures.begin());
    const Int3 hardest_at = shape.cells[hardest].at();
    const Fixed body_size = sized(shape.radius * shape.per_side);
    const Real per_radius = one / shape.radius;
    const Int3 size = shape.bounds.size();
    Recent<MaterialId, Bearer> bearers;
    std::vector<Recent<MaterialId, std::array<Fixed, 2>>> by_distance(size.x + size.y + size.z);
    std::array<Recent<int, Fixed>, 3> thinness;
    std::vector<StressFeatures> all(shape.cells.size());
    for (std::size_t cell = 0; cell < all.size(); ++cell) {
        const MaterialId material = shape.cells[cell].material();
        const Bearer& bearer = bearers.of(material, [&] { return Bearer(rules[material], loads); });
        const Int3 at = shape.cells[cell].at();
        const Int3 away = at - hardest_at;
        const std::int32_t distance = std::abs(away.x) + std::abs(away.y) + std::abs(away.z);
        const auto [far, faded_stress] = by_distance[distance].of(material, [&] {
            return std::array{sized(Real::whole(distance)), bearer.stress(loads.pressures[hardest] / (1 + distance))};
        });
        Real beside;
        int neighbours = 0;
#pragma GCC unroll 6
        for (const std::int32_t neighbour : shape.neighbours[cell]) {
            if (neighbour == Shape::none) continue;
            beside = std::max(beside, loads.pressures[neighbour]);
            ++neighbours;
        }
        StressFeatures& features = all[cell];
        features = {bearer.strength,
                    bearer.density,
                    sixths(neighbours),
                    body_size,
                    far,
                    (rough_length(shape.arm(cell)) * per_radius / 2).fixed(),
                    bearer.stress(loads.pressures[cell]),
                    bearer.stress(beside),
                    faded_stress,
                    bearer.even_stress};
        // Then, for each axis: the thinness, and the stresses of a beam along it from force and from bending. The last
        // is the highest of those stresses.
        constexpr int first_of_axes = 10;
        const Int3 place = at - shape.bounds.low;
        const std::array thick{shape.thickness[cell].x, shape.thickness[cell].y, shape.thickness[cell].z};
        const std::array through{&sections[0][place.x], &sections[1][place.y], &sections[2][place.z]};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            Section& section = *through[axis];
            const int u = (axis + 1) % 3;
            const int v = (axis + 2) % 3;
            const Fixed shear = section.shear_stress.of(material, [&] { return bearer.stress(section.shear); });
            const Fixed bending = section.bending_stress.of({material, thick[u], thick[v]}, [&] {
                return bearer.stress((section.bending[u] / thick[v] + section.bending[v] / thick[u]) * 6);
            });
            features[first_of_axes + axis] =
                thinness[axis].of(thick[axis], [&] { return Fixed::whole(1) / thick[axis]; });
            features[first_of_axes + 3 + axis] = shear;
            features[first_of_axes + 6 + axis] = bending;
            features.back().raw = std::max(features.back().raw, std::max(shear.raw, bending.raw));
        }
    }
    return all;
}

std::vector<FractureFeatures> fracture_features(const Shape& shape, const Rules& rules, const Stresses& stresses) {
    const Real per_threshold = one / Real::of(crack_threshold(stresses));
    const Fixed peak = squashed(stresses.peak);
    const Fixed body_size = sized(shape.radius * shape.per_side);
    // Each cell's stress against the threshold. The first stands for a neighbour that is not there.
    std::vector<Fixed> relative(1 + shape.cells.size());
    static_assert(Shape::none == -1);
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell)
        relative[1 + cell] = squashed((Real::of(stresses.cells[cell]) * per_threshold).fixed());
    Recent<MaterialId, std::array<Fixed, 3>> materials;
    std::vector<FractureFeatures> all(shape.cells.size());
    for (std::size_t cell = 0; cell < all.size(); ++cell) {
        const MaterialId material = shape.cells[cell].material();
        const auto [brittleness, explodes, strength] = materials.of(material, [&] {
            const Substance& substance = rules[material];
            return std::array{substance.brittleness.fixed(), Fixed::whole(substance.power > zero ? 1 : 0),
                              sized(substance.strength)};
        });
        std::array<std::int32_t, 6> around{};
        int neighbours = 0;
#pragma GCC unroll 6
        for (std::size_t face = 0; face < around.size(); ++face) {
            const std::int32_t neighbour = shape.neighbours[cell][face];
            around[face] = relative[1 + neighbour].raw;
            neighbours += neighbour != Shape::none ? 1 : 0;
        }
        sort_six(around);
        all[cell] = {squashed(stresses.cells[cell]), relative[1 + cell], peak,
                     stresses.blast.empty() ? Fixed{} : squashed(stresses.blast[cell]), brittleness, explodes, strength,
                     sixths(neighbours), Fixed{around[0]} * brittleness, body_size,
                     // Its neighbours' stresses, highest first.
                     Fixed{around[0]}, Fixed{around[1]}, Fixed{around[2]}, Fixed{around[3]}, Fixed{around[4]},
                     Fixed{around[5]}};
    }
    return all;
}

DebrisFeatures debris_features(const Substance& substance, Fixed stress, Vec3 offset, Vec3 outward) {
    return {offset.x,  offset.y,  offset.z,         outward.x,
            outward.y, outward.z, squashed(stress), substance.brittleness.fixed()};
}

}  // namespace retick::bodies
