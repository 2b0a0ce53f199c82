#include "sim/systems/bodies/lane_rows.hpp"

#include <bit>
#include <memory>

namespace retick::bodies {
namespace {

/// The fraction bits of an arm, which leave room for one of 4,096 voxels.
constexpr int arm_bits = 22;
constexpr std::int64_t lever_max = std::int64_t{31} * factor_one;
/// A twist on a small face of a large body would have more, and is solved more gently for it.
constexpr std::int64_t lane_mass_max = 16;
/// In voxels a substep: a contact that slides faster has its friction turned along the slide.
constexpr Real sliding_least = one / 512;

using Whole3 = BasicVec3<std::int64_t>;

Whole3 shifted_down(const Whole3& a, int bits) {
    return {a.x >> bits, a.y >> bits, a.z >> bits};
}

Whole3 arm_of(const Vector& arm) {
    return shifted_down({arm.x.raw, arm.y.raw, arm.z.raw}, Real::fraction_bits - arm_bits);
}

Whole3 factors_of(const Vector& a) {
    return {factor_of(a.x), factor_of(a.y), factor_of(a.z)};
}

Twist twist_of(const Vector& linear, const Vector& angular, LaneUnit unit) {
    return {unit.narrowed(linear.x),  unit.narrowed(linear.y),  unit.narrowed(linear.z),
            unit.narrowed(angular.x), unit.narrowed(angular.y), unit.narrowed(angular.z)};
}

/// A unit vector across a normal, with no root (Duff and others, 2017). For a normal with no y it has none.
Vector any_tangent(const Vector& normal) {
    const Real scale = reciprocal_of(one + abs(normal.z));
    const Real part = normal.x * scale;
    return {one - normal.x * part, -(normal.y * part), -signed_as(normal.x, normal.z)};
}

/// Makes the rows of one manifold.
class LaneFiller {
public:
    LaneFiller(const LaneSetting& setting, const Edge& edge, ContactBatch& batch, std::size_t lane)
        : setting_(setting),
          manifold_(*edge.manifold),
          frames_{&setting.frames[edge.ends[0]], &setting.frames[edge.ends[1]]},
          batch_(batch),
          lane_(lane),
          share_(factor_of(manifold_.share)),
          both_move_(edge.both_move),
          to_other_arm_(arm_of(manifold_.to_other_arm)),
          per_substep_(factor_one / setting.springs.substeps) {
        for (std::size_t end = 0; end < 2; ++end) batch.bodies[end][lane] = static_cast<std::int32_t>(edge.ends[end]);
        batch.share[lane] = static_cast<std::int32_t>(share_);
        batch.friction[lane] = factor_of(manifold_.meeting.friction);
    }

    void fill_points(Approaches& approaches) {
        const Whole3 normal = set_direction(0, manifold_.normal);
        const std::int32_t parting = along(normal);
        for (int index = 0; index < manifold_.count; ++index) {
            LanePoint& point = batch_.points[index];
            fill_at(point.row, normal, arm_of(manifold_.arms[index]), manifold_.contact.normal_impulses[index]);
            point.gap[lane_] = setting_.unit.narrowed(manifold_.gaps[index]);
            point.target[lane_] = target_for(point.gap[lane_], setting_.springs);
            approaches[index][lane_] = lane_difference(0, lane_sum(parting, turning(point.row)));
        }
    }

