#pragma once

#include "render/presenter.hpp"

namespace retick::render {

/// Draws the leaves that drift down from trees. The trees themselves are terrain.
class PlantsPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;
};

}  // namespace retick::render
