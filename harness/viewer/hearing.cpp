#include "harness/viewer/hearing.hpp"

#include "harness/viewer/geometry.hpp"

namespace retick::viewer {

void Hearing::listen(Simulation& simulation, const Camera& camera, double speed) {
    if (!is_wanted) return forget();
    if (!ear_) ear_.emplace(simulation);
    const sound::Heard heard = ear_->listen(camera);
    jolt_ = std::max(jolt_, double_of(Decimal::of(heard.jolt())));
    if (!is_muted) synthesiser_.play(heard, std::llround(sound::samples_per_tick / speed), samples_);
}

}  // namespace retick::viewer
