#include "sim/space/material_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick {

std::vector<Value> entries_by_material(Setup& setup, std::string_view table, const std::vector<Parameter>& parameters) {
    const auto& materials = setup.shared<Materials>();
    const Value given = materials.with_likenesses(setup.data(table));
    std::vector<Value> entries(Materials::id_count);
    for (const std::string& key : given.keys()) {
        const std::string what = fmt::format("[{}.{}]", table, key);
        if (std::ranges::count(materials.names(), key) == 0)
            given[key].refuse(fmt::format("{}: no such material; {}", what, suggestion(key, materials.names())));
        entries[materials.named(key).id] = setup.check(given[key], parameters, what);
    }
    return entries;
}

}  // namespace retick
