#include "harness/scenario/data_names.hpp"

#include <fmt/core.h>

#include <map>
#include <vector>

#include "harness/io/names.hpp"
#include "sim/data/toml.hpp"

namespace retick {
namespace {

/// Names are looked up in any letter case, so one of two namesakes would stand in for the other.
void refuse_namesakes(const Value& table) {
    if (table.type() != Value::Type::table) return;
    std::map<std::string, std::string_view> spellings;
    for (const std::string& key : table.keys()) {
        const auto [first, is_new] = spellings.emplace(folded(key), key);
        if (!is_new) table[key].refuse(fmt::format("{} and {} are the same name; keep one", first->second, key));
        refuse_namesakes(table[key]);
    }
}

Value spelt_as(const Value& known, Value table) {
    if (known.type() != Value::Type::table || table.type() != Value::Type::table) return table;
    for (const std::string& key : std::vector(table.keys().begin(), table.keys().end())) {
        const std::optional<std::size_t> index = index_of_name(known.keys(), key);
        if (!index) continue;
        const std::string& spelling = known.keys()[*index];
        table.set(spelling, spelt_as(known[spelling], table.take(key)));
    }
    return table;
}

}  // namespace

Value spelt_to_lay_over(const Value& below, Value data) {
    refuse_namesakes(data);
    return spelt_as(below, spelt_as(built_in_data(), std::move(data)));
}

}  // namespace retick
