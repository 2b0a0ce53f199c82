#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/data/value.hpp"

namespace retick {

/// One key of a command, a probe, a system's settings or a data entry. Checking, error messages, `describe` and
/// random commands are all derived from it. A parameter is required unless it is made `optional` or has a default.
struct Parameter {
    enum class Kind : std::uint8_t {
        flag,
        integer,
        number,
        numbers,
        point,
        column,
        box,
        choice,
        text,
        colour,
        file,
        any
    };

    std::string name;
    Kind kind = Kind::any;
    std::string about;
    std::string unit;
    Decimal min;
    Decimal max;
    /// The part of the range that random commands draw from.
    Decimal usual_min;
    Decimal usual_max;
    int count = 0;
    std::vector<std::string> choices;
    std::string format;
    Value fallback;
    bool required = true;
    int form = 0;

    static Parameter flag(std::string name, std::string about);
    static Parameter integer(std::string name, std::int64_t min, std::int64_t max, std::string unit, std::string about);
    static Parameter number(std::string name, Decimal min, Decimal max, std::string unit, std::string about);
    /// A list of `count` numbers, each within the range.
    static Parameter numbers(std::string name, int count, Decimal min, Decimal max, std::string unit,
                             std::string about);
    /// A voxel of the world, `[x, y, z]`.
    static Parameter point(std::string name, std::string about);
    /// A column of the world, `[x, y]`.
    static Parameter column(std::string name, std::string about);
    /// Two corners within the world.
    static Parameter box(std::string name, std::string about);
    /// One of some names, in any letter case. The checked value is spelt as it is here.
    static Parameter choice(std::string name, std::vector<std::string> choices, std::string about);
    static Parameter text(std::string name, std::string about);
    /// `"#rrggbb"`. Read it with `colour_of`.
    static Parameter colour(std::string name, std::string about);
    /// A path, which checking replaces with the name of an asset. Read it with `View::asset`.
    static Parameter file(std::string name, std::string format, std::string about);
    /// A list or table that its reader checks.
    static Parameter any(std::string name, std::string about);

    Parameter optional() const;
    /// Gives it a default. For a number that may be text: `otherwise("0.2")`.
    Parameter otherwise(Value value) const;
    Parameter usually(Decimal low, Decimal high) const;
    /// Puts it in one of several alternatives, numbered from 1. Exactly one alternative must be given.
    Parameter in_form(int number) const;
};

/// A checked colour as 0xRRGGBB.
std::uint32_t colour_of(const Value& value);

}  // namespace retick
