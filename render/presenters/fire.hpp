#pragma once

#include "render/presenter.hpp"

namespace retick::render {

/// Shows what burns: embers, flames, the light that they cast, sparks, cinders, char, smoke, steam and blasts.
class FirePresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;
};

}  // namespace retick::render
