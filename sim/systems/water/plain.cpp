#include "sim/systems/water/plain.hpp"

#include "sim/systems/water/kernel.hpp"

namespace retick::water {
namespace {

template <class Visit>
void for_each_in(const Arrays& arrays, const Strip& strip, const Visit& visit) {
    for (int row = 0; row < strip.rows; ++row) {
        for (int x = 0; x < strip.width; ++x) visit(strip.first + row * arrays.stride + x);
    }
}

std::int32_t find_deepest_plainly(const Arrays& arrays, const Strip& strip) {
    std::int32_t deepest = 0;
    for_each_in(arrays, strip, [&](int column) { deepest = std::max(deepest, arrays.held[column]); });
    return deepest;
}

Speeds find_speeds_plainly(const Arrays& arrays, const Strip& strip, std::int32_t deep) {
    Speeds speeds;
    for_each_in(arrays, strip, [&](int column) {
        for (const int axis : {0, 1}) note_speed(speeds, arrays, open_face(arrays, column, axis), deep);
    });
    return speeds;
}

bool find_fluxes_plainly(const Arrays& arrays, const Pace& pace, const Strip& strip) {
    for_each_in(arrays, strip, [&](int column) {
        for (const int axis : {0, 1}) {
            const int id = axis * arrays.plane + column;
            arrays.flux[id] = arrays.velocity[id] == 0 ? 0 : wanted_flux(arrays, pace, open_face(arrays, column, axis));
        }
    });
    return true;
}

void find_shortfalls_plainly(const Arrays& arrays, const Strip& strip, std::vector<Shortfall>& found) {
    for_each_in(arrays, strip, [&](int column) {
        if (const std::int32_t wanted = outflow_of(arrays, column); wanted > arrays.held[column])
            found.push_back({column, wanted});
    });
}

void move_water_plainly(const Arrays& arrays, const Pace& pace, const Strip& strip, bool is_first) {
    for_each_in(arrays, strip, [&](int column) {
        std::int32_t gain = arrays.extra[column];
        for (const int axis : {0, 1}) {
            const int id = axis * arrays.plane + column;
            gain += arrays.flux[id - arrays.step(axis)] - arrays.flux[id];
            if (!is_first) arrays.total[id] += arrays.flux[id];
        }
        arrays.held[column] += gain;
        arrays.head[column] = arrays.bottom[column] + arrays.held[column] + surge_of(pace, gain);
    });
}

void accelerate_plainly(const Arrays& arrays, const Pace& pace, const Strip& strip) {
    for_each_in(arrays, strip, [&](int column) {
        for (const int axis : {0, 1}) {
            const Face face = open_face(arrays, column, axis);
            arrays.next_velocity[face.id] =
                next_velocity(arrays, pace, face, arrays.head[face.near] - arrays.head[face.far]);
        }
    });
}

void sound_faces_plainly(const Arrays& arrays, std::int32_t film, std::span<FaceBlock> blocks) {
    Pace unlimited;
    unlimited.depth_limit = wall;
    const auto level = [&](int span) { return arrays.bottom[span] + arrays.held[span]; };
    for (FaceBlock& block : blocks) {
        block.wet = 0;
        for (int lane = 0; lane < FaceBlock::size; ++lane) {
            const Face face = block.face(lane);
            if (std::max(level(face.near), level(face.far)) - face.sill < film) continue;
            block.wet |= 1U << lane;
            block.near_depth[lane] = depth_at(arrays, unlimited, face, face.near);
            block.far_depth[lane] = depth_at(arrays, unlimited, face, face.far);
            block.rise[lane] = face.lintel == wall ? arrays.bottom[face.near] - arrays.bottom[face.far] : 0;
            block.drowned[0][lane] = drowns(arrays, face, face.near) ? -1 : 0;
            block.drowned[1][lane] = drowns(arrays, face, face.far) ? -1 : 0;
            block.brink[lane] = lies_below(arrays, face, face.near) ? -1 : lies_below(arrays, face, face.far) ? 1 : 0;
        }
    }
}

void find_listed_fluxes_plainly(const Arrays& arrays, const Pace& pace, std::span<FaceBlock> blocks) {
    for (FaceBlock& block : blocks) {
        block.moved = {};
        block.moving = 0;
        for_each_lane(block.wet, [&](int lane) {
            block.moved[lane] = wanted_flux(arrays, pace, block.face(lane));
            if (block.moved[lane] != 0) block.moving |= 1U << lane;
        });
    }
}

void accelerate_listed_plainly(const Arrays& arrays, const Pace& pace, std::span<const FaceBlock> blocks) {
    for (const FaceBlock& block : blocks) {
        for_each_lane(block.wet, [&](int lane) {
            arrays.next_velocity[block.id[lane]] = next_listed_velocity(arrays, pace, block.face(lane));
        });
    }
}

}  // namespace

Kernel plain_kernel() {
    return {find_deepest_plainly,    find_speeds_plainly,        find_fluxes_plainly,
            find_shortfalls_plainly, move_water_plainly,         accelerate_plainly,
            sound_faces_plainly,     find_listed_fluxes_plainly, accelerate_listed_plainly};
}

}  // namespace retick::water
