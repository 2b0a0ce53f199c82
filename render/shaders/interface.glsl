// What the host and the shaders agree on. It is both GLSL and C++ (see render/tracer/interface.hpp).
// Numbers are 16.16 unless they count something, and lengths are in voxels. Every ivec3 is followed by one int, and
// structs are whole rows of four, so that both languages lay them out alike.

// Vulkan guarantees four storage buffers. The scratch is one, and the world has up to three pages.
const int binding_frame = 0;
const int binding_scratch = 1;
const int binding_world = 2;
const int binding_count = 3;

// The bits of the one specialisation constant. Software drivers run both sides of every branch, so what a scene lacks
// is compiled out, or better still has a kernel of its own.
const int feature_plain_walk = 1 << 0;
const int feature_forms = 1 << 1;  // Voxels that are not cubes.
const int feature_ramps = 1 << 2;
const int feature_water = 1 << 3;
const int feature_weather = 1 << 4;
const int feature_bounce = 1 << 5;
const int feature_style = 1 << 6;
const int feature_overlay = 1 << 7;
const int feature_linear = 1 << 8;    // The result is light and alpha, and not sRGB.
const int feature_enclosed = 1 << 9;  // The eye may be in terrain or water, or has a lens.
const int feature_paged = 1 << 10;    // The world is larger than its first page.
const int feature_legs = 1 << 11;     // The rays to trace are legs of paths, and no rays of light.
const int feature_sunward = 1 << 12;  // They all go to the middle of the sun.

const int group_size = 64;
const int tile_side = 8;  // A group covers a tile of pixels.

// A label is a byte: a kind, then for x, y and z the log2 of the side of an aligned block that is all of that kind.
const int kind_empty = 0;
const int kind_filled = 1;
const int kind_partial = 2;  // A water surface passes through the voxel, or a solid has a form other than a cube.
const int label_limit = 256;

// A partial cell's label holds a form in place of the block. Those from 1 to 14 are the terrain's ramps.
const int form_cube = 0;
const int form_glass = 16;
const int form_leaf = 17;
const int form_twig = 18;
const int form_blade = 32;  // Plus twice the number of blades under it, and one at the tip.
const int highest_blade = 3;

// A brick's content is a word: the address of its indices, above a code for their width. Its records follow them.
const int width_code_bits = 3;
const int paint_words = 1;
const int paint_own_colour = 1 << 16;  // In place of the lowest bit of blue.

// A water patch is four corner heights of 16 bits, measured from its brick's floor, and then four corner slopes.
const int patch_words = 6;
const int patch_height_bits = 8;
const int patch_slope_bits = 12;

// Light is summed and toned with fewer fraction bits, and up to a limit.
const int light_bits = 12;
const int tone_entries = 4 << light_bits;

const int high_range_limit = 1024 << light_bits;

// A pixel's results are its colour, which is one word of sRGB or four of light and alpha; and then its surface, which
// is the normal, the depth, the kind of hit above the material, the instance and the motion.
const int linear_words = 4;
const int surface_words = 7;
const int cast_hit_words = 12;

// A plane has a row of four words for each pixel of a band. These sum the light of its samples, and start at zero.
const int plane_direct = 0;   // Then the sunbeams' light.
const int plane_ambient = 1;  // Then how much of a background that is left out shows.
const int plane_lamps = 2;    // Then the first sample as a colour, for finding edges.
// The same three follow for the sample at the pixel's top left corner. Their last word is 1 if it is taken.
const int corner_planes = 3;
const int plane_seen = 6;    // See film.glsl.
const int plane_veil = 7;    // The particles' light, and then how much they hide.
const int plane_mist = 8;    // The same for mists, of the present sample alone. A corner's keeps that of the centre.
const int plane_albedo = 9;  // Only frames with bounce light use this and the next.
const int plane_bounce = 10;
const int sum_planes = 11;
// These hold the path of the present sample.
const int plane_leg_origin = 11;     // Then the way travelled before it.
const int plane_leg_direction = 12;  // Then the `leg_` bits.
const int plane_leg_hit = 13;
const int plane_first_origin = 14;  // Then the first leg's length.
const int plane_first_direction = 15;
const int plane_weight = 16;
const int plane_gathered = 17;
const int plane_flames = 18;  // Like `plane_mist`, as is the next.
const int plane_mirror_mist = 19;
const int plane_mirror_origin = 20;     // Then the way travelled before it.
const int plane_mirror_direction = 21;  // Then its share of the light.
// These hold the surface where it ends, and what the rays from there find.
const int plane_near_origin = 22;
const int plane_surface = 23;  // See probe.glsl.
const int plane_bounced = 24;
const int plane_far_origin = 25;  // Of a sunbeam's ray, and later of a bounce's.
const int plane_shadows = 26;     // How far the rays to the sun, to a lamp, and along a beam or from a bounce got.
const int plane_around_hit = 27;
const int plane_count = 28;

