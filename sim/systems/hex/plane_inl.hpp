// The geometry of the hex plane and the records of its passes, in a subset of C++ that shading languages also compile,
// so that every back end follows one text. The includer supplies Int2, `scaled`, `length_of` and `compare_lengths`.
// Records hold only 32-bit integers, with each Int2 at a multiple of eight bytes.

// Lengths are in 1/65536 of d, the distance between a cell's opposite corners. Time is in ticks, and mass in grams.
/// The unit of length, d: the distance between a cell's opposite corners. All of this file is in `retick::hex`.
inline constexpr int one = 65536;
/// Cells have a corner to the north. This is sqrt(3)/4 rounded down, which keeps any two points of a cell under d
/// apart.
inline constexpr int half_column = 28377;
/// The distance between two rows of cells.
inline constexpr int row_height = one * 3 / 4;
/// Cells three rings apart are at least sqrt(7)/2 apart. Two objects at this speed close that to d in one tick.
inline constexpr int speed_max = 10579;
/// The furthest apart that two objects can be and still meet within a tick.
inline constexpr int reach = one + 2 * speed_max;

/// Each cell holds at most one object in each layer.
inline constexpr int layer_count = 3;
/// Every type is below this.
inline constexpr int type_count = 256;
/// The type of no object.
inline constexpr int no_type = 0;
/// The slot of no body.
inline constexpr int no_slot = -1;

/// Axial steps to a cell itself, to its first ring and to its second.
inline constexpr int first_ring_end = 7;
/// The length of `steps`.
inline constexpr int second_ring_end = 19;
/// See `first_ring_end`.
// NOLINTNEXTLINE(*-avoid-c-arrays): shaders have no other.
inline constexpr Int2 steps[second_ring_end] = {Int2(0, 0),  Int2(1, 0),  Int2(0, 1),  Int2(-1, 1), Int2(-1, 0),
                                                Int2(0, -1), Int2(1, -1), Int2(2, 0),  Int2(1, 1),  Int2(0, 2),
                                                Int2(-1, 2), Int2(-2, 2), Int2(-2, 1), Int2(-2, 0), Int2(-1, -1),
                                                Int2(0, -2), Int2(1, -2), Int2(2, -2), Int2(2, -1)};

/// A point of the plane.
struct Position {
    /// From the centre of the cell: east and north.
    Int2 offset;
    /// Axial: q counts east, and r north-east.
    Int2 cell;
#ifdef __cplusplus
    static void columns(Columns<Position>& add);
#endif
};

/// A row of `objects`.
struct Object {
    /// Where it is.
    Position at;
    /// In 1/65,536 of d a tick, and no longer than `speed_max`.
    Int2 velocity;
    /// Its permanent id, from 1 to 255.
    int type;
    /// From 0 to 2.
    int layer;
    /// In grams.
    int mass;
    /// The tick in which it was placed or last reacted.
    int since;
#ifdef __cplusplus
    static void columns(Columns<Object>& add);
#endif
};

/// A spell acts within its radius.
inline constexpr int shape_disc = 0;
/// It acts in the outermost `width` of that disc.
inline constexpr int shape_ring = 1;
/// It acts in a strip of `width` along its heading.
inline constexpr int shape_beam = 2;
/// It acts in the quarter of that disc around its heading.
inline constexpr int shape_cone = 3;

/// Its forces are the momentum that they give in a tick.
struct Spell {
    /// Its centre.
    Position at;
    /// Of length `one`.
    Int2 heading;
    /// Away from its centre, in grams times the unit of velocity.
    int push;
    /// Anticlockwise about its centre, in the same unit.
    int swirl;
    /// Along its heading, in the same unit.
    int thrust;
    /// From `shape_disc` to `shape_cone`.
    int shape;
    /// In 1/65,536 of d.
    int radius;
    /// Of a ring or a beam, in 1/65,536 of d.
    int width;
    /// A bit for each layer.
    int layers;
    /// How long it waits before it acts.
    int delay_ticks;
    /// How much longer it acts.
    int ticks_left;
    /// The tick in which it was cast.
    int cast_tick;
#ifdef __cplusplus
    static void columns(Columns<Spell>& add);
#endif
};

