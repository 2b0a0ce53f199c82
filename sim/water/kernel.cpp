// The rule of docs/water.md on vectors. sim/water/testing/plain_water.cpp says the same one face at a time.

#include "sim/water/kernel.hpp"

#include "sim/water/window.hpp"

// Each further target would cost build time and gain little.
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2 | HWY_NEON))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_BROKEN_EMU128 1  // makes HWY_SCALAR the fallback under every compiler
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/water/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/water/passes_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace retick::water::HWY_NAMESPACE {
namespace {

using AllFaces = std::pmr::vector<Faces*>;

/// The part of a chunk that lies in the window.
template <class Cell>
struct Patch {
    const Cell* first;
    int pitch;
};

template <class Cell>
Patch<Cell> patch_of(const Field& field, const Rims* rims, ChunkId chunk, int east, int north) {
    const int x = east < 0 ? tile_side - halo : 0;
    const int y = north < 0 ? tile_side - halo : 0;
    if constexpr (std::is_same_v<Cell, std::int32_t>) {
        if (const Rims::Entry* entry = rims->find(chunk)) {
            const Rim& rim = *entry->before;
            if (north != 0) return {&(north < 0 ? rim.north : rim.south)[x], tile_side};
            if (east != 0) return {(east < 0 ? rim.east : rim.west).data(), halo};
        }
    }
    return {cells_of<Cell>(field, chunk) + y * tile_side + x, tile_side};
}

/// Copies a layer of a field from the nine tiles into a plane.
template <class Cell>
void gather(const Field& field, const Rims* rims, const Neighbourhood& around, int layer, PlaneOf<Cell>& plane) {
    const hn::CappedTag<Cell, tile_side> wide;
    std::fill_n(&plane[all_cells.first], lanes_max, Cell{0});
    for (int north = -1; north <= 1; ++north) {
        const auto west = patch_of<Cell>(field, rims, around.chunk(-1, north, layer), -1, north);
        const auto middle = patch_of<Cell>(field, rims, around.chunk(0, north, layer), 0, north);
        const auto east = patch_of<Cell>(field, rims, around.chunk(1, north, layer), 1, north);
        Cell* row = &plane[index_of(0, north < 0 ? -halo : north * tile_side)];
        for (int y = 0; y < (north == 0 ? tile_side : halo); ++y, row += stride) {
            std::memcpy(row - halo, west.first + y * west.pitch, halo * sizeof(Cell));
            HWY_UNROLL(4)
            for (std::size_t x = 0; x < tile_side; x += hn::Lanes(wide)) {
                hn::StoreU(hn::LoadU(wide, middle.first + y * tile_side + x), wide, row + x);
            }
            std::memcpy(row + tile_side, east.first + y * east.pitch, halo * sizeof(Cell));
            std::memset(row + tile_side + halo, 0, (lanes_max - halo) * sizeof(Cell));
        }
    }
}

void gather(const Inputs& inputs, int field, const Neighbourhood& around, int layer, Plane& plane) {
    gather(*inputs.moving[field], &(*inputs.rims)[field], around, layer, plane);
}

void load_layer(const Inputs& inputs, const Neighbourhood& around, int index, Layer& layer) {
    PlaneOf<std::int16_t> floors;
    PlaneOf<std::int16_t> ceilings;
    gather(*inputs.floors, nullptr, around, index, floors);
    gather(*inputs.ceilings, nullptr, around, index, ceilings);
    gather(inputs, moving_volume, around, index, layer.volume);
    gather(inputs, moving_rise, around, index, layer.head);
    prefetch_next(inputs, moving_volume, around, index);
    find_heads(inputs.rules, floors, ceilings, layer);
    prefetch_next_spans(inputs, around, index);
}

/// Every set of faces of which any is open.
AllFaces push_faces(const Inputs& inputs, const Neighbourhood& around, std::span<const Layer> layers,
                    Scratch& scratch) {
    AllFaces all(scratch.resource());
    Faces* faces = nullptr;
    Plane before;
    const auto count = static_cast<int>(layers.size());
    for (const int axis : {moving_x, moving_y}) {
        for (int sum = 0; sum < face_layers(count); ++sum) {
            bool gathered = false;
            for (int from = std::max(0, sum - count + 1); from <= std::min(sum, count - 1); ++from) {
                const Layer& near = layers[from];
                const Layer& far = layers[sum - from];
                if (!near.any_wet && !far.any_wet) continue;
                if (faces == nullptr) faces = scratch.make<Faces>(1).data();
                if (!weigh(inputs.rules, near, far, axis_steps[axis], faces->flow)) continue;
                if (!std::exchange(gathered, true)) {
                    gather(inputs, axis, around, sum, before);
                    prefetch_next(inputs, axis, around, sum);
                }
                (near.any_full || far.any_full ? push<true> : push<false>)(near, far, axis_steps[axis], before,
                                                                           faces->flow);
                brake(inputs.rules, faces->flow);
                faces->axis = axis;
                faces->from = from;
                faces->to = sum - from;
                all.push_back(std::exchange(faces, nullptr));
            }
        }
    }
    return all;
}

/// Calls `work(leaving, arriving)` with the flows that count as out of and into a layer's spans, each indexed by span.
template <class Work>
void with_flows_of(const AllFaces& all, int layer, const Work& work) {
    std::array<Flows, 2 * spans_max> leaving;
    std::array<Flows, 2 * spans_max> arriving;
    std::size_t leaving_count = 0;
    std::size_t arriving_count = 0;
    for (Faces* faces : all) {
        if (faces->from == layer) leaving[leaving_count++] = {faces->flow.data(), 0};
        if (faces->to == layer) arriving[arriving_count++] = {faces->flow.data(), axis_steps[faces->axis]};
    }
    if (leaving_count == 2 && arriving_count == 2) {
        // The usual case, with its loops unrolled.
        work(std::array{leaving[0], leaving[1]}, std::array{arriving[0], arriving[1]});
    } else {
        work(std::span(leaving).first(leaving_count), std::span(arriving).first(arriving_count));
    }
}

void limit_flows(std::span<Layer> layers, const AllFaces& all) {
    bool limited = false;
    for (int index = 0; index < std::ssize(layers); ++index) {
        with_flows_of(all, index, [&](const auto& leaving, const auto& arriving) HWY_ATTR {
            limited = find_factors(leaving, arriving, layers[index]) || limited;
        });
    }
    if (!limited) return;
    for (Faces* faces : all) scale(layers[faces->from], layers[faces->to], *faces);
}

/// Writes a tile's new chunks in place, or lists them as changes.
class Publisher {
public:
    Publisher(const Inputs& inputs, ChunkId tile, std::vector<Change>& changes)
        : inputs_(&inputs), tile_(tile), changes_(&changes) {}

    void set(Moving field, int layer, const Plane& plane) const {
        if (const Rims::Entry* entry = (*inputs_->rims)[field].find(chunk(layer))) {
            entry->after->copy_from(&plane[index_of(0, 0)], stride);
            if (!scatter(plane, entry->cells)) changes_->push_back({field, chunk(layer), {}});
            return;
        }
        alignas(64) std::array<std::int32_t, tile_cells> cells;
        scatter(plane, cells.data());
        if (std::memcmp(cells.data(), inputs_->moving[field]->data(chunk(layer)), sizeof(cells)) == 0) return;
        changes_->push_back({field, chunk(layer), {cells.begin(), cells.end()}});
    }

    void clear(Moving field, int layer) const {
        static constexpr Plane zeros{};
        if (inputs_->moving[field]->is_stored(chunk(layer))) set(field, layer, zeros);
    }

    void keep(Moving field, int layer) const {
        if (const Rims::Entry* entry = (*inputs_->rims)[field].find(chunk(layer))) *entry->after = *entry->before;
    }

private:
    ChunkId chunk(int layer) const { return tile_ + layer * inputs_->layer_tiles; }

    /// Copies the tile's own cells out of a plane, and returns whether any is not zero.
    static bool scatter(const Plane& plane, std::int32_t* cells) {
        Vector bits = all(0);
        for (int y = 0; y < tile_side; ++y) {
            Vector row_bits = all(0);
            HWY_UNROLL(4)
            for (int x = 0; x < tile_side; x += lanes) {
                const Vector value = load(plane, index_of(x, y));
                row_bits = row_bits | value;
                hn::Store(value, tag, cells + y * tile_side + x);
            }
            bits = bits | row_bits;
        }
        return any(bits);
    }

    const Inputs* inputs_;
    ChunkId tile_;
    std::vector<Change>* changes_;
};

void publish_volumes(const Publisher& publisher, std::span<Layer> layers, const AllFaces& all, int spans) {
    for (int index = 0; index < spans; ++index) {
        if (index >= std::ssize(layers)) {
            publisher.clear(moving_rise, index);
            publisher.keep(moving_volume, index);
            continue;
        }
        Layer& layer = layers[index];
        with_flows_of(all, index, [&](const auto& leaving, const auto& arriving) HWY_ATTR {
            move_water(leaving, arriving, layer);
        });
        publisher.set(moving_rise, index, layer.head);
        publisher.set(moving_volume, index, layer.volume);
    }
}

/// Sets of faces that share a layer of the field come together, and never share a cell.
void publish_flows(const Publisher& publisher, const AllFaces& all, int spans) {
    auto next = all.begin();
    for (const Moving axis : {moving_x, moving_y}) {
        for (int sum = 0; sum < face_layers(spans); ++sum) {
            const auto belongs = [&] {
                return next != all.end() && (*next)->axis == axis && (*next)->from + (*next)->to == sum;
            };
            if (!belongs()) {
                publisher.clear(axis, sum);
                continue;
            }
            Plane& flow = (*next++)->flow;
            for (; belongs(); ++next) {
                for (int cell = tile_faces.first; cell < tile_faces.end; cell += lanes) {
                    store(load(flow, cell) | load((*next)->flow, cell), flow, cell);
                }
            }
            publisher.set(axis, sum, flow);
        }
    }
}

/// How many layers have spans; none when there is no water to move between them.
int layers_to_step(const Inputs& inputs, const Neighbourhood& around) {
    int count = 0;
    bool wet = false;
    for (; count < inputs.rules.spans && around.any_stored(*inputs.ceilings, count); ++count) {
        wet = wet || around.any_stored(*inputs.moving[moving_volume], count);
    }
    return wet ? count : 0;
}

}  // namespace

std::vector<Change> step_window(const Inputs& inputs, ChunkId tile) {
    const Neighbourhood around(inputs, tile);
    const int count = layers_to_step(inputs, around);
    Scratch scratch;
    const std::span<Layer> layers = scratch.make<Layer>(count);
    for (int index = 0; index < count; ++index) load_layer(inputs, around, index, layers[index]);

    const AllFaces all = push_faces(inputs, around, layers, scratch);
    for (int index = 0; index < count; ++index) prefetch_next(inputs, moving_rise, around, index);
    if (!all.empty()) limit_flows(layers, all);

    std::vector<Change> changes;
    const Publisher publisher(inputs, tile, changes);
    publish_volumes(publisher, all.empty() ? layers.first(0) : layers, all, inputs.rules.spans);
    publish_flows(publisher, all, inputs.rules.spans);
    return changes;
}

}  // namespace retick::water::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace retick::water {

HWY_EXPORT(step_window);

Inputs::Inputs(const View& view, const Rules& settings, const AllRims& claims)
    : rules(settings),
      rims(&claims),
      layout(view.read(volume).layout()),
      layer_tiles(layout.tiles().x * layout.tiles().y),
      floors(&view.read(floor).field()),
      ceilings(&view.read(ceiling).field()) {
    for (std::size_t index = 0; index < moving.size(); ++index)
        moving[index] = &view.read(moving_fields[index]).field();
}

std::vector<Change> step_tile(const Inputs& inputs, ChunkId tile, bool may_use_simd) {
    return (may_use_simd ? HWY_DYNAMIC_DISPATCH(step_window) : N_SCALAR::step_window)(inputs, tile);
}

}  // namespace retick::water
#endif
