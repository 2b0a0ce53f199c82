#include "render/presenters/collapse.hpp"

#include <algorithm>
#include <utility>

#include "render/scene/material_paint.hpp"

namespace retick::render {
namespace {

constexpr Int3 piece_size = Int3{1, 1, 1} * collapse::piece_side;
/// In turns a tick.
constexpr Fixed spin_max = Fixed::ratio(1, 150);

std::shared_ptr<Volume> volume_of(std::span<const collapse::PieceVoxel> voxels, const Materials& materials,
                                  const Scene& scene) {
    Brick brick;
    for (const collapse::PieceVoxel& voxel : voxels) {
        brick.set(place_in_brick(voxel.offset()), paint_of(materials, voxel.material, voxel.colour));
    }
    std::shared_ptr<Volume> volume = scene.make_volume(piece_size);
    volume->set_brick({}, brick);
    return volume;
}

/// Turns an instance about x and then about y. The tumbling is only for the eye: the rules keep a piece upright.
void tumble(Instance& instance, Random random, std::uint32_t age) {
    const auto angle = [&](int key) {
        return Fixed::from_raw(std::int64_t{random.with(key).between(-spin_max, spin_max).raw} * age % Fixed::unit);
    };
    const Fixed roll = angle(0);
    const Fixed pitch = angle(1);
    instance.x_axis = {cos(pitch), {}, -sin(pitch)};
    instance.y_axis = {sin(pitch) * sin(roll), cos(roll), cos(pitch) * sin(roll)};
    instance.z_axis = cross(instance.x_axis, instance.y_axis);
}

/// The crumbs that a piece sheds as it falls.
Spray chips_of(const Instance& instance, std::uint32_t colour, RowId id, std::uint32_t age) {
    return {.position = instance.position,
            .spread = Fixed::whole(2),
            .velocity = -instance.velocity / 2,
            .scatter = Fixed::ratio(1, 6),
            .size = Fixed::ratio(3, 10),
            .colour = Rgb::of(colour),
            .repeats = true,
            .count = 3,
            .life_ticks = 24,
            .age_ticks = age,
            .seed = static_cast<std::uint32_t>(id)};
}

}  // namespace

void CollapsePresenter::present(const View& view, Scene& scene) {
    std::map<RowId, Model> shown;
    const auto all_voxels = view.read(collapse::piece_voxels);
    view.read(collapse::pieces).for_each([&](RowId id, const collapse::Piece& piece) {
        const std::span<const collapse::PieceVoxel> voxels = all_voxels.get(id);
        Model& model = shown[id] = std::move(models_[id]);
        if (!model.volume || !std::ranges::equal(model.voxels, voxels)) {
            model = {{voxels.begin(), voxels.end()}, volume_of(voxels, view.shared<Materials>(), scene)};
        }
        const Vec3 middle = Vec3::corner_of(piece_size) / 2;
        Instance instance{
            .model = model.volume, .position = piece.position + middle, .pivot = middle, .velocity = piece.velocity};
        tumble(instance, view.lasting_random("collapse.tumble").with(id), piece.age);
        if (scene.look.shows(Effect::debris) && !voxels.empty()) {
            const std::uint32_t colour =
                voxels[0].colour != 0 ? voxels[0].colour : view.shared<Materials>()[voxels[0].material].colour;
            scene.sprays.push_back(chips_of(instance, colour, id, piece.age));
        }
        instance.id = id;
        scene.instances.push_back(std::move(instance));
    });
    models_ = std::move(shown);
}

}  // namespace retick::render
