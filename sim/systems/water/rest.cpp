#include "sim/systems/water/rest.hpp"

#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/systems/water/basin.hpp"

namespace retick::water {
namespace {

/// One span as the test sees it.
struct Still {
    std::int32_t bottom = 0;
    std::int32_t top = 0;
    std::int32_t level = 0;
    std::int32_t pressure = 0;

    std::int32_t head() const { return pressure != 0 || level >= top ? top + pressure : level; }
    /// Whether it sucks, and air can get in from the next span.
    bool draws_air_from(const Still& next) const {
        const std::int32_t lintel = std::min(top, next.top);
        return pressure < 0 && next.pressure == 0 && std::max(bottom, next.level + air_gap) < lintel;
    }
};

/// The lowest spans of a row of a tile, and of the column after it.
struct Row {
    std::array<std::int32_t, tile_side + 1> bottom{};
    std::array<std::int32_t, tile_side + 1> level{};
    std::array<std::int32_t, tile_side + 1> is_covered{};
};

/// Not 0 for each column of a row that has a roof, or whose face to the east or north may flow. The compiler puts this
/// on vectors, and few columns are left for the whole test.
std::array<std::int32_t, tile_side> suspects_in(const Row& row, const Row& next, std::int32_t film) {
    std::array<std::int32_t, tile_side> suspects{};
    for (int x = 0; x < tile_side; ++x) {
        const auto may_flow = [&](std::int32_t bottom, std::int32_t level) {
            const std::int32_t depth = std::max(row.level[x], level) - std::max(row.bottom[x], bottom);
            return static_cast<std::int32_t>(std::abs(row.level[x] - level) > friction_head) &
                   static_cast<std::int32_t>(depth >= film);
        };
        suspects[x] = row.is_covered[x] | row.is_covered[x + 1] | next.is_covered[x] |
                      may_flow(row.bottom[x + 1], row.level[x + 1]) | may_flow(next.bottom[x], next.level[x]);
    }
    return suspects;
}

/// The layers of one tile. It has none beyond the world.
class TileSpans {
public:
    TileSpans(const View& view, Int3 corner) {
        const auto ceilings = view.read(ceiling);
        for (Int3 at = corner; ceilings.layout().contains(at); ++at.z) {
            const ChunkId chunk = ceilings.layout().tile_of(at.x, at.y, at.z);
            if (!holds_any(ceilings, chunk)) break;
            const auto volumes = view.read(volume);
            const auto pressures = view.read(pressure);
            sheets_.push_back({view.read(floor).tile(chunk).data(), ceilings.tile(chunk).data(),
                               volumes.tile(chunk).data(), pressures.tile(chunk).data(),
                               view.read(displaced).tile(chunk).data()});
            is_pressed_ = is_pressed_ || holds_any(pressures, chunk) || holds_any(view.read(displaced), chunk);
            sags_ = sags_ || holds_any(view.read(sag), chunk);
            if (!holds_any(volumes, chunk)) continue;
            const std::int32_t* held = sheets_.back().volumes;
            for (int cell = 0; cell < tile_cells; ++cell) most_[cell] = std::max(most_[cell], held[cell]);
            is_dry_ = false;
        }
    }

    int layers() const { return static_cast<int>(sheets_.size()); }
    bool is_dry() const { return is_dry_ && !is_pressed_; }
    bool is_pressed() const { return is_pressed_; }
    bool sags() const { return sags_; }
    /// The most that any span of a column holds.
    std::int32_t most(int cell) const { return most_[cell]; }
    /// Copies the lowest spans of `count` columns from one on.
    void copy_lowest(int cell, int count, Row& row, int first) const {
        const Sheet sheet = sheets_[0];
        for (int index = 0; index < count; ++index) {
            const std::int32_t bottom = sheet.floors[cell + index] * voxel_units + sheet.taken[cell + index];
            row.bottom[first + index] = bottom;
            row.level[first + index] = bottom + sheet.volumes[cell + index];
            row.is_covered[first + index] = sheet.ceilings[cell + index] != sky ? 1 : 0;
        }
    }
    Still at(int cell, int layer) const {
        const Sheet& sheet = sheets_[layer];
        const std::int32_t bottom = sheet.floors[cell] * voxel_units + sheet.taken[cell];
        if (sheet.ceilings[cell] == sky) return {bottom, wall, bottom + sheet.volumes[cell], 0};
        return {bottom, sheet.ceilings[cell] * voxel_units, bottom + sheet.volumes[cell], sheet.pressures[cell]};
    }

private:
    struct Sheet {
        const std::int16_t* floors;
        const std::int16_t* ceilings;
        const std::int32_t* volumes;
        const std::int32_t* pressures;
        const std::int32_t* taken;
    };

