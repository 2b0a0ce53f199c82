#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "sim/systems/bodies/bodies.hpp"
#include "sim/systems/bodies/indices.hpp"
#include "sim/systems/bodies/shape.hpp"

namespace retick::bodies {

/// The shapes of the bodies in one state, each made when it is first asked for.
class Shapes {
public:
    /// Forgets the shapes whose cells were written since the last call.
    void refresh(const View& view);
    const std::shared_ptr<const Shape>& of(const View& view, RowId id, const Body& body);
    void keep(const View& view, RowId id, std::shared_ptr<const Shape> shape);

private:
    std::shared_ptr<const Shape>& at(ChunkId slot);
    /// An equal one that another body has, or else itself. The bricks of a wall then take one place in the cache.
    std::shared_ptr<const Shape> shared(std::shared_ptr<const Shape> shape);

    Cursor seen_;
    /// It grows without moving its entries, to which callers hold references.
    std::deque<std::shared_ptr<const Shape>> by_slot_;
    /// The last small shape of each of a few kinds.
    std::array<std::shared_ptr<const Shape>, 256> recent_;
};

/// The shape of a body that exists. Ask outside parallel passes.
const std::shared_ptr<const Shape>& shape_of_body(const View& view, RowId id);

/// The fields of `bodies` in one of its turns, with the changes that must keep several of them in step.
class Store {
public:
    explicit Store(Tick& turn);

    std::uint32_t now() const { return static_cast<std::uint32_t>(tick.number()); }
    const std::shared_ptr<const Shape>& shape(RowId id) const { return shapes_.of(tick, id, *bodies.find(id)); }
    /// The bodies whose `bounds` overlap some voxels, in order of id.
    std::vector<RowId> bodies_in(const Box& voxels) const;
    /// How many more bodies there may be.
    std::int64_t room() const;

    /// Writes a body that is awake, with its cells. An id of 0 makes a new one. The caller books the matter.
    RowId put(RowId id, Body body, std::shared_ptr<const Shape> shape) const;
    /// Removes a body with its joints, and wakes what may have rested on it. The caller books the matter.
    void erase(RowId id) const;
    /// Wakes a body and all that sleep with it. An id of no body is ignored.
    void wake(RowId id) const;
    /// Wakes the bodies and debris that touch a box of voxels, and lets buried bodies try again. Where
    /// terrain has only been `added`, debris that waits to become terrain waits on. If the box has `parts`, one of
    /// those must be touched too.
    void wake_near(const Box& voxels, bool added = false, std::span<const Box> parts = {}) const;
    void add_dust(MaterialId material, std::int64_t matter) const;
    void add_to_tally(std::int64_t Tally::*member, std::int64_t amount) const;

    Tick& tick;
    const Rules& rules;
    Table<Body>::Writer bodies;
    Blob<Strain>::Writer strains;
    Blob<Contact>::Writer contacts;
    Table<Joint>::Writer joints;
    Table<Force>::Writer forces;
    Table<Blast>::Writer blasts;
    Table<Piece>::Writer debris;

private:
    void wake_island(RowId island) const;

    Shapes& shapes_;
};

std::int64_t dust_of(const View& view, MaterialId material);

/// What a body stores of its name. Letter case does not count.
std::uint64_t key_of_name(std::string_view name);

}  // namespace retick::bodies
