#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/engine/math/decimal.hpp"

namespace retick {

/// `NAME OP NUMBER`, as in `pond >= 6.5`.
struct Condition {
    std::string probe;
    /// `<`, `<=`, `>`, `>=`, `==` or `!=`.
    std::string relation;
    Decimal bound;
    /// The number as it was typed, if it has more places than `bound` keeps, as `1e-12` has.
    std::optional<double> finer_bound;

    /// The name may hold anything, even those signs. Throws InputError.
    static Condition parse(std::string_view text);

    bool holds_for(Decimal value) const;
    std::string to_string() const;
};

}  // namespace retick
