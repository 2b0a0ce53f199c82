#pragma once

#include <map>
#include <memory>

#include "render/presenter.hpp"

namespace retick::render {

/// Shows each entity as a small model of its kind's form.
class MotionPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    /// By the id of the kind.
    std::map<int, std::shared_ptr<Volume>> models_;
};

}  // namespace retick::render
