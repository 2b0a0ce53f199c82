#include "harness/export/glb.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "harness/export/npz.hpp"
#include "render/tracer/tone.hpp"

namespace retick {
namespace {

using surface::float_of;
using surface::Point;

/// The world is meshed in squares of so many columns, so that a range stores again only those that change.
constexpr int part_side = 32;
/// glTF's lights are photometric, and importers take a watt for 683 lumens.
constexpr double lumens_per_watt = 683;

Point point_of(Vec3 vector) {
    return {float_of(vector.x), float_of(vector.y), float_of(vector.z)};
}

Point unit_of(Point vector) {
    return vector / std::sqrt(dot(vector, vector));
}

/// `light` is what a white surface returns when it faces the light, which takes pi times that to fall on it.
Json light_of(const char* name, const char* type, render::Rgb light, double square_metres) {
    std::vector<double> colour = numbers_of(light);
    const double strongest = std::max(*std::ranges::max_element(colour), 1e-6);
    for (double& channel : colour) channel /= strongest;
    return Json::object({{"name", name},
                         {"type", type},
                         {"color", colour},
                         {"intensity", strongest * std::numbers::pi * lumens_per_watt * square_metres}});
}

/// The sRGB byte that frames show for light of 4 (i / 16)², for each i from 0 to 16.
std::vector<int> tone_curve() {
    const std::vector<std::int32_t>& table = render::tone_table();
    std::vector<int> bytes;
    for (std::size_t step = 0; step <= 16; ++step) bytes.push_back(table[(table.size() - 1) * step * step / 256]);
    return bytes;
}

Json perspective_of(const std::string& name, const Camera& camera, float voxel_metres) {
    const double radians = float_of(camera.fov_degrees) * std::numbers::pi / 180;
    const Json lens = Json::object({{"yfov", radians},
                                    {"aspectRatio", static_cast<double>(camera.width) / camera.height},
                                    {"znear", voxel_metres / 4.0},
                                    {"zfar", voxel_metres * 32768.0}});
    return Json::object({{"name", name}, {"type", "perspective"}, {"perspective", lens}});
}

}  // namespace

Point GlbExport::place_of(Vec3 voxels) const {
    return y_up(point_of(voxels)) * voxel_metres_;
}

/// Cameras and lights look along their own -z.
NodePose GlbExport::pose_looking(Vec3 from, Vec3 towards) const {
    const Point back = unit_of(-point_of(towards));
    const Point right = back.x == 0 && back.y == 0 ? Point{back.z, 0, 0} : unit_of(cross(Point{0, 0, 1}, back));
    return NodePose::of_axes(place_of(from), y_up(right), y_up(cross(back, right)), y_up(back));
}

void GlbExport::add_part(const std::string& name, surface::Surface faces) {
    if (faces.empty()) return;
    Part& part = parts_[{name, digest_of(faces)}];
    part.surface = std::move(faces);
    part.is_shown.resize(ticks_.size());
    part.is_shown.back() = true;
}

void GlbExport::add_things(const render::Scene& scene) {
    std::map<const render::Volume*, std::pair<surface::Surface, std::uint64_t>> models;
    std::map<std::uint64_t, int> parts_seen;
    for (const render::Instance& thing : scene.instances) {
        const auto [model, is_new] = models.try_emplace(thing.model.get());
        auto& [faces, digest] = model->second;
        if (is_new) {
            faces = surface::of_solids(scene, *thing.model, Box::of_size(thing.model->size()));
            digest = digest_of(faces);
        }
        const int part = parts_seen[thing.id]++;
        if (faces.empty()) continue;
        const LookKey key{digest,
                          {thing.pivot.x.raw, thing.pivot.y.raw, thing.pivot.z.raw, thing.tint.red.raw,
                           thing.tint.green.raw, thing.tint.blue.raw}};
        const surface::Surface* whole = &faces;
        if (!looks_.contains(key))
            looks_[key].mesh = meshes_->add("thing", {&whole, 1}, point_of(thing.pivot), thing.tint);
        // The mesh is turned y up too, so its own y is the model's z.
        NodePose pose = NodePose::of_axes(place_of(thing.position), y_up(point_of(thing.x_axis)),
                                          y_up(point_of(thing.z_axis)), -y_up(point_of(thing.y_axis)));
        pose.scale = float_of(thing.scale);
        const std::size_t number = thing_numbers_.try_emplace(thing.id, thing_numbers_.size() + 1).first->second;
        Track& track = looks_[key].tracks[{number, part}];
        track.resize(ticks_.size() - 1);
        track.emplace_back(pose);
    }
}

void GlbExport::add_lights(const render::Scene& scene) {
    const render::Sky& sky = scene.sky;
    if (sky.to_sun.z.raw > 0) {
        lights_.emplace_back(light_of("sun", "directional", sky.sunlight * sky.exposure, 1),
                             pose_looking(Vec3::corner_of(scene.terrain.size()), -sky.to_sun));
    }
    for (const render::Lamp& lamp : scene.lamps) {
        const double radius = float_of(lamp.radius) * voxel_metres_;
        lights_.emplace_back(light_of("lamp", "point", lamp.light, radius * radius), NodePose{place_of(lamp.position)});
    }
    sky_ = Json::object({{"skylight", numbers_of(sky.skylight * sky.exposure)},
                         {"zenith", numbers_of(sky.zenith * sky.exposure)},
                         {"horizon", numbers_of(sky.horizon * sky.exposure)},
                         {"backdrop", numbers_of(scene.floor.backdrop)},
                         {"tone", tone_curve()},
                         {"first_tick", scene.tick}});
}

void GlbExport::add(const View& view, const render::Scene& scene, const std::map<std::string, Camera>& cameras) {
    ticks_.push_back(view.number());
    if (!meshes_) {
        meshes_.emplace(file_, view, scene);
        voxel_metres_ = static_cast<float>(to_double(view.world().voxel));
        add_lights(scene);
    }
    const Box world = view.world().bounds();
    add_part("floor", surface::of_floor(scene));
    for (int x = 0; x <= world.high.x; x += part_side) {
        for (int y = 0; y <= world.high.y; y += part_side) {
            const Box cells = Box{{x, y, 0}, {x + part_side - 1, y + part_side - 1, world.high.z}}.clipped(world);
            add_part("terrain", surface::of_solids(scene, scene.terrain, cells));
            add_part("water", surface::of_water(scene, cells));
            add_part("flames", surface::of_flames(scene, cells));
        }
    }
    add_things(scene);
    for (const auto& [name, camera] : cameras) {
        auto& [node, track] = cameras_[name];
        if (track.empty())
            node = Json::object(
                {{"name", name}, {"camera", file_.add("cameras", perspective_of(name, camera, voxel_metres_))}});
        track.resize(ticks_.size() - 1);
        track.emplace_back(pose_looking(camera.eye, camera.look_at - camera.eye));
    }
}

/// Parts that come and go together make one node.
void GlbExport::write_parts(GlbNodes& nodes) {
    std::map<std::pair<std::string, std::vector<bool>>, std::vector<const surface::Surface*>> groups;
    for (const auto& [key, part] : parts_) groups[{key.first, part.is_shown}].push_back(&part.surface);
    for (const auto& [key, surfaces] : groups) {
        Track track;
        for (const bool shows : key.second) track.push_back(shows ? std::optional(NodePose{}) : std::nullopt);
        nodes.add(Json::object({{"name", key.first}, {"mesh", meshes_->add(key.first, surfaces)}}), std::move(track));
    }
}

void GlbExport::write(const Path& path) && {
    std::vector<float> times;
    for (const std::int64_t tick : ticks_)
        times.push_back(static_cast<float>(tick - ticks_.front()) / ticks_per_second);
    GlbNodes nodes(file_, std::move(times));
    write_parts(nodes);
    for (auto& [key, look] : looks_) {
        for (auto& [whose, track] : look.tracks)
            nodes.add(Json::object({{"name", fmt::format("thing {}", whose.first)}, {"mesh", look.mesh}}),
                      std::move(track));
    }
    for (auto& [name, camera] : cameras_) nodes.add(camera.first, std::move(camera.second));
    std::vector<Json> lights;
    for (const auto& [light, pose] : lights_) {
        const Json extension = Json::object({{"KHR_lights_punctual", Json::object({{"light", lights.size()}})}});
        nodes.add(Json::object({{"name", light["name"]}, {"extensions", extension}}), Track(ticks_.size(), pose));
        lights.push_back(light);
    }
    file_.add("scenes", Json::object({{"nodes", std::move(nodes).finish()}, {"extras", sky_}}));
    Json document = Json::object(
        {{"asset", Json::object({{"version", "2.0"}, {"generator", "Retick"}})},
         {"scene", 0},
         {"extensionsUsed", std::vector<std::string>{"KHR_lights_punctual", "KHR_materials_emissive_strength"}}});
    if (!lights.empty())
        document.set("extensions", Json::object({{"KHR_lights_punctual", Json::object({{"lights", lights}})}}));
    file_.write(path, std::move(document));
}

}  // namespace retick
