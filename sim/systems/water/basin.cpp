#include "sim/systems/water/basin.hpp"

#include <numeric>

#include "sim/engine/state/draft.hpp"

namespace retick::water {
namespace {

/// Columns to spare at each end of a row. With these, rows are aligned for vectors.
constexpr int row_margin = Strip::lanes;
constexpr int strip_rows = 8;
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

/// Lays out a basin.
class Shaper {
public:
    Shaper(const View& view, Basin& basin)
        : view_(view), floor_(view.read(floor)), ceiling_(view.read(ceiling)), basin_(basin), arrays_(basin.arrays) {}

    void shape(std::span<const ChunkId> ids) {
        place_tiles(ids);
        allocate(std::transform_reduce(basin_.tiles.begin(), basin_.tiles.end(), 0, std::plus(),
                                       [&](const Basin::Tile& tile) { return count_covers(tile); }));
        for (const Basin::Tile& tile : basin_.tiles) wall_in(tile);
        for (Basin::Tile& tile : basin_.tiles) add_spans(tile);
        for (Basin::Tile& tile : basin_.tiles) add_covered_faces(tile);
        for (const Basin::Tile& tile : basin_.tiles) add_open_faces(tile);
        for (ListedFace& face : basin_.listed) {
            link(face);
            basin_.sills.push_back({face.near, face.far, face.sill});
        }
        for (Basin::Tile& tile : basin_.tiles) {
            for (std::vector<Patch>* patches : {&tile.spans, &tile.faces.front(), &tile.faces.back()})
                sort_by_layer(*patches, tile.face_layers);
        }
    }

private:
    /// Some consecutive entries of `covers` or of `listed`.
    struct Run {
        int first = 0;
        int count = 0;
    };
    /// What a column has besides the planes.
    struct Annex {
        Run covers;
        std::array<Run, 2> faces;
        /// Whether its open span has a face with a covered one.
        bool is_mouth = false;
    };

    const Layout& layout() const { return floor_.layout(); }
    ChunkId chunk_of(const Basin::Tile& tile, int layer) const { return tile.id + layer * layout().tile_of(0, 0, 1); }

