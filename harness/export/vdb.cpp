#include "harness/export/vdb.hpp"

#include <openvdb/io/Archive.h>
#include <openvdb/openvdb.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <sstream>
#include <utility>

namespace retick {
namespace {

/// OpenVDB's own file writer does not notice a full disk, so the bytes are made in memory.
class MemoryArchive final : public openvdb::io::Archive {
public:
    std::string bytes_of(const openvdb::GridCPtrVec& grids, const openvdb::MetaMap& metadata) const {
        std::ostringstream stream(std::ios::binary);
        write(stream, grids, /*seekable=*/true, metadata);
        return std::move(stream).str();
    }
};

/// A grid of `Grid::ValueType` that is being filled.
template <class Grid>
class Canvas {
public:
    // The registry makes the grid, so that this file need not compile all the virtual functions of a tree.
    Canvas() : grid_(openvdb::GridBase::createGrid(Grid::gridType())), accessor_(static_cast<Grid&>(*grid_).tree()) {}

    /// A box of a leaf's size is a leaf.
    void paint(const Box& box, typename Grid::ValueType value) {
        if (value == 0) return;
        const bool is_leaf =
            box.size() == Int3{leaf_side, leaf_side, leaf_side} && (box.low.x | box.low.y | box.low.z) % leaf_side == 0;
        if (is_leaf) {
            accessor_.addTile(1, {box.low.x, box.low.y, box.low.z}, value, true);
        } else {
            box.for_each([&](Int3 cell) { accessor_.setValue({cell.x, cell.y, cell.z}, value); });
        }
    }

