#pragma once

#include <memory>
#include <vector>

#include "render/presenter.hpp"

namespace retick::render {

/// Draws the pond on the world's water, or as a dish on top of any terrain: clouds as a mist, and microbes with their
/// organelles showing.
class CompoundsPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    std::shared_ptr<Volume> dish_;
    std::shared_ptr<Volume> remains_;
    std::vector<std::shared_ptr<Volume>> species_;
};

}  // namespace retick::render
