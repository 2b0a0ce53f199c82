#include "sim/systems/bodies/testing/plain_features.hpp"

#include <algorithm>

namespace retick::bodies {
namespace {

/// Distances and strengths of this size become 1/2.
constexpr int usual_size = 16;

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
};

std::vector<Section> sections_along(const Shape& shape, const BalancedLoads& loads, int axis) {
    const auto along = int3_parts[axis];
    std::vector<Section> sections(shape.bounds.size().*along);
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Int3 at = shape.cells[cell].at() - shape.bounds.low;
        Section& section = sections[at.*along];
        ++section.cells;
        section.places += Vector::of(at);
        section.force += loads.cells[cell].force;
        section.moment += cross(Vector::of(at), loads.cells[cell].force) + loads.cells[cell].torque;
    }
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
    return sections;
}

Fixed neighbour_share(const Shape& shape, std::size_t cell) {
    return Fixed::ratio(6 - std::ranges::count(shape.neighbours[cell], Shape::none), 6);
}

Fixed sized(Real value) {
    return squashed((value / usual_size).fixed());
}

}  // namespace

std::vector<StressFeatures> plain_stress_features(const Shape& shape, const Rules& rules, const BalancedLoads& loads) {
    const std::array sections{sections_along(shape, loads, 0), sections_along(shape, loads, 1),
                              sections_along(shape, loads, 2)};
    const auto hardest = static_cast<std::size_t>(std::ranges::max_element(loads.pressures) - loads.pressures.begin());
    const Int3 hardest_at = shape.cells[hardest].at();
    const Fixed body_size = sized(shape.radius * shape.per_side);
    const Real per_radius = one / shape.radius;
    std::vector<StressFeatures> all(shape.cells.size());
    for (std::size_t cell = 0; cell < all.size(); ++cell) {
        const Substance& substance = rules[shape.cells[cell].material()];
        const Real gain = loads.gain / substance.strength;
        const auto as_stress = [&](Real force) {
            return squashed(std::min(capped_product(force, gain), stress_max).fixed());
        };
        const Int3 at = shape.cells[cell].at();
        const Int3 thick = shape.thickness[cell];
        const std::int32_t distance = rough_length(Vector::of(at - hardest_at)).floor();
        Real beside;
        for (const std::int32_t neighbour : shape.neighbours[cell]) {
            if (neighbour != Shape::none) beside = std::max(beside, loads.pressures[neighbour]);
        }
        StressFeatures& features = all[cell];
        features = {sized(substance.strength),
                    squashed(substance.density.fixed()),
                    neighbour_share(shape, cell),
                    body_size,
                    sized(Real::whole(distance)),
                    (rough_length(shape.arm(cell)) * per_radius / 2).fixed(),
                    as_stress(loads.pressures[cell]),
                    as_stress(beside),
                    as_stress(loads.pressures[hardest] / (1 + distance)),
                    as_stress(one / std::ssize(all))};
        // Then, for each axis: the thinness, and the stresses of a beam along it from force and from bending.
        constexpr int first_of_axes = 10;
        for (int axis = 0; axis < 3; ++axis) {
            const Section& section = sections[axis][(at - shape.bounds.low).*int3_parts[axis]];
            const int u = (axis + 1) % 3;
            const int v = (axis + 2) % 3;
            const Real bending =
                section.bending[u] / (thick.*int3_parts[v]) + section.bending[v] / (thick.*int3_parts[u]);
            features[first_of_axes + axis] = Fixed::ratio(1, thick.*int3_parts[axis]);
            features[first_of_axes + 3 + axis] = as_stress(section.shear);
            features[first_of_axes + 6 + axis] = as_stress(bending * 6);
        }
        features.back() = *std::max_element(features.begin() + first_of_axes + 3, features.end() - 1);
    }
    return all;
}

std::vector<FractureFeatures> plain_fracture_features(const Shape& shape, const Rules& rules,
                                                      const Stresses& stresses) {
    const Real per_threshold = one / Real::of(crack_threshold(stresses));
    const auto relative = [&](Fixed stress) { return squashed((Real::of(stress) * per_threshold).fixed()); };
    std::vector<FractureFeatures> all(shape.cells.size());
    for (std::size_t cell = 0; cell < all.size(); ++cell) {
        const Substance& substance = rules[shape.cells[cell].material()];
        std::array<Fixed, 6> around{};
        for (std::size_t face = 0; face < around.size(); ++face) {
            const std::int32_t neighbour = shape.neighbours[cell][face];
            if (neighbour != Shape::none) around[face] = relative(stresses.cells[neighbour]);
        }
        std::ranges::stable_sort(around, std::ranges::greater{});
        all[cell] = {squashed(stresses.cells[cell]),
                     relative(stresses.cells[cell]),
                     squashed(stresses.peak),
                     stresses.blast.empty() ? Fixed{} : squashed(stresses.blast[cell]),
                     substance.brittleness.fixed(),
                     Fixed::whole(substance.power > zero ? 1 : 0),
                     sized(substance.strength),
                     neighbour_share(shape, cell),
                     around[0] * substance.brittleness.fixed(),
                     sized(shape.radius * shape.per_side)};
        // The last six are its neighbours' stresses, highest first.
        std::ranges::copy(around, all[cell].end() - around.size());
    }
    return all;
}

}  // namespace retick::bodies
