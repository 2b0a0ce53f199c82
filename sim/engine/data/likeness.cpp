#include "sim/engine/data/likeness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "sim/engine/data/text.hpp"

namespace retick::likeness {

Parameter parameter(std::string_view noun) {
    return Parameter::text("like", fmt::format("the {} whose keys it starts from", noun)).optional();
}

std::vector<std::string> lineage(const Value& all, const std::string& name, std::string_view noun,
                                 std::string_view what) {
    std::vector<std::string> names{name};
    for (;;) {
        const Value& entry = all[names.back()];
        if (entry.type() != Value::Type::table) entry.refuse(fmt::format("{}: a {} is a table of keys", what, noun));
        const Value& like = entry["like"];
        if (like.is_none()) return names;
        const std::span<const std::string> known = all.keys();
        const auto found = all.has(like.text()) ? std::ranges::find(known, like.text())
                                                : std::ranges::find(known, lower_case(like.text()), lower_case);
        if (found == known.end()) {
            like.refuse(fmt::format("{}: like: there is no {} {}; {}", what, noun, like.to_string(),
                                    suggestion(like.text(), known)));
        }
        if (std::ranges::count(names, *found) > 0) {
            // Built-in data has no loop, so a link that the user wrote is to blame.
            const auto is_users = [&](const std::string& each) {
                return !all[each]["like"].origin().file().starts_with("built-in");
            };
            const auto blamed = std::ranges::find_if(names, is_users);
            (blamed != names.end() ? all[*blamed]["like"] : like)
                .refuse(fmt::format("{}: like: {} are like each other in a loop; remove one", what,
                                    join(names) + ", " + *found));
        }
        names.push_back(*found);
    }
}

Value inherited(const Value& all, const std::string& name, std::string_view noun, std::string_view what) {
    const std::vector<std::string> names = lineage(all, name, noun, what);
    Value table = Value::table();
    for (const std::string& next : std::views::reverse(names)) {
        table.take("id");
        table.merge(all[next]);
    }
    return table.from(all[name].origin());
}

}  // namespace retick::likeness
