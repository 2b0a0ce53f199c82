#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "render/linear_image.hpp"
#include "render/renderer.hpp"
#include "sim/engine/math/decimal.hpp"

namespace retick {

/// What a film camera has that a pinhole lacks.
struct FilmSettings {
    static constexpr int aperture_max = 64;
    static constexpr int shutter_max = 16;

    Fixed aperture;  ///< The lens's diameter, in voxels. 0 keeps everything sharp.
    /// The distance ahead that is sharp, in voxels; by default that of `look_at`. It counts as at least the aperture.
    std::optional<Fixed> focus;
    Fixed shutter;       ///< How long it is open, in ticks, half before the frame's time and half after.
    bool alpha = false;  ///< Whether the sky and the backdrop are clear.
    /// Whether to keep the light itself, far beyond white, and the surfaces.
    bool high_range = false;

    friend bool operator==(const FilmSettings&, const FilmSettings&) = default;
};

/// A frame, and what else was asked of it.
struct Picture {
    Image image;
    std::vector<Layer> layers;           ///< With `RenderSettings::layers`.
    LinearImage light;                   ///< With `FilmSettings::high_range`, like the next.
    std::vector<SurfacePoint> surfaces;  ///< One for each pixel.
};

/// Films one run of a simulation at any times, whole or between ticks. A frame depends only on the states that its
/// shutter spans: at a whole tick, with default FilmSettings, it is the frame of `Renderer::render`.
///
/// Between two ticks the camera, the instances and the particles move, and all else fades from one to the other.
class Footage {
public:
    /// One tick of the run.
    struct Moment {
        View view;  ///< It need last only until the next moment is asked for.
        Camera camera;
        RenderSettings settings;
    };
    /// Whole ticks, both included.
    struct Span {
        std::int64_t first = 0;
        std::int64_t last = 0;
    };

    /// `moment_at` is asked only for ticks of `run`. While times go forward it is asked once for each, in order.
    Footage(Renderer& renderer, Span run, std::function<Moment(std::int64_t tick)> moment_at);
    Footage(const Footage&) = delete;
    Footage& operator=(const Footage&) = delete;
    ~Footage();

    /// The ticks that a frame shows. `time` is in ticks, within the run.
    Span span_of(Decimal time, const FilmSettings& film) const;
    /// Makes the scenes of these ticks, and drops all others. `take` does so too.
    void hold(Span ticks);
    /// Throws as `Renderer::render` does.
    Picture take(Decimal time, const FilmSettings& film = {});

private:
    struct Still;
    struct Exposure;

    std::int64_t nearest_tick(Decimal time) const;
    std::vector<Exposure> exposures_of(Decimal time, const FilmSettings& film) const;
    LinearImage expose(const Exposure& exposure, const FilmSettings& film);

    render::Tracer* tracer_;
    Span run_;
    std::function<Moment(std::int64_t)> moment_at_;
    std::map<std::int64_t, std::unique_ptr<Still>> stills_;
};

}  // namespace retick
