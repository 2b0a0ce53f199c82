#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "render/look.hpp"
#include "render/scene/airborne.hpp"
#include "render/scene/cover.hpp"
#include "render/scene/sky.hpp"
#include "render/scene/volume.hpp"
#include "sim/engine/math/fixed.hpp"
#include "sim/engine/math/vec3.hpp"
#include "sim/space/pose.hpp"

namespace retick::render {

/// What a surface has besides its colour. A Paint names one by its index.
struct Finish {
    /// The highest `pattern`.
    static constexpr int pattern_max = 4;

    Fixed grain = Fixed::ratio(16, 100);  ///< How far one voxel's brightness may stray, as a share.
    Fixed mottle = Fixed::ratio(8, 100);  ///< The same for patches of many voxels.
    Fixed glow;          ///< Light of its own colour that it gives off, whatever the exposure. It lights nothing else.
    Fixed sheen;         ///< How much of the sky it mirrors.
    Fixed translucency;  ///< How much of the sun behind it shows through.
    int pattern = 0;     ///< What the sandbox style draws on it: 0 none, 1 lines, 2 crosshatch, 3 dots, 4 stripes.
};

/// The plane z = 0.
struct Floor {
    Paint bedrock = Paint::of(0x6b665f);             ///< Within the world.
    Rgb backdrop = Rgb::thousandths(215, 265, 325);  ///< Around it, fading into the horizon.
};

/// How all of a scene's water is shaded.
struct WaterLook {
    Rgb absorption = Rgb::thousandths(190, 55, 38);   ///< Sigma of the Beer-Lambert law, per voxel.
    Rgb scattering = Rgb::thousandths(20, 125, 205);  ///< The share of daylight that deep water sends back.
    /// How far ripples tilt the surface, as rise over run.
    Fixed ripple_slope = Fixed::ratio(25, 1000);
    Fixed ripple_phase;  ///< In turns.
};

/// A voxel model, placed anywhere at any angle and size. Its point p is at
/// position + scale * ((p - pivot).x * x_axis + (p - pivot).y * y_axis + (p - pivot).z * z_axis).
struct Instance {
    std::shared_ptr<Volume> model;  ///< From `Scene::make_volume`.
    /// Where the pivot is in the world, in voxels.
    Vec3 position;
    /// In the model's own voxels.
    Vec3 pivot;
    Vec3 x_axis = {Fixed::whole(1), {}, {}};  ///< The three axes have length 1 and are at right angles.
    /// The model's y, as the world sees it.
    Vec3 y_axis = {{}, Fixed::whole(1), {}};
    /// The model's z, as the world sees it.
    Vec3 z_axis = {{}, {}, Fixed::whole(1)};
    Fixed scale = Fixed::whole(1);  ///< The side of one of its voxels, from 1/256 to 256.
    /// It multiplies the model's colours.
    Rgb tint = Rgb::grey(Fixed::whole(1));
    Vec3 velocity;  ///< In voxels a tick. The motion layer shows it.
    /// Any number that stays with a thing from tick to tick, such as its row's id. Frames between ticks and the id
    /// layer know it by that. A thing's parts share one, and keep their order. With 0, its place in the presenter's
    /// list serves.
    std::uint64_t id = 0;

    /// Sets its position and its axes.
    void place(const space::Pose& pose) {
        position = pose.origin;
        x_axis = pose.x;
        y_axis = pose.y;
        z_axis = pose.z;
    }
};

/// Colours that a debug view lays over whatever is seen in their cells.
struct Overlay {
    /// Null, or one voxel for each cell.
    std::shared_ptr<Volume> colours;
    /// In voxels of the world.
    Int3 cell_size = {1, 1, 1};
};

/// Everything that the tracer draws, with no word of the systems that it came from.
class Scene {
    std::shared_ptr<BrickStore> store_;

public:
    /// 128 MiB: the size of buffer that every Vulkan device offers.
    static constexpr std::size_t portable_words = std::size_t{1} << 25;

    /// An empty scene. The size is in voxels, and `most_words` bounds each heap of its store.
    explicit Scene(Int3 world_size, std::size_t most_words = portable_words)
        : store_(std::make_shared<BrickStore>(most_words)), terrain(store_, world_size) {}

    /// An empty volume, for a model or for the water. It keeps its memory for as long as anything holds it.
    std::shared_ptr<Volume> make_volume(Int3 size) const { return std::make_shared<Volume>(store_, size); }
    /// The memory of its volumes.
    const std::shared_ptr<BrickStore>& store() const { return store_; }

    /// What holds still, voxel for voxel.
    Volume terrain;
    /// Null, or of the terrain's size, with a WaterPatch as each cell's record. It may reach into solids.
    std::shared_ptr<Volume> water;

    /// Null, or voxels that glow and are partly clear. A paint's finish is its brightness, in sixteenths.
    std::shared_ptr<Volume> flames;
    /// Of the debug view, if there is one.
    Overlay overlay;
    /// Null if there is no weather.
    std::unique_ptr<CoverMap> cover;

    /// Empty at the start of each frame, like the next three.
    std::vector<Instance> instances;
    /// Smoke, vapour and the like.
    std::vector<Mist> mists;
    /// Lights other than the sun and the moon.
    std::vector<Lamp> lamps;
    /// Sparks, splashes and the like.
    std::vector<Spray> sprays;

    /// What was asked for. The renderer sets it before any presenter runs.
    Look look;
    std::int64_t tick = 0;  ///< The clock of all that moves without state.

    /// By the finish of a Paint. The presenter of the terrain fills in those of materials, by id.
    std::array<Finish, 256> finishes;
    /// A clear mid-morning, unless a presenter changes it.
    Sky sky;
    /// None by default.
    Rain rain;
    Vec3 sway;  ///< How far the wind bends foliage, in voxels: up to about a third.
    /// What lies under the world.
    Floor floor;
    /// For `water`.
    WaterLook water_look;
};

}  // namespace retick::render
