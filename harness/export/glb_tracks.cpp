#include "harness/export/glb_tracks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace retick {
namespace {

using surface::Point;

float squared_distance(Point a, Point b) {
    return dot(a - b, a - b);
}

/// The index of the least of `count` costs.
template <class Cost>
std::size_t cheapest(std::size_t count, Cost cost) {
    std::size_t best = 0;
    for (std::size_t index = 1; index < count; ++index) best = cost(index) < cost(best) ? index : best;
    return best;
}

bool is_shown(const Track& track, std::size_t frame) {
    return frame < track.size() && track[frame].has_value();
}

}  // namespace

NodePose NodePose::of_axes(Point origin, Point x, Point y, Point z) {
    // Each row is the quaternion times four times one of its parts. The largest part gives the best (Shepperd, 1978).
    const std::array<std::array<float, 4>, 4> rows{{{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                                    {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                                    {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                                    {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
    NodePose pose{origin, rows.at(cheapest(4, [&](std::size_t part) { return -rows.at(part).at(part); }))};
    const float size =
        std::sqrt(std::inner_product(pose.rotation.begin(), pose.rotation.end(), pose.rotation.begin(), 0.0F));
    for (float& part : pose.rotation) part /= size;
    return pose;
}

void continue_tracks(std::vector<Track>& tracks, std::size_t frame, std::span<const NodePose> poses,
                     std::span<const Point> came_from) {
    std::vector<std::size_t> going_on;
    std::vector<std::size_t> idle;
    for (std::size_t index = 0; index < tracks.size(); ++index)
        (is_shown(tracks[index], frame - 1) ? going_on : idle).push_back(index);
    const auto gap = [&](std::size_t pose, std::size_t track) {
        return squared_distance(came_from[pose], tracks[going_on[track]][frame - 1]->translation);
    };
    for (std::size_t pose = 0; pose < poses.size(); ++pose) {
        std::size_t chosen = tracks.size();
        const std::size_t nearest = cheapest(going_on.size(), [&](std::size_t track) { return gap(pose, track); });
        // A newcomer must not take the track of a thing that is still there.
        if (!going_on.empty() &&
            cheapest(poses.size() - pose, [&](std::size_t later) { return gap(pose + later, nearest); }) == 0) {
            chosen = going_on[nearest];
            going_on.erase(going_on.begin() + static_cast<std::ptrdiff_t>(nearest));
        } else if (!idle.empty()) {
            chosen = idle.back();
            idle.pop_back();
        } else {
            tracks.emplace_back();
        }
        tracks[chosen].resize(frame);
        tracks[chosen].emplace_back(poses[pose]);
    }
}

void GlbNodes::animate(const char* property, std::span<const float> values, int width, const char* interpolation) {
    if (std::equal(values.begin() + width, values.end(), values.begin())) return;
    if (!times_accessor_) times_accessor_ = file_->add_floats(times_, 1, GlbFile::Use::other);
    channels_.push_back(Json::object(
        {{"sampler", samplers_.size()}, {"target", Json::object({{"node", nodes_.back()}, {"path", property}})}}));
    samplers_.push_back(Json::object({{"input", *times_accessor_},
                                      {"output", file_->add_floats(values, width, GlbFile::Use::other)},
                                      {"interpolation", interpolation}}));
}

void GlbNodes::add(Json node, Track track) {
    track.resize(times_.size());
    NodePose last = **std::ranges::find_if(track, [](const auto& pose) { return pose.has_value(); });
    std::vector<float> translations;
    std::vector<float> rotations;
    std::vector<float> scales;
    for (const std::optional<NodePose>& shown : track) {
        NodePose pose = shown.value_or(last);
        // A quaternion and its negative are one rotation, and the nearer of them turns the short way.
        if (std::inner_product(pose.rotation.begin(), pose.rotation.end(), last.rotation.begin(), 0.0F) < 0) {
            for (float& part : pose.rotation) part = -part;
        }
        translations.insert(translations.end(), {pose.translation.x, pose.translation.y, pose.translation.z});
        rotations.insert(rotations.end(), pose.rotation.begin(), pose.rotation.end());
        scales.insert(scales.end(), 3, shown ? pose.scale : 0);
        last = pose;
    }
    node.set("translation", std::vector<double>(translations.begin(), translations.begin() + 3));
    node.set("rotation", std::vector<double>(rotations.begin(), rotations.begin() + 4));
    node.set("scale", std::vector<double>(scales.begin(), scales.begin() + 3));
    nodes_.push_back(file_->add("nodes", std::move(node)));
    animate("translation", translations, 3, "LINEAR");
    animate("rotation", rotations, 4, "LINEAR");
    animate("scale", scales, 3, "STEP");
}

std::vector<std::int64_t> GlbNodes::finish() && {
    if (!channels_.empty())
        file_->add("animations", Json::object({{"name", "ticks"}, {"channels", channels_}, {"samplers", samplers_}}));
    return std::move(nodes_);
}

}  // namespace retick
