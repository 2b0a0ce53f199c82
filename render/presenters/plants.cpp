#include "render/presenters/plants.hpp"

#include <algorithm>

#include "sim/space/media.hpp"
#include "sim/systems/plants/plants.hpp"

namespace retick::render {

void PlantsPresenter::present(const View& view, Scene& scene) {
    if (!scene.look.shows(Effect::debris)) return;
    constexpr int leaves_per_falling_leaf = 30;
    constexpr int falling_max = 96;
    constexpr int life_ticks_max = 600;
    // A leaf sinks at about 0.8 m/s, and in a crown's lee goes with a quarter of the wind.
    const Fixed sinking = std::max(view.world().voxels_per_tick("0.8"), Fixed::ratio(1, 256));
    const Vec3 drift = space::Media(view).air().wind() * view.world().voxels_per_tick("0.25");
    view.read(plants::trees).for_each([&](RowId id, const plants::Tree& tree) {
        const std::optional<std::uint32_t> colour = plants::falling_leaves(view, tree);
        if (!colour) return;
        const Fixed height = Fixed::whole(tree.top.z - tree.foot.z + 1) / 2;
        const Fixed life = std::min(height, sinking * life_ticks_max) / sinking;
        scene.sprays.push_back({.position = Vec3::centre_of(tree.foot) + Vec3{.z = height},
                                .spread = std::min(Fixed::whole(tree.spread) * Fixed::ratio(3, 4), height),
                                .velocity = drift - Vec3{.z = sinking},
                                .scatter = sinking / 3,
                                .size = Fixed::ratio(4, 5),
                                .colour = Rgb::of(*colour),
                                .repeats = true,
                                .count = std::clamp(tree.leaves / leaves_per_falling_leaf, 4, falling_max),
                                .life_ticks = std::clamp(life.round(), 1, life_ticks_max),
                                .age_ticks = scene.tick,
                                .seed = static_cast<std::uint32_t>(Random(id, "leaves").bits())});
    });
}

}  // namespace retick::render
