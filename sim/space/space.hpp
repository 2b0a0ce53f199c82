#pragma once

#include <optional>
#include <vector>

#include "sim/space/media.hpp"
#include "sim/space/occupants.hpp"
#include "sim/space/sweep.hpp"

namespace retick::space {

/// Where a ray meets the terrain or a thing.
struct Hit {
    /// In voxels.
    Vec3 point;
    /// Of length 1, out of the surface; zero if the ray began inside.
    Vec3 normal;
    /// From the ray's start, in voxels.
    Fixed distance;
    /// The voxel of terrain that was met, or the one that holds `point` for a thing.
    Int3 voxel;
    /// Null for the terrain.
    const Occupant* occupant = nullptr;
};

/// The terrain, the things, the media and the requests together: all that most systems ask of the world.
///
///     const space::Space space(tick);
///     log.position = space.sweep(log.bounds(), log.velocity, {.self = id}).end;
///
/// Make it once in a step, outside any parallel pass. It shows the things as they were then: see Occupants.
class Space {
public:
    /// It must not outlive the simulation.
    explicit Space(const View& view);
    /// One that can make requests too. It must not outlive the turn.
    explicit Space(Tick& tick);

    /// Moves a box by as much of `travel`, in voxels, as it can. It slides along walls, follows ramps, climbs steps,
    /// and is stopped and borne by the terrain and by every solid occupant.
    Sweep sweep(const Aabb& box, Vec3 travel, const SweepOptions& options = {}) const;
    /// The first solid terrain or occupant along a ray. `filter` chooses other occupants than the solid ones.
    std::optional<Hit> raycast(const Ray& ray, const Occupants::Filter& filter = {}) const;
    /// Whether a box reaches into solid terrain, or into any solid occupant but `self`.
    bool overlaps(const Aabb& box, OccupantId self = {}) const;
    /// The water, the air and the fire at a point, in voxels.
    Medium medium_at(Vec3 point) const { return media_.at(point); }

    // Each of these sends one request, which is applied as soon as the present command or step ends.

    /// Pushes a thing at its middle, by so many newton seconds: see Impulse. It is lost if the thing has gone.
    void push(OccupantId target, Vec3 newton_seconds) const;
    /// Sets off an explosion. Its middle and its radius, up to 48, are in voxels: see Blast.
    void blast(Vec3 at, Fixed radius, Decimal newton_seconds) const;
    /// Heats some voxels and the things in them, from 0 to 1: see Heat.
    void heat(const Box& place, Fixed amount = Fixed::whole(1)) const;
    /// Soaks some voxels and the things in them, from 0 to 1: see Wet.
    void wet(const Box& place, Fixed amount = Fixed::whole(1)) const;
    /// Fills some voxels, or with air empties them, after which what is left floating falls: see `terrain::Edit`.
    void fill(const Box& place, terrain::Voxel voxel) const;
    /// Cuts voxels out of the terrain, to be handed over as chunks: see `terrain::Loosen`.
    void loosen(std::vector<Int3> voxels) const;

    /// For more questions about the terrain.
    const Ground& ground() const { return ground_; }
    /// For more questions about things.
    const Occupants& occupants() const { return occupants_; }
    /// For more questions about the media.
    const Media& media() const { return media_; }

private:
    Tick& turn() const;

    /// Null if it was made from a View.
    Tick* tick_ = nullptr;
    const Materials* materials_;
    Ground ground_;
    Occupants occupants_;
    Media media_;
};

}  // namespace retick::space
