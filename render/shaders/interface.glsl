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
const int binding_count = 9;

const int group_size = 64;
const int tile_side = 8;  // A group covers a tile of pixels.

// A label is a byte: a kind, then for x, y and z the log2 of the side of an aligned block that is all of that kind.
const int kind_empty = 0;
const int kind_filled = 1;
const int kind_partial = 2;  // A water surface passes through the voxel.
const int label_limit = 256;

// A brick's content is a word: the address of its indices, above a code for their width. Its records follow them.
const int width_code_bits = 3;
const int paint_words = 1;

// A water patch is four corner heights of 16 bits, measured from its brick's floor, and then four corner slopes.
const int patch_words = 6;
const int patch_height_bits = 8;
const int patch_slope_bits = 12;

// Light is summed and toned with fewer fraction bits, and up to a limit.
const int light_bits = 12;
const int tone_entries = 4 << light_bits;

const int pixel_words = 9;
// The work buffer starts with an indirect dispatch, the length of its list, and a count of samples that gave up.
const int work_count = 3;
const int work_gave_up = 4;
const int work_list = 8;
const int most_extra_samples = 4;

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
};

struct FinishRow {
    int grain;
    int mottle;
    int glow;
    int unused;
};

struct FrameData {
    VolumeRef terrain;
    VolumeRef water;  // Of size zero if there is none.

    ivec3 eye;
    int width;
    ivec3 forward;  // A pixel looks along forward + u * right + v * up, with u and v from -1 to 1.
    int height;
    ivec3 right;
    int node_count;
    ivec3 up;
    int pixel_angle;

    ivec3 to_sun;  // 2.30
    int exposure;
    ivec3 sunlight;
    int occlusion_reach;
    ivec3 zenith;
    int unused_0;
    ivec3 horizon;
    int backdrop_fade;
    ivec3 skylight;
    int bedrock;  // A paint.
    ivec3 backdrop;
    int unused_1;

    ivec3 absorption;
    int ripple_slope;
    ivec3 scattering;
    int ripple_phase;

    FinishRow finishes[finish_count];
};

// The arguments of a dispatch. A frame is drawn in bands of rows, so that its buffers stay small.
struct Pass {
    int first_row;
    int rows;
    int sample_index;   // Of the samples that every pixel takes.
    int whole_samples;  // How many of those there are.
    ivec3 sun_offset;   // 2.30: where on the sun's disc this pass's shadow rays aim.
    int contrast;       // A step in brightness, of 255, that earns a pixel extra samples; 0 for never.
    int offset_x;       // Where in the pixel, from its corner.
    int offset_y;
    int ray_count;      // For cast.comp.
    int unused;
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
