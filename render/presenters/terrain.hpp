#pragma once

#include <array>
#include <cstdint>

#include "render/presenters/presenter.hpp"
#include "sim/space/materials.hpp"

namespace retick {

/// The paint of a voxel that is not air, from its values of `terrain.material` and `terrain.colour`. It has
/// the material's form.
Paint paint_of(const Materials& materials, MaterialId material, std::uint32_t colour = 0);

/// Keeps the scene's terrain equal to the state's, and gives each material the finish that has its id.
class TerrainPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    std::array<Cursor, 3> seen_;
};

}  // namespace retick
