#pragma once

#include <map>
#include <memory>

#include "render/presenter.hpp"
#include "sim/systems/hex/rules.hpp"

namespace retick::render {

/// Draws the hex plane as a board that fills the world's footprint, above any terrain. The parallelogram is cut and
/// rejoined as a rectangle, which its wrapping allows.
class HexPresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override;

private:
    const std::shared_ptr<Volume>& model(const Scene& scene, hex::Form form, std::uint32_t colour);

    std::shared_ptr<Volume> board_;
    std::map<std::pair<hex::Form, std::uint32_t>, std::shared_ptr<Volume>> models_;
};

}  // namespace retick::render