/// What the passes need of a type.
struct TypeRule {
    /// From 0 to 2.
    int layer;
    /// Of a new object, in grams.
    int mass;
    /// How hard two of this type pull together, in 1/65,536 of d a tick, each tick.
    int cohesion;
    /// The share of their closing speed that two of this type lose in a tick, in 1/65,536.
    int viscosity;
    /// Its bit in `Body::met`, if a reaction on merging names it.
    int mark;
};

/// A reaction fires when its type merges with its partner.
inline constexpr int on_merge = 0;
/// It fires when enough of its partner have been near for long enough.
inline constexpr int on_neighbours = 1;
/// It fires when its type has lasted long enough.
inline constexpr int on_timer = 2;

/// How an object of one type turns into another.
struct Reaction {
    /// From `on_merge` to `on_timer`.
    int trigger;
    /// Of the object that reacts.
    int type;
    /// The type that it needs, or `no_type`.
    int partner;
    /// How many partners must be near.
    int count;
    /// How long the object, or each partner, must have had its type.
    int after_ticks;
    /// The type that it becomes.
    int product;
    /// The new mass is this share of the old, plus `fresh_mass`.
    int keeps;
    /// In grams.
    int fresh_mass;
};

/// An object on its way through one tick's passes. Bodies are numbered by slot, in order of id.
struct Body {
    /// As the passes so far have left it.
    Object object;
    /// A bit for each of `steps`: where it has neighbours, and after a round of merging, which of them it touches.
    int links;
    /// The lowest slot of its group that it knows of, how many links away that is, and the next slot on the way.
    int root;
    /// See `root`.
    int hops;
    /// See `root`.
    int parent;
    /// The marks of the types that it has absorbed.
    int met;
    /// Other than 0 while it needs another round of merging.
    int unsettled;
    /// The mass that its reactions made.
    int gained;
    /// The neighbours that it tested for forces.
    int pairs;
};

/// What all the passes of one tick share.
struct Constants {
    /// In cells.
    Int2 size;
    /// The one that is running.
    int tick;
    /// How hard two objects in one place push apart, in 1/65,536 of d a tick, each tick.
    int stiffness;
    /// The share of its speed that an object loses in a tick, in 1/65,536.
    int damping;
    /// In the data.
    int reaction_count;
    /// Of those that act in this tick.
    int spell_count;
    /// One for each object.
    int body_count;
};

/// Of an axial cell, east and north of that of cell (0, 0).
inline Int2 centre_of(Int2 cell) {
    return Int2((2 * cell.x + cell.y) * half_column, cell.y * row_height);
}

/// For a value less than one period out of range.
inline int wrapped(int value, int period) {
    return value + (int(value < 0) - int(value >= period)) * period;
}

inline Int2 wrapped(Int2 cell, Int2 size) {
    return Int2(wrapped(cell.x, size.x), wrapped(cell.y, size.y));
}

/// A cell's place in a list of all, with q running fastest and the layer slowest.
inline int index_of(Int2 cell, int layer, Int2 size) {
    return (layer * size.y + cell.y) * size.x + cell.x;
}

/// Whether a gap is shorter than a length.
inline bool is_closer(Int2 gap, int limit) {
    return compare_lengths(gap, Int2(limit, 0)) < 0;
}

/// The way from one position to another, over the edges if that is shorter. Beyond 3/8 of the world's shorter side it
/// may not be the shortest.
inline Int2 gap_between(Position from, Position to, Int2 size) {
    const Int2 middle = Int2(size.x / 2, size.y / 2);
    return centre_of(wrapped(to.cell - from.cell + middle, size) - middle) + to.offset - from.offset;
}

/// The same point, in the cell whose centre is nearest. Its offset is less than d.
inline Position recentred(Position at, Int2 size) {
    Position best = at;
    for (int index = 1; index < first_ring_end; ++index) {
        const Int2 offset = at.offset - centre_of(steps[index]);
        if (compare_lengths(offset, best.offset) >= 0) continue;
        best.offset = offset;
        best.cell = wrapped(at.cell + steps[index], size);
    }
    return best;
}

/// By a quarter of a turn.
inline Int2 turned_left(Int2 way) {
    return Int2(-way.y, way.x);
}

/// How far a vector goes in a direction whose length is `size`.
inline int along(Int2 vector, Int2 direction, int size) {
    return scaled(vector.x, direction.x, size) + scaled(vector.y, direction.y, size);
}
