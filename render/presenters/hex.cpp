#include "render/presenters/hex.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sim/engine/math/one.hpp"
#include "sim/systems/hex/hex.hpp"

namespace retick::render {
namespace {

using hex::Board;
using hex::Int2;

/// A model is a cube one cell wide.
constexpr int model_side = 32;
constexpr std::uint32_t waiting_colour = 0xffc23c;
constexpr std::uint32_t acting_colour = 0xd860ff;

/// How far a point is from the centre of a hexagon with a corner to the north, square to its sides.
int hexagon_distance(Int2 point) {
    return std::max(std::abs(point.x),
                    std::abs(point.x) / 2 + hex::scaled(std::abs(point.y), 2 * hex::half_column, hex::one));
}

/// Whether a form holds a point, given in hundredths of a cell from the middle of its base.
bool holds(hex::Form form, Int3 at) {
    const auto in_ball = [&](Int3 centre, int radius) {
        const Int3 gap = at - centre;
        return gap.x * gap.x + gap.y * gap.y + gap.z * gap.z < radius * radius;
    };
    const int across = hexagon_distance(Int2(at.x, at.y));
    switch (form) {
        case hex::Form::pad: return at.z < 12 && across < 49 - at.z / 2;
        case hex::Form::ball: return in_ball({0, 0, 44}, 47);
        case hex::Form::crystal: return across < std::min({22 + at.z / 2, 40, (100 - at.z) * 9 / 10});
        case hex::Form::flame:
            return in_ball({0, 0, 32}, 36) || (at.z > 32 && in_ball({0, 0, at.z}, (102 - at.z) * 6 / 11));
        case hex::Form::puff:
            return at.z > 8 && (in_ball({0, 4, 28}, 30) || in_ball({-28, -4, 18}, 21) || in_ball({27, -6, 19}, 23));
    }
    return false;
}

/// The scale of a model that has `voxels` to a cell.
Fixed scale_of(const Board& board, int voxels, Fixed factor) {
    return std::clamp(board.cell_width * factor / voxels, Fixed::ratio(1, 256), Fixed::whole(256));
}

/// Tiles in three shades with grooves between them, in a frame.
std::shared_ptr<Volume> make_board(const Board& board, const Scene& scene) {
    constexpr std::array<std::uint32_t, 3> shades{0xc9bb9a, 0xbfb08d, 0xb4a581};
    constexpr std::uint32_t groove_colour = 0x6a5d49;
    constexpr std::uint32_t frame_colour = 0x4b3a2c;
    constexpr int grooved_voxels_min = 8;
    const int voxels = board.voxels_per_cell();
    const int step = hex::one / voxels;
    const int groove = voxels >= grooved_voxels_min ? std::max(step / 2, hex::one / 36) : -hex::one;
    const Int3 size{board.extent.x / step, board.extent.y / step, Board::thickness};
    std::vector<Paint> paints;
    Box::of_size({size.x, size.y, 1}).for_each([&](Int3 voxel) {
        const Int2 inside = Int2(voxel.x * step + step / 2, voxel.y * step + step / 2) - Board::margin;
        if (inside.x < 0 || inside.y < 0 || inside.x >= board.period.x || inside.y >= board.period.y) {
            paints.push_back(Paint::of(frame_colour));
            return;
        }
        const Int2 point = inside - Int2(hex::half_column / 2, hex::row_height / 2);
        const int r = divide_rounded(point.y, hex::row_height);
        const Int2 near(divide_rounded(point.x - r * hex::half_column, 2 * hex::half_column), r);
        const hex::Position at = hex::recentred({point - hex::centre_of(near), near}, board.size);
        const bool in_groove = hexagon_distance(at.offset) > hex::half_column - groove;
        paints.push_back(
            Paint::of(in_groove ? groove_colour : shades[std::abs(at.cell.x + 2 * at.cell.y) % shades.size()]));
    });
    auto volume = scene.make_volume(size);
    volume->paint([&](Int3 voxel) { return paints[voxel.x * size.y + voxel.y]; });
    return volume;
}

/// Points a third of a cell apart, or more on a large spell, along the edge of its shape and from its centre.
std::vector<Int2> outline_of(const hex::Spell& spell) {
    const int spacing = std::max(hex::one / 3, spell.radius / 64);
    std::vector<Int2> points{Int2()};
    const auto add = [&](Int2 local) {
        points.push_back(hex::scaled(spell.heading, local.x, hex::one) +
                         hex::scaled(hex::turned_left(spell.heading), local.y, hex::one));
    };
    const auto add_line = [&](Int2 from, Int2 to) {
        const int count = hex::length_of(to - from) / spacing + 1;
        for (int index = 0; index < count; ++index) add(from + hex::scaled(to - from, index, count));
    };
    const auto add_arc = [&](int radius, int quarters) {
        const int count = std::max(radius, 0) * 3 / 2 / spacing * quarters + 1;
        for (int index = 0; index < count; ++index) {
            add(hex::scaled(hex::direction_at(Fixed::ratio(index * quarters, 4 * count) - Fixed::ratio(1, 8)), radius,
                            hex::one));
        }
    };
    if (spell.shape == hex::shape_beam) {
        const int side = spell.width / 2;
        const std::array corners{Int2(0, -side), Int2(spell.radius, -side), Int2(spell.radius, side), Int2(0, side)};
        for (std::size_t index = 0; index < corners.size(); ++index)
            add_line(corners[index], corners[(index + 1) % corners.size()]);
    } else if (spell.shape == hex::shape_cone) {
        const Int2 edge = hex::scaled(hex::direction_at(Fixed::ratio(1, 8)), spell.radius, hex::one);
        add_arc(spell.radius, 1);
        add_line(edge, Int2());
        add_line(Int2(), Int2(edge.x, -edge.y));
    } else {
        add_arc(spell.radius, 4);
        if (spell.shape == hex::shape_ring && spell.width < spell.radius) add_arc(spell.radius - spell.width, 4);
    }
    return points;
}

}  // namespace

const std::shared_ptr<Volume>& HexPresenter::model(const Scene& scene, hex::Form form, std::uint32_t colour) {
    std::shared_ptr<Volume>& volume = models_[{form, colour}];
    if (volume) return volume;
    volume = scene.make_volume({model_side, model_side, model_side});
    volume->paint([&](Int3 voxel) {
        const auto hundredths = [](int index) { return (200 * index + 100) / (2 * model_side); };
        const Int3 at{hundredths(voxel.x) - 50, hundredths(voxel.y) - 50, hundredths(voxel.z)};
        return holds(form, at) ? std::optional(Paint::of(colour)) : std::nullopt;
    });
    return volume;
}

void HexPresenter::present(const View& view, Scene& scene) {
    const auto& rules = view.shared<hex::Rules>();
    const Board board(view);
    if (!board_) board_ = make_board(board, scene);
    scene.instances.push_back(
        {.model = board_, .position = board.corner, .scale = scale_of(board, board.voxels_per_cell(), one)});

    const auto draw = [&](const hex::Look& look, Vec3 position, Fixed size) {
        scene.instances.push_back({.model = model(scene, look.form, look.colour),
                                   .position = position,
                                   .pivot = Vec3::corner_of({model_side / 2, model_side / 2, 0}),
                                   .scale = scale_of(board, model_side, size),
                                   .tint = Rgb::grey(one + look.glow)});
    };
    view.read(hex::objects).for_each([&](RowId id, const hex::Object& stored) {
        const hex::Object object = hex::repaired(stored, rules.size);
        draw(rules.looks[object.type], board.locate(object), hex::size_of(object, rules));
        scene.instances.back().id = id;
    });
    view.read(hex::spells).for_each([&](RowId /*id*/, const hex::Spell& spell) {
        const hex::Look bead{spell.delay_ticks > 0 ? waiting_colour : acting_colour, hex::Form::ball, one};
        for (const Int2 point : outline_of(spell)) {
            draw(bead, board.locate({spell.at.offset + point, spell.at.cell}, Fixed::ratio(1, 4)), Fixed::ratio(1, 4));
        }
    });
}

}  // namespace retick::render
