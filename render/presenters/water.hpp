#pragma once

#include <array>

#include "render/presenter.hpp"

namespace retick::render {

/// Fills the scene's water from the columns' spans, under a surface that runs smoothly from column to column.
class WaterPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    std::array<Cursor, 3> seen_;
};

}  // namespace retick::render
