#include "harness/scenario/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick {

std::span<const Value> tables_of(const Value& list, std::string_view key) {
    if (list.is_none()) return {};
    const auto is_table = [](const Value& item) { return item.type() == Value::Type::table; };
    if (list.type() != Value::Type::list || !std::ranges::all_of(list.items(), is_table)) {
        list.refuse(fmt::format("{0} is a list of tables; begin each with [[{0}]], in two brackets", key));
    }
    return list.items();
}

const std::string& file_safe_name(const Value& name) {
    const std::string& text = name.text();
    const auto is_unsafe = [](unsigned char letter) { return letter < ' ' || letter == '/' || letter == '\\'; };
    if (text.empty() || text.size() > name_bytes_max || text[0] == '.' || std::ranges::any_of(text, is_unsafe)) {
        name.refuse(
            fmt::format("the name {} cannot be part of a file's name; use 1 to {} bytes, with no slash, no "
                        "control character and no dot at the start",
                        excerpt(name.to_string()), name_bytes_max));
    }
    return text;
}

std::int64_t tick_within(const Value& tick, std::int64_t first, std::int64_t last) {
    if (tick.integer() < first)
        tick.refuse(fmt::format("tick {} is too early; the first is {}", tick.integer(), first));
    if (tick.integer() > last) {
        tick.refuse(fmt::format("tick {} is after the last, {}; lower it or raise ticks", tick.integer(), last));
    }
    return tick.integer();
}

}  // namespace retick
