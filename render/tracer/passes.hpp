#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "render/gpu/gpu.hpp"
#include "render/quality.hpp"
#include "render/tracer/airborne_data.hpp"
#include "render/tracer/film_options.hpp"
#include "render/tracer/interface.hpp"

namespace retick::render {

/// What has been uploaded for a frame, which decides the kernels that it runs.
struct FramePlan {
    shader::FrameData frame{};
    int features = 0;
    Sampling sampling;
    std::vector<MistPass> mists;
    bool layers = false;
    std::optional<Subframe> subframe;

    /// Of each pixel's colour.
    std::size_t colour_words() const { return (features & shader::feature_linear) != 0 ? shader::linear_words : 1; }
};

/// Queues a frame's kernels in order.
class Passes {
public:
    Passes(Gpu& gpu, const FramePlan& plan) : gpu_(&gpu), plan_(&plan) {}

    void begin_frame() const;
    /// Leaves the colours of the band's own pixels in the results, and then their surfaces if the plan has layers.
    void draw_band(shader::Pass pass) const;
    /// Takes the colours of the whole frame.
    void add_glow(std::span<std::uint32_t> words, int band_rows) const;
    void cast(int ray_count) const;

private:
    struct Program;

    void take_sample(shader::Pass pass) const;
    void light_paths(shader::Pass pass) const;
    void empty_queue(int queue) const;
    void for_each_path(const Program& program, const shader::Pass& pass) const;
    void for_each_cell(const Program& program, const shader::Pass& pass, int width, int height) const;
    Kernel kernel_of(const Program& program) const;
    bool has(int feature) const { return (plan_->features & feature) != 0; }

    Gpu* gpu_;
    const FramePlan* plan_;
};

}  // namespace retick::render
