// A sample's way through air, glass and water to the surface or sky where it ends. It is made of straight legs.

struct Path {
    Ray ray;         // Its present leg,
    Hit hit;         // and that leg's end.
    int travelled;   // Before that leg.
    int state;       // The `leg_` bits.
    ivec3 weight;    // What water and glass leave of the light from its end.
    ivec3 gathered;  // The light that they add.
    Ray first;       // Its first leg, which ends at the surface of any water.
    int first_length;
    int air;  // The same, or 0 if it began under water.
};

bool has(Path path, int bit) {
    return (path.state & bit) != 0;
}
int water_level(Path path) {
    return path.state & leg_level;
}

// Most paths have one leg, and only the planes of that are written for them.
Path path_of_item() {
    Leg leg = leg_of_item(true);
    Hit hit = as_hit(get(plane_leg_hit));
    bool is_dimmed = (leg.state & leg_dimmed) != 0;
    bool is_first = (leg.state & leg_not_first) == 0;
    ivec4 first_origin = get_if(plane_first_origin, !is_first);
    Ray first = Ray(pick(is_first, leg.ray.origin, first_origin.xyz),
                    pick(is_first, leg.ray.direction, get_if(plane_first_direction, !is_first).xyz));
    int first_length = pick(is_first, hit.time, first_origin.w);
    return Path(leg.ray, hit, leg.travelled, leg.state,
                pick(is_dimmed, get_if(plane_weight, is_dimmed).xyz, ivec3(one)),
                pick(is_dimmed, get_if(plane_gathered, is_dimmed).xyz, ivec3(0)), first, first_length,
                pick((leg.state & leg_began_submerged) != 0, 0, first_length));
}

int travelled_to_end(Path path) {
    return path.travelled + min(path.hit.time, never - path.travelled);
}

bool has_met_water(Path path) {
    return has(path, leg_not_first | leg_began_submerged);
}

// Whether it ends in a background that is left out.
bool is_clear(Path path) {
    return all(bvec4(frame.clear_background != 0, pass.mirrored == 0, !has_met_water(path),
                     either(path.hit.what == hit_nothing, is_backdrop(path.hit))));
}

int mist_plane() {
    return pick(pass.mirrored != 0, plane_mirror_mist, plane_mist);
}

// Two things in the air, one behind the other. Each is its light, and then how much it hides.
ivec4 in_front_of(ivec4 near, ivec4 far) {
    return near + ((far >> 2) * (one - near.w >> 4) >> 10);
}
