#include "sim/space/pose.hpp"

namespace retick::space {
namespace {

void rotate_axes(Vec3& from, Vec3& towards, Fixed angle) {
    if (angle.raw == 0) return;
    const Fixed cosine = cos(angle);
    const Fixed sine = sin(angle);
    const Vec3 turned = from * cosine + towards * sine;
    towards = towards * cosine - from * sine;
    from = turned;
}

}  // namespace

Aabb Pose::bounds_of(const Aabb& local) const {
    const Vec3 corner = point(local.low);
    Aabb bounds{corner, corner};
    for (const Vec3 edge : {x * local.size().x, y * local.size().y, z * local.size().z})
        bounds = bounds.joined(bounds.moved(edge));
    return bounds;
}

Pose Pose::turned(Fixed yaw, Fixed pitch, Fixed roll) const {
    Pose pose = *this;
    rotate_axes(pose.x, pose.y, yaw);
    rotate_axes(pose.x, pose.z, pitch);
    rotate_axes(pose.y, pose.z, roll);
    return pose;
}

}  // namespace retick::space