    /// Calls `visit(column, cell)` with the index in the planes and in the tile.
    template <class Visit>
    void for_each_column(const Basin::Tile& tile, const Visit& visit) const {
        const Int3 size = layout().cells(tile.id).size();
        for (int y = 0; y < size.y; ++y) {
            for (int x = 0; x < size.x; ++x) visit(tile.corner + y * arrays_.stride + x, y * tile_side + x);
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
        basin_.strips.clear();
        std::size_t run = 0;
        for (const ChunkId id : ids) {
            const Int3 at = layout().origin(id) - basin_.origin;
            Basin::Tile tile{.id = id, .corner = at.y * arrays_.stride + at.x};
            tile.span_layers = span_layers_at(ceiling_, layout().origin(id));
            tile.face_layers = face_layers_in(view_, id);
            const Int3 size = layout().cells(id).size();
            if (basin_.tiles.empty() || basin_.tiles.back().corner + tile_side != tile.corner) {
                run = basin_.strips.size();
                for (int y = 0; y < size.y; y += strip_rows)
                    basin_.strips.push_back({tile.corner + y * arrays_.stride, 0, std::min(strip_rows, size.y - y)});
            }
            for (Strip& strip : std::span(basin_.strips).subspan(run))
                strip.width += divide_up(size.x, Strip::lanes) * Strip::lanes;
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
        for (std::int32_t** array : {&arrays_.bottom, &arrays_.held, &arrays_.head, &arrays_.extra, &annex_of_}) {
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
        basin_.listed.clear();
        basin_.sills.clear();
    }

    /// Makes dry wall of a tile and of the columns around it.
    void wall_in(const Basin::Tile& tile) const {
        constexpr int width = tile_side + 2;
        for (int y = -1; y <= tile_side; ++y) {
            const int first = tile.corner + y * arrays_.stride - 1;
            for (std::int32_t* array : {arrays_.bottom, arrays_.head}) std::fill_n(array + first, width, wall);
            for (std::int32_t* array : {arrays_.held, arrays_.extra, annex_of_}) std::fill_n(array + first, width, 0);
            for (std::int32_t* array : {arrays_.velocity, arrays_.next_velocity, arrays_.flux, arrays_.total}) {
                std::fill_n(array + first, width, 0);
                std::fill_n(array + arrays_.plane + first, width, 0);
            }
        }
    }

    const Annex& annex(int column) const { return annexes_[annex_of_[column]]; }
    bool has_annex_near(int column) const {
        return (annex_of_[column] | annex_of_[column + 1] | annex_of_[column + arrays_.stride]) != 0;
    }
    Annex& edit_annex(int column) {
        if (annex_of_[column] == 0) {
            annex_of_[column] = static_cast<std::int32_t>(annexes_.size());
            annexes_.emplace_back();
        }
        return annexes_[annex_of_[column]];
    }
    int span_at(int column, int layer) const {
        const Run& covers = annex(column).covers;
        return layer < covers.count ? arrays_.plane + covers.first + layer : column;
    }
    static Patch patch(int index, int cell, int layer) {
        return {index, static_cast<std::int16_t>(cell), static_cast<std::int16_t>(layer)};
    }

    void add_spans(Basin::Tile& tile) {
        const auto floors = floor_.tile(tile.id);
        const auto ceilings = ceiling_.tile(tile.id);
        for_each_column(tile, [&](int column, int cell) {
            arrays_.bottom[column] = floors[cell] * voxel_units;
            if (ceilings[cell] == sky) return;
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

    void list(const Face& face, int column, int axis, int layer) {
        const bool is_near_lower = arrays_.bottom[face.near] < arrays_.bottom[face.far];
        const std::int32_t low = arrays_.bottom[is_near_lower ? face.near : face.far];
        const int high_column = is_near_lower ? column + arrays_.step(axis) : column;
        const bool is_ledge = low + step_max < face.sill;
        bool overhangs = false;
        for (int under = 0; is_ledge && under < annex(high_column).covers.count; ++under) {
            const std::int32_t top = basin_.top(span_at(high_column, under));
            overhangs = overhangs || (low < top && top < face.sill);
        }
        basin_.listed.push_back(
            {face, column, static_cast<std::int16_t>(axis), static_cast<std::int16_t>(layer), is_ledge, overhangs});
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
                break;
            }
            const Face face{.id = 2 * arrays_.plane + static_cast<int>(basin_.listed.size()),
                            .near = near,
                            .far = far,
                            .sill = std::max(arrays_.bottom[near], arrays_.bottom[far]),
                            .lintel = std::min(basin_.top(near), basin_.top(far))};
            if (face.sill < face.lintel) {
                tile.faces[axis].push_back(patch(face.id, cell, layer));
                list(face, column, axis, layer);
                if (near == column || far == next) edit_annex(std::min(near, far)).is_mouth = true;
            }
            ++(basin_.top(near) <= basin_.top(far) ? near_layer : far_layer);
        }
        edit_annex(column).faces[axis] = {first, static_cast<int>(basin_.listed.size()) - first};
    }

    void add_covered_faces(Basin::Tile& tile) {
        if (basin_.covers.empty()) return;
        for_each_column(tile, [&](int column, int cell) {
            if (!has_annex_near(column)) return;
            for (const int axis : {0, 1}) {
                const int next = column + arrays_.step(axis);
                if (annex(column).covers.count + annex(next).covers.count > 0 && arrays_.bottom[next] != wall)
                    add_faces_between(tile, column, cell, axis);
            }
        });
    }

    void add_open_faces(const Basin::Tile& tile) {
        for_each_column(tile, [&](int column, int) {
            const std::int32_t* bottom = arrays_.bottom + column;
            const std::int32_t step =
                std::max(std::abs(*bottom - bottom[1]), std::abs(*bottom - bottom[arrays_.stride]));
            if (step <= step_max && !has_annex_near(column)) return;
            for (const int axis : {0, 1}) {
                const int next = column + arrays_.step(axis);
                const bool is_ledge = std::abs(arrays_.bottom[column] - arrays_.bottom[next]) > step_max;
                if ((is_ledge || annex(column).is_mouth || annex(next).is_mouth) && arrays_.bottom[next] != wall) {
                    list(open_face(arrays_, column, axis), column, axis,
                         annex(column).covers.count + annex(next).covers.count);
                }
            }
        });
    }

    /// Of the faces east or north of a column, the lowest that is open above a height, and that has `span` on one side
    /// unless that is 0.
    int face_at(int column, int axis, std::int32_t height, int span) const {
        const Run& run = annex(column).faces[axis];
        for (const ListedFace& face : std::span(basin_.listed).subspan(run.first, run.count)) {
            if (face.lintel > height && (span == 0 || face.near == span || face.far == span)) return face.id;
        }
        return basin_.is_covered(span) ? 0 : axis * arrays_.plane + column;
    }

    void link(ListedFace& face) const {
        const int along = arrays_.step(face.axis);
        const int other = 1 - face.axis;
        const int aside = arrays_.step(other);
        face.in_line = {face_at(face.column - along, face.axis, face.sill, face.near),
                        face_at(face.column + along, face.axis, face.sill, face.far)};
        for (const int side : {0, 1}) {
            face.beside[side] = face_at(face.column + (2 * side - 1) * aside, face.axis, face.sill, 0);
            const int column = face.column + (side - 1) * aside;
            face.across[side] = {face_at(column, other, face.sill, face.near),
                                 face_at(column + along, other, face.sill, face.far)};
        }
    }

    const View& view_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
    Basin& basin_;
    Arrays& arrays_;
    /// A plane of indices into `annexes_`, whose first is empty.
    std::int32_t* annex_of_ = nullptr;
    std::vector<Annex> annexes_{1};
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

void Basin::shape(const View& view, std::span<const ChunkId> ids) {
    Shaper(view, *this).shape(ids);
}

}  // namespace retick::water
