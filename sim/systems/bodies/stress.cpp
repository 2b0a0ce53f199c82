#include "sim/systems/bodies/stress.hpp"

#include <algorithm>
#include <utility>

#include "sim/systems/bodies/blocks.hpp"

namespace retick::bodies {
namespace {

/// Iteration ends when the squared imbalance has fallen by this many bits.
constexpr int tolerance_bits = 20;
constexpr int iterations_max = 2048;
/// Beam theory: bending stress is 6M/bh², and that of torsion about 4T/bt².
constexpr int bending_factor = 6;
constexpr int torsion_factor = 4;

/// Something that enters at some cells, leaves at others, and takes the easiest ways between them.
class Flow {
public:
    template <class Graph>
    Flow(const Graph& graph, std::vector<Vector> sources) : potentials_(sources.size()) {
        Vector sum;
        for (const Vector& source : sources) sum += source;
        const Vector mean = sum / std::ssize(sources);
        for (Vector& source : sources) scale_ += rough_length(source -= mean);
        if (scale_ < noise) return;
        const Real per_scale = one / scale_;
        for (Vector& source : sources) source = source * per_scale;
        solve(graph, sources);
    }

    Vector between(std::size_t from, std::size_t to) const { return (potentials_[from] - potentials_[to]) * scale_; }
    int iterations() const { return iterations_; }

private:
    static constexpr Real noise = one / (1 << 16);
    static constexpr Real potential_max = Real::whole(1 << 15);

    /// What would flow out of each cell at some potentials, and the sum of the two's products.
    static Int128 outflows(const Shape& shape, std::span<const Vector> potentials, std::span<Vector> flows) {
        Int128 sum = 0;
        for (std::size_t cell = 0; cell < potentials.size(); ++cell) {
            Vector flow;
            for (const std::int32_t neighbour : shape.neighbours[cell]) {
                if (neighbour != Shape::none) flow += potentials[cell] - potentials[neighbour];
            }
            flows[cell] = flow;
            sum += wide_dot(flow, potentials[cell]);
        }
        return sum;
    }

    static Int128 outflows(const Blocks& blocks, std::span<const Vector> potentials, std::span<Vector> flows) {
        std::ranges::fill(flows, Vector{});
        for (const Blocks::Seam& seam : blocks.seams) {
            const Vector flow = (potentials[seam.from] - potentials[seam.to]) * seam.faces;
            flows[seam.from] += flow;
            flows[seam.to] -= flow;
        }
        Int128 sum = 0;
        for (std::size_t block = 0; block < flows.size(); ++block) sum += wide_dot(flows[block], potentials[block]);
        return sum;
    }

    /// Jacobi's preconditioner: one over the faces of each block, which may be one or hundreds. Cells need none.
    static std::vector<Real> eases(const Shape& /*shape*/) { return {}; }
    static std::vector<Real> eases(const Blocks& blocks) {
        std::vector<std::int64_t> faces(blocks.middles.size());
        for (const Blocks::Seam& seam : blocks.seams) {
            faces[seam.from] += seam.faces;
            faces[seam.to] += seam.faces;
        }
        std::vector<Real> all;
        for (const std::int64_t count : faces) all.push_back(one / std::max<std::int64_t>(count, 1));
        return all;
    }

    template <class Graph>
    void solve(const Graph& graph, std::vector<Vector>& imbalances) {
        const std::vector<Real> ease = eases(graph);
        std::vector<Vector> eased(ease.size());
        const std::vector<Vector>& steps = ease.empty() ? imbalances : eased;
        const auto error_at = [&](std::size_t cell) {
            if (!ease.empty()) eased[cell] = imbalances[cell] * ease[cell];
            return wide_dot(imbalances[cell], steps[cell]);
        };
        Int128 error = 0;
        for (std::size_t cell = 0; cell < imbalances.size(); ++cell) error += error_at(cell);
        std::vector<Vector> directions = steps;
        std::vector<Vector> flows(imbalances.size());
        const Int128 goal = error >> tolerance_bits;
        // A sound body's error never grows so far. Cells that are not joined, after a fault, have no solution.
        const Int128 hopeless = error << 16;
        for (; error > goal && error < hopeless && iterations_ < iterations_max; ++iterations_) {
            const Int128 stiffness = outflows(graph, directions, flows);
            if (stiffness <= error >> 28) return;
            const Real stride = capped(error * Real::unit / stiffness);
            Int128 next_error = 0;
            for (std::size_t cell = 0; cell < flows.size(); ++cell) {
                potentials_[cell] = within(potentials_[cell] + directions[cell] * stride, potential_max);
                imbalances[cell] -= flows[cell] * stride;
                next_error += error_at(cell);
            }
            const Real memory = capped(next_error * Real::unit / error);
            for (std::size_t cell = 0; cell < flows.size(); ++cell)
                directions[cell] = steps[cell] + directions[cell] * memory;
            error = next_error;
        }
    }

