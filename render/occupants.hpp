#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <utility>

#include "render/presenter.hpp"
#include "sim/space/occupant.hpp"

namespace retick::render {

/// Makes instances of occupants, and keeps their models from frame to frame. It is for a member of a Presenter:
///
///     for (const space::Occupant* log : space::Occupants(view, logs).all()) models_.draw(view, *log, scene);
class OccupantModels {
public:
    /// Adds an occupant to the scene: its shape in its pose, or else its bounds in its material. The instance may be
    /// changed, to tint it for one, until another is added.
    Instance& draw(const View& view, const space::Occupant& occupant, Scene& scene);

private:
    /// Forgets the models of shapes that only this still holds.
    void forget_lost_shapes();

    std::map<std::shared_ptr<const space::VoxelShape>, std::shared_ptr<Volume>> shapes_;
    std::map<std::pair<Int3, MaterialId>, std::shared_ptr<Volume>> blocks_;
    std::size_t shapes_kept_ = 0;
};

/// For `SystemType::with`: draws every occupant that is published from a table, so that it needs no presenter.
SystemType::Part occupant_presenter(const FieldName& table);

}  // namespace retick::render
