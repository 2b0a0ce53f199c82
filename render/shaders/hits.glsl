// What a ray has met, and how that lies in the world.

struct Hit {
    int what;
    int time;  // With nothing met, it is `never`.
    int instance;
    int form;
    ivec3 cell;  // In the terrain's or the model's own frame, as is the face.
    ivec3 face;  // Each part is -1, 0 or 1.
};

Hit no_hit(int time) {
    return Hit(hit_nothing, time, 0, form_cube, ivec3(0), ivec3(0));
}

// The time comes first, as it is all that a shadow needs.
ivec4 as_row(Hit hit) {
    int face = sum((hit.face + 1) << ivec3(0, 2, 4));
    return ivec4(hit.time, hit.cell.z << 15 | face << 9 | hit.form << 3 | hit.what,
                 hit.cell.y << 16 | hit.cell.x & 0xffff, hit.instance);
}

Hit as_hit(ivec4 row) {
    return Hit(row.y & 7, row.x, row.w, row.y >> 3 & 63, ivec3(row.z << 16 >> 16, row.z >> 16, row.y >> 15),
               ((ivec3(row.y) >> ivec3(9, 11, 13)) & 3) - 1);
}

bool is_ramp(int form) {
    return both(form > form_cube, form < form_glass);
}
bool is_foliage(int form) {
    return form > form_glass;
}

PlacedModel placed_model(int index) {
    int row = world_map.instances + placed_model_rows * index;
    ivec4 model = world_row(row);
    ivec4 origin = world_row(row + 1);
    ivec4 x_axis = world_row(row + 2);
    return PlacedModel(VolumeRef(model.xyz, model.w), origin.xyz, origin.w, x_axis.xyz, x_axis.w,
                       world_row(row + 3).xyz, 0, world_row(row + 4).xyz, 0, world_row(row + 5).xyz, 0,
                       world_row(row + 6).xyz, 0);
}

ivec3 into_model(PlacedModel placed, ivec3 vector) {
    return ivec3(dot16(placed.x_axis, vector), dot16(placed.y_axis, vector), dot16(placed.z_axis, vector));
}

ivec3 point_in_model(PlacedModel placed, ivec3 point) {
    return mul(into_model(placed, point - placed.origin), placed.inverse_scale);
}

// `point`, moved into `cell` if rounding has left it outside.
ivec3 kept_in(ivec3 point, ivec3 cell, int margin) {
    return clamp(point, (cell << 16) + margin, (cell << 16) + (one - 1 - margin));
}

// A hit, in the world's frame.
struct Surface {
    VolumeRef volume;
    ivec3 point;  // In the volume's frame.
    ivec3 normal;
    ivec3 position;  // Just off the surface, where further rays start.
    ivec3 tint;
    int voxel_size;
    uint paint;
};

// Where rays leave a hit from, in its volume's frame. Foliage does not shade itself, so they start in its own cell.
ivec3 start_off(Hit hit, ivec3 point, ivec3 normal, int clearance) {
    ivec3 beside = kept_in(point, hit.cell + hit.face * int(!is_foliage(hit.form)), clearance);
    return pick(is_ramp(hit.form), point + (normal >> 5), beside);
}

Surface surface_of(Ray ray, Hit hit) {
    bool is_placed = hit.what == hit_instance;
    PlacedModel placed = placed_model(pick(is_placed, hit.instance, 0));
    ivec3 point = point_at(ray, hit.time);
    point = pick(is_placed, point_in_model(placed, point), point);
    int slants = sum(abs(hit.face));
    int part = pick(slants == 3, MILLI(577), pick(slants == 2, MILLI(707), one));
    ivec3 normal = hit.face * part;
    ivec3 position = start_off(hit, point, normal, pick(is_placed, one / 32, one / 256));
    ivec3 scaled = mul(position, placed.scale);
    ivec3 moved = mul(placed.x_axis, scaled.x) + mul(placed.y_axis, scaled.y) + mul(placed.z_axis, scaled.z);
    ivec3 turned = mul(placed.x_axis * hit.face.x + placed.y_axis * hit.face.y + placed.z_axis * hit.face.z, part);

    VolumeRef volume = VolumeRef(pick(is_placed, placed.model.size, frame.terrain.size),
                                 pick(is_placed, placed.model.directory, frame.terrain.directory));
    bool is_voxel = either(is_placed, hit.what == hit_terrain);
    uint paint = content_word(record_address(volume, pick(is_voxel, hit.cell, ivec3(0)), paint_words));
    return Surface(volume, point, pick(is_placed, turned, normal), pick(is_placed, placed.origin + moved, position),
                   pick(is_placed, placed.tint, ivec3(one)), pick(is_placed, placed.scale, one),
                   pick(is_voxel, paint, uint(frame.bedrock)));
}

bool is_backdrop(Hit hit) {
    return both(hit.what == hit_floor, !is_inside(frame.terrain, hit.cell + hit.face));
}

// A straight part of a sample's way.
struct Leg {
    Ray ray;
    int travelled;  // Before it.
    int state;      // The `leg_` bits.
};

// Most legs come from the eye, and only their direction is written. Its lowest bits say so, and whether it is in air.
const int mark_from_eye = 1;
const int mark_in_air = 2;
const ivec3 unmarked = ivec3(~3, ~0, ~0);

Leg leg_of_item(bool wanted) {
    ivec4 direction = get_if(plane_leg_direction, wanted);
    bool from_eye = (direction.x & mark_from_eye) != 0;
    ivec4 origin = get_if(plane_leg_origin, both(wanted, !from_eye));
    int state = leg_seeks_glass | pick((direction.x & mark_in_air) != 0, leg_in_air, 0);
    return Leg(Ray(pick(from_eye, frame.now.eye, origin.xyz), direction.xyz & unmarked), pick(from_eye, 0, origin.w),
               pick(from_eye, state, direction.w));
}

void put_leg(Leg leg, bool wanted) {
    put(plane_leg_origin, leg.ray.origin, leg.travelled, wanted);
    put(plane_leg_direction, leg.ray.direction & unmarked, leg.state, wanted);
}
