#include "harness/run/condition.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "sim/engine/data/text.hpp"
#include "sim/engine/error.hpp"

namespace retick {
namespace {

std::string_view without_blanks(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first == text.npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

double nearest_double_to(std::string_view number) {
    if (number.starts_with('+')) number.remove_prefix(1);
    double value = 0;
    std::from_chars(number.data(), number.data() + number.size(), value);
    return value;
}

}  // namespace

Condition Condition::parse(std::string_view text) {
    constexpr std::string_view signs = "<>=!";
    // Where nothing is found, these are 0.
    const std::size_t end = text.find_last_of(signs) + 1;
    const std::size_t start = text.substr(0, end).find_last_not_of(signs) + 1;
    const std::string_view probe = without_blanks(text.substr(0, start));
    const std::string_view relation = text.substr(start, end - start);
    const std::string_view number = without_blanks(text.substr(end));
    const std::optional<Decimal> bound = Decimal::parse(number);
    const bool is_relation = relation == "<" || relation == ">" || (relation.size() == 2 && relation[1] == '=');
    if (probe.empty() || !is_relation || !bound) {
        throw InputError(
            fmt::format("{} is not a condition; write a probe's name, one of < <= > >= == !=, and a "
                        "number, in quotes: 'pond >= 6.5'",
                        toml_string(excerpt(text))));
    }
    const double typed = nearest_double_to(number);
    return {std::string(probe), std::string(relation), *bound,
            typed == nearest_double_to(bound->to_string()) ? std::nullopt : std::optional(typed)};
}

bool Condition::holds_for(Decimal value) const {
    const bool is_equal = value == bound && !finer_bound;
    if (relation == "!=") return !is_equal;
    if (is_equal) return relation.ends_with('=');
    const bool is_less = value == bound ? nearest_double_to(bound.to_string()) < finer_bound : value < bound;
    return relation.starts_with(is_less ? '<' : '>');
}

std::string Condition::to_string() const {
    return fmt::format("{} {} {}", probe, relation, finer_bound ? fmt::format("{}", *finer_bound) : bound.to_string());
}

}  // namespace retick