    std::vector<Vector> potentials_;
    Real scale_;
    int iterations_ = 0;
};

/// Calls `visit(cell, next, axis)` for each face between two cells.
template <class Visit>
void for_each_face(const Shape& shape, Visit visit) {
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        for (int axis = 0; axis < 3; ++axis) {
            const std::int32_t next = shape.neighbours[cell][2 * axis + 1];
            if (next != Shape::none) visit(cell, static_cast<std::size_t>(next), axis);
        }
    }
}

/// The square of von Mises' stress. The faces of a section share its moment, so each is a strip of a thicker beam.
Int128 face_stress_squared(const Vector& force, const Vector& moment, int axis, Int3 thickness) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const int thick_u = thickness.*int3_parts[u];
    const int thick_v = thickness.*int3_parts[v];
    const Real normal = abs(force[axis]) + (abs(moment[u]) / thick_v + abs(moment[v]) / thick_u) * bending_factor;
    const Real torsion = abs(moment[axis]) * torsion_factor / std::min(thick_u, thick_v);
    return wide_product(normal, normal) +
           3 * (wide_product(force[u], force[u]) + wide_product(force[v], force[v]) + wide_product(torsion, torsion));
}

/// The squared stress of each cell's worst face.
std::vector<Int128> worst_faces(const Shape& shape, std::span<const CellLoad> loads, std::int64_t& work) {
    std::vector<Vector> sources;
    std::vector<Vector> torques;
    for (const CellLoad& load : loads) {
        sources.push_back(load.force);
        torques.push_back(load.torque);
    }
    const Flow forces(shape, std::move(sources));
    // A force along a face turns both of its cells, by a lever of half a cell.
    for_each_face(shape, [&](std::size_t cell, std::size_t next, int axis) {
        const Vector torque = cross(Vector::along(axis, one / 2), forces.between(cell, next));
        torques[cell] -= torque;
        torques[next] -= torque;
    });
    const Flow moments(shape, std::move(torques));
    work += (forces.iterations() + moments.iterations()) * std::ssize(loads);

    std::vector<Int128> worst(loads.size());
    for_each_face(shape, [&](std::size_t cell, std::size_t next, int axis) {
        const Int128 square = face_stress_squared(forces.between(cell, next), moments.between(cell, next), axis,
                                                  lowest(shape.thickness[cell], shape.thickness[next]));
        worst[cell] = std::max(worst[cell], square);
        worst[next] = std::max(worst[next], square);
    });
    return worst;
}

