#pragma once

#include <map>
#include <memory>
#include <vector>

#include "render/presenter.hpp"
#include "sim/systems/bodies/bodies.hpp"

namespace retick::render {

/// Draws each body and each piece of debris as an instance. Cracked voxels are dark, and when the look shows stress,
/// voxels turn red as they near their strength.
class BodiesPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    struct Model {
        std::shared_ptr<Volume> volume;
        /// The centre of mass, in cells from the volume's origin.
        Vec3 pivot;
    };

    static Model model_of(const View& view, const Scene& scene, RowId id);
    void present_debris(const View& view, Scene& scene);

    Cursor cells_seen_;
    Cursor strains_seen_;
    bool shows_stress_ = false;
    /// By the slot of the body.
    std::map<ChunkId, Model> models_;
    /// One voxel of each paint that debris has.
    std::map<std::uint32_t, std::shared_ptr<Volume>> cubes_;
};

}  // namespace retick::render
