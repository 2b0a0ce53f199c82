#include "sim/systems/learning/tasks.hpp"

#include <algorithm>
#include "sim/engine/math/one.hpp"

namespace retick::learning {
namespace {

/// A launch of this speed, in m/s, or of this spin, in radians a second, is 1 to the network.
constexpr int usual_speed = 2;
constexpr int usual_spin = 24;

Fixed in_range(Fixed value) {
    return std::clamp(value, -answer_max, answer_max);
}

}  // namespace

Answer answer_of(const Task& task, const Network::Values& outputs) {
    // The logistic function, by way of tanh.
    if (task.is_yes_or_no) return {(one + tanh((outputs[0] / 2).raw)) / 2};
    Answer answer{};
    for (int part = 0; part < task.shape.outputs(); ++part) answer[part] = in_range(outputs[part]);
    return answer;
}

Answer label_of(Fixed stress) {
    return {bodies::squashed(stress)};
}

Answer label_of(bool cracks) {
    return {cracks ? one : Fixed{}};
}

Answer label_of(const bodies::Launch& launch) {
    const Vec3 velocity = launch.velocity / usual_speed;
    const Vec3 spin = launch.spin / usual_spin;
    Answer label{velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z};
    std::ranges::transform(label, label.begin(), in_range);
    return label;
}

Fixed stress_from(const Answer& answer) {
    const Fixed squashed = std::clamp(answer[0], Fixed{}, Fixed::ratio(1023, 1024));
    return squashed / (one - squashed);
}

bool cracks_from(const Answer& answer) {
    return answer[0] > one / 2;
}

bodies::Launch launch_from(const Answer& answer) {
    return {Vec3{answer[0], answer[1], answer[2]} * usual_speed, Vec3{answer[3], answer[4], answer[5]} * usual_spin};
}

}  // namespace retick::learning
