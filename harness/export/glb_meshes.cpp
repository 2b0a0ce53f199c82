#include "harness/export/glb_meshes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/export/npz.hpp"
#include "render/image.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/space/materials.hpp"

namespace retick {
namespace {

using surface::Coat;
using surface::Face;
using surface::float_of;
using surface::Point;

/// The grain repeats after so many voxels.
constexpr int grain_side = 64;

/// The sRGB curve and its inverse, from 0 to 1.
float linear_of(float level) {
    return level <= 0.04045F ? level / 12.92F : std::pow((level + 0.055F) / 1.055F, 2.4F);
}

float srgb_of(float light) {
    return light <= 0.0031308F ? light * 12.92F : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
}

std::array<float, 3> linear_channels(std::uint32_t rgb) {
    const auto channel = [rgb](int shift) { return linear_of(static_cast<float>(rgb >> shift & 0xff) / 255); };
    return {channel(16), channel(8), channel(0)};
}

/// A texel for each voxel. A texture can only darken, so its mean is 1 / (1 + grain).
Image grain_image(float grain) {
    Image image{grain_side, grain_side, {}};
    for (int texel = 0; texel < grain_side * grain_side; ++texel) {
        const Random own = Random(0, "grain").with(texel);
        const float stray = static_cast<float>(own.with(0).below(256) + own.with(1).below(256) - 255) / 255;
        image.rgb.insert(image.rgb.end(), 3,
                         static_cast<std::uint8_t>(std::lround(255 * srgb_of((1 + grain * stray) / (1 + grain)))));
    }
    return image;
}

/// The vertices of one coat.
struct Primitive {
    /// `gain` multiplies the colour.
    void add(const Face& face, Point pivot, float voxel_metres, const std::array<float, 3>& gain) {
        const auto first = static_cast<std::uint32_t>(positions.size() / 3);
        const std::array<Point, 4>& corners = face.corners;
        for (const std::uint32_t second : {1U, 2U}) {
            if (cross(corners.at(second) - corners[0], corners.at(second + 1) - corners[0]) != Point{})
                indices.insert(indices.end(), {first, first + second, first + second + 1});
        }
        const Point across = cross(corners[2] - corners[0], corners[3] - corners[1]);
        const int axis = across.z != 0 ? 2 : across.y != 0 ? 1 : 0;
        // Each layer of voxels takes another part of the texture.
        const float shift = 11 * std::floor(corners[0][axis]);
        const std::array<float, 3> colour = linear_channels(face.rgb);
        for (std::size_t index = 0; index < corners.size(); ++index) {
            const Point& corner = corners.at(index);
            const Point position = y_up(corner - pivot) * voxel_metres;
            const Point normal = y_up(face.normals.at(index));
            positions.insert(positions.end(), {position.x, position.y, position.z});
            if (normal != Point{}) {
                normals.insert(normals.end(), {normal.x, normal.y, normal.z});
                veils.insert(veils.end(), {1, 1, 1, face.opacity});
            }
            texels.insert(texels.end(),
                          {(corner[(axis + 1) % 3] + shift) / grain_side, corner[(axis + 2) % 3] / grain_side});
            for (int channel = 0; channel < 3; ++channel)
                colours.push_back(std::min(colour.at(channel) * gain.at(channel), 1.0F));
        }
    }