const int leg_submerged = 1 << 0;
const int leg_began_submerged = 1 << 1;
const int leg_seeks_glass = 1 << 2;  // Only the nearest pane counts.
const int leg_mirrored = 1 << 3;     // The path's reflection is queued.
const int leg_dimmed = 1 << 4;       // The planes of its weight and of what it gathered are written.
const int leg_not_first = 1 << 5;    // So are those of its first leg.
const int leg_in_air = 1 << 6;       // So are those of flames and mists, if there are any.
const int leg_crossing = 1 << 7;     // One of the water's surface.
const int leg_crossings = 7 * leg_crossing;
const int leg_level = -8 * leg_crossing;  // The bits that hold the height of the water that it is in.
const int most_water_crossings = 5;

// The kinds of ray. The first three are also their words in `plane_shadows`.
const int ray_to_sun = 0;
const int ray_to_lamp = 1;
const int ray_from_afar = 2;  // To the sun, from `plane_far_origin`.
const int ray_around = 3;
const int ray_leg = 4;
const int ray_from_eye = 5;  // A first leg that is not written yet.

// A queue of pixels is named by its header's number times `list_count`, plus its list's. A header is an indirect
// dispatch and then the queue's length. Each serves once, and header 0 counts the samples that gave up.
const int every_pixel = -1;
const int list_count = 8;
const int header_words = 4;
const int queue_length = 3;
const int word_gave_up = 3;

const int most_lamps = 16;

// The particles are rain streaks, then splashes, then bunches that each belong to a spray.
const int particle_count = 50000;
const int streak_count = 24000;
const int splash_count = 8000;
const int bunch_size = 16;
const int most_bunches = (particle_count - streak_count - splash_count) / bunch_size;
const int rain_side = 256;

const int mist_bits = 12;
const int cloud_period = 256;  // In the cloud's own units.

const int pattern_lines = 1;
const int pattern_crosshatch = 2;
const int pattern_dots = 3;
const int pattern_stripes = 4;

const int finish_count = 256;

const int hit_nothing = 0;
const int hit_terrain = 1;
const int hit_instance = 2;
const int hit_floor = 3;
const int hit_water = 4;

struct VolumeRef {
    ivec3 size;
    int directory;
};

// In voxels, from `low` up to but without `high`.
struct Bounds {
    ivec3 low;
    int unused_0;
    ivec3 high;
    int unused_1;
};

// Where the parts of the world's buffer begin. The bricks' shapes come first.
struct WorldMap {
    int page_words;
    int contents;  // In words, like the next.
    int tone;
    int nodes;  // In rows, like the rest.
    int instances;
    int mists;
    int bunches;
    int lamps;
};

// The same for the scratch buffer, in words.
struct ScratchMap {
    int slots;  // Of each plane and list.
    int glow;
    int headers;
    int results;
    int lists;
    int planes;  // In rows.
    int unused_0;
    int unused_1;
};

// The tree over the instances is stored depth first: a node's first child follows it, and `next` skips its subtree.
struct TreeNode {
    ivec3 low;
    int next;
    ivec3 high;
    int instance;  // Negative in a branch.
};

const int placed_model_rows = 7;
struct PlacedModel {
    VolumeRef model;
    ivec3 origin;
    int scale;
    ivec3 x_axis;
    int inverse_scale;
    ivec3 y_axis;
    int unused_0;
    ivec3 z_axis;
    int unused_1;
    ivec3 tint;
    int unused_2;
    ivec3 velocity;
    int unused_3;
};

struct FinishRow {
    int grain;
    int mottle;
    int glow;
    int sheen;
    int translucency;
    int pattern;
    int unused_0;
    int unused_1;
};

struct LampRow {
    ivec3 position;
    int radius;
    ivec3 light;
    int inverse_radius;
};

// A camera, for going from the world to the frame. The axes are 2.30 and of length 1.
struct Projection {
    ivec3 eye;
    int focal_length;  // In 256ths of a pixel.
    ivec3 forward;
    int unused_0;
    ivec3 right;
    int unused_1;
    ivec3 up;
    int unused_2;
};

