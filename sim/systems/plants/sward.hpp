#pragma once

#include <cstdint>

#include "sim/space/edit.hpp"
#include "sim/systems/plants/clock.hpp"
#include "sim/systems/plants/soil.hpp"

namespace retick::plants {

/// What the roots in a column are growing back to. It is all zeros where the blade is whole and well, or there is none.
struct Roots {
    /// Paints, as in `terrain.colour`.
    std::uint32_t blade_paint = 0;
    std::uint32_t flower_paint = 0;
    std::uint32_t turf_paint = 0;
    /// The z just above the tip of the whole blade; 0 if there are no roots.
    std::int16_t tip = 0;
    std::uint8_t has_flower = 0;
    /// The turns of drought that the blade has had. One under water counts as several.
    std::uint8_t stress = 0;

    static void columns(Columns<Roots>& add) {
        add("blade_paint", &Roots::blade_paint);
        add("flower_paint", &Roots::flower_paint);
        add("turf_paint", &Roots::turf_paint);
        add("tip", &Roots::tip);
        add("has_flower", &Roots::has_flower);
        add("stress", &Roots::stress);
    }
};
inline constexpr Grid2<Roots> roots{"plants.roots"};

/// Grass and flowers, and the drying of the soil under them. The cells of the soil take turns, by the game's calendar.
class Sward {
public:
    /// The materials that it works with.
    struct Kinds {
        MaterialId grass = air;
        MaterialId flowers = air;
        MaterialId turf = air;
        Materials::Set soils;
        Materials::Set turfs;
        Materials::Set ashes;
        /// What rots under water.
        Materials::Set soft;
    };

    Sward(Setup& setup, const Soil& soil);

    void step(Tick& tick, const Clock& clock) const;

private:
    /// Keeps the roots of what has burnt.
    void remember(Tick& tick, const terrain::Edited& edited) const;

    const Soil* soil_;
    /// From one turn of a cell to its next. The default shares no factor with a day, so each meets all times of day.
    int turn_hours_;
    Kinds kinds_;
};

}  // namespace retick::plants
