#pragma once

#include <cstdint>
#include <string>

#include "harness/viewer/painter.hpp"

// What Dear ImGui draws. Each call comes between its NewFrame and Render.

namespace retick::viewer {

inline constexpr float top_bar_height = 44;
inline constexpr float side_bar_width = 192;
inline constexpr float bottom_bar_height = 76;
/// Where the picture begins in the window.
inline constexpr Pixel picture_corner{side_bar_width, top_bar_height};

/// 0xRRGGBB
inline constexpr std::uint32_t accent_colour = 0x58a6ff;
inline constexpr std::uint32_t note_colour = 0xf2c14e;

/// As Dear ImGui packs a colour.
constexpr std::uint32_t packed(std::uint32_t rgb, std::uint32_t alpha = 255) {
    return alpha << 24 | (rgb & 0xff) << 16 | (rgb & 0xff00) | rgb >> 16;
}

/// Chooses the font and the colours, once.
void set_up_style();

/// The bars around the picture, and the boxes that float over it.
void draw_panels(Viewer& viewer, const Painter& painter);

/// The ghost, the force arrow, the inspected voxel and the last message, over the picture.
void draw_overlay(const Viewer& viewer);

/// With three figures or so, and the tool's unit.
std::string force_text(double force, const Tool& tool);

}  // namespace retick::viewer
