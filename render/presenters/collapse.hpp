#pragma once

#include <map>
#include <memory>
#include <vector>

#include "render/presenter.hpp"
#include "sim/systems/collapse/collapse.hpp"

namespace retick::render {

/// Shows each piece of the system `collapse` as an instance that tumbles as it falls.
class CollapsePresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    struct Model {
        std::vector<collapse::PieceVoxel> voxels;
        std::shared_ptr<Volume> volume;
    };

    std::map<RowId, Model> models_;
};

}  // namespace retick::render
