#pragma once

#include <array>

#include "render/presenter.hpp"

namespace retick::render {

/// Keeps the scene's terrain equal to the state's, and gives each material the finish that has its id.
class TerrainPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    std::array<Cursor, 3> seen_;
};

}  // namespace retick::render
