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

using AllFaces = std::vector<std::unique_ptr<Faces>>;

/// Copies a layer of a field from the nine tiles into a plane.
template <class Cell>
void gather(const Field& field, const Neighbourhood& around, int layer, PlaneOf<Cell>& plane) {
    const hn::CappedTag<Cell, tile_side> wide;
    std::fill_n(&plane[all_cells.first], lanes_max, Cell{0});
    for (int north = -1; north <= 1; ++north) {
        const Cell* west = cells_of<Cell>(field, around.chunk(-1, north, layer));
        const Cell* middle = cells_of<Cell>(field, around.chunk(0, north, layer));
        const Cell* east = cells_of<Cell>(field, around.chunk(1, north, layer));
        const int end = north > 0 ? halo : tile_side;
        for (int y = north < 0 ? tile_side - halo : 0; y < end; ++y) {
            Cell* row = &plane[index_of(0, north * tile_side + y)];
            const int start = y * tile_side;
            std::memcpy(row - halo, west + start + tile_side - halo, halo * sizeof(Cell));
            HWY_UNROLL(4)
            for (std::size_t x = 0; x < tile_side; x += hn::Lanes(wide)) {
                hn::StoreU(hn::LoadU(wide, middle + start + x), wide, row + x);
            }
            std::memcpy(row + tile_side, east + start, halo * sizeof(Cell));
            std::memset(row + tile_side + halo, 0, (lanes_max - halo) * sizeof(Cell));
        }
    }
}

void load_layer(const Inputs& inputs, const Neighbourhood& around, int index, Layer& layer) {
    PlaneOf<std::int16_t> floors;
    PlaneOf<std::int16_t> ceilings;
    gather(*inputs.floors, around, index, floors);
    gather(*inputs.ceilings, around, index, ceilings);
    gather(*inputs.moving[moving_volume], around, index, layer.volume);
    gather(*inputs.moving[moving_rise], around, index, layer.head);
    find_heads(inputs.rules, floors, ceilings, layer);
}

/// Every set of faces in which something would flow.
AllFaces push_faces(const Inputs& inputs, const Neighbourhood& around, std::span<const Layer> layers) {
    AllFaces all;
    std::unique_ptr<Faces> faces;
    Plane before;
    const auto count = static_cast<int>(layers.size());
    for (const int axis : {moving_x, moving_y}) {
        for (int sum = 0; sum < face_layers(count); ++sum) {
            bool gathered = false;
            for (int from = std::max(0, sum - count + 1); from <= std::min(sum, count - 1); ++from) {
                const Layer& near = layers[from];
                const Layer& far = layers[sum - from];
                if (!near.any_wet && !far.any_wet) continue;
                if (!std::exchange(gathered, true)) gather(*inputs.moving[axis], around, sum, before);
                if (!faces) faces = std::make_unique_for_overwrite<Faces>();
                faces->axis = axis;
                faces->from = from;
                faces->to = sum - from;
                const bool flows = near.any_full || far.any_full ? push<true>(inputs.rules, near, far, before, *faces)
                                                                 : push<false>(inputs.rules, near, far, before, *faces);
                if (flows) all.push_back(std::exchange(faces, nullptr));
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
    for (const auto& faces : all) {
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
    for (const auto& faces : all) scale(layers[faces->from], layers[faces->to], *faces);
}

/// Adds the chunks of a tile that change to its outcome.
class Publisher {
public:
    Publisher(const Inputs& inputs, ChunkId tile, Outcome& outcome)
        : inputs_(&inputs), tile_(tile), outcome_(&outcome) {}

    /// `next(cell)` gives the new values from a cell of the window on.
    template <class Next>
    void set(Moving field, int layer, const Next& next) const {
        Outcome::Change& change = draft(field, layer);
        const auto* before = cells_of<std::int32_t>(*inputs_->moving[field], change.chunk);
        Vector differences = all(0);
        Vector bits = all(0);
        for (int y = 0; y < tile_side; ++y) {
            HWY_UNROLL(4)
            for (int x = 0; x < tile_side; x += lanes) {
                const Vector value = next(index_of(x, y));
                differences = differences | (value ^ hn::Load(tag, before + y * tile_side + x));
                bits = bits | value;
                hn::Store(value, tag, &change.cells[y * tile_side + x]);
            }
        }
        change.is_zero = !any(bits);
        if (any(differences)) outcome_->keep();
    }

    void clear(Moving field, int layer) const {
        if (inputs_->moving[field]->is_stored(chunk(layer))) set(field, layer, [](int) HWY_ATTR { return all(0); });
    }

private:
    ChunkId chunk(int layer) const { return tile_ + layer * inputs_->layer_tiles; }
    Outcome::Change& draft(Moving field, int layer) const {
        Outcome::Change& change = outcome_->draft();
        change.field = field;
        change.chunk = chunk(layer);
        return change;
    }

    const Inputs* inputs_;
    ChunkId tile_;
    Outcome* outcome_;
};

void publish_volumes(const Publisher& publisher, std::span<Layer> layers, const AllFaces& all, int spans) {
    for (int index = 0; index < spans; ++index) {
        if (index >= std::ssize(layers)) {
            publisher.clear(moving_rise, index);
            continue;
        }
        std::int32_t* volumes = layers[index].volume.data();
        with_flows_of(all, index, [&](const auto& leaving, const auto& arriving) HWY_ATTR {
            publisher.set(moving_rise, index, [=](int cell) HWY_ATTR {
                const Vector gain = net_inflow(leaving, arriving, cell);
                hn::Store(hn::Load(tag, volumes + cell) + gain, tag, volumes + cell);
                return gain;
            });
        });
        publisher.set(moving_volume, index, [=](int cell) HWY_ATTR { return hn::Load(tag, volumes + cell); });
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
            publisher.set(axis, sum, [&flow](int cell) HWY_ATTR { return load(flow, cell); });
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

void step_window(const Inputs& inputs, ChunkId tile, Outcome& outcome) {
    const Neighbourhood around(inputs, tile);
    const int count = layers_to_step(inputs, around);
    const auto memory = std::make_unique_for_overwrite<Layer[]>(count);
    const std::span<Layer> layers(memory.get(), count);
    for (int index = 0; index < count; ++index) load_layer(inputs, around, index, layers[index]);

    const AllFaces all = push_faces(inputs, around, layers);
    if (!all.empty()) limit_flows(layers, all);

    const Publisher publisher(inputs, tile, outcome);
    publish_volumes(publisher, all.empty() ? layers.first(0) : layers, all, inputs.rules.spans);
    publish_flows(publisher, all, inputs.rules.spans);
}

}  // namespace retick::water::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace retick::water {

HWY_EXPORT(step_window);

Inputs::Inputs(const View& view, const Rules& settings)
    : rules(settings),
      layout(view.read(volume).layout()),
      layer_tiles(layout.tiles().x * layout.tiles().y),
      floors(&view.read(floor).field()),
      ceilings(&view.read(ceiling).field()) {
    for (std::size_t index = 0; index < moving.size(); ++index)
        moving[index] = &view.read(moving_fields[index]).field();
}

void step_tile(const Inputs& inputs, ChunkId tile, bool may_use_simd, Outcome& outcome) {
    outcome.clear();
    (may_use_simd ? HWY_DYNAMIC_DISPATCH(step_window) : N_SCALAR::step_window)(inputs, tile, outcome);
}

}  // namespace retick::water
#endif
