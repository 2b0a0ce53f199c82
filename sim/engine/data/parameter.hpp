#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/data/value.hpp"

namespace retick {

/// One key of a command, a probe, a system's settings or a data entry. Checking, error messages, `describe` and
/// random commands are all derived from it. A parameter is required unless it is made `optional` or has a default.
struct Parameter {
    /// The shape of its value. Each has the function of its name below.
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

    /// The key, in lower case.
    std::string name;
    /// The shape of its value.
    Kind kind = Kind::any;
    /// One line, for `describe` and for errors.
    std::string about;
    /// Of a number, such as "m/s"; empty for a count or a share.
    std::string unit;
    /// The least that a number may be, in `unit`.
    Decimal min;
    /// The most that a number may be, in `unit`.
    Decimal max;
    /// With `usual_max`, the part of the range that random commands draw from.
    Decimal usual_min;
    /// See `usual_min`.
    Decimal usual_max;
    /// The length of a list of `numbers`.
    int count = 0;
    /// The names of a `choice`.
    std::vector<std::string> choices;
    /// What a `file` is read as, such as "voxels".
    std::string format;
    /// The default, or `none`.
    Value fallback;
    /// Whether leaving it out is an error.
    bool required = true;
    /// Its alternative, from 1; 0 if it belongs to all.
    int form = 0;

    /// True or false.
    static Parameter flag(std::string name, std::string about);
    /// A whole number from `min` to `max`, both included.
    static Parameter integer(std::string name, std::int64_t min, std::int64_t max, std::string unit, std::string about);
    /// A number from `min` to `max`, both included.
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
    /// Any text.
    static Parameter text(std::string name, std::string about);
    /// `"#rrggbb"`. Read it with `colour_of`.
    static Parameter colour(std::string name, std::string about);
    /// A path, which checking replaces with the name of an asset. Read it with `View::asset`.
    static Parameter file(std::string name, std::string format, std::string about);
    /// A list or table that its reader checks.
    static Parameter any(std::string name, std::string about);

    /// Lets it be left out. Its checked value is then `none`.
    Parameter optional() const;
    /// Gives it a default. For a number that may be text: `otherwise("0.2")`.
    Parameter otherwise(Value value) const;
    /// Narrows the range from which random commands draw.
    Parameter usually(Decimal low, Decimal high) const;
    /// Puts it in one of several alternatives, numbered from 1. Exactly one alternative must be given.
    Parameter in_form(int number) const;
};

/// A checked colour as 0xRRGGBB.
std::uint32_t colour_of(const Value& value);

/// The entry of `known` that `name` spells in any letter case. `what` names the kind of thing for the error.
const std::string& choose(const Value& name, std::span<const std::string> known, std::string_view what);

/// As `Setup::check`, but at any time, such as for the value of a `Parameter::any`. None of the parameters is a point,
/// a column, a box or a file.
Value check_table(const Value& table, std::span<const Parameter> parameters, std::string_view what);

}  // namespace retick
