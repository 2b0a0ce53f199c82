#include "render/tracer/tracer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "render/tracer/airborne_data.hpp"
#include "render/tracer/frame_data.hpp"
#include "render/tracer/instance_tree.hpp"
#include "sim/engine/error.hpp"

namespace retick::render {
namespace {

using namespace shader;  // NOLINT(google-build-using-namespace): nearly every line names something of theirs.

/// The rows above and below a band that its pixels' filters read.
constexpr int apron_rows = 2;

static_assert(sizeof(Pass) <= Gpu::most_argument_bytes);

/// With more, the scratch buffer would outgrow the 128 MiB that every device offers.
constexpr int most_band_pixels = 200'000;

constexpr std::array<BufferKind, binding_count> tracer_bindings{BufferKind::uniform, BufferKind::viewed,
                                                                BufferKind::paged};

/// Returns the forms of the models.
std::uint64_t settle_volumes(Scene& scene) {
    scene.terrain.settle();
    for (const auto& volume : {scene.water, scene.flames, scene.overlay.colours}) {
        if (volume) volume->settle();
    }
    std::uint64_t forms = 0;
    for (const Instance& instance : scene.instances) {
        RETICK_ASSERT(&instance.model->store() == scene.store().get(), "an instance's model belongs to another scene");
        instance.model->settle();
        forms |= instance.model->forms();
    }
    return forms;
}

/// From the words that layers.comp writes.
SurfacePoint surface_point(std::span<const std::uint32_t> words, const Scene& scene) {
    constexpr std::uint32_t first_instance_id = 16;
    constexpr std::uint32_t instance_ids = (1 << 24) - first_instance_id;
    const auto fixed = [&](std::size_t index) { return Fixed{static_cast<std::int32_t>(words[index])}; };
    const std::uint32_t what = words[4] >> 8;
    return {.kind = static_cast<SurfacePoint::Kind>(what),
            .material = static_cast<std::uint8_t>(words[4]),
            .id = what == hit_instance ? first_instance_id + static_cast<std::uint32_t>(
                                                                 (scene.instances.at(words[5]).id >> 1) % instance_ids)
                                       : what,
            .depth = fixed(3),
            .normal = {fixed(0), fixed(1), fixed(2)},
            .motion_x = static_cast<std::int16_t>(words[6] >> 16),
            .motion_y = static_cast<std::int16_t>(words[6])};
}

}  // namespace

Tracer::Tracer(std::string_view device, const GpuLimits& limits) : gpu_(open_gpu(device, tracer_bindings, limits)) {}

std::size_t Tracer::most_scene_words() const {
    constexpr std::size_t addressable = std::size_t{1} << (32 - width_code_bits);
    const GpuLimits& limits = gpu_->limits();
    const std::size_t readable =
        std::max(Gpu::pages * limits.page_words, prefers_texels() ? Gpu::row_words * limits.texels : 0);
    return std::min({readable, limits.allocation_words, addressable});
}

Image Tracer::draw(Scene& scene, const Camera& camera, const TraceOptions& options) {
    const std::vector<std::uint32_t> words = trace(scene, camera, options, 0);
    Image image{camera.width, camera.height, std::vector<std::uint8_t>(3 * words.size())};
    std::uint8_t* byte = image.rgb.data();
    for (const std::uint32_t word : words) {
        for (int shift = 0; shift < 24; shift += 8) *byte++ = static_cast<std::uint8_t>(word >> shift);
    }
    if (options.layers) layers_ = layers_of(surfaces_, camera.width);
    return image;
}

LinearImage Tracer::expose(Scene& scene, const Camera& camera, const TraceOptions& options) {
    const std::vector<std::uint32_t> words = trace(scene, camera, options, feature_linear);
    LinearImage light{camera.width, camera.height, std::vector<LinearImage::Pixel>(words.size() / linear_words)};
    std::memcpy(light.pixels.data(), words.data(), words.size() * Gpu::word_bytes);
    return light;
}

std::vector<std::uint32_t> Tracer::trace(Scene& scene, const Camera& camera, const TraceOptions& options,
                                         int features) {
    validate(camera);
    const int most_rows = std::max(std::min(options.band_pixels, most_band_pixels) / camera.width - 2 * apron_rows, 1);
    const int band_rows = divide_up(camera.height, divide_up(camera.height, most_rows));
    FramePlan plan = upload(scene, camera, options, camera.width * (band_rows + 2 * apron_rows));
    plan.features |= features;
    Passes passes(*gpu_, plan, stats_);
    layers_.clear();
    surfaces_.clear();

    std::vector<std::uint32_t> words;
    passes.begin_frame();
    for (int top = 0; top < camera.height; top += band_rows) {
        const int bottom = std::min(top + band_rows, camera.height);
        const int first_row = std::max(top - apron_rows, 0);
        const auto results = passes.draw_band(
            {first_row, std::min(bottom + apron_rows, camera.height) - first_row, top - first_row, bottom - top});
        const std::size_t colours = plan.colour_words() * camera.width * (bottom - top);
        words.insert(words.end(), results.data(), results.data() + colours);
        for (std::size_t at = colours; at < results.size(); at += surface_words)
            surfaces_.push_back(surface_point(results.subspan(at, surface_words), scene));
    }
    if (plan.frame.glow > 0) passes.add_glow(words, band_rows);
    return words;
}

std::vector<CastHit> Tracer::cast(Scene& scene, std::span<const CastRay> rays, Traversal traversal) {
    constexpr std::size_t batch = 1 << 17;
    Camera camera = overview_camera(scene.terrain.size());
    camera.width = tile_side;
    camera.height = 1;
    const FramePlan plan = upload(scene, camera, {.traversal = traversal}, batch);
    Passes passes(*gpu_, plan, stats_);
    std::vector<CastHit> hits(rays.size());
    for (std::size_t first = 0; first < rays.size(); first += batch) {
        const auto words = passes.cast(rays.subspan(first, std::min(batch, rays.size() - first)));
        std::memcpy(static_cast<void*>(&hits[first]), words.data(), words.size_bytes());
    }
    return hits;
}

FramePlan Tracer::upload(Scene& scene, const Camera& camera, const TraceOptions& options, int band_pixels) {
    const std::uint64_t model_forms = settle_volumes(scene);
    FramePlan plan{.model_features = features_of_forms(model_forms, scene.look),
                   .has_glass = ((model_forms | scene.terrain.forms()) >> form_glass & 1) != 0,
                   .sampling = sampling_of(options.quality),
                   .layers = options.layers,
                   .subframe = options.film.subframe};
    if (plan.subframe) plan.sampling = {.bounce = plan.sampling.bounce};
    FrameData& frame = plan.frame = frame_data(scene, camera, options.camera_before.value_or(camera), plan.sampling);
    add_film(frame, options.film);
    plan.features = features_of(scene, frame) | (options.traversal == Traversal::plain ? feature_plain_walk : 0);

    const InstanceTree tree(scene.instances);
    const std::vector<Bunch> bunches = bunches_of(scene.sprays);
    const std::vector<LampRow> lamps = brightest_lamps(scene.lamps, camera.eye);
    LitMists mists = lit_mists(scene.mists, frame, lamps);
    plan.mists = std::move(mists.passes);
    frame.mist_count = static_cast<int>(plan.mists.size());
    frame.air_bounds = shader::bounds_of(scene.flames ? mists.bounds.joined(scene.flames->occupied()) : mists.bounds);
    frame.node_count = static_cast<int>(tree.nodes.size());
    frame.bunch_count = static_cast<int>(bunches.size());
    frame.lamp_count = static_cast<int>(lamps.size());

    const auto bytes = [](const auto& table) { return std::as_bytes(std::span(table)); };
    stats_ = {};
    frame.world_map = world_.upload(
        *gpu_, scene.store(), {bytes(tree.nodes), bytes(tree.models), bytes(mists.cells), bytes(bunches), bytes(lamps)},
        most_scene_words(), stats_);
    const std::size_t scratch_words = plan.map_scratch(band_pixels);
    gpu_->reserve(binding_scratch, scratch_words);
    gpu_->reserve(binding_frame, sizeof(frame) / Gpu::word_bytes);
    gpu_->write(binding_frame, 0, bytes_of(frame));

    const GpuLimits& limits = gpu_->limits();
    const bool needs_texels = world_.words() > Gpu::pages * limits.page_words;
    plan.by_texels = needs_texels || (options.may_use_texels && prefers_texels() &&
                                      std::max(world_.words(), scratch_words) <= Gpu::row_words * limits.texels);
    if (!plan.by_texels && world_.words() > limits.page_words) plan.features |= feature_paged;
    return plan;
}

}  // namespace retick::render
