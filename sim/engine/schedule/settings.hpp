#pragma once

#include <string>
#include <utility>

#include "sim/engine/schedule/setup.hpp"

namespace retick {

/// Declares a setting that is a number with a default, and returns its value.
inline Decimal number_setting(Setup& setup, std::string name, Decimal fallback, Decimal min, Decimal max,
                              std::string unit, std::string about) {
    return setup
        .setting(Parameter::number(std::move(name), min, max, std::move(unit), std::move(about)).otherwise(fallback))
        .number();
}

}  // namespace retick
