#include "sim/systems/water/flow.hpp"

#include <vector>

#include "sim/systems/water/basins.hpp"
#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/offsets.hpp"
#include "sim/systems/water/rest.hpp"
#include "sim/systems/water/storage.hpp"
#include "sim/systems/water/substeps.hpp"

namespace retick::water {
namespace {

constexpr std::size_t tests_per_task = 32;

/// What left a ledge in a tick. It starts at the face, in the middle of the stream; but under the rim of a hole that
/// is too narrow for that stream, and downwards.
Drop drop_from(const Basin& basin, const Basin::Spill& spill) {
    const FaceNotes& notes = spill.notes();
    const ListedFace& listed = basin.listed[notes.listed];
    const Face face = spill.block().face(spill.lane());
    constexpr int finer_bits = velocity_bits - Fixed::fraction_bits;
    const int sign = notes.spilt > 0 ? 1 : -1;
    const std::int32_t amount = std::abs(notes.spilt);
    const Fixed speed = Fixed::from_raw(shift_rounded(notes.spilt_speed, finer_bits));
    const Int3 near = basin.column_at(listed.column);
    const auto turned = [&](Fixed along, Fixed aside, Fixed up) {
        return listed.axis == 0 ? Vec3{along, aside, up} : Vec3{aside, along, up};
    };
    const Fixed half = Fixed::ratio(1, 2);
    const Vec3 middle = Vec3::corner_of(near) + turned(Fixed::whole(1), half, {face.sill});
    if (notes.spilt_depth > face.throat) return {middle + turned(half * sign, {}, {-amount}), {.z = -speed}, amount};
    const int source = sign > 0 ? 0 : 1;
    const std::int64_t aside =
        std::int64_t{basin.arrays.velocity[face.across[0][source]]} + basin.arrays.velocity[face.across[1][source]];
    return {middle + turned({sign}, {}, {std::max(0, notes.spilt_depth - amount) / 2}),
            turned(speed * sign, Fixed::from_raw(shift_rounded(aside, finer_bits + 1)), {}), amount};
}

}  // namespace

Flow::Flow(Setup& setup, const Rules& rules)
    : rules_(rules),
      sleep_(setup.sleeps(
          {.chunks_of = volume,
           .watches = {volume, pressure, velocity_x, velocity_y, flow_x, flow_y, floor, ceiling, displaced, sag},
           .reach = 1})) {}

void Flow::step(Tick& tick) const {
    const auto test = [&](ChunkId tile) { return is_restless(tick, rules_, tile); };
    // Which tiles share their substeps is part of the rule, so with sleep off the test still decides.
    const std::span<const ChunkId> awake = tick.awake(sleep_, test);
    std::vector<std::uint8_t> answers(awake.size());
    tick.parallel_for(
        awake.size(), [&](std::size_t index) { answers[index] = test(awake[index]) ? 1 : 0; }, tests_per_task);
    std::vector<ChunkId> restless;
    for (std::size_t index = 0; index < awake.size(); ++index) {
        if (answers[index] != 0) restless.push_back(awake[index]);
    }

    std::int64_t tile_steps = 0;
    std::vector<Drop> spilt;
    auto& basins = tick.cache<Basins>();
    for (Basin& basin : basins.around(tick, rules_, restless)) {
        load_basin(tick, basin);
        basin.close_borders();
        {
            const Offsets offsets(tick, basin);
            tile_steps += run_substeps(tick, rules_, basin);
        }
        store_basin(tick, basin, restless);
        for (const Basin::Spill& spill : basin.spilling) {
            if (spill.notes().spilt != 0) spilt.push_back(drop_from(basin, spill));
            spill.notes().spilt = 0;
        }
        basin.spilling.clear();
    }
    basins.note_stored(tick);
    launch_spilt(tick, spilt);
    tick.count("tiles_awake", std::ssize(awake));
    tick.count("tile_substeps", tile_steps);
}

}  // namespace retick::water
