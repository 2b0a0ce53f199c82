#include "render/presenters/motion.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "sim/systems/motion/motion.hpp"

namespace retick::render {
namespace {

using motion::Kind;

constexpr int cells_along_longest_side = 20;
constexpr int percent = 100;

/// A part of a figure that faces east, in hundredths of its size. The south half mirrors the north.
struct Limb {
    Box box;
    /// Nothing for the kind's own.
    std::optional<std::uint32_t> colour;
};
constexpr std::uint32_t hair = 0x4a3020;
constexpr std::uint32_t skin = 0xe0ac86;
constexpr std::array<Limb, 7> limbs{{
    {{{20, 50, 95}, {80, 80, 100}}, hair},
    {{{20, 50, 85}, {40, 80, 95}}, hair},
    {{{20, 50, 80}, {80, 80, 95}}, skin},
    {{{40, 80, 40}, {60, 100, 50}}, skin},
    {{{20, 50, 45}, {80, 100, 80}}, std::nullopt},
    {{{20, 60, 0}, {100, 80, 5}}, 0x2a2624},
    {{{20, 60, 5}, {80, 80, 45}}, 0x3c4254},
}};

std::uint32_t darker(std::uint32_t colour) {
    return colour - (colour >> 2 & 0x3f3f3f) - (colour >> 3 & 0x1f1f1f);
}

std::optional<std::uint32_t> figure_colour(const Kind& kind, Int3 place) {
    place.y = std::max(place.y, percent - place.y);
    const auto* limb = std::ranges::find_if(limbs, [&](const Limb& part) { return part.box.contains(place); });
    return limb == limbs.end() ? std::nullopt : std::optional(limb->colour.value_or(kind.colour));
}

std::optional<std::uint32_t> colour_at(const Kind& kind, Int3 cell, Int3 size) {
    const auto share = [](int at, int side) { return (2 * at + 1) * percent / (2 * side); };
    const Int3 place{share(cell.x, size.x), share(cell.y, size.y), share(cell.z, size.z)};
    const Int3 out = place * 2 - Int3{percent, percent, percent};
    const bool is_in_ball = out.x * out.x + out.y * out.y + out.z * out.z <= percent * percent;
    const auto rim = [](int from_middle) { return std::abs(from_middle) > percent * 3 / 4 ? 1 : 0; };
    switch (kind.form) {
        case motion::Form::block: return kind.colour;
        case motion::Form::crate: return rim(out.x) + rim(out.y) + rim(out.z) >= 2 ? darker(kind.colour) : kind.colour;
        case motion::Form::figure: return figure_colour(kind, place);
        case motion::Form::ball: return is_in_ball ? std::optional(kind.colour) : std::nullopt;
        case motion::Form::cloud: break;
    }
    const bool is_speck = Random(0, "cloud").at(cell).chance(Fixed::ratio(1, 12));
    return is_in_ball && is_speck ? std::optional(kind.colour) : std::nullopt;
}

/// The side of a cell of a kind's model, in voxels.
Fixed scale_of(const Kind& kind) {
    const Fixed longest = std::max({kind.size.x, kind.size.y, kind.size.z});
    return std::max(longest / cells_along_longest_side, Fixed::ratio(1, 256));
}

std::shared_ptr<Volume> make_model(const Scene& scene, const Kind& kind) {
    const Vec3 cells = kind.size / scale_of(kind);
    const Int3 size = highest({cells.x.round(), cells.y.round(), cells.z.round()}, {1, 1, 1});
    std::shared_ptr<Volume> model = scene.make_volume(size);
    model->paint([&](Int3 cell) {
        const std::optional<std::uint32_t> colour = colour_at(kind, cell, size);
        return colour ? std::optional(Paint::of(*colour)) : std::nullopt;
    });
    return model;
}

}  // namespace

void MotionPresenter::present(const View& view, Scene& scene) {
    const auto& kinds = view.shared<motion::Kinds>();
    const auto each_tick = [&](Fixed speed) { return view.world().voxels_per_tick(Decimal::of(speed)); };
    view.read(motion::entities).for_each([&](RowId id, const motion::Entity& entity) {
        const Kind& kind = kinds[entity.kind];
        std::shared_ptr<Volume>& model = models_[kind.id];
        if (!model) model = make_model(scene, kind);
        Instance instance{
            .model = model,
            .position = entity.position,
            .pivot = {Fixed::ratio(model->size().x, 2), Fixed::ratio(model->size().y, 2), {}},
            .scale = scale_of(kind),
            .velocity = {each_tick(entity.velocity.x), each_tick(entity.velocity.y), each_tick(entity.velocity.z)}};
        if (kind.form == motion::Form::figure) {
            instance.x_axis = entity.facing;
            instance.y_axis = cross(instance.z_axis, entity.facing);
        }
        instance.id = id;
        scene.instances.push_back(std::move(instance));
    });
}

}  // namespace retick::render
