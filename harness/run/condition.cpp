#include "harness/run/condition.hpp"

#include <fmt/core.h>

#include <optional>

#include "sim/engine/data/text.hpp"
#include "sim/engine/error.hpp"

namespace retick {
namespace {

std::string_view without_blanks(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first == text.npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

}  // namespace

Condition Condition::parse(std::string_view text) {
    constexpr std::string_view signs = "<>=!";
    // Where nothing is found, these are 0.
    const std::size_t end = text.find_last_of(signs) + 1;
    const std::size_t start = text.substr(0, end).find_last_not_of(signs) + 1;
    const std::string_view probe = without_blanks(text.substr(0, start));
    const std::string_view relation = text.substr(start, end - start);
    const std::optional<Decimal> bound = Decimal::parse(without_blanks(text.substr(end)));
    const bool is_relation = relation == "<" || relation == ">" || (relation.size() == 2 && relation[1] == '=');
    if (probe.empty() || !is_relation || !bound) {
        throw InputError(
            fmt::format("{} is not a condition; write a probe's name, one of < <= > >= == !=, and a "
                        "number, in quotes: 'pond >= 6.5'",
                        toml_string(excerpt(text))));
    }
    return {std::string(probe), std::string(relation), *bound};
}

bool Condition::holds_for(Decimal value) const {
    if (relation == "!=") return value != bound;
    if (value == bound) return relation.ends_with('=');
    return relation.starts_with(value < bound ? '<' : '>');
}

std::string Condition::to_string() const {
    return fmt::format("{} {} {}", probe, relation, bound.to_string());
}

}  // namespace retick