    void fill_friction() {
        const Vector middle = manifold_.mean_arm();
        // The octagon meets the cone along the two directions, so the first is turned to where friction acts.
        const Vector strain = setting_.planar ? Vector{} : strain_at(middle);
        const Vector across =
            strain == Vector{} ? any_tangent(manifold_.normal) : strain * reciprocal_of(length(strain));
        const std::array directions{across, setting_.planar ? Vector{} : cross(manifold_.normal, across)};
        for (std::size_t index = 0; index < 2; ++index) {
            fill_at(batch_.friction_rows[index], set_direction(index + 1, directions[index]), arm_of(middle),
                    dot(manifold_.contact.friction, directions[index]));
        }
        if (manifold_.count > 1) fill_twist(middle);
    }

private:
    Whole3 set_direction(std::size_t index, const Vector& direction) const {
        const Whole3 factors = factors_of(direction);
        batch_.directions[index][0][lane_] = static_cast<std::int32_t>(factors.x);
        batch_.directions[index][1][lane_] = static_cast<std::int32_t>(factors.y);
        batch_.directions[index][2][lane_] = static_cast<std::int32_t>(factors.z);
        return factors;
    }

    std::int32_t along(const Whole3& direction) const {
        const auto parting = [&](std::size_t axis) {
            return std::int64_t{frames_[0]->speed[axis]} - frames_[1]->speed[axis];
        };
        return lane_rounded(dot(direction, {parting(0), parting(1), parting(2)}));
    }

    std::int32_t turning(const LaneRow& row) const {
        std::uint64_t sum = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sum += lane_wide(row.levers[0][axis][lane_], frames_[0]->speed[3 + axis]) -
                   lane_wide(row.levers[1][axis][lane_], frames_[1]->speed[3 + axis]);
        }
        return lane_rounded(sum);
    }

    /// The way that it slides, or else its friction. It is zero for one that is far from giving way.
    Vector strain_at(const Vector& middle) const {
        const Real most = manifold_.total_normal_impulse() * manifold_.meeting.friction;
        if (most > zero && rough_length(manifold_.contact.friction) < most / 2) return {};
        const auto across_normal = [&](const Vector& a) { return a - manifold_.normal * dot(a, manifold_.normal); };
        const Motion& first = frames_[0]->motion;
        const Motion& second = frames_[1]->motion;
        const Vector sliding = across_normal(first.velocity - second.velocity + cross(first.spin, middle) -
                                             cross(second.spin, middle + manifold_.to_other_arm));
        if (rough_length(sliding) > sliding_least) return sliding;
        const Vector held = across_normal(manifold_.contact.friction);
        return rough_length(held) > sliding_least / 64 ? held : Vector{};
    }

    /// Returns the square of the lever, as a factor.
    std::int64_t set_lever(LaneRow& row, std::size_t end, const Whole3& moment) const {
        std::int64_t square = 0;
#pragma GCC unroll 3
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto& [x, y, z] = frames_[end]->inverse_root[axis];
            const std::int64_t part = std::clamp(dot(moment, {x, y, z}) >> arm_bits, -lever_max, lever_max);
            row.levers[end][axis][lane_] = static_cast<std::int32_t>(part);
            square += part * part >> factor_bits;
        }
        return square;
    }

    void fill(LaneRow& row, std::int64_t linear, const Whole3& first, const Whole3& second, Real impulse) const {
        std::int64_t turns = set_lever(row, 0, first) * (share_ >> 2);
        if (both_move_) turns += set_lever(row, 1, second) * ((factor_one - share_) >> 2);
        const std::int64_t coupling = std::max(linear + (turns >> (factor_bits - 2)), factor_one / lane_mass_max);
        row.mass[lane_] = static_cast<std::int32_t>((std::uint64_t{factor_one} << factor_bits) / coupling);
        row.impulse[lane_] = setting_.unit.narrowed({(impulse.raw >> 8) * per_substep_ >> (factor_bits - 8)});
    }

    void fill_at(LaneRow& row, const Whole3& direction, const Whole3& arm, Real impulse) const {
        fill(row, factor_one, shifted_down(cross(arm, direction), factor_bits),
             both_move_ ? shifted_down(cross(arm + to_other_arm_, direction), factor_bits) : Whole3{},
             within(impulse, impulse_most));
    }

