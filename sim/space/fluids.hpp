#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/engine/math/matrix.hpp"
#include "sim/space/ground.hpp"
#include "sim/space/hull.hpp"
#include "sim/space/lee.hpp"
#include "sim/space/media.hpp"
#include "sim/space/occupants.hpp"

// What water and wind do to things. A published thing that answers pushes gets all of it with no more code. An owner
// that sets `Responses::feels_fluids` asks here instead. Lengths are in voxels, times in ticks and angles in radians.

namespace retick::space {

/// A thing, as far as water and wind care.
struct Immersed {
    /// The box around it.
    Aabb bounds;
    /// Its centre of mass.
    precise::Vector centre;
    /// From its centre of mass to the origin of its hull, along its own axes.
    precise::Vector to_hull;
    /// From its own directions to the world's.
    precise::Matrix axes = precise::Matrix::identity();
    /// Of its centre of mass.
    precise::Vector velocity;
    /// About the world's axes.
    precise::Vector spin;
    /// Its mass over the volume of its hull, beside the density of water.
    precise::Real density = precise::one;
    /// The share of its hull that it fills, from 0 to 1.
    precise::Real fullness = precise::one;
};

/// What water and wind give a thing in one tick, for each unit of its mass. Gravity is not part of it.
struct FluidForces {
    /// The velocity that it gains.
    precise::Vector acceleration;
    /// About its centre of mass.
    precise::Vector torque;
    /// The share of its spin that it loses, from 0 to 1.
    precise::Real spin_loss;
    /// How much of it is under water, from 0 to 1.
    precise::Real immersion;
    /// Its buoyancy over its weight, which is 1 when it floats freely.
    precise::Real lift;
    /// From its centre of mass to that of the water which it displaces.
    precise::Vector arm;
    /// The velocity of that water.
    precise::Vector current;
};

/// The water and the wind of one turn. Make it before a loop; it may then be asked from any thread.
///
/// Buoyancy is Archimedes', block by block of the hull, so a thing that heels is righted. A sloping surface pushes it
/// downhill, which against a dam is the hydrostatic thrust. Drag is ρAv²/2, and bobbing dies away as it does by making
/// waves. Wind is felt only where it gives a fiftieth of a thing's weight, or a tenth of that afloat, and not in a Lee.
class Fluids {
public:
    /// It must not outlive the turn. In a wind it makes an Occupants.
    explicit Fluids(const View& view);

    /// Whether there is neither a system of water nor any wind, so that nothing need be asked.
    bool is_calm() const { return !has_water_ && wind_ == precise::Vector{}; }
    /// False if a thing is sure to feel nothing. `mass` is in voxels of water. It spares making a hull.
    bool may_act_on(const Aabb& bounds, precise::Real mass) const;
    /// On a thing of any shape.
    FluidForces on(const Hull& hull, const Immersed& thing) const;
    /// On an upright box. `density` is as `Occupant::density`, and the velocity is in voxels a tick.
    FluidForces on(const Aabb& bounds, Vec3 velocity, std::int64_t mass_g, Fixed density = {}) const;
    /// The wind at a point, in voxels a tick; zero in a lee.
    precise::Vector wind_at(Vec3 point) const;
    /// In the open, in voxels a tick. It changes in steps of half a metre a second.
    const precise::Vector& wind() const { return wind_; }
    /// The things that have a lee, in order of id; none in a calm.
    std::vector<Occupant> windbreaks() const { return lee_.windbreaks(); }
    /// The speed that gravity adds in a tick.
    precise::Real gravity() const { return gravity_; }
    /// A mass in voxels of water.
    precise::Real mass_of(std::int64_t grams) const;
    /// Gives a thing the density and fullness of a mass in a hull. `density` is as `Occupant::density`.
    void weigh(Immersed& thing, const Hull& hull, std::int64_t mass_g, Fixed density) const;

private:
    void add_water(const Hull& hull, const Immersed& thing, FluidForces& forces) const;
    void add_wind(const Hull& hull, const Immersed& thing, FluidForces& forces) const;

    Ground ground_;
    Media media_;
    bool has_water_;
    precise::Real gravity_;
    /// In metres.
    precise::Real voxel_;
    precise::Vector wind_;
    Lee lee_;
};

/// Where what Fluids answers may have changed, so that only the sleepers there need ask again. Keep it in a cache.
class FluidWatch {
public:
    /// Finds what has changed since the last call. At the first, that is everything.
    void update(const View& view, const Fluids& fluids);
    /// Whether nothing has.
    bool is_quiet() const { return !is_everywhere_ && tiles_.empty(); }
    /// Whether anything has for a thing that lies in some voxels.
    bool touches(const Box& voxels) const;

private:
    /// `reach` is in voxels.
    void note(const View& view, const FieldName& name, int reach);
    void note(const Box& voxels);
    void note_windbreaks(std::vector<Occupant> now, int reach);

    std::map<std::string_view, Cursor> cursors_;
    std::optional<precise::Vector> wind_;
    std::vector<Occupant> windbreaks_;
    bool is_everywhere_ = true;
    /// The squares of 32 by 32 columns in which something changed.
    std::set<std::pair<int, int>> tiles_;
};

}  // namespace retick::space
