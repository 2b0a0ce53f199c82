#pragma once

#include <initializer_list>

#include "harness/import/gltf_file.hpp"

namespace retick::mesh {

/// The elements of an accessor, whatever type and layout the file gave them.
struct Elements {
    /// The numbers in each.
    std::size_t width = 1;
    std::vector<double> numbers;

    std::size_t size() const { return numbers.size() / width; }
    std::span<double> operator[](std::size_t index) { return std::span(numbers).subspan(index * width, width); }
    std::span<const double> operator[](std::size_t index) const {
        return std::span(numbers).subspan(index * width, width);
    }
};

/// What an accessor's integers stand for.
enum class Integers : std::uint8_t {
    /// Themselves, or shares of their greatest value if the accessor is normalised.
    as_declared,
    /// Always shares: colours, weights and rotations.
    shares,
    /// Always themselves, and nothing but unsigned integers will do.
    indices,
};

/// Reads the accessor with this index, which must be one of the `types`, such as "VEC3". `decompressed` takes the place
/// of its buffer view. Throws InputError.
Elements read_accessor(GltfFile& file, const Property& index, std::initializer_list<std::string_view> types,
                       Integers integers = Integers::as_declared, const Elements* decompressed = nullptr);

}  // namespace retick::mesh
