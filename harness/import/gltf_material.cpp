#include "harness/import/gltf_material.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "sim/engine/data/text.hpp"

namespace retick::mesh {
namespace {

/// By their Taylor series, because the C library's differ between machines.
std::array<double, 2> cosine_and_sine(double radians) {
    const double angle = std::remainder(radians, 2 * std::numbers::pi);
    std::array<double, 2> sums{};
    double term = 1;
    for (int power = 0; power < 32; ++power) {
        sums[power % 2] += power % 4 < 2 ? term : -term;
        term = term * angle / (power + 1);
    }
    return sums;
}

Wrap wrap_of(const Property& mode) {
    constexpr std::size_t repeat = 10497;
    constexpr std::size_t clamp_to_edge = 33071;
    constexpr std::size_t mirrored_repeat = 33648;
    switch (mode.count_or(repeat)) {
        case repeat: return Wrap::repeat;
        case clamp_to_edge: return Wrap::clamp;
        case mirrored_repeat: return Wrap::mirror;
        default: mode.refuse(fmt::format("is {}, which is no way to wrap", mode.count()));
    }
}

float alpha_cutoff_of(const Property& material) {
    const std::string_view mode = material["alphaMode"].text();
    if (mode.empty() || mode == "OPAQUE") return 0;
    // A voxel is there or not, so of what is blended only the invisible is cut away.
    if (mode == "BLEND") return 0.5F / 255;
    if (mode != "MASK") material["alphaMode"].refuse("must be OPAQUE, MASK or BLEND");
    return static_cast<float>(std::clamp(material["alphaCutoff"].number_or(0.5), 0.0, 2.0));
}

}  // namespace

std::shared_ptr<const Texture> GltfMaterials::image_of(const Property& texture) {
    const Property image = texture["source"] ? texture["source"].among("images") : texture;
    const auto [entry, is_new] = images_.try_emplace(image.path());
    if (!is_new) return entry->second;
    const Property uri = image["uri"];
    std::optional<Bytes> bytes;
    if (uri) {
        bytes = file_->fetch(uri);
    } else if (image["bufferView"]) {
        const std::span<const std::byte> view = file_->view(image["bufferView"]);
        bytes.emplace(view.begin(), view.end());
    }
    try {
        if (!bytes) throw InputError(uri ? "there is no such file" : "it has no PNG or JPEG image");
        entry->second = std::make_shared<const Texture>(decode_texture(*bytes));
    } catch (const InputError& error) {
        const bool is_file = uri && !uri.text().starts_with("data:");
        file_->context().warn(fmt::format("the texture {} is left out: {}",
                                          is_file ? excerpt(percent_decoded(uri.text())) : image.path(), error.what()));
    }
    return entry->second;
}

GltfMaterial GltfMaterials::read(const Property& index) {
    GltfMaterial result{.surface = {.is_linear = true, .is_v_down = true}};
    if (!index) return result;
    const Property material = index.among("materials");
    const Property glossy = material.extension("KHR_materials_pbrSpecularGlossiness");
    const Property metallic = material["pbrMetallicRoughness"];
    Surface& surface = result.surface;
    surface.is_painted = true;
    surface.alpha_cutoff = alpha_cutoff_of(material);
    const Property factor = glossy ? glossy["diffuseFactor"] : metallic["baseColorFactor"];
    std::ranges::transform(factor.numbers_or<4>({1, 1, 1, 1}), surface.colour.begin(), share_of);

    const Property use = glossy ? glossy["diffuseTexture"] : metallic["baseColorTexture"];
    if (!use) return result;
    const Property texture = use["index"].among("textures");
    surface.texture = image_of(texture);
    if (texture["sampler"]) {
        const Property sampler = texture["sampler"].among("samplers");
        surface.wrap = {wrap_of(sampler["wrapS"]), wrap_of(sampler["wrapT"])};
    }
    // It scales, then turns anticlockwise as the image is seen, then moves.
    const Property transform = use.extension("KHR_texture_transform");
    const auto offset = transform["offset"].numbers_or<2>({0, 0});
    const auto scale = transform["scale"].numbers_or<2>({1, 1});
    const auto [cosine, sine] = cosine_and_sine(transform["rotation"].number_or(0));
    result.uv_transform = {
        {{cosine * scale[0], sine * scale[1], offset[0]}, {-sine * scale[0], cosine * scale[1], offset[1]}}};
    result.uv_set = transform["texCoord"].count_or(use["texCoord"].count_or(0));
    return result;
}

}  // namespace retick::mesh
