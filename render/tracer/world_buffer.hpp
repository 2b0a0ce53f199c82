#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "render/frame_stats.hpp"
#include "render/gpu/gpu.hpp"
#include "render/scene/volume.hpp"
#include "render/tracer/interface.hpp"

namespace retick::render {

/// What the kernels read besides bricks. It is sent anew for each frame.
struct FrameTables {
    std::span<const std::byte> nodes;
    std::span<const std::byte> instances;
    std::span<const std::byte> mists;
    std::span<const std::byte> bunches;
    std::span<const std::byte> lamps;
};

/// The device's copy of a scene: the shapes of its bricks, their contents, and then the frame's tables.
class WorldBuffer {
public:
    /// Sends what has changed, and counts that. Throws EnvironmentError when it does not fit in `most_words`.
    shader::WorldMap upload(Gpu& gpu, const std::shared_ptr<BrickStore>& store, const FrameTables& tables,
                            std::size_t most_words, FrameStats& stats);
    /// Up to the end of the last frame's tables.
    std::size_t words() const { return words_; }

private:
    /// Returns whether the contents have moved.
    bool make_room(const BrickStore& store, std::size_t table_words, std::size_t most_words);

    std::weak_ptr<const BrickStore> uploaded_store_;
    std::int64_t seen_uploads_ = 0;
    std::size_t shapes_room_ = 0;
    std::size_t contents_room_ = 0;
    std::size_t words_ = 0;
};

}  // namespace retick::render
