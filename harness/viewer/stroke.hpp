#pragma once

#include <optional>
#include <vector>

#include "harness/viewer/aim.hpp"

namespace retick::viewer {

/// The dabs of one drag of a brush. They lie evenly along its path, however that is cut into moves, and on the world
/// as it was when the drag began: a brush that followed the floor of its own trench would sink.
class Stroke {
public:
    Stroke(const Aim& aim, Pixel pixel) : world_(aim.shown), ray_(aim.ray_through(pixel)) {}

    // Each returns the dabs that are new, in order.
    std::vector<Hit> begin(const Tool& tool, const Aim& aim);
    std::vector<Hit> extend(const Tool& tool, const Aim& aim, Pixel pixel);
    std::vector<Hit> end(const Tool& tool, const Aim& aim);

private:
    void sample(const Tool& tool, const Aim& aim, const Ray& ray, std::vector<Hit>& dabs);
    void dab(const Tool& tool, const Aim& aim, const Hit& hit, std::vector<Hit>& dabs);

    Picker world_;
    /// Where the path has come to.
    Ray ray_;
    /// How much of it lies beyond the last sample, in pixels.
    double unsampled_ = 0;
    std::optional<Hit> last_sample_;
    Int3 last_dab_;
};

}  // namespace retick::viewer
