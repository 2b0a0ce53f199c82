#include "render/occupants.hpp"

#include <algorithm>

#include "render/scene/material_paint.hpp"
#include "sim/space/occupants.hpp"

namespace retick::render {
namespace {

/// A block's model has this many cells along its longest side.
constexpr int block_cells = 16;
/// Of a block that has no material.
constexpr std::uint32_t plain_colour = 0x9a9a9a;

std::shared_ptr<Volume> model_of_shape(const space::VoxelShape& shape, const Materials& materials, const Scene& scene) {
    std::shared_ptr<Volume> model = scene.make_volume(shape.cells.size());
    model->paint([&](Int3 cell) {
        const terrain::Voxel voxel = shape.at(shape.cells.low + cell);
        return voxel.material == air ? std::nullopt : std::optional(paint_of(materials, voxel.material, voxel.colour));
    });
    return model;
}

class TablePresenter final : public Presenter {
public:
    explicit TablePresenter(const FieldName& table) : table_(table) {}

    void present(const View& view, Scene& scene) override {
        for (const space::Occupant* each : space::Occupants(view, table_).all()) models_.draw(view, *each, scene);
    }

private:
    FieldName table_;
    OccupantModels models_;
};

}  // namespace

Instance& OccupantModels::draw(const View& view, const space::Occupant& occupant, Scene& scene) {
    const auto& materials = view.shared<Materials>();
    Instance instance{.velocity = occupant.velocity, .id = occupant.id.row};
    if (occupant.shape) {
        if (shapes_.size() > 2 * shapes_kept_) forget_lost_shapes();
        std::shared_ptr<Volume>& model = shapes_[occupant.shape];
        if (!model) model = model_of_shape(*occupant.shape, materials, scene);
        instance.model = model;
        instance.place(occupant.pose);
        instance.pivot = -Vec3::corner_of(occupant.shape->cells.low);
        instance.scale = occupant.shape->cell_side;
    } else {
        const Vec3 size = occupant.bounds.size();
        instance.scale =
            std::clamp(std::max({size.x, size.y, size.z}) / block_cells, Fixed::ratio(1, 256), Fixed::whole(256));
        const Vec3 cells = size / instance.scale;
        const Int3 extent = highest({cells.x.round(), cells.y.round(), cells.z.round()}, {1, 1, 1});
        std::shared_ptr<Volume>& model = blocks_[{extent, occupant.material}];
        if (!model) {
            const Paint paint =
                occupant.material == air ? Paint::of(plain_colour) : paint_of(materials, occupant.material);
            model = scene.make_volume(extent);
            model->paint([&](Int3 /*cell*/) { return paint; });
        }
        instance.model = model;
        instance.position = occupant.bounds.middle();
        instance.pivot = Vec3::corner_of(extent) / 2;
    }
    return scene.instances.emplace_back(std::move(instance));
}

void OccupantModels::forget_lost_shapes() {
    std::erase_if(shapes_, [](const auto& entry) { return entry.first.use_count() == 1; });
    shapes_kept_ = shapes_.size();
}

SystemType::Part occupant_presenter(const FieldName& table) {
    return [table](Setup& setup) {
        setup.registry<Presenters>().entries.push_back(
            {layer::things, [table] { return std::make_unique<TablePresenter>(table); }});
    };
}

}  // namespace retick::render
