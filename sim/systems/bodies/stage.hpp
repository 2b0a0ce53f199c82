#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "sim/systems/bodies/store.hpp"

namespace retick::bodies {

/// An index into `Stage::movers`.
using Slot = std::uint32_t;
/// The terrain and the walls, as a body that never moves.
inline constexpr Slot world_slot = 0;

struct Motion {
    Vector velocity;
    Vector spin;
};

/// The impulses of a Contact.
struct Impulses {
    Vector friction;
    Real twist;
    std::array<Real, contact_points_max> normal{};

    void put_into(Contact& contact) const {
        contact.friction = friction;
        contact.twist = twist;
        contact.normal_impulses = normal;
    }
};

/// Two boxes that touch in this substep. Directions are the world's.
struct Manifold {
    Slot other = world_slot;
    int count = 0;
    /// Towards the body that keeps the manifold.
    Vector normal;
    /// What that body gains of an impulse: the first of `impulse_shares`.
    Real share;
    /// From its centre of mass to each point.
    std::array<Vector, contact_points_max> arms;
    /// Added to an arm, it gives the other body's.
    Vector to_other_arm;
    std::array<Real, contact_points_max> gaps;
    ContactMaterial meeting;
    /// The impulses: last substep's before it is solved, and this one's afterwards.
    Contact contact;
    /// How fast they met, if they pushed each other.
    Real approach;
    /// What the next substep starts from, where that is not the mean of this one.
    std::optional<Impulses> last;

    Vector mean_arm() const {
        Vector sum;
        for (int point = 0; point < count; ++point) sum += arms[point];
        return count == 1 ? sum : count == 2 ? sum / 2 : count == 3 ? sum / 3 : sum / 4;
    }
    Real total_normal_impulse() const {
        return contact.normal_impulses[0] + contact.normal_impulses[1] + contact.normal_impulses[2] +
               contact.normal_impulses[3];
    }
};

/// The other thing, and whether it acts through a joint.
using Source = std::pair<Slot, bool>;

/// What a body bore in a substep, along its own axes and as a change of its own speed.
struct Load {
    /// The cells that share it.
    Box patch;
    Vector force;
    /// About the centre of mass.
    Vector torque;
    int crack_ticks = 0;
    /// A rigid body cannot tell how its contacts with one thing, or its joints to it, share their friction and torque,
    /// and the solver's choice may set them against each other. So loads of one `source` pool all but their `press`.
    std::optional<Source> source;
    /// The part of the force that is along a contact's normal.
    Vector press;
};

/// A fast meeting, of which a body that breaks gives part back.
struct Impact {
    std::array<Slot, 2> slots{};
    std::array<Vector, 2> arms;
    Vector normal;
    Real approach;
    Real push;
};

/// A body while it is stepped.
struct Mover {
    RowId id = 0;
    Body body;
    /// Null for the world.
    std::shared_ptr<const Shape> shape;
    /// From its directions to the world's, and back.
    Matrix axes;
    Matrix to_local;
    /// Along the world's axes, for a mass of 1. It is only kept while the body is awake.
    Matrix inverse_inertia;
    /// What the things around it add to gravity in each substep of this tick, along the world's axes.
    Vector acceleration;
    Vector angular_acceleration;
    /// Its motion when the substep began.
    Motion before;
    /// What its spin gains by turning freely: before it moves in a substep, and then during the move.
    Vector precession;
    /// Contacts were looked for along this velocity, and this far around it, in these voxels.
    Vector searched_velocity;
    Real margin;
    Box searched;
    /// The lowest slot among those that it touches or is joined to, however indirectly.
    Slot island = 0;
    /// Its place among the motions of the solver of its island.
    std::uint32_t motion = 0;
    /// Whether it stands for another system's thing: see Proxy.
    bool is_proxy = false;
    /// Whether its row and contacts are to be written back.
    bool was_stepped = false;
    /// Whether its crown lies in the ground.
    bool is_cushioned = false;
    /// Whether a Force acts on it in this tick.
    bool is_forced = false;
    /// Whether its island was so calm that it took both substeps of this tick at once, with the same manifolds.
    bool is_ahead = false;
    /// Whether any of its contacts in this tick was an impact.
    bool is_struck = false;
    /// A bound on the force and bending that this tick's loads can put on any face.
    Real load_size;
    std::vector<Slot> partners;
    std::vector<Manifold> manifolds;
    /// Those of the substep before in this tick, if bodies can break.
    std::vector<Manifold> earlier_manifolds;
    /// Its `to_local` in each substep.
    std::array<Matrix, substeps> frames;
    std::vector<Contact> contacts;
    /// Those of contacts are here only once `add_contact_loads` was asked for them.
    std::vector<Load> loads;

