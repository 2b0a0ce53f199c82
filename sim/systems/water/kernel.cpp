// The rule of docs/water.md on vectors. sim/systems/water/testing/plain_water.cpp says the same one face at a time.

#include "sim/systems/water/kernel.hpp"

#include "sim/systems/water/publisher.hpp"
#include "sim/systems/water/rows.hpp"

// Each further target would cost build time and gain little.
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2 | HWY_NEON))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_BROKEN_EMU128 1  // makes HWY_SCALAR the fallback under every compiler
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/systems/water/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/systems/water/open_inl.hpp"
#include "sim/systems/water/passes_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace retick::water::HWY_NAMESPACE {
namespace {

using AllFaces = std::pmr::vector<Faces*>;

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
                (near.any_full || far.any_full ? push<true> : push<false>)(inputs.rules, near, far, axis_steps[axis],
                                                                           before, faces->flow);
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
    VectorFlags limited{};
    bool any_limited = false;
    for (int index = 0; index < std::ssize(layers); ++index) {
        with_flows_of(all, index, [&](const auto& leaving, const auto& arriving) HWY_ATTR {
            any_limited = find_factors(leaving, arriving, layers[index], limited) || any_limited;
        });
    }
    if (!any_limited) return;
    for (Faces* faces : all) scale(layers[faces->from], layers[faces->to], limited, *faces);
}

/// Copies the tile's own cells out of a plane.
void publish(const Publisher& publisher, Moving field, int layer, const Plane& plane) {
    alignas(64) Publisher::Cells spare;
    std::int32_t* cells = publisher.destination(field, layer, spare);
    for (int y = 0; y < tile_side; ++y) {
        HWY_UNROLL(4)
        for (int x = 0; x < tile_side; x += lanes)
            hn::Store(load(plane, index_of(x, y)), tag, cells + y * tile_side + x);
    }
    publisher.finish(field, layer, cells);
}

