#include "sim/engine/data/parameter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

Parameter of_kind(Parameter::Kind kind, std::string name, std::string about) {
    return {.name = std::move(name), .kind = kind, .about = std::move(about)};
}

}  // namespace

Parameter Parameter::flag(std::string name, std::string about) {
    return of_kind(Kind::flag, std::move(name), std::move(about));
}

Parameter Parameter::number(std::string name, Decimal min, Decimal max, std::string unit, std::string about) {
    Parameter parameter = of_kind(Kind::number, std::move(name), std::move(about));
    parameter.unit = std::move(unit);
    parameter.min = parameter.usual_min = min;
    parameter.max = parameter.usual_max = max;
    return parameter;
}

Parameter Parameter::integer(std::string name, std::int64_t min, std::int64_t max, std::string unit,
                             std::string about) {
    Parameter parameter = number(std::move(name), min, max, std::move(unit), std::move(about));
    parameter.kind = Kind::integer;
    return parameter;
}

Parameter Parameter::numbers(std::string name, int count, Decimal min, Decimal max, std::string unit,
                             std::string about) {
    Parameter parameter = number(std::move(name), min, max, std::move(unit), std::move(about));
    parameter.kind = Kind::numbers;
    parameter.count = count;
    return parameter;
}

Parameter Parameter::point(std::string name, std::string about) {
    return of_kind(Kind::point, std::move(name), std::move(about));
}

Parameter Parameter::column(std::string name, std::string about) {
    return of_kind(Kind::column, std::move(name), std::move(about));
}

Parameter Parameter::box(std::string name, std::string about) {
    return of_kind(Kind::box, std::move(name), std::move(about));
}

Parameter Parameter::choice(std::string name, std::vector<std::string> choices, std::string about) {
    Parameter parameter = of_kind(Kind::choice, std::move(name), std::move(about));
    parameter.choices = std::move(choices);
    return parameter;
}

Parameter Parameter::text(std::string name, std::string about) {
    return of_kind(Kind::text, std::move(name), std::move(about));
}

Parameter Parameter::colour(std::string name, std::string about) {
    return of_kind(Kind::colour, std::move(name), std::move(about));
}

Parameter Parameter::file(std::string name, std::string format, std::string about) {
    Parameter parameter = of_kind(Kind::file, std::move(name), std::move(about));
    parameter.format = std::move(format);
    return parameter;
}

Parameter Parameter::any(std::string name, std::string about) {
    return of_kind(Kind::any, std::move(name), std::move(about));
}

Parameter Parameter::optional() const {
    Parameter parameter = *this;
    parameter.required = false;
    return parameter;
}

Parameter Parameter::otherwise(Value value) const {
    if (kind == Kind::number && value.type() == Value::Type::text) {
        const std::optional<Decimal> parsed = Decimal::parse(value.text());
        RETICK_ASSERT(parsed, fmt::format("the default of {} is not a number", name));
        value = *parsed;
    }
    Parameter parameter = optional();
    parameter.fallback = std::move(value);
    return parameter;
}

Parameter Parameter::usually(Decimal low, Decimal high) const {
    Parameter parameter = *this;
    parameter.usual_min = low;
    parameter.usual_max = high;
    return parameter;
}

Parameter Parameter::in_form(int number) const {
    Parameter parameter = *this;
    parameter.form = number;
    return parameter;
}

std::uint32_t colour_of(const Value& value) {
    const std::string_view text = value.text();
    std::uint32_t colour = 0;
    if (text.size() != 7 || text[0] != '#' ||
        std::from_chars(text.begin() + 1, text.end(), colour, 16).ptr != text.end()) {
        value.refuse(fmt::format("expected a colour such as \"#8d8b86\", found {}", excerpt(value.to_string())));
    }
    return colour;
}

const std::string& choose(const Value& name, std::span<const std::string> known, std::string_view what) {
    const std::string lowered = lower_case(name.text());
    const auto found = std::ranges::find(known, lowered, lower_case);
    if (found == known.end()) {
        name.refuse(fmt::format("unknown {} {}; {}", what, excerpt(name.to_string()), suggestion(name.text(), known)));
    }
    return *found;
}

}  // namespace retick
