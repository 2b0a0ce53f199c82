#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace retick::water {

/// The floor of a column beyond a basin. No water is as high.
inline constexpr std::int32_t wall = 1 << 30;
/// A face's `inertia` counts this many to a column's length.
inline constexpr std::int32_t inertia_unit = 16;

/// A face with all that its rule reads, by their indices in a basin's arrays. `near` is the span to the west or south.
struct Face {
    int id = 0;
    int near = 0;
    int far = 0;
    /// The heights between which it is open.
    std::int32_t sill = 0;
    std::int32_t lintel = wall;
    /// The faces in line with it, behind `near` and beyond `far`.
    std::array<int, 2> in_line{};
    /// The faces beside it, on the lower and the higher side of the other axis.
    std::array<int, 2> beside{};
    /// On each of those sides, the faces of `near` and of `far`.
    std::array<std::array<int, 2>, 2> across{};

    /// The height of opening that stands for its share of a hole in the floor.
    std::int32_t throat = wall;
    /// The length of water that it must set moving.
    std::int32_t inertia = inertia_unit;
    /// Its flux in this substep if that flies off, and so is not in `Arrays::flux`.
    std::int32_t flown = 0;
};

/// A face that the planes alone cannot step: one of a covered span, one next to such a face, or one at a ledge. Most
/// are never wet, so it holds only what the shape of the terrain says at once. The first five are as in Face.
struct ListedFace {
    int id = 0;
    int near = 0;
    int far = 0;
    std::int32_t sill = 0;
    std::int32_t lintel = wall;
    /// In the planes, of `near`.
    int column = 0;
    std::int16_t axis = 0;
    /// Whether one of its spans reaches more than a step below the sill.
    bool is_ledge = false;
    /// Whether that span goes on under the other's floor.
    bool overhangs = false;
};

/// Some listed faces, with an array for each member of Face, so that they are stepped on vectors. A lane that is not
/// used lies in the dry wall.
struct alignas(64) FaceBlock {
    static constexpr int size = 16;
    using Lanes = std::array<std::int32_t, size>;

    Lanes id{};
    Lanes near{};
    Lanes far{};
    Lanes sill = filled(wall);
    Lanes lintel = filled(wall);
    Lanes throat = filled(wall);
    Lanes inertia = filled(inertia_unit);
    Lanes flown{};
    std::array<Lanes, 2> in_line{};
    std::array<Lanes, 2> beside{};
    std::array<std::array<Lanes, 2>, 2> across{};

    // `Kernel::sound_faces` sets these and `wet`. They hold until the water moves.
    /// How deep each span's water stands in the opening.
    Lanes near_depth{};
    Lanes far_depth{};
    /// How far the bed of `near` lies above that of `far`; 0 under a roof, where no steps brake the water.
    Lanes rise{};
    /// -1 or 1 if the water of `near` or of `far` lies so far below the sill that what comes through flies.
    Lanes brink{};
    /// -1 where the water of `near`, and of `far`, `drowns` it.
    std::array<Lanes, 2> drowned{};
    /// What it is about to pass.
    Lanes moved{};

    // These have a bit for each lane.
    /// It has more than a film on one side.
    unsigned wet = 0;
    /// `moved` is not 0.
    unsigned moving = 0;
    unsigned ledges = 0;
    /// It would not be listed if the basin's idle tiles were not laid out, and so is never taken for wet.
    unsigned shut = 0;
    /// `throat` and `inertia` are of this tick.
    unsigned measured = 0;

    Face face(int lane) const {
        const auto pair = [&](const std::array<Lanes, 2>& of) { return std::array{of[0][lane], of[1][lane]}; };
        return {.id = id[lane],
                .near = near[lane],
                .far = far[lane],
                .sill = sill[lane],
                .lintel = lintel[lane],
                .in_line = pair(in_line),
                .beside = pair(beside),
                .across = {pair(across[0]), pair(across[1])},
                .throat = throat[lane],
                .inertia = inertia[lane],
                .flown = flown[lane]};
    }
    /// The spans that `moved` leaves and enters.
    int source(int lane) const { return (moved[lane] > 0 ? near : far)[lane]; }
    int sink(int lane) const { return (moved[lane] > 0 ? far : near)[lane]; }

private:
    static Lanes filled(std::int32_t value) {
        Lanes lanes;
        lanes.fill(value);
        return lanes;
    }
};

