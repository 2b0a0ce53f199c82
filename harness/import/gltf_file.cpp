#include "harness/import/gltf_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <charconv>
#include <utility>

#include "harness/io/encoding.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::mesh {
namespace {

/// Those that we heed, and those that have no bearing on shape or base colour.
constexpr auto known_extensions = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "KHR_draco_mesh_compression",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",

    "CESIUM_RTC",
    "EXT_lights_image_based",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_xmp_json_ld",
});

std::string_view letters_of(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[noreturn]] void refuse_version(std::string_view version) {
    throw InputError(fmt::format("this mesh cannot be read: it is glTF {}; convert it to glTF 2.0", excerpt(version)));
}

/// GLB is a header of its magic, version and length, and then chunks, each with its length and type before it.
Property unpack(std::span<const std::byte> bytes, std::optional<std::span<const std::byte>>& binary) {
    if (!letters_of(bytes).starts_with("glTF")) return Property::parse(decode_text(bytes, {}));
    const auto take = [&](std::size_t size) {
        if (size > bytes.size()) refuse_gltf("it is cut off");
        return std::exchange(bytes, bytes.subspan(size)).first(size);
    };
    constexpr std::size_t header_size = 12;
    const std::span<const std::byte> header = take(header_size);
    bytes = take(std::max<std::size_t>(little_endian(header.last(4)), header_size) - header_size);
    if (const std::uint32_t version = little_endian(header.subspan(4, 4)); version != 2)
        refuse_version(std::to_string(version));
    std::optional<std::string_view> json;
    while (!bytes.empty() && !binary) {
        const std::uint32_t length = little_endian(take(4));
        const std::string_view type = letters_of(take(4));
        const std::span<const std::byte> content = take(length);
        if (type == "JSON" && !json) json = letters_of(content);
        if (type == std::string_view("BIN\0", 4)) binary = content;
    }
    if (!json) refuse_gltf("its first chunk is not JSON");
    return Property::parse(*json);
}

/// RFC 2397: "data:", a media type, perhaps ";base64", a comma, and the content.
Bytes data_in(const Property& uri) {
    const std::size_t comma = uri.text().find(',');
    if (comma == std::string_view::npos) uri.refuse("is a data URI without a comma");
    const std::string content = percent_decoded(uri.text().substr(comma + 1));
    if (!lower_case(uri.text().substr(0, comma)).ends_with(";base64")) {
        const std::span<const std::byte> bytes = std::as_bytes(std::span(content));
        return {bytes.begin(), bytes.end()};
    }
    namespace iterators = boost::archive::iterators;
    Bytes bytes((content.find_last_not_of('=') + 1) * 3 / 4);
    try {
        iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6> decoded(content.data());
        for (std::byte& byte : bytes) {
            byte = static_cast<std::byte>(*decoded);
            ++decoded;
        }
    } catch (const iterators::dataflow_exception&) {
        uri.refuse("is not valid base64");
    }
    return bytes;
}

}  // namespace

std::string percent_decoded(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        unsigned char byte = 0;
        const bool is_escape = text.size() >= 3 && text[0] == '%' &&
                               std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
        plain += is_escape ? static_cast<char>(byte) : text[0];
        text.remove_prefix(is_escape ? 3 : 1);
    }
    return plain;
}

std::uint32_t little_endian(std::span<const std::byte> bytes) {
    std::uint32_t value = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index)
        value |= std::to_integer<std::uint32_t>(bytes[index]) << (8 * index);
    return value;
}

GltfFile::GltfFile(std::span<const std::byte> bytes, const Context& context)
    : context_(&context), root_(unpack(bytes, binary_)) {
    const Property version = root_["asset"]["version"];
    if (!version) version.refuse("is missing");
    if (version.text() != "2" && !version.text().starts_with("2.")) refuse_version(version.text());
    if (const Property least = root_["asset"]["minVersion"]; least && least.text() != "2.0")
        refuse_version(least.text());
    std::vector<std::string> lacking;
    for (const Property& name : root_["extensionsRequired"].items()) {
        if (std::ranges::count(known_extensions, name.text()) == 0) lacking.push_back(excerpt(name.text()));
    }
    if (!lacking.empty()) {
        throw InputError(fmt::format("this mesh requires {}, which Retick cannot read; export it without extensions",
                                     join(lacking, " and ")));
    }
}

std::optional<Bytes> GltfFile::fetch(const Property& uri) const {
    if (lower_case(uri.text().substr(0, 5)) == "data:") return data_in(uri);
    std::string name(uri.text());
    std::ranges::replace(name, '\\', '/');
    if (std::optional<Bytes> bytes = context_->load(percent_decoded(name))) return bytes;
    // Some exporters write a name as it is, "%" and all.
    return context_->load(name);
}

std::span<const std::byte> GltfFile::buffer(const Property& index) {
    const Property entry = index.among("buffers");
    const Property uri = entry["uri"];
    if (!uri && (index.count() != 0 || !binary_)) entry.refuse("has no uri, and is not the binary chunk of a GLB");
    if (uri && !buffers_.contains(index.count())) {
        std::optional<Bytes> bytes = fetch(uri);
        if (!bytes) {
            throw InputError(fmt::format("this mesh keeps its data in {}, which is missing; put that file beside it",
                                         excerpt(percent_decoded(uri.text()))));
        }
        buffers_.emplace(index.count(), std::move(*bytes));
    }
    const std::span<const std::byte> bytes = uri ? std::span<const std::byte>(buffers_.at(index.count())) : *binary_;
    const std::size_t length = entry["byteLength"].count();
    if (bytes.size() < length) entry.refuse(fmt::format("is cut off, at {} of its {} bytes", bytes.size(), length));
    return bytes.first(length);
}

std::span<const std::byte> GltfFile::view(const Property& index) {
    const Property entry = index.among("bufferViews");
    const std::span<const std::byte> bytes = buffer(entry["buffer"]);
    const std::size_t offset = entry["byteOffset"].count_or(0);
    const std::size_t length = entry["byteLength"].count();
    if (offset + length > bytes.size()) entry.refuse("reaches past the end of its buffer");
    return bytes.subspan(offset, length);
}

}  // namespace retick::mesh