    std::vector<Sheet> sheets_;
    std::array<std::int32_t, tile_cells> most_{};
    bool is_dry_ = true;
    bool is_pressed_ = false;
    bool sags_ = false;
};

bool would_flow(const Rules& rules, const TileSpans& one, int cell, const TileSpans& other, int other_cell) {
    for (int near_layer = 0, far_layer = 0;;) {
        const Still near = one.at(cell, near_layer);
        const Still far = other.at(other_cell, far_layer);
        const std::int32_t push = near.head() - far.head();
        const std::int32_t lintel = std::min(near.top, far.top);
        const std::int32_t depth = std::min((push > 0 ? near : far).level, lintel) - std::max(near.bottom, far.bottom);
        if (std::abs(push) > friction_head && depth >= rules.film) return true;
        if (near.draws_air_from(far) || far.draws_air_from(near)) return true;
        if (lintel == wall) return false;
        ++(near.top <= far.top ? near_layer : far_layer);
    }
}

/// Whether a pressure in a column is about to change.
bool would_press(const Rules& rules, const TileSpans& spans, int cell) {
    for (int layer = 0; layer + 1 < spans.layers(); ++layer) {
        const Still span = spans.at(cell, layer);
        if (span.top == wall) break;
        const std::int32_t overfill = span.level - span.top;
        if (overfill < 0 ? span.pressure != 0 : rules.excess(overfill, span.top, span.pressure) > 0) return true;
    }
    return false;
}

/// Whether a tile of some size, which does not move, is about to.
bool would_stir(const Rules& rules, const TileSpans& own, const TileSpans& east, const TileSpans& north, Int3 size) {
    const auto would_stir_at = [&](int x, int y) {
        const int cell = Layout::index_in_tile(x, y);
        const auto flows_to = [&](const TileSpans& next, int next_cell) {
            return next.layers() > 0 && std::max(own.most(cell), next.most(next_cell)) >= rules.film &&
                   would_flow(rules, own, cell, next, next_cell);
        };
        const bool may_press = own.is_pressed() || own.most(cell) > voxel_units;
        return (may_press && would_press(rules, own, cell)) ||
               flows_to(x + 1 < size.x ? own : east, Layout::index_in_tile(x + 1, y)) ||
               flows_to(y + 1 < size.y ? own : north, Layout::index_in_tile(x, y + 1));
    };
    std::array<Row, 2> rows;
    own.copy_lowest(0, tile_side, rows[0], 0);
    for (int y = 0; y < size.y; ++y) {
        Row& row = rows[y % 2];
        Row& next = rows[1 - y % 2];
        if (east.layers() > 0) east.copy_lowest(Layout::index_in_tile(0, y), 1, row, tile_side);
        if (const TileSpans& above = y + 1 < size.y ? own : north; above.layers() > 0)
            above.copy_lowest(Layout::index_in_tile(0, y + 1), tile_side, next, 0);
        const std::array<std::int32_t, tile_side> suspects = suspects_in(row, next, rules.film);
        for (int x = 0; x < size.x; ++x) {
            if (suspects[x] != 0 && would_stir_at(x, y)) return true;
        }
    }
    return false;
}

}  // namespace

bool is_restless(const View& view, const Rules& rules, ChunkId tile) {
    const auto moves_in = [&](ChunkId chunk) {
        return std::ranges::any_of(std::array{flow_x, flow_y, velocity_x, velocity_y},
                                   [&](const auto& field) { return holds_any(view.read(field), chunk); });
    };
    if (moves_in(tile)) return true;
    const Layout& layout = view.read(volume).layout();
    const Box cells = layout.cells(tile);
    for (int layer = 1, layers = face_layers_in(view, tile); layer < layers; ++layer) {
        if (moves_in(tile + layer * layout.tile_of(0, 0, 1))) return true;
    }
    const TileSpans own(view, cells.low);
    const TileSpans east(view, cells.low + Int3{tile_side, 0, 0});
    const TileSpans north(view, cells.low + Int3{0, tile_side, 0});
    if (rules.gravity == 0 || (own.is_dry() && east.is_dry() && north.is_dry())) return false;
    if (own.sags()) return true;
    return own.layers() > 0 && would_stir(rules, own, east, north, cells.size());
}

}  // namespace retick::water
