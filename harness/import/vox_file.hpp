#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "sim/engine/math/box.hpp"

/// The chunks of a MagicaVoxel file, each read and checked on its own.
namespace retick::vox {

/// One of the 48 rotations and reflections of a cube, then a translation.
struct Transform {
    std::array<Int3, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Int3 translation;
};

struct Object {
    /// Its x, y, z and colour index.
    static constexpr std::size_t voxel_bytes = 4;

    Int3 size;
    /// Part of the file's bytes. Each voxel lies within the size.
    std::span<const std::byte> voxels;
};

/// Of the voxel that the bytes begin with.
inline Int3 position_of(std::span<const std::byte> voxel) {
    return {std::to_integer<int>(voxel[0]), std::to_integer<int>(voxel[1]), std::to_integer<int>(voxel[2])};
}

/// A transform, group or shape of the scene graph, in its first frame.
struct Node {
    bool hidden = false;
    std::optional<std::int32_t> layer;
    Transform transform;
    std::vector<std::int32_t> children;
    std::optional<std::int32_t> object;
};

/// 0xRRGGBB by colour index. Index 0 is an empty voxel.
using Palette = std::array<std::uint32_t, 256>;

struct File {
    std::vector<Object> objects;
    Palette palette{};
    /// By id. Old files have none.
    std::map<std::int32_t, Node> nodes;
    std::set<std::int32_t> hidden_layers;
};

/// No node moves its children further than this along an axis.
inline constexpr std::int32_t translation_max = 1 << 20;

/// Throws InputError.
File parse(std::span<const std::byte> bytes);

[[noreturn]] void refuse_damaged(std::string_view cause);

}  // namespace retick::vox