    std::vector<float> positions;
    /// Only water has these two. A veil is white, with the face's opacity as its alpha.
    std::vector<float> normals;
    std::vector<float> veils;
    std::vector<float> texels;
    std::vector<float> colours;
    std::vector<std::uint32_t> indices;
};

}  // namespace

std::vector<double> numbers_of(render::Rgb colour) {
    return {float_of(colour.red), float_of(colour.green), float_of(colour.blue)};
}

GlbMeshes::GlbMeshes(GlbFile& file, const View& view, const render::Scene& scene)
    : file_(&file),
      voxel_metres_(static_cast<float>(to_double(view.world().voxel))),
      finishes_(scene.finishes),
      water_(scene.water_look) {
    const auto* materials = view.find_shared<Materials>();
    for (std::size_t id = 0; id < names_.size(); ++id)
        names_.at(id) = materials != nullptr && id != air ? (*materials)[static_cast<MaterialId>(id)].name : "paint";
}

float GlbMeshes::grain_of(const Coat& coat) const {
    if (coat.kind != Coat::Kind::solid) return 0;
    return coat.is_painted ? 0.08F : std::min(float_of(finishes_.at(coat.finish).grain), 1.0F);
}

std::int64_t GlbMeshes::texture_of(float grain) {
    constexpr int nearest = 9728;
    if (textures_.empty()) file_->add("samplers", Json::object({{"magFilter", nearest}, {"minFilter", nearest}}));
    if (!textures_.contains(grain)) {
        const std::int64_t view = file_->add_bytes(encode_png(grain_image(grain)));
        const std::int64_t image =
            file_->add("images", Json::object({{"name", "grain"}, {"bufferView", view}, {"mimeType", "image/png"}}));
        textures_[grain] = file_->add("textures", Json::object({{"sampler", 0}, {"source", image}}));
    }
    return textures_[grain];
}

Json GlbMeshes::described(const Coat& coat) {
    const render::Finish& finish = finishes_.at(coat.finish);
    Json material = Json::object({{"name", names_.at(coat.finish)}});
    Json pbr = Json::object({{"metallicFactor", 0}, {"roughnessFactor", 0.02}});
    if (coat.kind == Coat::Kind::water || coat.kind == Coat::Kind::glass) {
        // Blending lets the sun through in every program. A path tracer finds none behind a refracting surface.
        const bool is_water = coat.kind == Coat::Kind::water;
        std::vector<double> tint =
            numbers_of(is_water ? water_.scattering * Fixed::ratio(3, 2) : render::Rgb::grey(one));
        tint.push_back(is_water ? 1 : 0.25);
        pbr.set("baseColorFactor", tint);
        material.set("alphaMode", "BLEND");
        if (is_water) material.set("name", "water");
    } else {
        pbr.set("roughnessFactor", 1 - 0.8 * std::sqrt(float_of(finish.sheen)));
        if (grain_of(coat) > 0) pbr.set("baseColorTexture", Json::object({{"index", texture_of(grain_of(coat))}}));
    }
    if (coat.glow != 0) {
        const bool is_flame = coat.kind == Coat::Kind::flame;
        const std::array<float, 3> light = linear_channels(coat.glow);
        const double strength = is_flame ? coat.finish / 16.0 : float_of(finish.glow);
        if (is_flame) material.set("name", "flame");
        material.set("emissiveFactor", std::vector<double>(light.begin(), light.end()));
        material.set(
            "extensions",
            Json::object({{"KHR_materials_emissive_strength", Json::object({{"emissiveStrength", strength}})}}));
    }
    material.set("pbrMetallicRoughness", pbr);
    return material;
}

std::int64_t GlbMeshes::material_of(const Coat& coat) {
    if (!materials_.contains(coat)) materials_[coat] = file_->add("materials", described(coat));
    return materials_[coat];
}

std::int64_t GlbMeshes::add(const std::string& name, std::span<const surface::Surface* const> surfaces, Point pivot,
                            render::Rgb tint) {
    const std::vector<double> tints = numbers_of(tint);
    std::map<Coat, Primitive> primitives;
    for (const surface::Surface* each : surfaces) {
        for (const auto& [coat, faces] : *each) {
            std::array<float, 3> gain{};
            for (int channel = 0; channel < 3; ++channel)
                gain.at(channel) = static_cast<float>(tints[channel]) * (1 + grain_of(coat));
            Primitive& primitive = primitives[coat];
            for (const Face& face : faces) primitive.add(face, pivot, voxel_metres_, gain);
        }
    }
    constexpr GlbFile::Use vertices = GlbFile::Use::vertices;
    Json list = Json::list();
    for (const auto& [coat, primitive] : primitives) {
        if (primitive.indices.empty()) continue;
        Json attributes = Json::object({{"POSITION", file_->add_floats(primitive.positions, 3, vertices)}});
        if (coat.kind == Coat::Kind::water) {
            attributes.set("NORMAL", file_->add_floats(primitive.normals, 3, vertices));
            attributes.set("COLOR_0", file_->add_floats(primitive.veils, 4, vertices));
        } else {
            attributes.set("COLOR_0", file_->add_floats(primitive.colours, 3, vertices));
        }
        if (grain_of(coat) > 0) attributes.set("TEXCOORD_0", file_->add_floats(primitive.texels, 2, vertices));
        list.append(Json::object({{"attributes", attributes},
                                  {"indices", file_->add_indices(primitive.indices)},
                                  {"material", material_of(coat)}}));
    }
    return file_->add("meshes", Json::object({{"name", name}, {"primitives", list}}));
}

}  // namespace retick
