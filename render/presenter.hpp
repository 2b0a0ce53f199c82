#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "render/scene/scene.hpp"
#include "sim/engine/schedule/system.hpp"

namespace retick {

/// Turns one system's fields into its part of a scene. A presenter lives as long as its scene and follows one state,
/// so it may keep cursors and models; but what it leaves in the scene must depend on the present state alone.
/// The instances, mists, lamps and sprays are empty at the start of each frame. Everything else is as the last frame
/// left it.
class Presenter {
public:
    /// Within a presenter, a scene and what goes into it need no `render::`.
    using Scene = render::Scene;
    using Volume = render::Volume;      ///< A voxel model.
    using Paint = render::Paint;        ///< The look of a voxel.
    using Instance = render::Instance;  ///< A model in its place.
    using Mist = render::Mist;          ///< A coloured volume.
    using Lamp = render::Lamp;          ///< A light.
    using Spray = render::Spray;        ///< Particles.

    Presenter() = default;
    Presenter(const Presenter&) = delete;
    Presenter& operator=(const Presenter&) = delete;
    virtual ~Presenter() = default;

    /// Runs once for each frame, if its system is on. Frames may skip ticks, and may go back in time.
    virtual void present(const View& view, Scene& scene) = 0;
};

namespace render {

/// Presenters run from the lowest layer to the highest, and within a layer in the order of their systems' turns. Each
/// finds in the scene what those before it left. Any number may be used.
namespace layer {

/// Voxels of terrain, and the finishes of materials.
inline constexpr int ground = 0;
/// Liquids.
inline constexpr int liquid = 100;
/// Daylight and weather, which set the exposure.
inline constexpr int atmosphere = 200;
/// Flames, lamps and smoke.
inline constexpr int light = 300;
/// A debug view takes the weather, mists, lamps and sprays of lower layers away, as they would hide its colours.
inline constexpr int debug = 400;
/// Boards that lie on top of the terrain.
inline constexpr int boards = 500;
/// Things that move.
inline constexpr int things = 600;

}  // namespace layer

/// The presenters of the modules that are on. The renderer finds them through `View::find_shared`.
struct Presenters {
    /// One of them.
    struct Entry {
        /// See `render::layer`.
        int layer = layer::things;
        /// Makes one for a new scene.
        std::function<std::unique_ptr<Presenter>()> make;
    };

    /// In the order of their systems' turns.
    std::vector<Entry> entries;
};

/// For `SystemType::with`: shows the system through a class that derives from Presenter, made with no arguments.
template <class Shown>
SystemType::Part presenter(int layer = layer::things) {
    return [layer](Setup& setup) {
        setup.registry<Presenters>().entries.push_back({layer, [] { return std::make_unique<Shown>(); }});
    };
}

}  // namespace render
}  // namespace retick
