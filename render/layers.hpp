#pragma once

#include <string_view>

#include "render/image.hpp"

namespace retick {

/// An image of data about what each pixel's centre sees. docs/renderer.md gives the encodings.
struct Layer {
    std::string_view name;  ///< depth, normal, material or motion
    Image image;
};

}  // namespace retick
