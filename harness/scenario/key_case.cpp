#include "harness/scenario/key_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// Whether a key within `depth` tables has a capital. Lists do not count towards the depth.
bool has_capitals(const Value& value, int depth) {
    if (value.type() == Value::Type::list)
        return std::ranges::any_of(value.items(), [&](const Value& item) { return has_capitals(item, depth); });
    if (value.type() != Value::Type::table || depth == 0) return false;
    return std::ranges::any_of(value.keys(), [&](const std::string& key) {
        return key != lower_case(key) || has_capitals(value[key], depth - 1);
    });
}

Value lowered(Value value, int depth) {
    // A scenario's inputs may be most of the memory in use, so they are copied only if they must be.
    if (!has_capitals(value, depth)) return value;
    if (value.type() == Value::Type::list) {
        std::vector<Value> items;
        for (const Value& item : value.items()) items.push_back(lowered(item, depth));
        return std::move(Value::list(std::move(items)).from(value.origin()));
    }
    for (const std::string& key : std::vector(value.keys().begin(), value.keys().end())) {
        Value entry = lowered(value.take(key), depth - 1);
        if (value.has(lower_case(key))) {
            entry.refuse(fmt::format("{} is given twice, in different letter case; keep one",
                                     toml_string(excerpt(lower_case(key)))));
        }
        value.set(lower_case(key), std::move(entry));
    }
    return value;
}

}  // namespace

void lower_keys(Value& document) {
    document = lowered(std::move(document), 1);
    for (const std::string& key : std::vector(document.keys().begin(), document.keys().end())) {
        // A camera has a path and a row to follow, which are tables. What lies within a command's keys is its own.
        if (key != "data" && key != "matrix") document.set(key, lowered(document.take(key), key == "frame" ? 2 : 1));
    }
}

}  // namespace retick