    const openvdb::GridBase::Ptr& grid() const { return grid_; }

private:
    openvdb::GridBase::Ptr grid_;
    typename Grid::UnsafeAccessor accessor_;
};

template <class Grid, class Convert>
openvdb::GridBase::Ptr grid_of(const Field& field, const Column& column, Convert convert) {
    const Layout& layout = field.layout();
    Canvas<Grid> canvas;
    for (const ChunkId chunk : field.stored_chunks()) {
        const auto value = [&](int record) {
            return convert(column.load(field.data(chunk) + record * field.record_bytes()));
        };
        if (field.is_uniform(chunk)) {
            canvas.paint(layout.cells(chunk), value(0));
            continue;
        }
        layout.cells(chunk).for_each([&](Int3 cell) {
            canvas.paint({cell, cell},
                         value(layout.kind() == FieldKind::grid3 ? Layout::index_in_leaf(cell)
                                                                 : Layout::index_in_tile(cell.x, cell.y)));
        });
    }
    return canvas.grid();
}

float as_float(std::int64_t stored, int fraction_bits) {
    return std::ldexp(static_cast<float>(stored), -fraction_bits);
}

openvdb::GridBase::Ptr grid_of(const Field& field, const Column& column) {
    if (column.fraction_bits == 0 && column.bytes <= sizeof(std::int32_t)) {
        return grid_of<openvdb::Int32Grid>(field, column,
                                           [](std::int64_t stored) { return static_cast<std::int32_t>(stored); });
    }
    return grid_of<openvdb::FloatGrid>(field, column,
                                       [&](std::int64_t stored) { return as_float(stored, column.fraction_bits); });
}

openvdb::GridBase::Ptr grid_of(const ExportVolume& volume, const View& view) {
    Canvas<openvdb::FloatGrid> canvas;
    volume.sample(view,
                  [&](const Box& box, Fixed value) { canvas.paint(box, as_float(value.raw, Fixed::fraction_bits)); });
    canvas.grid()->setGridClass(openvdb::GRID_FOG_VOLUME);
    return canvas.grid();
}

openvdb::GridBase::Ptr fog_of(const std::map<Int3, float>& cells) {
    Canvas<openvdb::FloatGrid> canvas;
    for (const auto& [cell, value] : cells) canvas.paint({cell, cell}, value);
    canvas.grid()->setGridClass(openvdb::GRID_FOG_VOLUME);
    return canvas.grid();
}

/// The mists of one name, as their extinction per metre, in the largest cells that all of theirs are made of.
std::pair<std::map<Int3, float>, int> extinction_of(const render::Scene& scene, const std::string& name,
                                                    float voxel_metres) {
    int cell_size = 0;
    for (const render::Mist& mist : scene.mists)
        cell_size = mist.name == name ? std::gcd(cell_size, mist.cell_size) : cell_size;
    std::map<Int3, float> cells;
    for (const render::Mist& mist : scene.mists) {
        if (mist.name != name) continue;
        const int parts = mist.cell_size / cell_size;
        for (const render::Mist::Puff& puff : mist.puffs) {
            const float per_metre =
                as_float(puff.density.raw, Fixed::fraction_bits) / (static_cast<float>(mist.cell_size) * voxel_metres);
            Box::of_size({parts, parts, parts}).for_each([&](Int3 part) {
                cells[puff.cell * parts + part] += per_metre;
            });
        }
    }
    return {std::move(cells), cell_size};
}

std::map<Int3, float> brightness_of_flames(const render::Scene& scene) {
    std::map<Int3, float> cells;
    if (scene.flames)
        scene.flames->for_each_cell([&](Int3 at) { cells[at] = as_float(scene.flames->paint_at(at)->finish(), 4); });
    return cells;
}

/// OpenVDB puts a cell's centre at its index, and Retick its low corner.
openvdb::math::Transform::Ptr transform_of(double cell_metres) {
    openvdb::math::Transform::Ptr transform = openvdb::math::Transform::createLinearTransform(cell_metres);
    transform->postTranslate(openvdb::Vec3d(cell_metres / 2));
    return transform;
}

}  // namespace

std::vector<ExportedGrid> write_vdb(const Path& path, const State& state, Decimal voxel_metres, std::int64_t tick,
                                    const Simulation* simulation, const render::Scene* scene) {
    openvdb::initialize();
    openvdb::GridCPtrVec grids;
    std::vector<ExportedGrid> exported;
    const auto add = [&](const openvdb::GridBase::Ptr& grid, const std::string& name, const std::string& about,
                         int cell_size) {
        grid->setName(name);
        grid->insertMeta("about", openvdb::StringMetadata(about));
        grid->setTransform(transform_of(static_cast<double>(voxel_metres.billionths() * cell_size) / Decimal::unit));
        exported.push_back({name, static_cast<std::int64_t>(grid->activeVoxelCount())});
        grids.push_back(grid);
    };
    for (std::size_t index = 0; index < state.size(); ++index) {
        const FieldInfo& info = state[index].info();
        if (!info.layout.is_grid()) continue;
        for (const Column& column : info.columns) {
            add(grid_of(state[index], column), info.columns.size() == 1 ? info.name : info.name + "." + column.name,
                info.about, info.layout.cell_size());
        }
    }
    for (const SystemEntry& entry : simulation != nullptr ? simulation->systems() : std::span<const SystemEntry>()) {
        for (const ExportVolume& volume : entry.volumes)
            add(grid_of(volume, simulation->view()), volume.name, volume.about, 1);
    }
    if (scene != nullptr) {
        for (const render::Mist& mist : scene->mists) {
            if (std::ranges::count(exported, mist.name, &ExportedGrid::name) > 0) continue;
            const auto [cells, cell_size] =
                extinction_of(*scene, mist.name, static_cast<float>(voxel_metres.billionths()) / Decimal::unit);
            add(fog_of(cells), mist.name, "The extinction of light, per metre", cell_size);
        }
        if (scene->flames) add(fog_of(brightness_of_flames(*scene)), "fire", "The brightness of the flames", 1);
    }
    openvdb::MetaMap metadata;
    metadata.insertMeta("creator", openvdb::StringMetadata("retick"));
    metadata.insertMeta("tick", openvdb::Int64Metadata(tick));
    write_file(path, MemoryArchive().bytes_of(grids, metadata));
    return exported;
}

}  // namespace retick