void publish_volumes(const Publisher& publisher, std::span<Layer> layers, const AllFaces& all) {
    for (int index = 0; index < std::ssize(layers); ++index) {
        Layer& layer = layers[index];
        with_flows_of(all, index, [&](const auto& leaving, const auto& arriving) HWY_ATTR {
            move_water(leaving, arriving, layer);
        });
        publish(publisher, moving_rise, index, layer.head);
        publish(publisher, moving_volume, index, layer.volume);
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
            publish(publisher, axis, sum, flow);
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

/// The whole rule, for any spans. The layers from `wet` up hold only films, and are left out while no water reaches
/// them.
HWY_NOINLINE void step_layers(const Inputs& inputs, const Neighbourhood& around, const Bed& bed, int wet, int spanned,
                              const Publisher& publisher) {
    Scratch scratch;
    std::span<Layer> layers = scratch.make<Layer>(spanned);
    int count = 0;
    for (std::int32_t highest = 0; count < spanned; ++count) {
        if (count >= wet && highest <= bed.lowest_floor[count] * voxel_units) break;
        load_layer(inputs, around, count, layers[count]);
        highest = std::max(highest, layers[count].highest);
    }
    layers = layers.first(count);

    const AllFaces all = push_faces(inputs, around, layers, scratch);
    if (all.empty()) return publisher.halt_from(0, 0);
    for (int index = 0; index < count; ++index) prefetch_next(inputs, moving_rise, around, index);
    limit_flows(layers, all);
    publish_volumes(publisher, layers, all);
    publish_flows(publisher, all, count);
    publisher.halt_from(count, face_layers(count));
}

/// Steps a tile if its water is open, and says whether it was. `before` comes with its volumes.
HWY_NOINLINE bool step_open_water(const Inputs& inputs, const Neighbourhood& around, const Bed& bed, AllRows& before,
                                  const Publisher& publisher) {
    const Roofs roofs = find_roofs(inputs.rules, bed, before[moving_volume]);
    if (roofs == Roofs::reached) return false;
    // A sweep that may give up must leave the old cells as they are.
    const bool is_under_roofs = roofs == Roofs::above;
    alignas(64) std::array<Publisher::Cells, moving_fields.size()> spare;
    std::array<std::int32_t*, moving_fields.size()> after{};
    for (const Moving field : {moving_x, moving_y, moving_volume, moving_rise}) {
        if (field != moving_volume) before[field].load(inputs, field, around, 0);
        after[field] = is_under_roofs ? spare[field].data() : publisher.destination(field, 0, spare[field]);
    }
    if (!OpenSweep(inputs.rules, bed, before, after).run(NextTile(inputs, around), is_under_roofs)) return false;
    for (const Moving field : {moving_x, moving_y, moving_volume, moving_rise}) {
        std::int32_t* cells = publisher.destination(field, 0, spare[field]);
        if (cells != after[field]) std::ranges::copy(spare[field], cells);
        publisher.finish(field, 0, cells);
    }
    publisher.halt_from(1, 1);
    return true;
}

/// Finds the least work that gives the rule's result. A face beside which no span holds more than a film is closed, so
/// it does not matter what kind of spans those are.
void step_by_short_cut(const Inputs& inputs, const Neighbourhood& around, const Bed& bed, int spanned,
                       const Publisher& publisher) {
    const auto film = static_cast<std::uint32_t>(inputs.rules.film);
    AllRows before;
    Rows& volumes = before[moving_volume];
    std::uint32_t most = 0;
    int wet = spanned;
    for (; wet > 0; --wet) {
        if (!around.any_stored(*inputs.moving[moving_volume], wet - 1)) continue;
        volumes.load(inputs, moving_volume, around, wet - 1);
        most = largest(volumes);
        if (most >= film) break;
    }
    if (wet == 0) return publisher.halt_from(0, 0);
    const bool may_be_open = wet == 1 && most <= open_volume_max && inputs.rules.friction <= open_friction_max;
    if (!may_be_open || !step_open_water(inputs, around, bed, before, publisher))
        step_layers(inputs, around, bed, wet, spanned, publisher);
}

}  // namespace

std::vector<Change> step_window(const Inputs& inputs, ChunkId tile) {
    const Neighbourhood around(inputs, tile);
    std::vector<Change> changes;
    const Publisher publisher(inputs, tile, changes);
    int count = layers_to_step(inputs, around);
    if (count == 0) {
        publisher.halt_from(0, 0);
        return changes;
    }
    const Bed& bed = inputs.beds->of(tile);
    count = std::min(count, bed.layers);
    if (lanes == 1) {
        // Without vectors no short cut is taken, so `synctest` holds the short cuts equal to the whole rule.
        step_layers(inputs, around, bed, count, count, publisher);
    } else {
        step_by_short_cut(inputs, around, bed, count, publisher);
    }
    return changes;
}

}  // namespace retick::water::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace retick::water {

HWY_EXPORT(step_window);

Inputs::Inputs(const View& view, const Rules& settings, AllRims& claims, Beds& all_beds)
    : rules(settings),
      rims(&claims),
      beds(&all_beds),
      layout(view.read(volume).layout()),
      layer_tiles(layout.tiles().x * layout.tiles().y),
      floors(&view.read(floor).field()),
      ceilings(&view.read(ceiling).field()) {
    beds->follow(*floors, *ceilings);
    for (std::size_t index = 0; index < moving.size(); ++index) {
        moving[index] = &view.read(moving_fields[index]).field();
        claims[index].begin(*moving[index]);
        stored_layers[index] = static_cast<int>(divide_up(claims[index].chunks_used(), layer_tiles));
    }
}

std::vector<Change> step_tile(const Inputs& inputs, ChunkId tile, bool may_use_simd) {
    return (may_use_simd ? HWY_DYNAMIC_DISPATCH(step_window) : N_SCALAR::step_window)(inputs, tile);
}

}  // namespace retick::water
#endif
