#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "render/scene/airborne.hpp"
#include "render/tracer/interface.hpp"

namespace retick::render {

struct MistPass {
    shader::MistRef cells;
    int billow = 0;
};

using MistCell = std::array<std::uint16_t, 4>;

struct LitMists {
    std::vector<MistPass> passes;
    Box bounds;  ///< Around them all, in voxels.
    /// Light times density, and density, of each cell and of the next, as mist.comp reads them.
    std::vector<std::array<MistCell, 2>> cells;
};

/// Turns each mist into a dense grid, lit by the frame's sun, sky and lamps. A mist shades itself.
LitMists lit_mists(std::span<const Mist> mists, const shader::FrameData& frame, std::span<const shader::LampRow> lamps);

/// Splits sprays into bunches. If they have more particles than there is room for, all of them thin out alike.
std::vector<shader::Bunch> bunches_of(std::span<const Spray> sprays);

}  // namespace retick::render
