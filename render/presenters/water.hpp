#pragma once

#include <array>
#include <set>

#include "render/presenter.hpp"

namespace retick::render {

/// Fills the scene's water from the columns' spans, under a surface that runs smoothly from column to column,
/// and draws the water that falls.
class WaterPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    std::array<Cursor, 5> seen_;
    /// Those that had falling water or a boat in the last frame.
    std::set<Int3> passing_stacks_;
};

}  // namespace retick::render
