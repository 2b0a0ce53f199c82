#include "render/scene/material_paint.hpp"

#include <array>

namespace retick::render {

Paint paint_of(const Materials& materials, MaterialId material, std::uint32_t colour) {
    // By MaterialLook::Form. A blade with no neighbours is its own tip.
    constexpr std::array forms{form::cube, form::glass, form::blade(0, true), form::leaf, form::twig};
    const bool own_colour = (colour & terrain::painted) != 0;
    return {Paint::of(own_colour ? colour : materials[material].colour, material).word |
                (own_colour ? Paint::own_colour : 0),
            forms.at(static_cast<std::size_t>(materials[material].look.form))};
}

}  // namespace retick::render
