#include "sim/systems/hex/board.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sim/space/edit.hpp"
#include "sim/space/publishing.hpp"
#include "sim/systems/hex/rules.hpp"

namespace retick::hex {
namespace {

/// In cells above the board.
constexpr std::array<Fixed, layer_count> layer_heights{Fixed{}, Fixed::ratio(1, 10), Fixed::ratio(15, 10)};

/// Lays the board on the highest terrain, of which none is above the height `from`.
void lower_board(Tick& tick, int from) {
    const auto voxels = tick.read(terrain::material);
    const Int3 size = tick.world().size;
    int height = divide_up(from, leaf_side) * leaf_side;
    for (; height > 0; height -= leaf_side) {
        bool is_borne = false;
        const Box layer{{0, 0, height - leaf_side}, {size.x - 1, size.y - 1, height - 1}};
        voxels.layout().for_each_chunk(layer, [&](ChunkId leaf) {
            if (is_borne || voxels.uniform(leaf) == air) return;
            is_borne = std::ranges::any_of(voxels.leaf(leaf), [](MaterialId id) { return id != air; });
        });
        if (is_borne) break;
    }
    tick.write(board_height).set(height);
}

void follow_terrain(Tick& tick, const terrain::Edited& edited) {
    const int height = std::clamp(tick.read(board_height), 0, tick.world().size.z);
    if (edited.bounds.high.z >= height - leaf_side) lower_board(tick, std::max(height, edited.bounds.high.z + 1));
}

space::Occupant occupant_of(const View& view, const Rules& rules, const Object& stored) {
    const Object object = repaired(stored, rules.size);
    const Board board(view);
    const Vec3 foot = board.locate(object);
    const Fixed width = std::max(board.cell_width * size_of(object, rules), space::smallest_step);
    return {.bounds = space::Aabb::standing(foot, {width, width, width}),
            .pose = {.origin = foot},
            .velocity = Vec3{{object.velocity.x}, {object.velocity.y}, {}} * board.cell_width,
            .mass_g = object.mass,
            .is_solid = false};
}

/// Only the level part of a push acts, in the plane's own metres.
void push(Tick& tick, const Rules& rules, RowId id, const space::Impulse& impulse) {
    Object& object = tick.write(objects).edit(id);
    if (object.mass <= 0) return;
    const auto after = [&](std::int32_t speed, Fixed newton_seconds) {
        return speed + (Decimal::of(newton_seconds) * grams_per_kilogram / rules.cell)
                           .scaled(one, std::int64_t{object.mass} * ticks_per_second);
    };
    std::int64_t east = after(object.velocity.x, impulse.newton_seconds.x);
    std::int64_t north = after(object.velocity.y, impulse.newton_seconds.y);
    // Halving both keeps the direction, and brings them into the range of an Int2.
    while (std::max(std::abs(east), std::abs(north)) > 4 * speed_max) {
        east /= 2;
        north /= 2;
    }
    const Int2 velocity(static_cast<std::int32_t>(east), static_cast<std::int32_t>(north));
    const int speed = length_of(velocity);
    object.velocity = speed < speed_max ? velocity : scaled(velocity, speed_max - 2, speed);
}

}  // namespace

Board::Board(const View& view)
    : size(view.shared<Rules>().size),
      period(2 * size.x * half_column, size.y * row_height),
      extent(period + margin + margin) {
    const Int3 world = view.world().size;
    const int height = std::clamp(view.read(board_height), 0, world.z + leaf_side);
    const Box place = view.shared<Rules>().board.value_or(Box{{0, 0, height}, {world.x - 1, world.y - 1, height}});
    const Int3 room = place.size();
    cell_width = std::min(Fixed::ratio(std::int64_t{room.x} * one, extent.x),
                          Fixed::ratio(std::int64_t{room.y} * one, extent.y));
    corner = Vec3::corner_of(place.low) + Vec3{(Fixed::whole(room.x) - Fixed{extent.x} * cell_width) / 2,
                                               (Fixed::whole(room.y) - Fixed{extent.y} * cell_width) / 2,
                                               {}};
}

Vec3 Board::locate(Position at, Fixed height) const {
    Int2 point = centre_of(at.cell) + at.offset;
    // Going once round along r also goes half as many cells east.
    const int laps =
        static_cast<int>(point.y >= period.y - row_height / 2) - static_cast<int>(point.y < -row_height / 2);
    point = point - centre_of(Int2(0, laps * size.y)) + Int2(half_column / 2, row_height / 2);
    point.x = (point.x % period.x + period.x) % period.x;
    point = point + margin;
    return corner + Vec3{{point.x}, {point.y}, height + Fixed{one / voxels_per_cell() * thickness}} * cell_width;
}

Vec3 Board::locate(const Object& object) const {
    return locate(object.at, layer_heights[std::clamp(object.layer, 0, layer_count - 1)]);
}

int Board::voxels_per_cell() const {
    constexpr int side_max = 1024;
    constexpr int finest = 32;
    return std::clamp(side_max / (std::max(extent.x, extent.y) / one + 1), 1, finest);
}

Fixed size_of(const Object& object, const Rules& rules) {
    const int usual = rules.types[std::clamp(object.type, 0, type_count - 1)].mass;
    const Fixed ratio = Fixed::ratio(std::min<std::int64_t>(object.mass, std::int64_t{usual} * 4), std::max(usual, 1));
    return std::max(sqrt(sqrt(ratio)), Fixed::ratio(7, 10));
}

void declare_board(Setup& setup, const Rules& rules) {
    setup.owns(board_height, "The height of the board's underside, in voxels");
    if (!rules.board) setup.on<terrain::Edited>(follow_terrain);
    // The plane is apart from the world's water and wind, and bears its own objects.
    space::publish(setup, objects,
                   {.noun = "hex object",
                    .describe = [&rules](const View& view, RowId /*id*/,
                                         const Object& object) { return occupant_of(view, rules, object); },
                    .responses = {.push = [&rules](Tick& tick, RowId id,
                                                   const space::Impulse& impulse) { push(tick, rules, id, impulse); },
                                  .feels_fluids = true,
                                  .sends_loads = true},
                    .watches = {board_height},
                    .can_be_solid = false});
}

void lay_board(Tick& tick) {
    lower_board(tick, tick.world().size.z);
}

}  // namespace retick::hex
