#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "render/presenter.hpp"

namespace retick::render {

/// The scene of one state, and the presenters that keep it up to date. It needs no device.
class LiveScene {
public:
    /// `most_words` bounds each heap of the scene, which stays empty until `follow`.
    LiveScene(const View& view, std::size_t most_words);

    /// Runs the presenters on the same state as before, at whatever tick it has. Afterwards each instance's id differs
    /// from those of other presenters, and is not 0.
    void follow(const View& view, const Look& look);
    /// Whether it was made for this view's state.
    bool is_of(const View& view) const;

    Scene scene;

private:
    std::uint64_t state_;
    std::vector<std::unique_ptr<Presenter>> presenters_;
};

/// `live` brought up to date, or a new scene if it is null or of another state. It takes `live` over, so that a scene
/// which an error left half updated is never used again.
std::unique_ptr<LiveScene> brought_up_to_date(std::unique_ptr<LiveScene> live, const View& view, const Look& look,
                                              std::size_t most_words);

}  // namespace retick::render
