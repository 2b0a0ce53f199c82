#include <utility>

#include "sim/systems/bodies/lanes.hpp"

namespace retick::bodies {
namespace {

/// One manifold of a batch, while a pass solves it.
class PlainLane {
public:
    PlainLane(ContactBatch& batch, std::size_t lane, std::span<LaneBody> bodies)
        : batch_(batch), lane_(lane), ends_{&bodies[batch.bodies[0][lane]], &bodies[batch.bodies[1][lane]]} {
        for (std::size_t direction = 0; direction < 3; ++direction)
            parting_[direction] = along(direction, &LaneBody::speed);
    }

    void warm() {
        for (LanePoint& point : points()) give(point.row, 0, point.row.impulse[lane_]);
        for (std::size_t row = 0; row < friction_count(); ++row)
            give(batch_.friction_rows[row], row + 1, batch_.friction_rows[row].impulse[lane_]);
    }

    void solve_points(LanePass pass, const Springs& springs) {
        for (LanePoint& point : points()) {
            std::int32_t target = point.target[lane_];
            if (pass == LanePass::relax) {
                const std::int32_t change = lane_sum(along(0, &LaneBody::moved), turning(point.row, &LaneBody::moved));
                point.target[lane_] = target_for(lane_sum(point.gap[lane_], change), springs);
                target = std::min(point.target[lane_], 0);
            }
            std::int32_t impulse = wanted(point.row, 0, target);
            if (pass == LanePass::push && target >= 0)
                impulse = lane_difference(impulse, point.row.impulse[lane_] >> leak_bits);
            change_to(point.row, 0, std::clamp(impulse, 0, lane_limit), pass);
        }
    }

    void solve_friction(LanePass pass) {
        std::int32_t push = 0;
        for (const LanePoint& point : points()) push += point.row.impulse[lane_];
        const std::int32_t most = lane_product(std::min(push, lane_limit), batch_.friction[lane_]);
        for (std::size_t index = 0; index < friction_count(); ++index) {
            LaneRow& row = batch_.friction_rows[index];
            const std::int32_t taken = index == 1 ? std::abs(batch_.friction_rows[0].impulse[lane_]) : 0;
            const std::int32_t limit = std::min(most, lane_product(most, octagon_factor) - taken);
            change_to(row, index + 1, std::clamp(wanted(row, index + 1, 0), -limit, limit), pass);
        }
    }

    /// The rows' linear impulses are shared out once, at the end.
    void finish() {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::uint64_t sum = 0;
            for (std::size_t direction = 0; direction < 3; ++direction)
                sum += lane_wide(batch_.directions[direction][axis][lane_], given_[direction]);
            const std::array<std::int32_t, 2> gains = shared(lane_rounded(sum));
            ends_[0]->speed[axis] = lane_sum(ends_[0]->speed[axis], gains[0]);
            ends_[1]->speed[axis] = lane_difference(ends_[1]->speed[axis], gains[1]);
        }
    }

private:
    std::span<LanePoint> points() const { return std::span(batch_.points).first(batch_.point_count); }
    std::size_t friction_count() const { return batch_.point_count > 1 ? 3 : 2; }

    std::array<std::int32_t, 2> shared(std::int32_t impulse) const {
        const std::int32_t first = lane_product(impulse, batch_.share[lane_]);
        return {first, lane_difference(impulse, first)};
    }

    std::int32_t along(std::size_t direction, Twist LaneBody::*twist) const {
        std::uint64_t sum = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sum += lane_wide(batch_.directions[direction][axis][lane_],
                             lane_difference((ends_[0]->*twist)[axis], (ends_[1]->*twist)[axis]));
        }
        return lane_rounded(sum);
    }

    std::int32_t turning(const LaneRow& row, Twist LaneBody::*twist) const {
        std::uint64_t sum = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            sum += lane_wide(row.levers[0][axis][lane_], (ends_[0]->*twist)[3 + axis]) -
                   lane_wide(row.levers[1][axis][lane_], (ends_[1]->*twist)[3 + axis]);
        }
        return lane_rounded(sum);
    }

    std::int32_t wanted(const LaneRow& row, std::size_t direction, std::int32_t target) const {
        const std::int32_t speed = lane_sum(direction < 3 ? parting_[direction] : 0, turning(row, &LaneBody::speed));
        return lane_sum(row.impulse[lane_], lane_product(lane_difference(target, speed), row.mass[lane_]));
    }

    void change_to(LaneRow& row, std::size_t direction, std::int32_t impulse, LanePass pass) {
        give(row, direction, lane_difference(impulse, std::exchange(row.impulse[lane_], impulse)));
        if (pass == LanePass::relax) row.total[lane_] += impulse;
    }

    /// Direction 3 is the twist's, which moves nothing along a line.
    void give(const LaneRow& row, std::size_t direction, std::int32_t impulse) {
        if (direction < 3) {
            parting_[direction] = lane_sum(parting_[direction], impulse);
            given_[direction] = lane_sum(given_[direction], impulse);
        }
        const std::array<std::int32_t, 2> gains = shared(impulse);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::int32_t& first = ends_[0]->speed[3 + axis];
            std::int32_t& second = ends_[1]->speed[3 + axis];
            first = lane_sum(first, lane_product(row.levers[0][axis][lane_], gains[0]));
            second = lane_difference(second, lane_product(row.levers[1][axis][lane_], gains[1]));
        }
    }

    ContactBatch& batch_;
    std::size_t lane_;
    std::array<LaneBody*, 2> ends_;
    /// Along each direction: the first body's velocity less the second's, and the impulse of this pass.
    std::array<std::int32_t, 3> parting_{};
    std::array<std::int32_t, 3> given_{};
};

}  // namespace

void plain_pass(LanePass pass, const Springs& springs, std::span<ContactBatch> batches, std::span<LaneBody> bodies) {
    for (ContactBatch& batch : batches) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            PlainLane manifold(batch, lane, bodies);
            if (pass == LanePass::warm) {
                manifold.warm();
            } else {
                manifold.solve_points(pass, springs);
                if (pass != LanePass::push) manifold.solve_friction(pass);
            }
            manifold.finish();
        }
    }
}

}  // namespace retick::bodies
