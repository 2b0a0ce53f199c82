#version 450
// Finds where one particle is at this tick, and draws it as a short line over what is behind it.

#include "common.glsl"
#include "sky.glsl"

Bunch bunch_at(int index) {
    int row = world_map.bunches + bunch_rows * index;
    ivec4 a = world_row(row);
    ivec4 b = world_row(row + 1);
    ivec4 c = world_row(row + 2);
    ivec4 d = world_row(row + 3);
    ivec4 e = world_row(row + 4);
    return Bunch(a.xyz, a.w, b.xyz, b.w, c.xyz, c.w, d.x, d.y, d.z, d.w, e.x, e.y, e.z, 0);
}

struct Particle {
    ivec3 position;
    ivec3 trail;  // The way that it moves while the shutter is open.
    int size;     // 0 for a particle that does not exist.
    ivec3 light;
    int opacity;
};

ivec3 rain_light() {
    return frame.skylight * 3 / 2 + frame.horizon / 2 + frame.sunlight / 4;
}

// Rain fills all space with a pattern that repeats, and the part of it just ahead of the camera is drawn.
ivec3 near_camera(ivec3 anywhere) {
    const int side = rain_side * one;
    ivec3 low = frame.now.eye + mul_shift(frame.now.forward, ivec3(side / 5 * 2), 30) - side / 2;
    return low + ((anywhere - low) & (side - 1));
}

ivec3 random_place(int index, int draw) {
    return ivec3(hash(ivec3(index, draw, 70)), hash(ivec3(index, draw, 71)), hash(ivec3(index, draw, 72)));
}

Particle streak(int index) {
    ivec3 position =
        near_camera(random_place(index, 0) + frame.rain_fallen + mul(frame.rain_velocity, frame.time_offset));
    bool falls = both(index < frame.streaks, (position.z >> 16) >= cover_at(position.xy >> 16).x);
    int opacity = MILLI(250) + signed_noise(ivec3(index)) / 6;
    return Particle(position, 2 * frame.rain_velocity, pick(falls, MILLI(55), 0), mul(rain_light(), opacity), opacity);
}

// Four droplets leap from each place where a drop lands on something solid.
Particle splash(int index) {
    const int life = 8;
    int clock = frame.tick + (index >> 2);
    int age = saturate((((clock & (life - 1)) + 1) * one + frame.time_offset) / life);
    ivec3 place = near_camera(random_place(index >> 2, 1 + clock / life));
    place.z = cover_at(place.xy >> 16).x << 16;
    ivec3 leap = ivec3(scattered(hash(ivec3(index, clock / life, 73))).xy * 3 / 2, 4 * one);
    ivec3 position = place + mul(leap, ivec3(age, age, mul(age, one - age * 3 / 4)));
    bool lands = all(bvec3(index < frame.splashes, is_inside(frame.terrain, ivec3(place.xy >> 16, 0)),
                           kind_at(frame.water, place >> 16) == kind_empty));
    int opacity = MILLI(800) - age / 2;
    return Particle(position, leap / 16, pick(lands, MILLI(150), 0), mul(rain_light(), opacity), opacity);
}

Particle sprayed(int index) {
    Bunch bunch = bunch_at(min(index / bunch_size, max(frame.bunch_count - 1, 0)));
    int life = max(bunch.life, 1);
    int member = index % bunch_size;
    uint own = hash(ivec3(bunch.seed, member, 74));
    uint clock = uint(bunch.age) + (own >> 16) * uint(bunch.repeats);
    int lives = int(clock / uint(life));
    int age = int(clock) - lives * life;
    ivec3 velocity = bunch.velocity + mul(scattered(hash(ivec3(own, lives, 75))), bunch.scatter);
    ivec3 start = bunch.position + mul(scattered(hash(ivec3(own, lives, 76))), bunch.spread);
    ivec3 position = start + velocity * age - ivec3(0, 0, bunch.gravity * (age * age / 2));
    position += mul(velocity - ivec3(0, 0, bunch.gravity * age), max(frame.time_offset, -age * one));
    int spent = share_of(age, life);
    // What glows is light enough for eddies to carry.
    int turns = age * (one / 80) + mul(frame.time_offset, one / 80) + int(own);
    position += mul(ivec3(sine(turns), cosine(turns + turns / 2), 0), 3 * spent * bunch.glows);

    bool exists = all(bvec4(index < frame.bunch_count * bunch_size, member < bunch.count,
                            either(bunch.repeats != 0, lives == 0), position.z >= 0));
    int opacity = saturate(4 * (one - spent));
    ivec3 lit = mul(mul(bunch.colour, frame.skylight + frame.sunlight / 2), opacity);
    ivec3 glowing = mul(bunch.colour, ivec3(one - spent, square(one - spent), square(one - spent)));
    return Particle(position, (velocity - ivec3(0, 0, bunch.gravity * age)) * (1 + 2 * bunch.glows),
                    pick(exists, bunch.size, 0), pick(bunch.glows != 0, glowing, lit), opacity * (1 - bunch.glows));
}

