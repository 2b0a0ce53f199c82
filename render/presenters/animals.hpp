#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "render/presenter.hpp"

namespace retick::render {

/// Shows each part of each animal as an instance, in its pose.
class AnimalsPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    /// By species and coat, a model for each part.
    std::map<std::pair<int, std::size_t>, std::vector<std::shared_ptr<Volume>>> models_;
};

}  // namespace retick::render
