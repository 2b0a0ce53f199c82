#include "harness/import/draco.hpp"

#include <draco/compression/decode.h>
#include <fmt/core.h>

#include <cstring>

namespace retick::mesh {
namespace {

Elements elements_of(const draco::PointAttribute& attribute, std::uint32_t points) {
    Elements elements{.width = static_cast<std::size_t>(attribute.num_components())};
    if (elements.width == 0) refuse_gltf("its Draco data has an empty attribute");
    elements.numbers.resize(points * elements.width);
    for (std::uint32_t point = 0; point < points; ++point) {
        const draco::AttributeValueIndex value = attribute.mapped_index(draco::PointIndex(point));
        if (value.value() >= attribute.size()) refuse_gltf("its Draco data lacks a vertex");
        // Draco's own conversion would normalise some, which is for the accessor to say.
        const auto copy = [&]<class Stored>(Stored stored) {
            for (std::size_t part = 0; part < elements.width; ++part) {
                std::memcpy(&stored, attribute.GetAddress(value) + part * sizeof stored, sizeof stored);
                elements[point][part] = stored;
            }
        };
        switch (attribute.data_type()) {
            case draco::DT_INT8: copy(std::int8_t{}); break;
            case draco::DT_UINT8: copy(std::uint8_t{}); break;
            case draco::DT_INT16: copy(std::int16_t{}); break;
            case draco::DT_UINT16: copy(std::uint16_t{}); break;
            case draco::DT_INT32: copy(std::int32_t{}); break;
            case draco::DT_UINT32: copy(std::uint32_t{}); break;
            case draco::DT_FLOAT32: copy(float{}); break;
            default: refuse_gltf("its Draco data has a type that glTF does not");
        }
    }
    return elements;
}

}  // namespace

std::optional<DracoMesh> decode_draco(std::span<const std::byte> bytes, const Context& context) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    draco::Mesh decoded;
    if (const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded); !status.ok())
        refuse_gltf(fmt::format("its Draco data is broken ({})", status.error_msg()));
    context.require_room_for(std::max(decoded.num_points(), decoded.num_faces()));
    DracoMesh result;
    for (std::uint32_t face = 0; face < decoded.num_faces(); ++face) {
        for (const draco::PointIndex& point : decoded.face(draco::FaceIndex(face)))
            result.indices.numbers.push_back(point.value());
    }
    for (int index = 0; index < decoded.num_attributes(); ++index) {
        const draco::PointAttribute& attribute = *decoded.attribute(index);
        result.attributes[attribute.unique_id()] = elements_of(attribute, decoded.num_points());
    }
    return result;
}

}  // namespace retick::mesh