    void fill_twist(const Vector& middle) const {
        Int128 spread = 0;
        for (const Vector& arm : std::span(manifold_.arms).first(manifold_.count))
            spread += wide_dot(arm - middle, arm - middle);
        // Friction acts over the whole face, whose mean radius is about half that of its corners.
        constexpr std::array per_root{0, 0, 181, 148, 128};
        const Whole3 lever = arm_of(manifold_.normal * (wide_sqrt(spread) * per_root[manifold_.count] / 512));
        fill(batch_.friction_rows[2], 0, lever, lever, within(manifold_.contact.twist, impulse_most));
    }

    /// Keeps the product in `fill` within 64 bits.
    static constexpr Real impulse_most = Real::whole(4096);

    const LaneSetting& setting_;
    const Manifold& manifold_;
    std::array<const LaneFrame*, 2> frames_;
    ContactBatch& batch_;
    std::size_t lane_;
    std::int64_t share_;
    bool both_move_;
    Whole3 to_other_arm_;
    std::int64_t per_substep_;
};

}  // namespace

LaneUnit LaneUnit::for_speed(Real speed_max) {
    constexpr int speed_bits = 24;
    return {std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(speed_max.raw))) - speed_bits, 0)};
}

LaneFrame::LaneFrame(const Vector& velocity, LaneUnit unit)
    : start(twist_of(velocity, {}, unit)), speed(start), motion{velocity, {}} {}

LaneFrame::LaneFrame(const Rules& rules, const Mover& mover, LaneUnit unit, int substeps_per_step)
    : motion{mover.body.velocity, mover.body.spin} {
    const Motion gained = mover.gain();
    Vector spin;
    Vector spin_gain;
    if (rules.planar && !mover.is_proxy) {
        const Real root = sqrt(mover.shape->inertia[1].y);
        inverse_root[1][1] = factor_of(one / root);
        spin.y = mover.body.spin.y * root;
        spin_gain.y = gained.spin.y * root;
    } else if (!mover.is_proxy) {
        for (int row = 0; row < 3; ++row) {
            const Vector turned = mover.axes * mover.shape->inverse_root[row];
            inverse_root[row] = {factor_of(turned.x), factor_of(turned.y), factor_of(turned.z)};
        }
        spin = mover.shape->inertia_root * (mover.to_local * mover.body.spin);
        if (gained.spin != Vector{}) spin_gain = mover.shape->inertia_root * (mover.to_local * gained.spin);
    }
    const Real per_substep = one / substeps_per_step;
    speed = twist_of(mover.body.velocity, spin, unit);
    gain = twist_of(gained.velocity * per_substep, spin_gain * per_substep, unit);
    for (std::size_t part = 0; part < start.size(); ++part) start[part] = speed[part] - gain[part] * substeps_per_step;
}

Motion LaneFrame::motion_of(const Twist& twist, LaneUnit unit) const {
    const auto spin = [&](std::size_t axis) {
        Int128 sum = 0;
        for (std::size_t row = 0; row < 3; ++row)
            sum += Int128{inverse_root[row][axis]} * unit.widened(twist[3 + row]).raw;
        return Real{static_cast<std::int64_t>((sum + factor_one / 2) >> factor_bits)};
    };
    return {{unit.widened(twist[0]), unit.widened(twist[1]), unit.widened(twist[2])}, {spin(0), spin(1), spin(2)}};
}

void fill_batch(const LaneSetting& setting, std::span<const Edge> edges, std::uint32_t unmoved, ContactBatch& batch,
                Approaches& approaches) {
    std::construct_at(&batch);
    for (Lanes& ends : batch.bodies) ends.fill(static_cast<std::int32_t>(unmoved));
    batch.point_count = edges.front().points;
    for (std::size_t lane = 0; lane < edges.size(); ++lane) {
        LaneFiller filler(setting, edges[lane], batch, lane);
        filler.fill_points(approaches);
        filler.fill_friction();
    }
}

}  // namespace retick::bodies
