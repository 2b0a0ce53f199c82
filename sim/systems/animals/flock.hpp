#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/space/cell_lists.hpp"
#include "sim/systems/animals/species.hpp"

namespace retick::animals {

/// An animal as others of its kind see it.
struct Mate {
    Vec3 position;
    Vec3 velocity;
    RowId id = 0;
};

/// Sums up the mates that one animal sees. The order in which they are added does not matter.
class Company {
public:
    Company(const Species& species, const Mate& self) : species_(&species), self_(self) {}

    /// Passes over the animal itself, and one that is out of sight.
    void add(const Mate& other);
    /// Separation, alignment and cohesion together, as a share of the animal's acceleration. Zero when it is alone.
    Vec3 pull() const;

private:
    struct Sum {
        std::int64_t x = 0;
        std::int64_t y = 0;
        std::int64_t z = 0;

        void add(Vec3 term);
        Vec3 over(std::int64_t count) const;
    };

    const Species* species_;
    Mate self_;
    std::int64_t count_ = 0;
    Vec3 push_;
    Sum velocities_;
    Sum offsets_;
};

/// The animals of one species, sorted into a level grid whose cells are at least as wide as they see.
class Flock {
public:
    /// No animal looks at more than this many in a cell, so that a heap of them costs no more than a crowd.
    static constexpr std::uint32_t crowd_max = 48;

    Flock(const Species& species, std::span<const Mate> mates);

    /// Adds to `looks` the number of mates that were looked at.
    Vec3 pull_on(const Mate& self, std::int64_t& looks) const;

private:
    Int3 cell_of(Vec3 place) const;

    const Species* species_;
    Int3 corner_;
    int side_ = 1;
    Int3 cells_{1, 1, 1};
    space::CellLists lists_;
    std::vector<Mate> mates_;
};

}  // namespace retick::animals
