#pragma once

#include <memory>
#include <vector>

#include "render/scene/scene.hpp"
#include "sim/engine/schedule/view.hpp"

namespace retick {

/// Turns one system's fields into its part of a scene. A presenter lives as long as its scene and follows one state,
/// so it may keep cursors and models; but what it leaves in the scene must depend on the present state alone.
/// The instances, mists, lamps and sprays are empty at the start of each frame. Everything else is as the last frame
/// left it.
class Presenter {
public:
    Presenter() = default;
    Presenter(const Presenter&) = delete;
    Presenter& operator=(const Presenter&) = delete;
    virtual ~Presenter() = default;

    /// It is called even when its system is off.
    virtual void present(const View& view, Scene& scene) = 0;
};

/// A new one of each, in the order in which they run.
std::vector<std::unique_ptr<Presenter>> make_presenters();

}  // namespace retick
