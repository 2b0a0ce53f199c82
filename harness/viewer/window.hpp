#pragma once

#include <memory>

#include "harness/viewer/painter.hpp"

namespace retick::viewer {

class Window {
public:
    /// Throws EnvironmentError when there is no display, or this build has no SDL2.
    static std::unique_ptr<Window> open(int width, int height);

    Window() = default;
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    virtual ~Window() = default;

    /// Returns when the player closes it, with the painter at rest.
    virtual void show(Viewer& viewer, Painter& painter) = 0;
};

}  // namespace retick::viewer
