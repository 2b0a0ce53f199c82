#include "render/tracer/passes.hpp"

#include <algorithm>
#include <array>

#include "render/tracer/frame_data.hpp"
#include "render/tracer/shaders.hpp"
#include "sim/engine/error.hpp"

namespace retick::render {

using namespace shader;  // NOLINT(google-build-using-namespace): nearly every line names something of theirs.

/// A kernel, and the features that it reads. It is compiled once for each choice of those.
struct Passes::Program {
    std::string_view file;
    int features = 0;
};

namespace {

constexpr int solids = feature_plain_walk | feature_instances | feature_foliage | feature_ramps | feature_glass;
constexpr int lights = feature_weather | feature_lamps | feature_bounce | feature_style;
constexpr int edge_samples = 2;
constexpr std::size_t path_words = sizeof(PathRecord) / sizeof(std::uint32_t);

}  // namespace

void Passes::begin_frame() const {
    if (!has(feature_glow)) return;
    const std::size_t words = std::size_t{2} * 3 * plan_->frame.glow_width * plan_->frame.glow_height;
    gpu_->reserve(binding_glow, words);
    gpu_->clear(binding_glow, words);
}

void Passes::draw_band(Pass pass) const {
    const int width = plan_->frame.width;
    const Sampling& sampling = plan_->sampling;
    pass.capacity = divide_up(width, tile_side) * divide_up(pass.rows, tile_side) * group_size;
    pass.whole_samples = sampling.whole_samples;
    pass.contrast = sampling.edge_contrast;
    const auto pixels = static_cast<std::size_t>(pass.capacity);
    gpu_->reserve(binding_pixels, pixels * pixel_words);
    gpu_->reserve(binding_paths, 2 * pixels * path_words);
    gpu_->reserve(binding_work, work_list + pixels);
    gpu_->reserve(binding_results, pixels * (linear_words + surface_words));
    gpu_->clear(binding_pixels, pixels * pixel_words);
    gpu_->clear(binding_work, work_list);

    for (int index = 0; index < sampling.whole_samples; ++index) {
        aim_pass(pass, sampling, index);
        if (plan_->subframe) aim_pass(pass, *plan_->subframe);
        take_sample(pass);
    }
    if (sampling.edge_contrast != 0) {
        empty_queue(work_edges);
        for (pass.round = 0; pass.round < 2; ++pass.round) for_each_cell({"select.spv"}, pass, width, pass.rows);
        for (int index = 0; index < edge_samples; ++index) {
            aim_pass(pass, sampling, sampling.whole_samples + index);
            take_sample(pass);
        }
    }
    if (has(feature_particles))
        gpu_->dispatch(kernel_of({"particles.spv"}), bytes_of(pass), divide_up(particle_count, group_size), 1);
    for_each_cell({"resolve.spv", lights | feature_overlay | feature_glow | feature_particles | feature_linear}, pass,
                  width, pass.kept_rows);
}

void Passes::add_glow(std::span<std::uint32_t> words, int band_rows) const {
    const FrameData& frame = plan_->frame;
    for (const int round : {0, 1}) for_each_cell({"blur.spv"}, {.round = round}, frame.glow_width, frame.glow_height);
    for (int top = 0; top < frame.height; top += band_rows) {
        const Pass band{.first_row = top, .rows = std::min(band_rows, frame.height - top)};
        const std::size_t width = plan_->colour_words() * frame.width;
        const std::span<std::uint32_t> part = words.subspan(width * top, width * band.rows);
        gpu_->write(binding_results, 0, std::as_bytes(part));
        for_each_cell({"develop.spv", feature_linear}, band, frame.width, band.rows);
        std::ranges::copy(gpu_->read(binding_results, part.size()), part.begin());
    }
}

void Passes::cast(int ray_count) const {
    gpu_->dispatch(kernel_of({"cast.spv", solids}), bytes_of(Pass{.ray_count = ray_count}),
                   divide_up(ray_count, group_size), 1);
}

void Passes::take_sample(Pass pass) const {
    empty_queue(work_mirrors);
    light_paths(pass);
    if (plan_->layers && pass.sample_index == 0) for_each_path({"layers.spv", solids | feature_linear}, pass);
    pass.mirrored = 1;
    if (has(feature_water | feature_glass)) light_paths(pass);
}

/// Each kernel dims what those after it add.
void Passes::light_paths(Pass pass) const {
    for_each_path({"follow.spv", solids | feature_water | feature_weather}, pass);
    if (plan_->frame.flames.size.x != 0) for_each_path({"flames.spv"}, pass);
    for (const MistPass& mist : plan_->mists) {
        pass.mist = mist.cells;
        pass.billow = mist.billow;
        for_each_path({"mist.spv"}, pass);
    }
    if (has(feature_weather)) for_each_path({"haze.spv", solids | feature_weather}, pass);
    for_each_path({"heavens.spv", feature_weather}, pass);
    for_each_path({"shade.spv", solids | lights}, pass);
}

void Passes::empty_queue(int queue) const {
    gpu_->write(binding_work, queue, bytes_of(std::array<std::int32_t, queue_length + 1>{0, 1, 1, 0}));
}

void Passes::for_each_path(const Program& program, const Pass& pass) const {
    if (pass.mirrored == 0 && pass.sample_index < pass.whole_samples) {
        for_each_cell(program, pass, plan_->frame.width, pass.rows);
    } else {
        gpu_->dispatch_indirect(kernel_of(program), bytes_of(pass), binding_work,
                                pass.mirrored != 0 ? work_mirrors : work_edges);
    }
}

void Passes::for_each_cell(const Program& program, const Pass& pass, int width, int height) const {
    gpu_->dispatch(kernel_of(program), bytes_of(pass), divide_up(width, tile_side), divide_up(height, tile_side));
}

Kernel Passes::kernel_of(const Program& program) const {
    const auto found = std::ranges::find(shader_files(), program.file, &EmbeddedFile::name);
    RETICK_ASSERT(found != shader_files().end(), "no such shader was embedded");
    return {found->bytes, {static_cast<std::uint32_t>(plan_->features & (program.features | feature_texels))}};
}

}  // namespace retick::render
