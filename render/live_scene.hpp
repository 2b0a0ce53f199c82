#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "render/presenter.hpp"

namespace retick::render {

/// The scene of one state, and the presenters that keep it up to date. It needs no device.
struct LiveScene {
    /// See Scene for `most_words`.
    LiveScene(const View& view, std::size_t most_words);

    /// Makes the scene show the state as it is now.
    void follow(const View& view, const Look& look);

    /// The `State::identity` that it follows.
    std::uint64_t state;
    Scene scene;
    std::vector<std::unique_ptr<Presenter>> presenters;
};

}  // namespace retick::render
