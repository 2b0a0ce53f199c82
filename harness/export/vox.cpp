#include "harness/export/vox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/export/palette.hpp"
#include "render/scene/water_patch.hpp"
#include "sim/space/aabb.hpp"

namespace retick {
namespace {

/// The format's limits.
constexpr int object_side = 256;
constexpr std::size_t colours_max = 255;

/// The kinds of a Swatch.
enum VoxKind : std::uint8_t { vox_nothing, vox_matte, vox_clear, vox_glowing };
constexpr std::uint32_t water_rgb = 0x4a9ad0;

/// Its bricks hold `vox_nothing` where no voxel was put.
using VoxCells = std::map<Int3, std::array<Swatch, render::brick_cells>>;

void put_voxel(VoxCells& cells, Int3 at, Swatch swatch) {
    cells[render::brick_holding(at)].at(render::place_in_brick(at)) = swatch;
}

Swatch swatch_of(const render::Scene& scene, render::Paint paint) {
    const VoxKind solid = scene.finishes.at(paint.finish()).glow.raw > 0 ? vox_glowing : vox_matte;
    return {paint.form == render::form::glass ? vox_clear : solid, paint.rgb()};
}

/// Water fills the voxels whose middles it covers.
void put_water(VoxCells& cells, const render::Volume& water) {
    water.for_each_cell([&](Int3 at) {
        if (render::WaterPatch::in(water, at).middle() > Vec3::centre_of(at).z)
            put_voxel(cells, at, {vox_clear, water_rgb});
    });
}

/// A thing fills the voxels whose middles are in it. One that covers no middle fills the voxel of its own.
void put_thing(VoxCells& cells, const render::Scene& scene, const render::Instance& thing) {
    const auto in_world = [&](Vec3 point) {
        const Vec3 offset = (point - thing.pivot) * thing.scale;
        return thing.position + thing.x_axis * offset.x + thing.y_axis * offset.y + thing.z_axis * offset.z;
    };
    const Box world = Box::of_size(scene.terrain.size());
    std::optional<std::pair<Int3, Swatch>> stand_in;
    bool is_put = false;
    thing.model->for_each_cell([&](Int3 cell) {
        Swatch swatch = swatch_of(scene, *thing.model->paint_at(cell));
        const auto tinted = [&](int shift, Fixed tint) {
            return static_cast<std::uint32_t>(
                       std::min((sqrt(tint) * static_cast<int>(swatch.rgb >> shift & 0xff)).round(), 255))
                   << shift;
        };
        swatch.rgb = tinted(16, thing.tint.red) | tinted(8, thing.tint.green) | tinted(0, thing.tint.blue);
        const Vec3 middle = in_world(Vec3::centre_of(cell));
        if (!stand_in) stand_in = {middle.cell(), swatch};
        space::Aabb::around(middle, Vec3::all(thing.scale)).cells().clipped(world).for_each([&](Int3 at) {
            const Vec3 offset = (Vec3::centre_of(at) - thing.position) / thing.scale;
            const Vec3 own =
                thing.pivot + Vec3{dot(offset, thing.x_axis), dot(offset, thing.y_axis), dot(offset, thing.z_axis)};
            if (own.cell() != cell) return;
            put_voxel(cells, at, swatch);
            is_put = true;
        });
    });
    if (!is_put && stand_in && world.contains(stand_in->first)) put_voxel(cells, stand_in->first, stand_in->second);
}

/// What is put later covers what was put before.
VoxCells cells_of(const render::Scene& scene) {
    VoxCells cells;
    if (scene.water) put_water(cells, *scene.water);
    scene.terrain.for_each_cell([&](Int3 at) { put_voxel(cells, at, swatch_of(scene, *scene.terrain.paint_at(at))); });
    for (const render::Instance& thing : scene.instances) put_thing(cells, scene, thing);
    if (scene.flames)
        scene.flames->for_each_cell([&](Int3 at) {
            put_voxel(cells, at, {vox_glowing, scene.flames->paint_at(at)->rgb()});
        });
    return cells;
}

std::string vox_numbers(std::initializer_list<std::int64_t> numbers) {
    std::string bytes;
    for (const std::int64_t number : numbers) {
        for (const int shift : {0, 8, 16, 24}) bytes.push_back(static_cast<char>(number >> shift));
    }
    return bytes;
}

std::string vox_dictionary(const std::map<std::string, std::string>& entries) {
    std::string bytes = vox_numbers({std::ssize(entries)});
    for (const auto& [key, value] : entries)
        bytes += vox_numbers({std::ssize(key)}) + key + vox_numbers({std::ssize(value)}) + value;
    return bytes;
}

std::string vox_chunk(std::string_view id, const std::string& content) {
    return std::string(id) + vox_numbers({std::ssize(content), 0}) + content;
}

std::string transform_node(std::int64_t id, std::int64_t layer, Int3 to) {
    return vox_chunk("nTRN", vox_numbers({id, 0, id + 1, -1, layer, 1}) +
                                 vox_dictionary({{"_t", fmt::format("{} {} {}", to.x, to.y, to.z)}}));
}

/// The objects and the scene graph: a group of one object for each cube of 256 voxels that has any.
std::string object_chunks(const std::map<Int3, std::string>& objects, Int3 world_size) {
    std::string models;
    std::string nodes;
    std::string children;
    std::int64_t count = 0;
    for (const auto& [corner, voxels] : objects) {
        const Int3 size = lowest(world_size - corner, {object_side, object_side, object_side});
        models += vox_chunk("SIZE", vox_numbers({size.x, size.y, size.z}));
        models += vox_chunk("XYZI", vox_numbers({std::ssize(voxels) / 4}) + voxels);
        const std::int64_t id = 2 + 2 * count;
        children += vox_numbers({id});
        // An object is placed by its middle.
        nodes += transform_node(id, 0, corner + Int3{size.x / 2, size.y / 2, size.z / 2});
        nodes += vox_chunk("nSHP", vox_numbers({id + 1, 0, 1, count++, 0}));
    }
    return models + transform_node(0, -1, {}) + vox_chunk("nGRP", vox_numbers({1, 0, count}) + children) + nodes +
           vox_chunk("LAYR", vox_numbers({0, 0, -1}));
}

std::string palette_chunks(const Palette& palette) {
    std::string colours;
    std::string materials;
    for (const Swatch& swatch : palette.entries) {
        for (const int shift : {16, 8, 0}) colours.push_back(static_cast<char>(swatch.rgb >> shift));
        colours.push_back('\xff');
        const std::string id = vox_numbers({std::ssize(colours) / 4});
        if (swatch.kind == vox_clear)
            materials += vox_chunk("MATL", id + vox_dictionary({{"_type", "_glass"},
                                                                {"_trans", "0.7"},
                                                                {"_alpha", "0.7"},
                                                                {"_ior", "0.33"},
                                                                {"_rough", "0"}}));
        if (swatch.kind == vox_glowing)
            materials += vox_chunk("MATL", id + vox_dictionary({{"_type", "_emit"}, {"_emit", "1"}}));
    }
    colours.resize(4 * (colours_max + 1));
    return vox_chunk("RGBA", colours) + materials;
}

}  // namespace

std::int64_t write_vox(const Path& path, const render::Scene& scene) {
    const VoxCells cells = cells_of(scene);
    std::map<Swatch, std::int64_t> uses;
    for (const auto& [brick, swatches] : cells) {
        for (const Swatch& swatch : swatches) ++uses[swatch];
    }
    uses.erase(Swatch{vox_nothing});
    const Palette palette = palette_of(uses, colours_max);

    // A file needs an object, even if it is empty.
    std::map<Int3, std::string> objects;
    if (cells.empty()) objects[{}];
    std::int64_t count = 0;
    for (const auto& brick : cells) {
        const Int3 low = brick.first * render::brick_side;
        std::string& voxels = objects[low - Int3{low.x % object_side, low.y % object_side, low.z % object_side}];
        Box{low, low + Int3{7, 7, 7}}.for_each([&](Int3 at) {
            const Swatch swatch = brick.second.at(render::place_in_brick(at));
            if (swatch.kind == vox_nothing) return;
            voxels += {static_cast<char>(at.x), static_cast<char>(at.y), static_cast<char>(at.z),
                       static_cast<char>(palette.index.at(swatch) + 1)};
            ++count;
        });
    }
    const std::string chunks = object_chunks(objects, scene.terrain.size()) + palette_chunks(palette);
    write_file(path, "VOX " + vox_numbers({150}) + "MAIN" + vox_numbers({0, std::ssize(chunks)}) + chunks);
    return count;
}

}  // namespace retick
