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

struct SpanGrids {
    explicit SpanGrids(const View& view)
        : floors(view.read(floor)),
          ceilings(view.read(ceiling)),
          volumes(view.read(volume)),
          pressures(view.read(pressure)),
          taken(view.read(displaced)),
          sags(view.read(sag)) {}

    Grid2<std::int16_t>::Reader floors;
    Grid2<std::int16_t>::Reader ceilings;
    Grid2<std::int32_t>::Reader volumes;
    Grid2<std::int32_t>::Reader pressures;
    Grid2<std::int32_t>::Reader taken;
    Grid2<Sag>::Reader sags;
};

/// The columns of a tile that the test reads.
enum class Read : std::uint8_t { all, west_edge, south_edge };

/// The layers of one tile. It has none beyond the world.
class TileSpans {
public:
    TileSpans(const SpanGrids& grids, Int3 corner, Read read) : grids_(&grids) {
        const Layout& layout = grids.ceilings.layout();
        for (Int3 at = corner; layout.contains(at); ++at.z) {
            const ChunkId chunk = layout.tile_of(at.x, at.y, at.z);
            if (!holds_any(grids.ceilings, chunk)) break;
            const std::int32_t* held = grids.volumes.tile(chunk).data();
            sheets_.push_back({chunk, grids.floors.tile(chunk).data(), grids.ceilings.tile(chunk).data(), held,
                               grids.pressures.tile(chunk).data(), grids.taken.tile(chunk).data()});
            if (!grids.volumes.field().is_stored(chunk)) continue;
            if (read == Read::all) note_most<tile_cells, 1>(held);
            if (read == Read::west_edge) note_most<tile_side, tile_side>(held);
            if (read == Read::south_edge) note_most<tile_side, 1>(held);
        }
    }

    int layers() const { return static_cast<int>(sheets_.size()); }
    bool is_dry() const { return !has_any(grids_->volumes) && !is_pressed(); }
    bool is_pressed() const { return has_any(grids_->pressures) || has_any(grids_->taken); }
    bool sags() const { return has_any(grids_->sags); }
    /// The most that any span holds, in one of the columns that are read or in any of them.
    std::int32_t most(int cell) const { return most_[cell]; }
    std::int32_t most() const { return most_of_all_; }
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
        ChunkId chunk;
        const std::int16_t* floors;
        const std::int16_t* ceilings;
        const std::int32_t* volumes;
        const std::int32_t* pressures;
        const std::int32_t* taken;
    };

    template <int Count, int Step>
    void note_most(const std::int32_t* __restrict held) {
        std::int32_t highest = most_of_all_;
        for (int cell = 0; cell < Count * Step; cell += Step) {
            most_[cell] = std::max(most_[cell], held[cell]);
            highest = std::max(highest, held[cell]);
        }
        most_of_all_ = highest;
    }
    template <class Reader>
    bool has_any(const Reader& grid) const {
        return std::ranges::any_of(sheets_, [&](const Sheet& sheet) { return holds_any(grid, sheet.chunk); });
    }

    const SpanGrids* grids_;
    std::vector<Sheet> sheets_;
    std::array<std::int32_t, tile_cells> most_{};
    std::int32_t most_of_all_ = 0;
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
[[gnu::flatten]] bool would_stir(const Rules& rules, const TileSpans& own, const TileSpans& east,
                                 const TileSpans& north, Int3 size) {
    const bool is_pressed = own.is_pressed();
    if (!is_pressed && std::max({own.most(), east.most(), north.most()}) < rules.film) return false;
    const auto would_stir_at = [&](int x, int y) {
        const int cell = Layout::index_in_tile(x, y);
        const auto flows_to = [&](const TileSpans& next, int next_cell) {
            return next.layers() > 0 && std::max(own.most(cell), next.most(next_cell)) >= rules.film &&
                   would_flow(rules, own, cell, next, next_cell);
        };
        const bool may_press = is_pressed || own.most(cell) > voxel_units;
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
    const std::array faces{view.read(flow_x), view.read(flow_y), view.read(velocity_x), view.read(velocity_y)};
    const auto moves_in = [&](ChunkId chunk) {
        return std::ranges::any_of(faces, [&](const auto& grid) { return holds_any(grid, chunk); });
    };
    if (moves_in(tile)) return true;
    const Layout& layout = view.read(volume).layout();
    const Box cells = layout.cells(tile);
    for (int layer = 1, layers = face_layers_in(view, tile); layer < layers; ++layer) {
        if (moves_in(tile + layer * layout.tile_of(0, 0, 1))) return true;
    }
    if (rules.gravity == 0) return false;
    const SpanGrids grids(view);
    const TileSpans own(grids, cells.low, Read::all);
    const TileSpans east(grids, cells.low + Int3{tile_side, 0, 0}, Read::west_edge);
    const TileSpans north(grids, cells.low + Int3{0, tile_side, 0}, Read::south_edge);
    if (own.sags()) return !own.is_dry() || !east.is_dry() || !north.is_dry();
    return own.layers() > 0 && would_stir(rules, own, east, north, cells.size());
}

}  // namespace retick::water
