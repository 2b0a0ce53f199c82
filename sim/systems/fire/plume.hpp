#pragma once

#include <cstdint>
#include <string>

#include "sim/space/airflow.hpp"
#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// Smoke or steam: it rises, drifts with the wind, spreads and thins, and passes no wall or roof.
class Plume {
public:
    /// `name` begins its two settings, whose defaults are in m/s and 1/s.
    Plume(Setup& setup, const Grid3<std::uint16_t>& field, const std::string& name, Decimal rising, Decimal thinning);

    /// Runs once in `smoke_ticks`.
    void drift(Tick& tick) const;

private:
    /// How far it moves in this step, in cells, in a wind of so many m/s.
    Vec3 shift_of(const View& view, Vec3 wind) const;

    Grid3<std::uint16_t> field_;
    /// The cells that 1 m/s covers in a step.
    Fixed stride_;
    /// In m/s.
    Fixed rising_;
    /// The share that is left after a step.
    Fixed kept_;
};

/// Feeds a Plume's field.
class PlumeWriter {
public:
    PlumeWriter(Tick& tick, const Grid3<std::uint16_t>& field) : grid_(tick.write(field)), cells_(tick, smoke_cell) {}

    /// Adds to the air at a voxel, up to what a cell holds.
    void add(Int3 voxel, std::int64_t amount) const;

private:
    Grid3<std::uint16_t>::Writer grid_;
    space::AirCells cells_;
};

/// What a Plume's field holds in the air at a voxel, where 1 is thick.
Fixed thickness_at(const Grid3<std::uint16_t>::Reader& grid, const space::AirCells& cells, Int3 voxel);

}  // namespace retick::fire
