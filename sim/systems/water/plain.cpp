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

}  // namespace

Kernel plain_kernel() {
    return {find_deepest_plainly,    find_speeds_plainly, find_fluxes_plainly,
            find_shortfalls_plainly, move_water_plainly,  accelerate_plainly};
}

}  // namespace retick::water
