#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/run/session.hpp"
#include "render/renderer.hpp"

namespace retick {

/// Frames to render into a folder.
struct Sequence {
    TickRange ticks;
    Shard shard;
    Path folder;
    /// The camera for a tick. Its name is the same for all.
    std::function<Frame(std::int64_t tick)> frame_at;
    bool layers = false;
};

struct RenderedFrame {
    std::int64_t tick = 0;
    Path path;
    std::uint64_t pixel_hash = 0;
    /// Whether it was left by a render that was cut short.
    bool reused = false;
};

/// Renders a shard's frames, less those that an unfinished render left and that would come out the same. `then` runs
/// when all are written; if it throws, the render counts as unfinished.
std::vector<RenderedFrame> render_sequence(Session& session, Renderer& renderer, const Sequence& sequence,
                                           const Console& console,
                                           const std::function<void(const std::vector<RenderedFrame>&)>& then);

/// Renders the sequence's first tick into a PNG file, with any layers beside it.
RenderedFrame render_image(Session& session, Renderer& renderer, const Sequence& sequence, const Path& path);

}  // namespace retick