/// Calls `visit(int lane)` for each bit that is set, lowest first.
template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(unsigned bits, const Visit& visit) {
    for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// A pass reads only some members of each block, and short pieces of the planes' rows. The processor foresees neither,
/// and in a large basin would wait for memory half of the time. This asks for what the next blocks will need.
class ReadAhead {
public:
    [[gnu::always_inline]] ReadAhead(std::span<const FaceBlock> blocks, const FaceBlock& present)
        : soon_(&present + std::min<std::ptrdiff_t>(2, &blocks.back() - &present)),
          later_(&present + std::min<std::ptrdiff_t>(4, &blocks.back() - &present)) {
        __builtin_prefetch(&later_->wet);
    }

    /// Takes pointers to members of FaceBlock.
    template <class... Members>
    [[gnu::always_inline]] void members(Members... wanted) const {
        (fetch(later_->*wanted), ...);
    }
    /// Of an array, at the indices in a member. Neighbouring lanes mostly share a cache line.
    [[gnu::always_inline]] void values(const std::int32_t* array, FaceBlock::Lanes FaceBlock::*indices) const {
        const FaceBlock::Lanes& at = soon_->*indices;
        __builtin_prefetch(array + at.front());
        __builtin_prefetch(array + at[FaceBlock::size / 3]);
        __builtin_prefetch(array + at[2 * FaceBlock::size / 3]);
        __builtin_prefetch(array + at.back());
    }

private:
    [[gnu::always_inline]] static void fetch(const FaceBlock::Lanes& lanes) { __builtin_prefetch(lanes.data()); }
    template <class Part>
    [[gnu::always_inline]] static void fetch(const std::array<Part, 2>& pair) {
        fetch(pair[0]);
        fetch(pair[1]);
    }

    const FaceBlock* soon_;
    const FaceBlock* later_;
};

/// How many voxels are known to be free, one after the other, from a face through one of its columns.
struct FreeRun {
    std::int16_t count = 0;
    /// Whether a solid comes next.
    bool ends = false;
    bool is_far = false;
};

/// What a face in a block has besides its lanes.
struct FaceNotes {
    /// Its index in `Basin::listed`.
    int listed = 0;
    /// Under the rim of a hole, and over the mouth of a tunnel. They hold until the terrain changes.
    FreeRun hole;
    FreeRun shaft;
    /// What has left the ledge in this tick, with the sign of its flux; and at what speed and depth.
    std::int32_t spilt = 0;
    std::int32_t spilt_speed = 0;
    std::int32_t spilt_depth = 0;
};

/// Listed faces that have been wet, in no order.
struct FaceTable {
    std::vector<FaceBlock> blocks;
    /// One for each lane that is used.
    std::vector<FaceNotes> notes;

    FaceNotes& notes_of(const FaceBlock& block, int lane) {
        return notes[(&block - blocks.data()) * FaceBlock::size + lane];
    }

    void add(const Face& face, int listed, bool is_ledge, bool is_shut) {
        const auto lane = static_cast<int>(notes.size() % FaceBlock::size);
        notes.push_back({.listed = listed});
        FaceBlock& block = lane == 0 ? blocks.emplace_back() : blocks.back();
        block.id[lane] = face.id;
        block.near[lane] = face.near;
        block.far[lane] = face.far;
        block.sill[lane] = face.sill;
        block.lintel[lane] = face.lintel;
        for (const int side : {0, 1}) {
            block.in_line[side][lane] = face.in_line[side];
            block.beside[side][lane] = face.beside[side];
            for (const int end : {0, 1}) block.across[side][end][lane] = face.across[side][end];
        }
        if (is_ledge) block.ledges |= 1U << lane;
        if (is_shut) block.shut |= 1U << lane;
    }
};

}  // namespace retick::water
