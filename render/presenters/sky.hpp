#pragma once

#include <array>

#include "render/presenter.hpp"

namespace retick::render {

/// Shows the time of day, the clouds, the wind in the foliage, rain, wet ground and vapour.
class SkyPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    void present_cover(const View& view, Scene& scene);

    std::array<Cursor, 2> seen_;
};

}  // namespace retick::render
