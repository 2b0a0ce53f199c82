// What the host and the shaders agree on. It is both GLSL and C++ (see render/tracer/interface.hpp).
// Numbers are 16.16 unless they count something, and lengths are in voxels. Every ivec3 is followed by one int, and
// structs are whole rows of four, so that both languages lay them out alike.

const int binding_frame = 0;
const int binding_shapes = 1;
const int binding_contents = 2;
const int binding_nodes = 3;
const int binding_instances = 4;
const int binding_tone = 5;
const int binding_pixels = 6;
const int binding_work = 7;
const int binding_results = 8;
const int binding_paths = 9;
const int binding_mists = 10;
const int binding_sprays = 11;
const int binding_glow = 12;
const int binding_count = 13;

// The bits of the one specialisation constant. Software drivers run both sides of every branch, so what a scene lacks
// is compiled out.
const int feature_plain_walk = 1 << 0;
const int feature_instances = 1 << 1;
const int feature_foliage = 1 << 2;
const int feature_ramps = 1 << 3;
const int feature_glass = 1 << 4;
const int feature_water = 1 << 5;
const int feature_weather = 1 << 6;
const int feature_lamps = 1 << 7;
const int feature_bounce = 1 << 8;
const int feature_style = 1 << 9;
const int feature_overlay = 1 << 10;
const int feature_glow = 1 << 11;
const int feature_particles = 1 << 12;
const int feature_texels = 1 << 13;
const int feature_linear = 1 << 14;  // The result is light and alpha, and not sRGB.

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

const int pixel_words = 26;
// A pixel's results are its colour, which is one word of sRGB or four of light and alpha; and then its surface, which
// is the normal, the depth, the kind of hit above the material, the instance and the motion.
const int linear_words = 4;
const int surface_words = 7;

// The work buffer has two queues, each an indirect dispatch and a length; then two counts; then the first queue's list.
const int work_edges = 0;
const int work_mirrors = 4;
const int queue_length = 3;
const int work_gave_up = 8;
const int work_rays = 9;
const int work_list = 12;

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

// The tree over the instances is stored depth first: a node's first child follows it, and `next` skips its subtree.
struct TreeNode {
    ivec3 low;
    int next;
    ivec3 high;
    int instance;  // Negative in a branch.
};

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
    VolumeRef terrain;
    VolumeRef water;  // Of size zero if there is none, like the next two.
    VolumeRef flames;
    VolumeRef overlay;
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
    int unused_0;
    int unused_1;
    int unused_2;

    LampRow lamps[most_lamps];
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
    int sample_index;   // From `whole_samples` on, only the pixels on edges take it.
    int whole_samples;  // How many every pixel takes.
    int offset_x;       // Where in the pixel, from its corner.
    int offset_y;
    int mirrored;  // Whether it works on the reflections that the camera's paths left.
    int capacity;  // Of the paths of either kind.
    int contrast;  // The step in brightness, of 255, that earns a pixel the next sample.
    int round;     // Of a kernel that runs more than once.
    MistRef mist;
    int billow;
    int ray_count;  // For cast.comp.
    int sequence;   // Which of a pixel's random choices the sample makes.
    int unused;
};

// One sample's way, which the kernels hand on to each other. Its first leg is through air alone.
struct PathRecord {
    ivec3 origin;
    int pixel;
    ivec3 direction;  // 2.30
    int air;          // The first leg's length.
    ivec3 weight;     // What water and glass leave of the light from its end.
    int depth;        // Of its end, under water; negative in air.
    ivec3 gathered;   // The light that water and glass add.
    int travelled;
    ivec3 arrival;  // Its last direction.
    int clarity;    // What the air, and the mirror that it came from, leave of all light.
    ivec3 cell;     // From here on, the hit that ends it.
    int what;
    ivec3 point;
    int instance;
    int face;
    int form;
    int parent;    // Of a reflection.
    int is_clear;  // Whether it ends in a background that is left out.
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
