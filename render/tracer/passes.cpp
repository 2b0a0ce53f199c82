#include "render/tracer/passes.hpp"

#include <algorithm>
#include <string>

#include "render/tracer/frame_data.hpp"
#include "render/tracer/shaders.hpp"
#include "sim/engine/error.hpp"

namespace retick::render {

using namespace shader;  // NOLINT(google-build-using-namespace): nearly every line names something of theirs.

namespace {

constexpr int row_words = static_cast<int>(Gpu::row_words);
/// More than the queues that one sample and its reflection use.
constexpr int headers_per_sample = 64;

// A list is used again once the kernels that read it have run.
constexpr int list_edges = 0;
constexpr int list_mirrors = 1;
constexpr int list_instances = 2;
constexpr int list_air = 3;
constexpr int list_legs = 4;
constexpr int list_near_water = 5;
constexpr int list_water = 6;
constexpr int list_glass = 7;
constexpr int list_sky = 3;
constexpr int list_sun = 4;
constexpr int list_around = 5;
constexpr int list_lamps = 6;
constexpr int list_afar = 7;

int header_count(const Sampling& sampling) {
    return headers_per_sample * (sampling.whole_samples + 1);
}

int glow_words(const FrameData& frame) {
    return 2 * row_words * frame.glow_width * frame.glow_height;
}

}  // namespace

std::size_t FramePlan::map_scratch(int band_pixels) {
    // Planes that lay a multiple of 4 KiB apart would compete for the same lines of a cache.
    constexpr int slots_per_page = 256;
    ScratchMap& map = frame.scratch_map;
    map.slots = divide_up(band_pixels, slots_per_page) * slots_per_page + 36;
    map.glow = 0;
    map.headers = glow_words(frame);
    map.results = map.headers + header_words * header_count(sampling);
    map.lists = map.results + map.slots * std::max(linear_words + surface_words, cast_hit_words);
    map.planes = (map.lists + map.slots * list_count) / row_words;
    return Gpu::row_words * (map.planes + static_cast<std::size_t>(map.slots) * plane_count);
}

void Passes::begin_frame() const {
    const FrameData& frame = plan_->frame;
    if (frame.glow > 0) gpu_->clear(binding_scratch, frame.scratch_map.glow, glow_words(frame));
}

std::span<const std::uint32_t> Passes::draw_band(const Pass& band) {
    const FrameData& frame = plan_->frame;
    const Sampling& sampling = plan_->sampling;
    begin_band(band);
    gpu_->clear(binding_scratch, Gpu::row_words * frame.scratch_map.planes,
                Gpu::row_words * frame.scratch_map.slots * (has(feature_bounce) ? sum_planes : plane_albedo));
    for (int index = 0; index < sampling.whole_samples; ++index) {
        aim_pass(pass_, sampling, index);
        if (plan_->subframe) aim_pass(pass_, *plan_->subframe);
        take_sample(every_pixel);
    }
    if (sampling.edge_contrast != 0) {
        const int edges = new_queue(list_edges);
        for (pass_.round = 0; pass_.round < 2; ++pass_.round) run("select", 0, every_pixel, {edges});
        aim_pass(pass_, sampling, sampling.whole_samples);
        take_sample(edges);
    }
    if (const int particles = frame.streaks + frame.splashes + frame.bunch_count * bunch_size; particles > 0)
        gpu_->dispatch(kernel_of("particles", 0), bytes_of(pass_), divide_up(particles, group_size), 1);
    constexpr int resolve_reads = feature_bounce | feature_style | feature_overlay | feature_linear;
    for_each_cell(kernel_of("resolve", plan_->features & resolve_reads), pass_, frame.width, pass_.kept_rows);
    const std::size_t pixels = static_cast<std::size_t>(frame.width) * pass_.kept_rows;
    return end_band(pixels * (plan_->colour_words() + (plan_->layers ? surface_words : 0)));
}

void Passes::add_glow(std::span<std::uint32_t> words, int band_rows) const {
    const FrameData& frame = plan_->frame;
    for (const int round : {0, 1})
        for_each_cell(kernel_of("blur", 0), {.round = round}, frame.glow_width, frame.glow_height);
    for (int top = 0; top < frame.height; top += band_rows) {
        const Pass band{.first_row = top, .rows = std::min(band_rows, frame.height - top)};
        const std::size_t width = plan_->colour_words() * frame.width;
        const std::span<std::uint32_t> part = words.subspan(width * top, width * band.rows);
        gpu_->write(binding_scratch, frame.scratch_map.results, std::as_bytes(part));
        for_each_cell(kernel_of("develop", plan_->features & feature_linear), band, frame.width, band.rows);
        std::ranges::copy(gpu_->read(binding_scratch, frame.scratch_map.results, part.size()), part.begin());
    }
}

std::span<const std::uint32_t> Passes::cast(std::span<const CastRay> rays) {
    const ScratchMap& map = plan_->frame.scratch_map;
    begin_band({.rows = divide_up(static_cast<int>(rays.size()), plan_->frame.width)});
    std::vector<std::array<int, row_words>> rows(static_cast<std::size_t>(pass_.rows) * plan_->frame.width);
    for (const auto& [plane, member] :
         {std::pair(plane_leg_origin, &CastRay::origin), {plane_leg_direction, &CastRay::direction}}) {
        for (std::size_t index = 0; index < rows.size(); ++index) {
            const Int3 vector = rays[std::min(index, rays.size() - 1)].*member;
            rows[index] = {vector.x, vector.y, vector.z, 0};
        }
        gpu_->write(binding_scratch, Gpu::row_words * (map.planes + plane * map.slots), std::as_bytes(std::span(rows)));
    }
    run("cast", 0, every_pixel);
    trace(ray_leg, every_pixel, new_queue(list_near_water));
    run("wade", feature_water | feature_plain_walk, every_pixel, {new_queue(list_water), new_queue(list_glass)});
    pass_.round = 1;
    run("cast", 0, every_pixel);
    return end_band(rays.size() * cast_hit_words);
}

void Passes::begin_band(const Pass& band) {
    pass_ = band;
    pass_.whole_samples = plan_->sampling.whole_samples;
    pass_.contrast = plan_->sampling.edge_contrast;
    const std::vector<std::array<int, header_words>> empty(header_count(plan_->sampling), {0, 1, 1, 0});
    gpu_->write(binding_scratch, plan_->frame.scratch_map.headers, std::as_bytes(std::span(empty)));
    headers_used_ = 1;
    traced_.clear();
}

std::span<const std::uint32_t> Passes::end_band(std::size_t result_words) {
    const ScratchMap& map = plan_->frame.scratch_map;
    const auto ahead = static_cast<std::size_t>(map.results - map.headers);
    const std::span<const std::uint32_t> words = gpu_->read(binding_scratch, map.headers, ahead + result_words);
    stats_->samples_cut_short += words[word_gave_up];
    for (const int queue : traced_) {
        stats_->rays += queue == every_pixel ? std::int64_t{plan_->frame.width} * pass_.rows
                                             : words[header_words * (queue / list_count) + queue_length];
    }
    return words.subspan(ahead);
}

int Passes::new_queue(int list) {
    RETICK_ASSERT(headers_used_ < header_count(plan_->sampling), "a band has run out of queues");
    return headers_used_++ * list_count + list;
}

void Passes::take_sample(int source) {
    const int mirrors = new_queue(list_mirrors);
    pass_.mirrored = 0;
    light_air(follow_paths(source, mirrors));
    if (plan_->layers && pass_.sample_index == 0) run("layers", feature_linear, source);
    light_paths(source);
    if (!has(feature_water) && !plan_->has_glass) return;
    pass_.mirrored = 1;
    light_air(follow_paths(mirrors, mirrors));
    light_paths(mirrors);
}

/// Each round takes the paths that are still under way one leg further.
int Passes::follow_paths(int source, int mirrors) {
    const bool meets_water = has(feature_water) && pass_.mirrored == 0;
    const int rounds = (meets_water ? most_water_crossings : 0) + (plan_->has_glass ? 1 : 0);
    const bool from_eye = pass_.mirrored == 0 && !has(feature_enclosed);
    const int in_air = new_queue(list_air);
    if (!from_eye) run("launch", feature_enclosed, source);
    for (int round = 0, legs = source;; ++round) {
        const int near_water = new_queue(list_near_water);
        trace(round == 0 && from_eye ? ray_from_eye : ray_leg, legs, near_water, in_air);
        if (round == rounds) return from_eye ? in_air : source;
        const int at_water = new_queue(list_water);
        const int at_glass = new_queue(list_glass);
        run("wade", meets_water ? feature_water | feature_plain_walk : 0, plan_->has_glass ? legs : near_water,
            {at_water, at_glass});
        legs = new_queue(list_legs);
        if (meets_water) run("refract", feature_weather, at_water, {legs, mirrors});
        if (plan_->has_glass) run("glaze", feature_weather, at_glass, {legs, mirrors});
    }
}

void Passes::light_air(int source) {
    if (plan_->frame.flames.size.x != 0) run("flames", 0, source);
    if (pass_.sample_index == pass_.whole_samples && pass_.mirrored == 0) return;
    pass_.round = 0;
    for (const MistPass& mist : plan_->mists) {
        pass_.mist = mist.cells;
        pass_.billow = mist.billow;
        run("mist", 0, source);
        ++pass_.round;
    }
}

void Passes::light_paths(int source) {
    const bool is_whole = pass_.sample_index < pass_.whole_samples && pass_.mirrored == 0;
    const int sky = new_queue(list_sky);
    const int to_sun = new_queue(list_sun);
    const int around = new_queue(list_around);
    const int to_lamps = new_queue(list_lamps);
    const int beams = new_queue(list_afar);
    run("shade", feature_weather | feature_style, source, {sky, to_sun, around, to_lamps, beams});
    run("heavens", feature_weather, sky);
    trace(ray_to_sun, to_sun);
    if (is_whole) trace(ray_around, around);
    if (is_whole && plan_->frame.lamp_count > 0) trace(ray_to_lamp, to_lamps);
    if (is_whole && has(feature_weather)) {
        trace(ray_from_afar, beams);
        run("beams", feature_weather, beams);
    }
    if (is_whole && has(feature_bounce)) {
        const int bounced = new_queue(list_afar);
        run("bounce", 0, around, {bounced});
        trace(ray_from_afar, bounced);
    }
    run("settle", feature_bounce, source);
}

void Passes::trace(int ray, int source, int near_water, int in_air) {
    const bool is_sunward = ray == ray_from_afar || (ray == ray_to_sun && plan_->frame.sun_spread == 0);
    const int kind = ray >= ray_leg ? feature_legs : is_sunward ? feature_sunward : 0;
    const int plain = plan_->features & feature_plain_walk;
    const int near_instances = new_queue(list_instances);
    traced_.push_back(source);
    pass_.ray = ray;
    pass_.source = source;
    std::ranges::copy(Queues{near_instances, near_water, in_air}, std::begin(pass_.queues));
    dispatch(kernel_of("trace", kind | plain | (plan_->features & (feature_forms | feature_ramps))));
    if (plan_->frame.node_count == 0) return;
    pass_.source = near_instances;
    dispatch(kernel_of("instances", plain | plan_->model_features));
}

void Passes::run(std::string_view name, int reads, int source, Queues queues) {
    pass_.source = source;
    std::ranges::copy(queues, std::begin(pass_.queues));
    dispatch(kernel_of(name, plan_->features & reads));
}

void Passes::dispatch(const Kernel& kernel) const {
    if (pass_.source == every_pixel) {
        for_each_cell(kernel, pass_, plan_->frame.width, pass_.rows);
    } else {
        gpu_->dispatch_indirect(kernel, bytes_of(pass_), binding_scratch,
                                plan_->frame.scratch_map.headers + header_words * (pass_.source / list_count));
    }
}

void Passes::for_each_cell(const Kernel& kernel, const Pass& pass, int width, int height) const {
    gpu_->dispatch(kernel, bytes_of(pass), divide_up(width, tile_side), divide_up(height, tile_side));
}

Kernel Passes::kernel_of(std::string_view name, int features) const {
    const std::string file = std::string(name) + (plan_->by_texels ? ".texels.spv" : ".spv");
    const auto found = std::ranges::find(shader_files(), std::string_view(file), &EmbeddedFile::name);
    RETICK_ASSERT(found != shader_files().end(), "no such shader was embedded");
    return {found->bytes, {static_cast<std::uint32_t>(features | (plan_->features & feature_paged))}};
}

}  // namespace retick::render
