#include "render/presenters/bodies.hpp"

#include <algorithm>
#include <utility>

#include "render/scene/material_paint.hpp"

namespace retick::render {
namespace {

constexpr std::uint32_t stress_colour = 0xff2412;
constexpr std::uint32_t crack_colour = 0x120c0a;
constexpr Fixed crack_share = Fixed::ratio(3, 5);

std::uint32_t blend(std::uint32_t from, std::uint32_t to, Fixed share) {
    std::uint32_t mixed = 0;
    for (const int shift : {0, 8, 16}) {
        const auto level = [&](std::uint32_t rgb) { return Fixed::whole(static_cast<int>(rgb >> shift & 0xff)); };
        mixed |= static_cast<std::uint32_t>(lerp(level(from), level(to), share).round()) << shift;
    }
    return mixed;
}

Paint strained_paint(const Materials& materials, const bodies::Cell& cell, const bodies::Strain& strain,
                     bool shows_stress) {
    if (strain.breaks_at == 0 && !shows_stress) return paint_of(materials, cell.material(), cell.colour);
    std::uint32_t rgb = cell.colour != 0 ? cell.colour : materials[cell.material()].colour;
    if (shows_stress) rgb = blend(rgb, stress_colour, std::clamp(strain.stress, Fixed{}, Fixed::whole(1)));
    if (strain.breaks_at != 0) rgb = blend(rgb, crack_colour, crack_share);
    return Paint::of(rgb, cell.material());
}

Instance instance_of(std::shared_ptr<Volume> volume, Vec3 pivot, const bodies::Vector& position,
                     const bodies::Rotation& rotation, bodies::Real side) {
    const bodies::Matrix axes = transposed(rotation.matrix());
    return {.model = std::move(volume),
            .position = position.fixed(),
            .pivot = pivot,
            .x_axis = axes[0].fixed(),
            .y_axis = axes[1].fixed(),
            .z_axis = axes[2].fixed(),
            .scale = side.fixed()};
}

}  // namespace

BodiesPresenter::Model BodiesPresenter::model_of(const View& view, const Scene& scene, RowId id) {
    const std::span<const bodies::Cell> cells = view.read(bodies::cell_lists).get(id);
    Box bounds;
    for (const bodies::Cell& cell : cells) bounds = bounds.joined({cell.at(), cell.at()});
    const std::span<const bodies::Strain> strains = view.read(bodies::strain_lists).get(id);
    const auto& materials = view.shared<Materials>();
    std::map<Int3, Brick> bricks;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        const Int3 at = cells[index].at() - bounds.low;
        const bodies::Strain strain = index < strains.size() ? strains[index] : bodies::Strain{};
        bricks[brick_holding(at)].set(place_in_brick(at),
                                      strained_paint(materials, cells[index], strain, scene.look.shows_stress()));
    }
    Model model{scene.make_volume(bounds.size()),
                (bodies::centre_of_mass(view, id) - bodies::Vector::of(bounds.low)).fixed()};
    for (const auto& [at, brick] : bricks) model.volume->set_brick(at, brick);
    return model;
}

void BodiesPresenter::present(const View& view, Scene& scene) {
    if (std::exchange(shows_stress_, scene.look.shows_stress()) != scene.look.shows_stress()) models_.clear();
    for (const ChunkId slot : view.read(bodies::cell_lists).field().changed_since(cells_seen_)) models_.erase(slot);
    for (const ChunkId slot : view.read(bodies::strain_lists).field().changed_since(strains_seen_)) models_.erase(slot);
    const auto table = view.read(bodies::body_table);
    table.for_each([&](RowId id, const bodies::Body& body) {
        Model& model = models_[table.slot_of(id)];
        if (!model.volume) model = model_of(view, scene, id);
        const bodies::Real side = bodies::Real::ratio(body.grade, bodies::world_grade);
        scene.instances.push_back(instance_of(model.volume, model.pivot, body.position, body.rotation, side));
        scene.instances.back().velocity = body.velocity.fixed() * bodies::substeps;
        scene.instances.back().id = id;
    });
    present_debris(view, scene);
}

void BodiesPresenter::present_debris(const View& view, Scene& scene) {
    std::map<std::uint32_t, std::shared_ptr<Volume>> used;
    view.read(bodies::debris_table).for_each([&](RowId id, const bodies::Piece& piece) {
        const Paint paint = paint_of(view.shared<Materials>(), piece.material, piece.colour);
        std::shared_ptr<Volume>& cube = cubes_[paint.word];
        if (!cube) {
            cube = scene.make_volume({1, 1, 1});
            cube->paint([&](Int3 /*at*/) { return paint; });
        }
        used[paint.word] = cube;
        scene.instances.push_back(instance_of(cube, Vec3::centre_of({}), piece.position, piece.rotation, piece.side()));
        scene.instances.back().velocity = piece.velocity.fixed() * bodies::substeps;
        scene.instances.back().id = std::uint64_t{id} << 32;  // Apart from the bodies' ids.
    });
    cubes_ = std::move(used);
}

}  // namespace retick::render
