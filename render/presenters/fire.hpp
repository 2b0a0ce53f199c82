#pragma once

#include "render/presenter.hpp"

namespace retick::render {

/// Shows what burns: embers, flames, the light that they cast, sparks, falling cinders and smoke.
class FirePresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;
};

}  // namespace retick::render
