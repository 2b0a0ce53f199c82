#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/space/materials.hpp"
#include "sim/systems/bodies/fields.hpp"

namespace retick::bodies {

/// The most cells in one body, which is as many as one array of a field holds.
inline constexpr std::int64_t cells_max = std::int64_t{1} << 24;
/// In radians a substep.
inline constexpr Real spin_max = one / 2;
/// In voxels.
inline constexpr int blast_radius_max = 48;

/// What a material is like as part of a body. The data's parameters describe each member.
struct Substance {
    Real density;
    Real strength;
    Real elasticity;
    Real friction;
    Real gravity_scale;
    Real brittleness;
    Real ml_weight;
    /// Mass times speed, for each voxel; 0 for what does not explode.
    Real power;
    int fracture_depth = 0;
    bool solid = true;
};

/// What happens where two materials meet.
struct ContactMaterial {
    Real friction;
    Real elasticity;
    /// Multiplies the stress of an impact.
    Real transfer = one;
    /// How long the cracks that it causes take to break.
    int crack_ticks = 0;
};

/// Which loose matter returns to the terrain.
enum class Settling : std::uint8_t { none, fallen, all };

/// The settings and data of `bodies`, in the units of its fields. Get it from `Setup::shared` or `View::shared`.
class Rules {
public:
    using MaterialSet = Materials::Set;

    explicit Rules(Setup& setup);

    const Substance& operator[](MaterialId id) const { return substances_[id]; }
    /// Air stands for the world's floor and walls, which behave like whatever touches them.
    ContactMaterial meeting(MaterialId a, MaterialId b) const;

    /// From m/s.
    Real speed(Decimal metres_per_second) const { return converted(metres_per_second, 1, substeps_per_second); }
    /// From N·s, N and N·m, to what is given in one substep. They stop at `huge`.
    Real impulse(Decimal newton_seconds) const;
    Real force(Decimal newtons) const;
    Real torque(Decimal newton_metres) const;
    Decimal metres_per_second(Real speed) const { return speed.decimal() * world.voxel * substeps_per_second; }
    Decimal kilograms(Real amount) const;
    Decimal newton_seconds(Real momentum) const;
    /// It stops at `huge`.
    Real mass(std::int64_t grams) const;

    /// Without what the `planar` setting forbids.
    Vector allowed_velocity(const Vector& velocity) const {
        return limited({velocity.x, planar ? zero : velocity.y, velocity.z}, speed_max);
    }
    Vector allowed_spin(const Vector& spin) const {
        return limited(planar ? Vector::along(1, spin.y) : spin, spin_max);
    }

    static constexpr int substeps_per_second = substeps * ticks_per_second;

    World world;
    bool planar = false;
    bool fracture = true;
    bool sleeps = true;
    bool craters = true;
    int iterations = 0;
    int bodies_max = 0;
    int debris_max = 0;
    int stress_cells_max = 0;
    int fuse_ticks = 0;
    int settle_ticks = 0;
    Settling settling = Settling::fallen;
    /// The speed gained in a substep.
    Real gravity;
    Real grab_acceleration;
    Real speed_max;
    Real sleep_speed;
    /// Slower meetings do not bounce, and are no impacts.
    Real bounce_speed;
    Real shatter_speed;
    Real metre_per_second;
    /// The stress, for a strength of 1, from a mass times a speed that is given to one voxel's face in a tick.
    Real stress_per_impulse;

private:
    struct Reaction {
        MaterialSet first;
        MaterialSet second;
        Real transfer;
        Real elasticity;
        int crack_ticks = 0;
    };

    /// value / (voxel^lengths × divisor).
    Real converted(Decimal value, int lengths, std::int64_t divisor) const;
    void read_settings(Setup& setup);
    void read_substances(Setup& setup, const Value& data);
    void read_reactions(Setup& setup, const Value& table);

    std::array<Substance, Materials::id_count> substances_;
    std::array<Real, Materials::id_count> friction_roots_;
    std::vector<Reaction> reactions_;
};

}  // namespace retick::bodies
