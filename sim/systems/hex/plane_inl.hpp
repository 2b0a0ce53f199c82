// The geometry of the hex plane and the records of its passes, in a subset of C++ that shading languages also compile,
// so that every back end follows one text. The includer supplies Int2, `scaled`, `length_of` and `compare_lengths`.
// Records hold only 32-bit integers, with each Int2 at a multiple of eight bytes.

// Lengths are in 1/65536 of d, the distance between a cell's opposite corners. Time is in ticks, and mass in grams.
inline constexpr int one = 65536;
/// Cells have a corner to the north. This is sqrt(3)/4 rounded down, which keeps any two points of a cell under d
/// apart.
inline constexpr int half_column = 28377;
inline constexpr int row_height = one * 3 / 4;
/// Cells three rings apart are at least sqrt(7)/2 apart. Two objects at this speed close that to d in one tick.
inline constexpr int speed_max = 10579;
inline constexpr int reach = one + 2 * speed_max;

inline constexpr int layer_count = 3;
inline constexpr int type_count = 256;
inline constexpr int no_type = 0;
inline constexpr int no_slot = -1;

/// Axial steps to a cell itself, to its first ring and to its second.
inline constexpr int first_ring_end = 7;
inline constexpr int second_ring_end = 19;
// NOLINTNEXTLINE(*-avoid-c-arrays): shaders have no other.
inline constexpr Int2 steps[second_ring_end] = {Int2(0, 0),  Int2(1, 0),  Int2(0, 1),  Int2(-1, 1), Int2(-1, 0),
                                                Int2(0, -1), Int2(1, -1), Int2(2, 0),  Int2(1, 1),  Int2(0, 2),
                                                Int2(-1, 2), Int2(-2, 2), Int2(-2, 1), Int2(-2, 0), Int2(-1, -1),
                                                Int2(0, -2), Int2(1, -2), Int2(2, -2), Int2(2, -1)};

struct Position {
    /// From the centre of the cell: east and north.
    Int2 offset;
    /// Axial: q counts east, and r north-east.
    Int2 cell;
#ifdef __cplusplus
    static void columns(Columns<Position>& add);
#endif
};

struct Object {
    Position at;
    Int2 velocity;
    int type;
    int layer;
    int mass;
    /// The tick in which it was placed or last reacted.
    int since;
#ifdef __cplusplus
    static void columns(Columns<Object>& add);
#endif
};

inline constexpr int shape_disc = 0;
inline constexpr int shape_ring = 1;
inline constexpr int shape_beam = 2;
inline constexpr int shape_cone = 3;

/// Its forces are the momentum that they give in a tick.
struct Spell {
    Position at;
    /// Of length `one`.
    Int2 heading;
    int push;
    int swirl;
    int thrust;
    int shape;
    int radius;
    int width;
    /// A bit for each layer.
    int layers;
    int delay_ticks;
    int ticks_left;
    int cast_tick;
#ifdef __cplusplus
    static void columns(Columns<Spell>& add);
#endif
};

struct TypeRule {
    int layer;
    int mass;
    int cohesion;
    int viscosity;
    /// Its bit in `Body::met`, if a reaction on merging names it.
    int mark;
};

inline constexpr int on_merge = 0;
inline constexpr int on_neighbours = 1;
inline constexpr int on_timer = 2;

struct Reaction {
    int trigger;
    int type;
    int partner;
    int count;
    int after_ticks;
    int product;
    /// The new mass is this share of the old, plus `fresh_mass`.
    int keeps;
    int fresh_mass;
};

/// An object on its way through one tick's passes. Bodies are numbered by slot, in order of id.
struct Body {
    Object object;
    /// A bit for each of `steps`: where it has neighbours, and after a round of merging, which of them it touches.
    int links;
    /// The lowest slot of its group that it knows of, how many links away that is, and the next slot on the way.
    int root;
    int hops;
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

struct Constants {
    /// In cells.
    Int2 size;
    int tick;
    int stiffness;
    int damping;
    int reaction_count;
    int spell_count;
    int body_count;
};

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

inline int index_of(Int2 cell, int layer, Int2 size) {
    return (layer * size.y + cell.y) * size.x + cell.x;
}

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

inline Int2 turned_left(Int2 way) {
    return Int2(-way.y, way.x);
}

/// How far a vector goes in a direction whose length is `size`.
inline int along(Int2 vector, Int2 direction, int size) {
    return scaled(vector.x, direction.x, size) + scaled(vector.y, direction.y, size);
}
