#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/space/occupant.hpp"

// What one system may ask of a place or a thing, whoever owns it. Send one with `Tick::send`. Owners apply it as soon
// as the sender's command or step ends, in the order in which their systems run. See also `terrain::Edit`.

namespace retick::space {

/// A push on one occupant. It is lost if the thing has gone, or cannot be pushed.
struct Impulse {
    /// What is pushed.
    OccupantId target;
    /// Where, in voxels. A point that is not on the thing stands for its centre of mass.
    Vec3 at;
    /// In newton seconds, along the world's axes.
    Vec3 newton_seconds;

    /// What it adds to the velocity of a mass, in voxels a tick, and no more than 64 along an axis. Zero for no mass.
    Vec3 velocity_gain(const World& world, std::int64_t mass_g) const;
};

/// The weight of a thing on the occupant that it stands on. It lasts for one tick, so it is sent on each. Unlike a row
/// of impulses, a steady load lets its bearer sleep.
struct Load {
    /// What bears it.
    OccupantId target;
    /// The space just under the thing's feet, in voxels.
    Aabb footprint;
    /// In grams: the thing's mass with all that rests on it, less what water bears of that.
    std::int64_t mass_g = 0;
};

/// An explosion. It throws every occupant within its radius that can be pushed.
struct Blast {
    /// Its middle, in voxels.
    Vec3 at;
    /// In voxels, from 0 to 48.
    Fixed radius;
    /// The impulse on one voxel's face at a distance of one voxel, in newton seconds, up to a million. It falls with
    /// the square of the distance.
    Decimal power;
    /// The `info.name` of a system that has applied it to its own things already, if any.
    std::string_view sender;

    /// The push that it gives a thing, on the faces that its bounds turn towards it. Zero beyond the radius.
    Impulse impulse_on(const Occupant& occupant) const;
};

/// Heat for a place, with the terrain and the things in it, or for one occupant. What can burn catches fire.
struct Heat {
    /// The voxels to heat. It is ignored when there is a target.
    Box place;
    /// From 0 to 1, which lights anything that can burn.
    Fixed amount = Fixed::whole(1);
    /// Optional.
    OccupantId target;
};

/// One cell of a thing's shape that has burnt.
struct BurntCell {
    /// Its place in the shape.
    Int3 cell;
    /// What is left of it, such as charcoal or air.
    terrain::Voxel left;
};

/// What fire has made of an occupant. Its owner replaces those cells, and books the matter that is lost.
struct Burn {
    /// What burnt.
    OccupantId target;
    /// None for a thing without a shape, which has then burnt out.
    std::vector<BurntCell> cells;
};

/// A soaking for a place, with the terrain and the things in it, or for one occupant. It puts fire out, and moves no
/// water: for that, see `water::Transfer`.
struct Wet {
    /// The voxels to wet. It is ignored when there is a target.
    Box place;
    /// From 0 to 1, which is soaked.
    Fixed amount = Fixed::whole(1);
    /// Optional.
    OccupantId target;
};

}  // namespace retick::space
