#include "sim/systems/water/basin.hpp"

#include <numeric>

#include "sim/engine/state/draft.hpp"

namespace retick::water {
namespace {

/// Columns to spare at each end of a row. With these, rows are aligned to cache lines.
constexpr int row_margin = Strip::lanes;
constexpr std::size_t cache_line = 64;

/// Of the tile that holds a column; 0 beyond the world.
int span_layers_at(const Grid2<std::int16_t>::Reader& ceilings, Int3 at) {
    const Layout& layout = ceilings.layout();
    while (layout.contains(at) && holds_any(ceilings, layout.tile_of(at.x, at.y, at.z))) ++at.z;
    return at.z;
}

void sort_by_layer(std::vector<Patch>& patches, int layers) {
    if (patches.empty()) return;
    std::vector<int> starts(layers + 1);
    for (const Patch& patch : patches) ++starts[patch.layer + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Patch> sorted(patches.size());
    for (const Patch& patch : patches) sorted[starts[patch.layer]++] = patch;
    patches = std::move(sorted);
}

void make_wall(const Arrays& arrays, int first, int count) {
    for (std::int32_t* array : {arrays.bottom, arrays.head}) std::fill_n(array + first, count, wall);
    std::fill_n(arrays.held + first, count, 0);
    for (std::int32_t* array : {arrays.velocity, arrays.next_velocity, arrays.flux, arrays.total}) {
        std::fill_n(array + first, count, 0);
        std::fill_n(array + arrays.plane + first, count, 0);
    }
}

void copy_lowest_floors(const Grid2<std::int16_t>::Reader& grid, const Arrays& arrays, const Basin::Tile& tile) {
    const auto floors = grid.tile(tile.id);
    for (int y = 0; y < tile.size.y; ++y) {
        std::array<std::int32_t, tile_side> row;
        for (int x = 0; x < tile_side; ++x) row[x] = floors[y * tile_side + x] * voxel_units;
        std::copy_n(row.begin(), tile.size.x, arrays.bottom + tile.corner + y * arrays.stride);
    }
}

/// Makes a tile idle.
void wall_up(Basin& basin, const Basin::Tile& tile) {
    const Arrays& arrays = basin.arrays;
    for (int y = 0; y < tile_side; ++y) make_wall(arrays, tile.corner + y * arrays.stride, tile_side);
    for (const Patch& patch : tile.spans) {
        arrays.held[patch.index] = 0;
        if (basin.is_covered(patch.index)) basin.cover(patch.index).pressure = 0;
    }
    for (const std::vector<Patch>& faces : tile.faces) {
        for (const Patch& patch : faces) arrays.velocity[patch.index] = 0;
    }
}

/// Gives an idle tile its floors back. Its water is yet to be loaded.
void reopen(const View& view, const Basin& basin, Basin::Tile& tile) {
    const auto floors = view.read(floor);
    copy_lowest_floors(floors, basin.arrays, tile);
    for (const Patch& patch : tile.spans) {
        const ChunkId chunk = tile.id + patch.layer * floors.layout().tile_of(0, 0, 1);
        basin.arrays.bottom[patch.index] = floors.tile(chunk)[patch.cell] * voxel_units;
    }
    tile.face_layers = face_layers_in(view, tile.id);
    tile.is_stored = false;
}

/// Lays out a basin.
class Shaper {
public:
    Shaper(const View& view, Basin& basin)
        : view_(view), floor_(view.read(floor)), ceiling_(view.read(ceiling)), basin_(basin), arrays_(basin.arrays) {}

    void shape(std::span<const ChunkId> ids) {
        place_tiles(ids);
        allocate(std::transform_reduce(basin_.tiles.begin(), basin_.tiles.end(), 0, std::plus(),
                                       [&](const Basin::Tile& tile) { return count_covers(tile); }));
        for (const Band& band : bands_) wall_in(band);
        for (Basin::Tile& tile : basin_.tiles) add_spans(tile);
        for (Basin::Tile& tile : basin_.tiles) add_covered_faces(tile);
        basin_.covered_faces = basin_.listed.size();
        for (Basin::Tile& tile : basin_.tiles) add_open_faces(tile);
        for (Basin::Tile& tile : basin_.tiles) {
            for (std::vector<Patch>* patches : {&tile.spans, &tile.faces.front(), &tile.faces.back()})
                sort_by_layer(*patches, tile.face_layers);
        }
    }

private:
    using Annex = Basin::Annex;

    /// Tiles that follow each other from west to east.
    struct Band {
        int corner = 0;
        int width = 0;
        /// Whether the world's edge cuts none of them.
        bool is_whole = true;
    };

    const Layout& layout() const { return floor_.layout(); }
    ChunkId chunk_of(const Basin::Tile& tile, int layer) const { return tile.id + layer * layout().tile_of(0, 0, 1); }

    /// Calls `visit(column, cell)`, with the index in the planes and in the tile, where `test(column, cell)` is not 0.
    /// Few columns pass, so they are first tested in groups, which the compiler puts on vectors. A group may reach
    /// beyond the world.
    template <class Test, class Visit>
    void for_each_column(const Basin::Tile& tile, const Test& test, const Visit& visit) const {
        constexpr int group = 8;
        const Int3 size = layout().cells(tile.id).size();
        for (int y = 0; y < size.y; ++y) {
            for (int x = 0; x < size.x; x += group) {
                const int column = tile.corner + y * arrays_.stride + x;
                const int cell = y * tile_side + x;
                std::int32_t any = 0;
                for (int each = 0; each < group; ++each) any |= test(column + each, cell + each);
                for (int each = 0; any != 0 && each < std::min(group, size.x - x); ++each) {
                    if (test(column + each, cell + each) != 0) visit(column + each, cell + each);
                }
            }
        }
    }

    void place_tiles(std::span<const ChunkId> ids) {
        Int3 low = layout().origin(ids.front());
        Int3 high = low;
        for (const ChunkId id : ids) {
            low = lowest(low, layout().origin(id));
            high = highest(high, layout().origin(id));
        }
        basin_.origin = low - Int3{row_margin, 1, 0};
        arrays_.stride = high.x - low.x + tile_side + 2 * row_margin;
        arrays_.plane = arrays_.stride * (high.y - low.y + tile_side + 2);
        basin_.tiles.clear();
        basin_.idle.clear();
        for (const ChunkId id : ids) {
            const Int3 at = layout().origin(id) - basin_.origin;
            Basin::Tile tile{.id = id, .corner = at.y * arrays_.stride + at.x};
            tile.span_layers = span_layers_at(ceiling_, layout().origin(id));
            tile.face_layers = face_layers_in(view_, id);
            tile.size = layout().cells(id).size();
            if (basin_.tiles.empty() || basin_.tiles.back().corner + tile_side != tile.corner)
                bands_.push_back({.corner = tile.corner});
            bands_.back().width += tile_side;
            if (tile.size.x * tile.size.y != tile_cells) bands_.back().is_whole = false;
            basin_.tiles.push_back(std::move(tile));
        }
    }

    int count_covers(const Basin::Tile& tile) const {
        std::ptrdiff_t count = 0;
        for (int layer = 1; layer < tile.span_layers; ++layer)
            count += tile_cells - std::ranges::count(ceiling_.tile(chunk_of(tile, layer)), 0);
        return static_cast<int>(count);
    }

    void allocate(int covers) {
        // A covered span adds at most one face on each side. The odd lines keep the arrays apart in the cache.
        const auto padded = [](std::size_t size) { return (divide_up<std::size_t>(size, 16) | 1) * 16; };
        const std::size_t spans = padded(arrays_.plane + covers);
        const std::size_t faces = padded(2 * arrays_.plane + 4 * static_cast<std::size_t>(covers));
        const std::size_t size = 5 * spans + 4 * faces + cache_line;
        if (size > basin_.memory_size || 4 * size < basin_.memory_size) {
            basin_.memory = std::make_unique_for_overwrite<std::int32_t[]>(size);
            basin_.memory_size = size;
        }
        void* start = basin_.memory.get();
        std::size_t room = 2 * cache_line;
        auto* next = static_cast<std::int32_t*>(std::align(cache_line, cache_line, start, room));
        for (std::int32_t** array : {&arrays_.bottom, &arrays_.held, &arrays_.head, &arrays_.extra, &basin_.annex_of}) {
            *array = std::exchange(next, next + spans);
            (*array)[0] = 0;
            std::fill_n(*array + arrays_.plane, covers, 0);
        }
        for (std::int32_t** array : {&arrays_.velocity, &arrays_.next_velocity, &arrays_.flux, &arrays_.total}) {
            *array = std::exchange(next, next + faces);
            (*array)[0] = 0;
            std::fill_n(*array + 2 * arrays_.plane, 4 * covers, 0);
        }
        basin_.covers.clear();
        basin_.annexes.assign(1, {});
        basin_.listed.clear();
        for (FaceTable* table : basin_.tables()) {
            table->blocks.clear();
            table->notes.clear();
        }
    }

    /// Makes dry wall around a band. The columns of whole tiles are all written before they are read.
    void wall_in(const Band& band) const {
        const int width = band.width + 2;
        for (int y = -1; y <= tile_side; ++y) {
            const int first = band.corner + y * arrays_.stride - 1;
            for (std::int32_t* array : {arrays_.extra, basin_.annex_of}) std::fill_n(array + first, width, 0);
            if (y < 0 || y == tile_side || !band.is_whole) {
                make_wall(arrays_, first, width);
            } else {
                for (const int end : {first, first + width - 1}) make_wall(arrays_, end, 1);
            }
        }
    }

    const Annex& annex(int column) const { return basin_.annex(column); }
    /// Not 0 if a column, or the one to its east or north, has an annex.
    std::int32_t annexes_near(int column) const {
        const std::int32_t* index = basin_.annex_of + column;
        return index[0] | index[1] | index[arrays_.stride];
    }
    Annex& edit_annex(int column) {
        std::int32_t& index = basin_.annex_of[column];
        if (index == 0) {
            index = static_cast<std::int32_t>(basin_.annexes.size());
            basin_.annexes.emplace_back();
        }
        return basin_.annexes[index];
    }
    int span_at(int column, int layer) const {
        const Basin::Run& covers = annex(column).covers;
        return layer < covers.count ? arrays_.plane + covers.first + layer : column;
    }
    static Patch patch(int index, int cell, int layer) {
        return {index, static_cast<std::int16_t>(cell), static_cast<std::int16_t>(layer)};
    }

    void add_spans(Basin::Tile& tile) {
        copy_lowest_floors(floor_, arrays_, tile);
        const auto ceilings = ceiling_.tile(tile.id);
        const auto has_roof = [&](int, int cell) { return ceilings[cell] ^ sky; };
        for_each_column(tile, has_roof, [&](int column, int cell) {
            const auto first = static_cast<int>(basin_.covers.size());
            int layer = 0;
            for (; ceiling_.tile(chunk_of(tile, layer + 1))[cell] != 0; ++layer) {
                const int span = arrays_.plane + first + layer;
                arrays_.bottom[span] = floor_.tile(chunk_of(tile, layer))[cell] * voxel_units;
                basin_.covers.push_back({.top = ceiling_.tile(chunk_of(tile, layer))[cell] * voxel_units});
                tile.spans.push_back(patch(span, cell, layer));
            }
            arrays_.bottom[column] = floor_.tile(chunk_of(tile, layer))[cell] * voxel_units;
            tile.spans.push_back(patch(column, cell, layer));
            edit_annex(column).covers = {first, layer};
        });
    }

    void list(Basin::Tile& tile, ListedFace face) {
        const bool is_near_lower = arrays_.bottom[face.near] < arrays_.bottom[face.far];
        const std::int32_t low = arrays_.bottom[is_near_lower ? face.near : face.far];
        const int high_column = is_near_lower ? face.column + arrays_.step(face.axis) : face.column;
        face.is_ledge = low + step_max < face.sill;
        const Basin::Run under = face.is_ledge ? annex(high_column).covers : Basin::Run{};
        for (const Cover& cover : std::span(basin_.covers).subspan(under.first, under.count))
            face.overhangs = face.overhangs || (low < cover.top && cover.top < face.sill);
        tile.dry.push_back({face.near, face.far, face.sill, static_cast<int>(basin_.listed.size())});
        basin_.listed.push_back(face);
    }

    /// Goes up a pair of columns, of which one or both have a roof.
    void add_faces_between(Basin::Tile& tile, int column, int cell, int axis) {
        const int next = column + arrays_.step(axis);
        const auto first = static_cast<int>(basin_.listed.size());
        for (int near_layer = 0, far_layer = 0;;) {
            const int near = span_at(column, near_layer);
            const int far = span_at(next, far_layer);
            const int layer = near_layer + far_layer;
            if (near == column && far == next) {
                tile.faces[axis].push_back(patch(axis * arrays_.plane + column, cell, layer));
                tile.lifted[axis].push_back(static_cast<std::int16_t>(cell));
                break;
            }
            const ListedFace face{.id = 2 * arrays_.plane + static_cast<int>(basin_.listed.size()),
                                  .near = near,
                                  .far = far,
                                  .sill = std::max(arrays_.bottom[near], arrays_.bottom[far]),
                                  .lintel = std::min(basin_.top(near), basin_.top(far)),
                                  .column = column,
                                  .axis = static_cast<std::int16_t>(axis)};
            if (face.sill < face.lintel) {
                tile.faces[axis].push_back(patch(face.id, cell, layer));
                list(tile, face);
                if (near == column || far == next)
                    edit_annex(std::min(near, far)).mouths |= Annex::side_bit(axis, near == column);
            }
            ++(basin_.top(near) <= basin_.top(far) ? near_layer : far_layer);
        }
        edit_annex(column).faces[axis] = {first, static_cast<int>(basin_.listed.size()) - first};
    }

    void add_covered_faces(Basin::Tile& tile) {
        if (basin_.covers.empty()) return;
        const auto is_near_annex = [&](int column, int) { return annexes_near(column); };
        for_each_column(tile, is_near_annex, [&](int column, int cell) {
            for (const int axis : {0, 1}) {
                const int next = column + arrays_.step(axis);
                if (annex(column).covers.count + annex(next).covers.count > 0 && arrays_.bottom[next] != wall)
                    add_faces_between(tile, column, cell, axis);
            }
        });
    }

    void add_open_faces(Basin::Tile& tile) {
        const auto is_uneven = [&](int column, int) {
            const std::int32_t* bottom = arrays_.bottom + column;
            const auto is_step = [&](int along) { return std::abs(*bottom - bottom[along]) > step_max ? 1 : 0; };
            return is_step(1) | is_step(arrays_.stride) | annexes_near(column);
        };
        for_each_column(tile, is_uneven, [&](int column, int) {
            for (const int axis : {0, 1}) {
                const int next = column + arrays_.step(axis);
                const bool is_ledge = std::abs(arrays_.bottom[column] - arrays_.bottom[next]) > step_max;
                if ((is_ledge || (annex(column).mouths | annex(next).mouths) != 0) && arrays_.bottom[next] != wall) {
                    list(tile, {.id = axis * arrays_.plane + column,
                                .near = column,
                                .far = next,
                                .sill = std::max(arrays_.bottom[column], arrays_.bottom[next]),
                                .column = column,
                                .axis = static_cast<std::int16_t>(axis)});
                }
            }
        });
    }

    const View& view_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
    Basin& basin_;
    Arrays& arrays_;
    std::vector<Band> bands_;
};

}  // namespace

int face_layers_in(const View& view, ChunkId tile) {
    const auto ceilings = view.read(ceiling);
    const Int3 corner = ceilings.layout().origin(tile);
    const int own = span_layers_at(ceilings, corner);
    return own - 1 +
           std::max({own, span_layers_at(ceilings, corner + Int3{tile_side, 0, 0}),
                     span_layers_at(ceilings, corner + Int3{0, tile_side, 0})});
}

[[gnu::flatten]] void Basin::shape(const View& view, std::span<const ChunkId> ids) {
    Shaper(view, *this).shape(ids);
}

void Basin::select(const View& view, std::span<const ChunkId> ids) {
    if (std::ranges::equal(ids, tiles, {}, {}, &Tile::id)) return;
    std::vector<Tile> were_stepped = std::exchange(tiles, {});
    std::vector<Tile> were_idle = std::exchange(idle, {});
    for (Tile& tile : were_stepped) {
        const bool stays = std::ranges::binary_search(ids, tile.id);
        if (!stays) wall_up(*this, tile);
        (stays ? tiles : idle).push_back(std::move(tile));
    }
    for (Tile& tile : were_idle) {
        const bool returns = std::ranges::binary_search(ids, tile.id);
        if (returns) reopen(view, *this, tile);
        (returns ? tiles : idle).push_back(std::move(tile));
    }
    std::ranges::stable_sort(tiles, {}, &Tile::id);
    shut_faces();
}

}  // namespace retick::water
