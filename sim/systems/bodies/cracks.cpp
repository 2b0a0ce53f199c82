#include "sim/systems/bodies/cracks.hpp"

#include "sim/space/flood_fill.hpp"

namespace retick::bodies {

Fixed crack_threshold(const Stresses& stresses) {
    constexpr Fixed share_of_peak = Fixed::ratio(19, 20);
    return std::max(Fixed::whole(1), stresses.peak * share_of_peak);
}

std::vector<std::uint8_t> find_cracks(const Shape& shape, const Rules& rules, const Stresses& stresses) {
    struct Crack {
        std::size_t cell = 0;
        Fixed stress;
    };
    const Fixed threshold = crack_threshold(stresses);
    const auto substance = [&](std::size_t cell) -> const Substance& { return rules[shape.cells[cell].material()]; };
    std::vector<std::uint8_t> cracked(shape.cells.size());
    std::vector<Crack> front;
    const auto try_cell = [&](std::size_t cell, Fixed stress) {
        const bool is_blasted = !stresses.blast.empty() && stresses.blast[cell] >= Fixed::whole(1);
        if (!is_blasted && stress < (substance(cell).power > zero ? Fixed::whole(1) : threshold)) return;
        cracked[cell] = 1;
        front.push_back({cell, std::min(stress, stresses.peak)});
    };
    for (std::size_t cell = 0; cell < cracked.size(); ++cell) try_cell(cell, stresses.cells[cell]);
    space::flood_fill(front, [&](const Crack& crack) {
        const Fixed passed = crack.stress * substance(crack.cell).brittleness.fixed();
        for (const std::int32_t neighbour : shape.neighbours[crack.cell]) {
            if (neighbour != Shape::none && cracked[neighbour] == 0)
                try_cell(neighbour, stresses.cells[neighbour] + passed);
        }
        return true;
    });
    return cracked;
}

}  // namespace retick::bodies
