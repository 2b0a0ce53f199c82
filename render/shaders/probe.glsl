// The ray of each kind that a pixel has. Rays of light are worked out anew from their surface, which costs less than
// storing them.

// The parts of plane_surface.
const int part_rays = 0;  // A bit for each kind of ray that was queued; then the chosen lamp; then the surface's plane.
const int part_sunlit =
    1;  // The light that it adds unless it is in shadow, packed. For the sky it is the path's weight.
const int part_normal = 2;
const int lamp_shift = 4;

bool casts(int rays, int kind) {
    return (rays >> kind & 1) != 0;
}

int packed_normal(ivec3 normal) {
    return sum((normal >> 8 & 1023) << ivec3(0, 10, 20));
}
ivec3 unpacked_normal(int word) {
    return ivec3(word) << ivec3(22, 12, 2) >> 22 << 8;
}

LampRow lamp_at(int index) {
    ivec4 place = world_row(world_map.lamps + 2 * index);
    ivec4 light = world_row(world_map.lamps + 2 * index + 1);
    return LampRow(place.xyz, place.w, light.xyz, light.w);
}

struct Probe {
    Ray ray;
    int limit;
    int state;  // The `leg_` bits of a leg.
};

Probe pick(bool condition, Probe yes, Probe no) {
    return Probe(
        Ray(pick(condition, yes.ray.origin, no.ray.origin), pick(condition, yes.ray.direction, no.ray.direction)),
        pick(condition, yes.limit, no.limit), pick(condition, yes.state, no.state));
}

Probe leg_probe(bool wanted) {
    Leg leg = leg_of_item(wanted);
    return Probe(leg.ray, never, leg.state);
}

Probe sunward_probe(int kind) {
    return Probe(Ray(get(pick(kind == ray_from_afar, plane_far_origin, plane_near_origin)).xyz, frame.to_sun), never,
                 0);
}

// To a point of the sun's disc or of a lamp, or in a random direction.
Probe scattered_probe(int kind) {
    const int bounce_reach = 96 * one;
    ivec3 origin = get(plane_near_origin).xyz;
    ivec4 surface = get(plane_surface);
    ivec3 normal = unpacked_normal(surface[part_normal]);
    LampRow lamp = lamp_at(pick(kind == ray_to_lamp, surface[part_rays] >> lamp_shift & most_lamps - 1, 0));
    ivec2 pixel = in_frame(item.pixel);
    ivec3 spiral = spiral_point(mix(pixel, pixel.yx, bvec2(kind == ray_to_lamp)));
    ivec3 spread = mul(spiral, pick(kind == ray_to_lamp, lamp.radius >> 1, frame.sun_spread));
    ivec3 to_lamp = lamp.position + spread - origin;
    // A point of the sphere added to the normal gives directions weighted by their cosine.
    ivec3 way =
        pick(kind == ray_around, normal + (normal >> 5) + spiral, (frame.to_sun >> 1) + (spread << fine_shift - 1));
    ivec3 direction = direction_of(pick(kind == ray_to_lamp, to_lamp >> 1, way));
    int reach = pick(kind == ray_around, pick(frame.bounces != 0, bounce_reach, frame.occlusion_reach), never);
    return Probe(Ray(origin, direction),
                 pick(kind == ray_to_lamp, sum(mul_shift(to_lamp, direction, 30)) - lamp.radius, reach), 0);
}

// Where the hit of a kind of ray goes. Its time is `never` if it met nothing.
int hit_plane(int kind) {
    return pick(kind >= ray_leg, plane_leg_hit, pick(kind == ray_around, plane_around_hit, plane_shadows));
}
int hit_part(int kind) {
    return pick(kind < ray_around, kind, 0);
}
// The others need only the time.
bool needs_whole_hit(int kind) {
    return either(kind >= ray_leg, both(kind == ray_around, frame.bounces != 0));
}
