#include "harness/scenario/data_names.hpp"

#include <fmt/core.h>

#include <map>
#include <vector>

#include "harness/io/names.hpp"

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

/// A table with each key that any entry of `entries` has.
Value keys_of_entries(const Value& entries) {
    Value all = Value::table();
    for (const std::string& name : entries.keys()) {
        if (entries[name].type() != Value::Type::table) continue;
        for (const std::string& key : entries[name].keys()) all.set(key, true);
    }
    return all;
}

/// `entry_keys` is for the keys of an entry that `known` lacks, or that it has without them.
Value spelt_as(const Value& known, Value table, const Value& entry_keys = {}) {
    if (known.type() != Value::Type::table || table.type() != Value::Type::table) return table;
    for (const std::string& key : std::vector(table.keys().begin(), table.keys().end())) {
        const std::optional<std::size_t> index = index_of_name(known.keys(), key);
        const std::string& spelling = index ? known.keys()[*index] : key;
        const Value& below = known[spelling];
        Value entry = spelt_as(entry_keys, table.take(key));
        if (below.type() == Value::Type::table) entry = spelt_as(below, std::move(entry), keys_of_entries(below));
        table.set(spelling, std::move(entry));
    }
    return table;
}

}  // namespace

Value spelt_to_lay_over(const Value& below, Value data, const SystemList& systems) {
    refuse_namesakes(data);
    return spelt_as(below, spelt_as(built_in_data(systems), std::move(data)));
}

}  // namespace retick