const int bunch_rows = 5;
struct Bunch {
    ivec3 position;
    int spread;
    ivec3 velocity;
    int scatter;
    ivec3 colour;
    int size;
    int gravity;
    int life;
    int age;
    int seed;
    int count;
    int glows;
    int repeats;
    int unused;
};

// All light here is already multiplied by the exposure. An effect that is off has a strength of zero.
struct FrameData {
    WorldMap world_map;
    ScratchMap scratch_map;
    VolumeRef terrain;
    VolumeRef water;  // Of size zero if there is none, like the next two.
    VolumeRef flames;
    VolumeRef overlay;
    Bounds terrain_bounds;  // Of the bricks that hold anything, like the next two.
    Bounds water_bounds;
    Bounds flame_bounds;
    Bounds air_bounds;  // Around the flames and all mists.
    Projection now;
    Projection before;

    ivec3 forward;  // A pixel looks along forward + u * right + v * up, with u and v from -1 to 1.
    int width;
    ivec3 right;
    int height;
    ivec3 up;
    int pixel_angle;

    ivec3 to_sun;  // 2.30. At night it is the moon.
    int sun_spread;
    ivec3 sunlight;
    int occlusion_reach;
    ivec3 zenith;
    int shadows;
    ivec3 horizon;
    int backdrop_fade;
    ivec3 skylight;
    int bedrock;  // A paint.
    ivec3 backdrop;
    int node_count;

    ivec3 to_dusk;
    int sun_disc;
    ivec3 dusk;
    int moon_disc;
    ivec3 land;
    int hills;
    ivec3 cloud_light;
    int cloud_cover;
    ivec3 cloud_shade;
    int cloud_shadow;
    ivec3 cloud_origin;  // Of the world, in the cloud's units; z is the deck's height.
    int cloud_scale;     // 2.30: those units in a voxel.
    int stars;
    int star_turns;
    int haze;
    int sunbeams;

    ivec3 absorption;
    int ripple_slope;
    ivec3 scattering;
    int ripple_phase;
    int reflection;
    int refraction;
    int rain_rings;
    int glass;

    ivec3 sway;
    int tick;   // It wraps.
    int cover;  // The address in `contents` of a word for each column, or 0.
    int wetness;
    int streaks;
    int splashes;
    ivec3 rain_velocity;
    int bunch_count;
    ivec3 rain_fallen;
    int lamp_count;

    ivec3 grid;
    int denoise;
    ivec3 overlay_cell;
    int outlines;
    int vignette;
    int scanlines;
    int glow;
    int glow_threshold;
    int glow_cell;  // In pixels.
    int glow_width;
    int glow_height;
    int light_limit;  // Of one sample, with `light_bits`.

    ivec3 lens_offset;  // From the eye to the part of the lens that this exposure looks through.
    int lens_jitter;    // How far a pixel's own place on the lens strays from that.
    int per_focus;      // The length of `forward` over the distance that is sharp.
    int lens_shift_x;   // What keeps a point at that distance in its place in the frame, in 256ths of a pixel.
    int lens_shift_y;
    int time_offset;  // In ticks.
    int clear_background;
    int bounces;
    int per_column;  // 2^30 over the width.
    int per_row;
    ivec3 sun_pace;  // The time that a ray to it takes for one voxel along each axis.
    int mist_count;

    FinishRow finishes[finish_count];
};

struct MistRef {
    ivec3 origin;  // In cells, like the size.
    int cell_size;
    ivec3 size;
    int address;
};

// The arguments of a dispatch. A frame is drawn in bands of rows, so that its buffers stay small.
struct Pass {
    int first_row;
    int rows;
    int first_kept;  // The band's own rows, within those. The others are there for its filters to read.
    int kept_rows;
    int sample_index;   // At `whole_samples`, it is that of the corners on edges.
    int whole_samples;  // How many every pixel takes.
    int offset_x;       // Where in the pixel, from its corner.
    int offset_y;
    int mirrored;  // Whether it works on the reflections that the camera's paths left.
    int sequence;  // Which of a pixel's random choices the sample makes.
    int contrast;  // The step in brightness, of 255, that earns a pixel the next sample.
    int round;     // Of a kernel that runs more than once.
    MistRef mist;
    int billow;
    int source;     // The queue that the kernel works on, or `every_pixel`.
    int ray;        // The kind to trace.
    int queues[5];  // Those that the kernel adds to.
};

struct CastRay {
    ivec3 origin;
    int unused_0;
    ivec3 direction;  // 2.30
    int unused_1;
};

struct CastHit {
    ivec3 cell;
    int distance;
    ivec3 normal;
    int what;
    ivec3 position;
    int instance;
};
