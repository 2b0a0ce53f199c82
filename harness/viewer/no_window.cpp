#include "harness/viewer/window.hpp"

namespace retick::viewer {

std::unique_ptr<Window> Window::open(int /*width*/, int /*height*/) {
    throw EnvironmentError(
        "this retick was built without SDL2 and Dear ImGui, so it has no window; install libsdl2-dev and libimgui-dev, "
        "and build it with -DRETICK_VIEWER=ON");
}

}  // namespace retick::viewer
