#pragma once

#include <map>
#include <span>
#include <vector>

#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// A blast gives its impulse in this small a part of a tick, which raises the stress as many times.
inline constexpr int blast_sharpness = 32;

/// The blasts that go off in one tick.
struct DueBlasts {
    /// Those of commands and explosives, and then those that other systems asked for.
    std::vector<Blast> all;
    std::size_t own_count = 0;
};

/// Has each `space::Blast` of another system go off in the next step.
void listen_for_blasts(Setup& setup);
/// Takes the blasts that go off in this tick out of their tables.
DueBlasts take_due_blasts(const Store& store);
/// Sends this system's own blasts to all others.
void announce_blasts(const Store& store, const DueBlasts& due);

/// The velocity that blasts give each cell of a body, along its axes; empty if none reaches it.
std::vector<Vector> kicks_from(const Store& store, const Mover& mover, std::span<const Blast> blasts);

/// Throws the debris, and breaks the terrain, that blasts reach.
void blast_surroundings(const Store& store, std::span<const Blast> blasts);

/// Gathers the explosive that breaks in one tick into blasts: one for each cube of 8³ voxels that holds any.
class Charges {
public:
    /// `volume` is in voxels of the world.
    void add(const Vector& position, const Substance& substance, Real volume);
    void light(const Store& store) const;

private:
    struct Charge {
        Vector positions;
        std::int64_t count = 0;
        Real power;
    };

    std::map<Int3, Charge> by_cube_;
};

}  // namespace retick::bodies
