#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/film/frame_times.hpp"
#include "harness/io/console.hpp"
#include "harness/run/session.hpp"
#include "render/renderer.hpp"

namespace retick {

/// Frames to render into a folder.
struct Sequence {
    FrameTimes ticks;
    Shard shard;
    Path folder;
    /// The camera for a tick. Its name is the same for all.
    std::function<Frame(std::int64_t tick)> frame_at;
    bool layers = false;
    /// `.png` or `.exr`
    std::string extension = ".png";
};

struct RenderedFrame {
    Decimal tick;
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

/// Renders the sequence's first frame into one file, with any layers beside it.
RenderedFrame render_image(Session& session, Renderer& renderer, const Sequence& sequence, const Path& path);

/// The picture that `render` makes of one tick. It moves the session to the ticks that the frame's shutter spans.
Image render_golden_frame(Session& session, Renderer& renderer, const Frame& frame, std::int64_t tick);

}  // namespace retick