/// The same for a large body, whose flows are solved between blocks of cells. The faces between two blocks share evenly
/// what passes there. A cell within a block gets a little less than the mildest of them, so that cracks run between
/// blocks.
std::vector<Int128> worst_seams(const Shape& shape, const Blocks& blocks, std::span<const CellLoad> loads,
                                std::int64_t& work) {
    std::vector<Vector> sources(blocks.middles.size());
    std::vector<Vector> torques(blocks.middles.size());
    for (std::size_t cell = 0; cell < loads.size(); ++cell) {
        const std::uint32_t block = blocks.of_cell[cell];
        sources[block] += loads[cell].force;
        torques[block] += loads[cell].torque +
                          cross(Vector::centre_of(shape.cells[cell].at()) - blocks.middles[block], loads[cell].force);
    }
    const Flow forces(blocks, std::move(sources));
    for (const Blocks::Seam& seam : blocks.seams) {
        const Vector force = forces.between(seam.from, seam.to) * seam.faces;
        torques[seam.from] -= cross(seam.middle - blocks.middles[seam.from], force);
        torques[seam.to] += cross(seam.middle - blocks.middles[seam.to], force);
    }
    const Flow moments(blocks, std::move(torques));
    work += (forces.iterations() + moments.iterations()) * std::ssize(blocks.middles);

    std::vector<Int128> worst(loads.size());
    std::vector<Int128> mildest(blocks.middles.size(), -1);
    for_each_face(shape, [&](std::size_t cell, std::size_t next, int axis) {
        const std::uint32_t from = blocks.of_cell[cell];
        const std::uint32_t to = blocks.of_cell[next];
        if (from == to) return;
        const Int128 square = face_stress_squared(forces.between(from, to), moments.between(from, to), axis,
                                                  lowest(shape.thickness[cell], shape.thickness[next]));
        for (const std::size_t side : {cell, next}) worst[side] = std::max(worst[side], square);
        for (const std::uint32_t block : {from, to})
            mildest[block] = mildest[block] < 0 ? square : std::min(mildest[block], square);
    });
    for (std::size_t cell = 0; cell < worst.size(); ++cell)
        worst[cell] = std::max(worst[cell], mildest[blocks.of_cell[cell]] / 4 * 3);
    return worst;
}

/// Whether two thirds of a body's cells lie inside it. It is then thick enough for blocks to tell its stress.
bool is_stout(const Shape& shape) {
    const auto is_inside = [](const auto& neighbours) {
        return std::ranges::find(neighbours, Shape::none) == neighbours.end();
    };
    return std::ranges::count_if(shape.neighbours, is_inside) * 3 >= std::ssize(shape.cells) * 2;
}

}  // namespace

Real stress_gain(const Shape& shape, const Rules& rules) {
    return capped_product(shape.mass, rules.stress_per_impulse * shape.per_side * shape.per_side);
}

BalancedLoads::BalancedLoads(const Shape& shape, const Rules& rules, std::span<const CellLoad> loads)
    : cells(loads.begin(), loads.end()), pressures(loads.size()) {
    Int128 sum = 0;
    for (const CellLoad& load : cells) sum += (rough_length(load.force) + rough_length(load.torque)).raw;
    const Real total = capped(sum);
    gain = capped_product(stress_gain(shape, rules), total);
    const Real per_total = one / total;
    Vector force;
    Vector torque;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        CellLoad& load = cells[cell];
        if (load.force == Vector{} && load.torque == Vector{}) continue;
        load = {load.force * per_total, load.torque * per_total};
        pressures[cell] = length(load.force);
        force += load.force;
        torque += load.torque + cross(shape.arm(cell), load.force);
    }
    const Vector turning = shape.inverse_inertia * torque;
    const Vector own_turning = turning * (shape.side * shape.side / 6);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        CellLoad& load = cells[cell];
        load.force -= (force + cross(turning, shape.arm(cell))) * shape.shares[cell];
        load.torque = (load.torque - own_turning * shape.shares[cell]) * shape.per_side;
    }
}

StressField solve_stress(const Shape& shape, const Rules& rules, const BalancedLoads& loads) {
    StressField field;
    // Flows converge slowly through the maze of a tree's crown, and little of that can crack.
    const bool has_foliage =
        std::ranges::any_of(shape.cells, [&](const Cell& cell) { return !rules[cell.material()].solid; });
    const int nodes_max = std::max(rules.stress_cells_max / (has_foliage ? 16 : 1), 1);
    const std::int64_t count = std::ssize(shape.cells);
    const std::vector<Int128> worst =
        count <= nodes_max / 4 || (count <= nodes_max && !is_stout(shape))
            ? worst_faces(shape, loads.cells, field.work)
            : worst_seams(shape, Blocks(shape, has_foliage ? nodes_max : nodes_max / 4 + 1), loads.cells, field.work);
    for (std::size_t cell = 0; cell < worst.size(); ++cell) {
        const Substance& substance = rules[shape.cells[cell].material()];
        const Real force = std::max(substance.solid ? wide_sqrt(worst[cell]) : zero, loads.pressures[cell]);
        field.stresses.push_back(stress_of(force, loads.gain, substance.strength));
    }
    return field;
}

}  // namespace retick::bodies
