#include "render/tracer/tracer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "render/tracer/airborne_data.hpp"
#include "render/tracer/frame_data.hpp"
#include "render/tracer/instance_tree.hpp"
#include "render/tracer/tone.hpp"
#include "sim/engine/error.hpp"

namespace retick::render {
namespace {

using namespace shader;  // NOLINT(google-build-using-namespace): nearly every line names something of theirs.

constexpr std::size_t word_bytes = sizeof(std::uint32_t);
/// The rows above and below a band that its pixels' filters read.
constexpr int apron_rows = 2;

static_assert(sizeof(Pass) <= Gpu::most_argument_bytes);

std::unique_ptr<Gpu> open_with_bindings(std::string_view device) {
    std::array<BufferKind, binding_count> kinds{};
    kinds.fill(BufferKind::storage);
    kinds[binding_frame] = BufferKind::uniform;
    kinds[binding_shapes] = kinds[binding_contents] = BufferKind::single_texels;
    kinds[binding_nodes] = BufferKind::fourfold_texels;
    return open_gpu(device, kinds);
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

Tracer::Tracer(std::string_view device) : gpu_(open_with_bindings(device)) {
    replace(binding_tone, std::as_bytes(std::span(tone_table())));
}

std::size_t Tracer::most_scene_words() const {
    constexpr std::size_t addressable = std::size_t{1} << (32 - width_code_bits);
    return std::min(gpu_->most_buffer_words(), addressable);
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
    std::memcpy(light.pixels.data(), words.data(), words.size() * word_bytes);
    return light;
}

std::vector<std::uint32_t> Tracer::trace(Scene& scene, const Camera& camera, const TraceOptions& options,
                                         int features) {
    validate(camera);
    FramePlan plan = upload(scene, camera, options);
    plan.features |= features;
    const Passes passes(*gpu_, plan);
    layers_.clear();
    surfaces_.clear();

    const int band_rows = std::max(options.band_pixels / camera.width - 2 * apron_rows, 1);
    std::vector<std::uint32_t> words;
    passes.begin_frame();
    for (int top = 0; top < camera.height; top += band_rows) {
        const int bottom = std::min(top + band_rows, camera.height);
        const int first_row = std::max(top - apron_rows, 0);
        const Pass band{first_row, std::min(bottom + apron_rows, camera.height) - first_row, top - first_row,
                        bottom - top};
        passes.draw_band(band);
        collect_band(scene, plan, band, words);
    }
    if ((plan.features & feature_glow) != 0) passes.add_glow(words, band_rows);
    return words;
}

void Tracer::collect_band(const Scene& scene, const FramePlan& plan, const Pass& band,
                          std::vector<std::uint32_t>& words) {
    const auto pixels = static_cast<std::size_t>(plan.frame.width) * band.kept_rows;
    const std::size_t colours = pixels * plan.colour_words();
    const auto results = gpu_->read(binding_results, colours + (plan.layers ? pixels * surface_words : 0));
    words.insert(words.end(), results.data(), results.data() + colours);
    for (std::size_t at = colours; at < results.size(); at += surface_words)
        surfaces_.push_back(surface_point(results.subspan(at, surface_words), scene));
    const auto counts = gpu_->read(binding_work, work_list);
    stats_.rays += counts[work_rays];
    stats_.samples_cut_short += counts[work_gave_up];
}

std::vector<CastHit> Tracer::cast(Scene& scene, std::span<const CastRay> rays, Traversal traversal) {
    if (rays.empty()) return {};
    const FramePlan plan = upload(scene, overview_camera(scene.terrain.size()), {.traversal = traversal});
    const std::size_t words = rays.size() * sizeof(CastHit) / word_bytes;
    replace(binding_pixels, std::as_bytes(rays));
    gpu_->reserve(binding_results, words);
    Passes(*gpu_, plan).cast(static_cast<int>(rays.size()));
    std::vector<CastHit> hits(rays.size());
    std::ranges::copy(std::as_bytes(gpu_->read(binding_results, words)),
                      std::as_writable_bytes(std::span(hits)).begin());
    stats_.rays = std::ssize(rays);
    return hits;
}

FramePlan Tracer::upload(Scene& scene, const Camera& camera, const TraceOptions& options) {
    upload_volumes(scene);
    FramePlan plan{
        .sampling = sampling_of(options.quality), .layers = options.layers, .subframe = options.film.subframe};
    if (plan.subframe) plan.sampling = {.bounce = plan.sampling.bounce};
    plan.frame = frame_data(scene, camera, options.camera_before.value_or(camera), plan.sampling);
    add_film(plan.frame, options.film);
    const InstanceTree tree(scene.instances);
    const std::vector<Bunch> bunches = bunches_of(scene.sprays);
    LitMists mists = lit_mists(scene.mists, plan.frame);
    plan.mists = std::move(mists.passes);
    plan.frame.node_count = static_cast<int>(tree.nodes.size());
    plan.frame.bunch_count = static_cast<int>(bunches.size());

    plan.features = features_of(scene, plan.frame, plan.sampling);
    if (options.traversal == Traversal::plain) plan.features |= feature_plain_walk;
    if (!tree.nodes.empty()) plan.features |= feature_instances;
    if (plan.frame.bunch_count + plan.frame.streaks + plan.frame.splashes > 0) plan.features |= feature_particles;

    replace(binding_nodes, std::as_bytes(std::span(tree.nodes)));
    replace(binding_instances, std::as_bytes(std::span(tree.models)));
    gpu_->reserve(binding_sprays, sizeof(Bunch) / word_bytes);
    replace(binding_sprays, std::as_bytes(std::span(bunches)));
    replace(binding_mists, std::as_bytes(std::span(mists.cells)));
    replace(binding_frame, bytes_of(plan.frame));
    if (options.may_use_texels && gpu_->texels_fit()) plan.features |= feature_texels;
    return plan;
}

void Tracer::upload_volumes(Scene& scene) {
    BrickStore& store = *scene.store();
    scene.terrain.settle();
    for (const auto& volume : {scene.water, scene.flames, scene.overlay.colours}) {
        if (volume) volume->settle();
    }
    for (const Instance& instance : scene.instances) {
        RETICK_ASSERT(&instance.model->store() == &store, "an instance's model belongs to another scene");
        instance.model->settle();
    }

    stats_ = {.uploaded_bricks = std::exchange(store.changed_bricks, 0)};
    const bool in_step = std::exchange(uploaded_store_, {}).lock() == scene.store() && seen_uploads_ == store.uploads;
    seen_uploads_ = ++store.uploads;
    upload_heap(binding_shapes, store.shapes, in_step);
    upload_heap(binding_contents, store.contents, in_step);
    uploaded_store_ = scene.store();
}

void Tracer::upload_heap(int binding, Heap& heap, bool in_step) {
    std::vector<Heap::Range> ranges = heap.take_changes();
    const bool lost = gpu_->reserve(binding, heap.words().size());
    if (lost || !in_step) ranges = {{0, heap.words().size()}};
    for (const Heap::Range& range : ranges) {
        gpu_->write(binding, range.first, std::as_bytes(heap.words().subspan(range.first, range.count)));
        stats_.uploaded_bytes += static_cast<std::int64_t>(range.count * word_bytes);
    }
}

void Tracer::replace(int binding, std::span<const std::byte> bytes) {
    gpu_->reserve(binding, bytes.size() / word_bytes);
    gpu_->write(binding, 0, bytes);
}

}  // namespace retick::render
