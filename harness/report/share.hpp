#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

struct ShareOptions {
    /// What the page calls the replay's file.
    std::string name;
    /// Those that get a frame, in order. All are whole ticks of the replay.
    std::vector<std::int64_t> frame_ticks;
    /// Of the frames, in pixels.
    Int3 size;
};

struct SharedPage {
    std::string html;
    /// The ticks that have a frame, which is none for a subject that cannot draw.
    std::vector<std::int64_t> frame_ticks;
    /// What the page says about how far it can be trusted.
    std::vector<std::string> warnings;
};

/// Simulates a replay's whole ticks, and makes one page of it: frames, notes, probe plots, inputs and the file itself.
/// Throws InputError for a damaged one.
SharedPage share_page(const Replay& replay, const SubjectFactory& factory, const ShareOptions& options,
                      const Console& console);

}  // namespace retick
