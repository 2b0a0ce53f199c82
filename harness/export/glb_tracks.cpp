#include "harness/export/glb_tracks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace retick {

using surface::Point;

NodePose NodePose::of_axes(Point origin, Point x, Point y, Point z) {
    // Each row is the quaternion times four times one of its parts. The largest part gives the best (Shepperd, 1978).
    const std::array<std::array<float, 4>, 4> rows{{{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                                    {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                                    {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                                    {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
    std::size_t largest = 0;
    for (std::size_t part = 1; part < 4; ++part)
        largest = rows.at(part).at(part) > rows.at(largest).at(largest) ? part : largest;
    NodePose pose{origin, rows.at(largest)};
    const float size =
        std::sqrt(std::inner_product(pose.rotation.begin(), pose.rotation.end(), pose.rotation.begin(), 0.0F));
    for (float& part : pose.rotation) part /= size;
    return pose;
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
