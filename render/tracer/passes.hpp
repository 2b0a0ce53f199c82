#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "render/frame_stats.hpp"
#include "render/gpu/gpu.hpp"
#include "render/quality.hpp"
#include "render/tracer/airborne_data.hpp"
#include "render/tracer/film_options.hpp"
#include "render/tracer/interface.hpp"

namespace retick::render {

/// What has been uploaded for a frame, which decides the kernels that it runs.
struct FramePlan {
    shader::FrameData frame{};
    /// Those of forms and ramps are the terrain's, and the models have their own.
    int features = 0;
    int model_features = 0;
    bool has_glass = false;
    bool by_texels = false;
    Sampling sampling;
    std::vector<MistPass> mists;
    bool layers = false;
    std::optional<Subframe> subframe;

    /// Of each pixel's colour.
    std::size_t colour_words() const { return (features & shader::feature_linear) != 0 ? shader::linear_words : 1; }
    /// Sets the frame's map of the scratch buffer for bands of so many pixels, and returns that buffer's words.
    std::size_t map_scratch(int band_pixels);
};

/// Runs a frame's kernels in order.
class Passes {
public:
    Passes(Gpu& gpu, const FramePlan& plan, FrameStats& stats) : gpu_(&gpu), plan_(&plan), stats_(&stats) {}

    void begin_frame() const;
    /// The colours of the band's own pixels, and then their surfaces if the plan has layers. They last until the next
    /// call.
    std::span<const std::uint32_t> draw_band(const shader::Pass& band);
    /// Takes the colours of the whole frame.
    void add_glow(std::span<std::uint32_t> words, int band_rows) const;
    /// The words of a CastHit for each ray, of which there are at most as many as a band has pixels.
    std::span<const std::uint32_t> cast(std::span<const shader::CastRay> rays);

private:
    using Queues = std::array<int, 5>;

    void begin_band(const shader::Pass& band);
    std::span<const std::uint32_t> end_band(std::size_t result_words);
    int new_queue(int list);
    void take_sample(int source);
    /// Returns the pixels whose paths may go through flames or mist.
    int follow_paths(int source, int mirrors);
    void light_air(int source);
    void light_paths(int source);
    /// Legs that may meet water join the first queue, and those from the eye that may meet flames or mist the second.
    void trace(int ray, int source, int near_water = 0, int in_air = 0);
    /// Runs a kernel on a queue or on every pixel. It is compiled once for each choice of the features that it `reads`.
    void run(std::string_view name, int reads, int source, Queues queues = {});
    void dispatch(const Kernel& kernel) const;
    void for_each_cell(const Kernel& kernel, const shader::Pass& pass, int width, int height) const;
    Kernel kernel_of(std::string_view name, int features) const;
    bool has(int feature) const { return (plan_->features & feature) != 0; }

    Gpu* gpu_;
    const FramePlan* plan_;
    FrameStats* stats_;
    shader::Pass pass_{};
    int headers_used_ = 0;
    /// The queues whose rays were traced in this band, or `every_pixel`.
    std::vector<int> traced_;
};

}  // namespace retick::render
