#include "harness/import/gltf_accessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "sim/engine/data/text.hpp"

namespace retick::mesh {
namespace {

struct ComponentType {
    /// OpenGL's number for it.
    std::size_t code = 0;
    std::size_t size = 0;
    /// 0 for the float.
    std::uint32_t greatest = 0;
    bool is_signed = false;

    double value_in(std::span<const std::byte> bytes) const {
        const std::uint32_t bits = little_endian(bytes.first(size));
        if (greatest == 0) return std::bit_cast<float>(bits);
        return bits > greatest ? bits - 2 * (greatest + 1.0) : bits;
    }
};

constexpr std::array<ComponentType, 6> component_types{{{5120, 1, 0x7f, true},
                                                        {5121, 1, 0xff, false},
                                                        {5122, 2, 0x7fff, true},
                                                        {5123, 2, 0xffff, false},
                                                        {5125, 4, 0xffffffff, false},
                                                        {5126, 4, 0, true}}};

ComponentType component_type_of(const Property& owner, Integers integers) {
    const Property code = owner["componentType"];
    const auto* type = std::ranges::find(component_types, code.count(), &ComponentType::code);
    if (type == component_types.end()) code.refuse(fmt::format("is {}, which is no type", code.count()));
    if (integers == Integers::indices && type->is_signed) code.refuse("must be a type of unsigned integer");
    return *type;
}

std::size_t width_of(const Property& type, std::initializer_list<std::string_view> allowed) {
    if (std::ranges::count(allowed, type.text()) == 0)
        type.refuse(fmt::format("is \"{}\" where {} is needed", excerpt(type.text()), *allowed.begin()));
    if (type.text().starts_with("VEC")) return static_cast<std::size_t>(type.text().back() - '0');
    return type.text() == "MAT4" ? 16 : 1;
}

/// `owner` has the keys bufferView and byteOffset.
Elements unpack_view(GltfFile& file, const Property& owner, ComponentType type, std::size_t width, std::size_t count) {
    const std::span<const std::byte> bytes = file.view(owner["bufferView"]);
    const Property declared_stride = owner["bufferView"].among("bufferViews")["byteStride"];
    const std::size_t size = width * type.size;
    const std::size_t stride = declared_stride.count_or(0) == 0 ? size : declared_stride.count();
    if (stride < size) declared_stride.refuse(fmt::format("is less than the {} bytes of {}", size, owner.path()));
    const std::size_t offset = owner["byteOffset"].count_or(0);
    if (count > 0 && offset + (count - 1) * stride + size > bytes.size())
        owner.refuse("reaches past the end of its buffer view");
    Elements elements{width, std::vector<double>(count * width)};
    for (std::size_t index = 0; index < count; ++index) {
        for (std::size_t part = 0; part < width; ++part)
            elements[index][part] = type.value_in(bytes.subspan(offset + index * stride + part * type.size));
    }
    return elements;
}

void apply_sparse(GltfFile& file, const Property& sparse, ComponentType type, Elements& elements) {
    const std::size_t count = sparse["count"].count();
    if (count > elements.size()) sparse["count"].refuse("is more than its accessor's count");
    const Elements places =
        unpack_view(file, sparse["indices"], component_type_of(sparse["indices"], Integers::indices), 1, count);
    const Elements values = unpack_view(file, sparse["values"], type, elements.width, count);
    for (std::size_t index = 0; index < count; ++index) {
        const auto place = static_cast<std::size_t>(places.numbers[index]);
        if (place >= elements.size())
            sparse["indices"].refuse(fmt::format("has {}, and there are {} elements", place, elements.size()));
        std::ranges::copy(values[index], elements[place].begin());
    }
}

}  // namespace

Elements read_accessor(GltfFile& file, const Property& index, std::initializer_list<std::string_view> types,
                       Integers integers, const Elements* decompressed) {
    const Property accessor = index.among("accessors");
    const ComponentType type = component_type_of(accessor, integers);
    const std::size_t count = accessor["count"].count();
    file.context().require_room_for(integers == Integers::indices ? count / 3 : count);
    Elements elements{.width = width_of(accessor["type"], types)};
    if (decompressed != nullptr) {
        if (decompressed->width != elements.width) accessor["type"].refuse("is not that of its compressed data");
        elements = *decompressed;
    } else if (accessor["bufferView"]) {
        elements = unpack_view(file, accessor, type, elements.width, count);
    } else {
        elements.numbers.resize(count * elements.width);
    }
    if (accessor["sparse"]) apply_sparse(file, accessor["sparse"], type, elements);
    const bool is_normalised =
        integers == Integers::as_declared ? accessor["normalized"].flag_or(false) : integers == Integers::shares;
    if (is_normalised && type.greatest != 0) {
        for (double& number : elements.numbers) number = std::max(number / type.greatest, -1.0);
    }
    return elements;
}

}  // namespace retick::mesh