// How much of a pixel's width lies between two places, of 2^subpixel_bits.
int overlap(int pixel, int low, int high) {
    return max(min(high, pixel + 1 << subpixel_bits) - max(low, pixel << subpixel_bits), 0);
}

void veil_pixel(ivec2 pixel, int distance, ivec4 veil) {
    int slot = slot_of(pixel);
    int parts = pick(both(is_in_band(pixel), distance < word_at(plane_seen, slot, part_depth)), 4, 0);
    [[dont_unroll]] for (int part = 0; part < parts; ++part) {
        atomicAdd(scratch[4 * row_address(plane_veil, slot) + part], veil.x);
        veil = veil.yzwx;
    }
}

// Covers the pixels of a line exactly, along the axis on which it is longer.
void draw(Particle particle) {
    const int nearest = 12 * one;
    const int widest = 12 << subpixel_bits;
    const int longest = 600 << subpixel_bits;
    ivec3 way = particle.position - frame.now.eye - frame.lens_offset;
    ivec3 head = project(frame.now, way);
    ivec3 tail = project(frame.now, way - particle.trail);
    int width = min(mul(share_of(particle.size, max(head.z, 1)), frame.now.focal_length), widest);
    int distance = sum(mul_shift(way, direction_of(way >> 1), 30));

    ivec2 span = clamp(tail.xy - head.xy, -longest, longest);
    bool upright = abs(span.y) > abs(span.x);
    ivec2 from = head.xy + ivec2(frame.lens_shift_x, frame.lens_shift_y) - ivec2(0, pass.first_row << subpixel_bits);
    ivec2 reach = abs(span) + width;
    bool seen = all(bvec4(width > 0, min(head.z, tail.z) > nearest, all(greaterThan(from + reach, ivec2(0))),
                          all(lessThan(from - reach, ivec2(frame.width, pass.rows) << subpixel_bits))));
    from = mix(from, from.yx, bvec2(upright));
    span = mix(span, span.yx, bvec2(upright));
    int slope = share_of(abs(span.y), max(abs(span.x), 1)) * sign(span.x) * sign(span.y);
    int low = from.x + min(span.x, 0) - width / 2;
    int high = low + abs(span.x) + width;

    int across = (width >> subpixel_bits) + 2;
    int last = pick(seen, high, low - (2 << subpixel_bits)) >> subpixel_bits;
    ivec2 place = ivec2(low >> subpixel_bits, 0);
    while (place.x <= last) {
        int edge = from.y + mul((2 * place.x + 1 << subpixel_bits - 1) - from.x, slope) - width / 2;
        ivec2 pixel = ivec2(place.x, (edge >> subpixel_bits) + place.y);
        int cover = overlap(pixel.x, low, high) * overlap(pixel.y, edge, edge + width);
        ivec4 veil = ivec4(to_film(mul(particle.light, cover)), mul(particle.opacity, cover) >> (16 - light_bits));
        veil_pixel(mix(pixel, pixel.yx, bvec2(upright)), distance, veil);
        bool row_ends = place.y + 1 == across;
        place = ivec2(place.x + int(row_ends), pick(row_ends, 0, place.y + 1));
    }
}

Particle pick(bool condition, Particle yes, Particle no) {
    return Particle(pick(condition, yes.position, no.position), pick(condition, yes.trail, no.trail),
                    pick(condition, yes.size, no.size), pick(condition, yes.light, no.light),
                    pick(condition, yes.opacity, no.opacity));
}

// The frame's streaks come first, then its splashes, and then its sprays.
void main() {
    int index = int(gl_GlobalInvocationID.x);
    int past_streaks = index - frame.streaks;
    int past_splashes = past_streaks - frame.splashes;
    draw(pick(past_streaks < 0, streak(index),
              pick(past_splashes < 0, splash(max(past_streaks, 0)), sprayed(max(past_splashes, 0)))));
}
