#pragma once

#include <map>
#include <memory>
#include <vector>

#include "render/presenters/presenter.hpp"
#include "sim/systems/collapse/fields.hpp"

namespace retick {

/// Shows each piece of the system `collapse` as an instance that tumbles as it falls.
class DebrisPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    struct Model {
        std::vector<collapse::PieceVoxel> voxels;
        std::shared_ptr<Volume> volume;
    };

    std::map<RowId, Model> models_;
};

}  // namespace retick
