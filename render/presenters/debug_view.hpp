#pragma once

#include "render/presenters/presenter.hpp"

namespace retick {

/// Shows the field that `Look::view` names in false colours, from blue at zero to red at its largest magnitude in this
/// frame. Throws InputError when the view names no grid.
class DebugViewPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;
};

}  // namespace retick