    bool moves() const { return body.is_awake(); }
    /// Whether it has yet to take this substep.
    bool steps() const { return moves() && !is_ahead; }
    /// What gravity and all other forces gave it in this substep.
    Motion gain() const {
        return is_proxy ? Motion{} : Motion{body.velocity - before.velocity, body.spin - before.spin};
    }
    Vector velocity_at(const Vector& arm) const { return body.velocity + cross(body.spin, arm); }
    /// The place in its grid of a point of the world.
    Int3 place_of(const Vector& point) const { return shape->place_of(to_local * (point - body.position)); }
    /// Derives the matrices from the rotation.
    void orient(const Rules& rules);
};

/// Another system's thing that an awake body has come near, for one tick. It is a mover that keeps no manifolds, feels
/// no gravity and no terrain, and does not turn when it is struck. Its owner gets what the bodies gave it as an
/// Impulse.
struct Proxy {
    const space::Occupant* occupant = nullptr;
    Slot slot = 0;
    /// The mover that bodies meet where the thing cannot give way. For one that can be pushed this is a second mover,
    /// which cannot: something bears or backs that thing, and the solver does not see what.
    Slot held = 0;
    /// Whether bodies on top of it meet `held`, as they do unless it can be pushed and rises or falls.
    bool is_borne = false;
    /// Whether `held` stands still for the rest of the tick, as the thing is about to be stopped.
    bool is_stopped = false;
    /// What it has been given, as mass times speed, and where it was given most.
    Vector impulse;
    Vector point;
    Real strongest;
    /// What it has been given downwards, by either mover.
    Real down;

    /// One of the six ways in which it can be pushed.
    struct Way {
        /// As mass times speed.
        Real pushed;
        /// The things from itself to a wall that lies that way, if one does. It is found when it is first needed.
        std::optional<std::vector<space::OccupantId>> row;
    };
    /// Along each axis, down it and then up it.
    std::array<std::array<Way, 2>, 3> ways;
};

/// What a body presses another system's thing down with.
struct Weight {
    /// In millinewtons.
    std::int64_t force_mn = 0;
    space::OccupantId bearer;

    static void columns(Columns<Weight>& add) {
        add("force_mn", &Weight::force_mn);
        add("bearer", &Weight::bearer);
    }
};

/// A joint while it is stepped.
struct Link {
    RowId id = 0;
    Joint joint;
    std::array<Slot, 2> slots{};
    bool is_broken = false;
    /// Whether its motor moved it in the last substep, however slowly.
    bool is_driven = false;
};

/// What each of two bodies gains from an impulse that is divided by their reduced mass.
std::array<Real, 2> impulse_shares(const Mover& first, const Mover& second);

/// All bodies and joints in the form in which they are stepped. It is kept between ticks only for its memory.
struct Stage {
    void load(const Store& store);
    /// Writes back what was stepped.
    void save(const Store& store) const;
    /// The world's for an id of no body.
    Slot slot_of(RowId id) const;
    /// Wakes a body with all that sleep with it.
    void wake(const Store& store, Slot slot);
    /// Calls `work(first, end)` for ranges of the bodies' slots, in parallel.
    void for_slots(const Store& store, const std::function<void(Slot, Slot)>& work) const;
    /// Calls `work(mover)` for each body, in parallel.
    template <class Work>
    void for_bodies(const Store& store, Work work) {
        for_slots(store, [&](Slot first, Slot end) {
            for (Slot slot = first; slot < end; ++slot) work(movers[slot]);
        });
    }

    /// The world, then the bodies in order of id, and then, only while the bodies move, the movers of proxies.
    std::vector<Mover> movers;
    /// The slot after the last body's.
    Slot bodies_end = 0;
    std::map<space::OccupantId, Proxy> proxies;
    /// The things of other systems against which bodies pressed in the last substep.
    std::vector<Support> supports;
    /// How hard each body pressed them down then.
    std::map<RowId, std::vector<Weight>> weights;
    /// Forces for this tick alone, which keep no body awake.
    std::vector<Force> presses;
    std::vector<Link> links;
    std::vector<Impact> impacts;
    /// Those that slept when the first was woken, by `Body::island`, so that waking many does not visit all for each.
    std::vector<std::pair<RowId, Slot>> sleepers;
    space::TerrainBoxes terrain_boxes;
};

}  // namespace retick::bodies
