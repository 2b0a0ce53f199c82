#include "render/tracer/tracer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "render/tracer/frame_data.hpp"
#include "render/tracer/instance_tree.hpp"
#include "render/tracer/shaders.hpp"
#include "render/tracer/tone.hpp"
#include "sim/error.hpp"

namespace retick {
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
    return open_gpu(device, kinds);
}

Kernel kernel_named(std::string_view file, std::vector<std::uint32_t> constants = {}) {
    const auto found = std::ranges::find(shader_files(), file, &EmbeddedFile::name);
    RETICK_ASSERT(found != shader_files().end(), "no such shader was embedded");
    return {found->bytes, std::move(constants)};
}

/// Appends the colours of resolve.comp's words to an image, and returns how many rays they took.
std::int64_t append_pixels(std::span<const std::uint32_t> words, Image& image) {
    std::int64_t rays = 0;
    for (const std::uint32_t word : words) {
        for (const int shift : {0, 8, 16}) image.rgb.push_back(static_cast<std::uint8_t>(word >> shift));
        rays += word >> 24;
    }
    return rays;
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
    validate(camera);
    const Kernel sample = kernel_named("sample.spv", upload(scene, camera, options.traversal));
    const Sampling sampling = sampling_of(options.quality);
    const auto width = static_cast<std::size_t>(camera.width);
    const int band_rows = std::max(options.band_pixels / camera.width - 2 * apron_rows, 1);

    Image image{camera.width, camera.height, {}};
    image.rgb.reserve(3 * width * camera.height);
    for (int top = 0; top < camera.height; top += band_rows) {
        const int bottom = std::min(top + band_rows, camera.height);
        const int first_row = std::max(top - apron_rows, 0);
        const int rows = std::min(bottom + apron_rows, camera.height) - first_row;
        draw_band(scene, sampling, sample, {.first_row = first_row, .rows = rows}, camera.width);
        const auto words = gpu_->read(binding_results, width * (bottom - first_row));
        stats_.rays += append_pixels(words.subspan(width * (top - first_row)), image);
        stats_.samples_cut_short += gpu_->read(binding_work, work_list)[work_gave_up];
    }
    return image;
}

std::vector<CastHit> Tracer::cast(Scene& scene, std::span<const CastRay> rays, Traversal traversal) {
    if (rays.empty()) return {};
    const Kernel kernel = kernel_named("cast.spv", upload(scene, overview_camera(scene.terrain.size()), traversal));
    const Pass pass{.ray_count = static_cast<int>(rays.size())};
    const std::size_t words = rays.size() * sizeof(CastHit) / word_bytes;
    replace(binding_pixels, std::as_bytes(rays));
    gpu_->reserve(binding_results, words);
    gpu_->dispatch(kernel, bytes_of(pass), divide_up(pass.ray_count, group_size), 1);
    std::vector<CastHit> hits(rays.size());
    std::ranges::copy(std::as_bytes(gpu_->read(binding_results, words)),
                      std::as_writable_bytes(std::span(hits)).begin());
    stats_.rays = pass.ray_count;
    return hits;
}

std::vector<std::uint32_t> Tracer::upload(Scene& scene, const Camera& camera, Traversal traversal) {
    BrickStore& store = *scene.store();
    scene.terrain.settle();
    if (scene.water) scene.water->settle();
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

    const InstanceTree tree(scene.instances);
    replace(binding_nodes, std::as_bytes(std::span(tree.nodes)));
    replace(binding_instances, std::as_bytes(std::span(tree.models)));
    replace(binding_frame, bytes_of(frame_data(scene, camera, static_cast<int>(tree.nodes.size()))));
    return {tree.nodes.empty() ? 0U : 1U, traversal == Traversal::plain ? 1U : 0U};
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

void Tracer::draw_band(const Scene& scene, const Sampling& sampling, const Kernel& sample, Pass pass, int width) {
    const auto pixels = static_cast<std::size_t>(width) * pass.rows;
    gpu_->reserve(binding_pixels, pixels * pixel_words);
    gpu_->reserve(binding_work, work_list + pixels * most_extra_samples);
    gpu_->reserve(binding_results, pixels);
    gpu_->clear(binding_pixels, pixels * pixel_words);
    gpu_->write(binding_work, 0, bytes_of(std::array<std::int32_t, work_list>{0, 1, 1}));

    const auto for_each_pixel = [&](const Kernel& kernel) {
        gpu_->dispatch(kernel, bytes_of(pass), divide_up(width, tile_side), divide_up(pass.rows, tile_side));
    };
    pass.whole_samples = sampling.whole_samples;
    pass.contrast = sampling.edge_contrast;
    for (int index = 0; index < sampling.whole_samples; ++index) {
        aim_pass(pass, scene.sky, sampling, index);
        for_each_pixel(sample);
    }
    if (sampling.edge_contrast != 0) {
        for_each_pixel(kernel_named("select.spv"));
        pass.sample_index = sampling.whole_samples;
        gpu_->dispatch_indirect(sample, bytes_of(pass), binding_work);
    }
    for_each_pixel(kernel_named("resolve.spv"));
}

}  // namespace retick
