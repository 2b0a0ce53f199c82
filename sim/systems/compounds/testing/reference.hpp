#pragma once

#include <vector>

#include "sim/systems/compounds/bag.hpp"

namespace retick::compounds {

inline double real(Fine number) {
    return static_cast<double>(number) / one;
}

/// The three phases in double precision, for a bag with no reserved room. It finds each rate by bisection, and so
/// shares no algebra with the real one.
struct ReferenceBag {
    ReferenceBag(const Bag& bag, std::size_t compound_count);

    void process(std::span<const Compound> compounds, const Storage& storage, std::span<const Ability> abilities);

    std::vector<double> amounts;
    std::vector<double> prices;
    std::vector<double> demands;
};

}  // namespace retick::compounds
