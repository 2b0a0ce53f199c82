#include "sim/space/material_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

bool has_word(const std::string& name, const std::string& word) {
    return ("_" + name + "_").find("_" + word + "_") != std::string::npos;
}

}  // namespace

std::vector<Value> entries_by_material(Setup& setup, std::string_view table, const std::vector<Parameter>& parameters) {
    const auto& materials = setup.shared<Materials>();
    const Value& given = setup.data(table);
    std::vector<Value> entries(Materials::id_count);
    for (const std::string& key : given.keys()) {
        const std::string what = fmt::format("[{}.{}]", table, key);
        const Value entry = setup.check(given[key], parameters, what);
        const Material* namesake = std::ranges::count(materials.names(), key) > 0 ? &materials.named(key) : nullptr;
        bool is_known = false;
        for (const std::string& name : materials.names()) {
            if (!has_word(name, key)) continue;
            is_known = true;
            const Material& material = materials.named(name);
            const bool is_alike = namesake == nullptr || namesake->solid == material.solid;
            if (name == key || (is_alike && entries[material.id].is_none())) entries[material.id] = entry;
        }
        if (!is_known)
            given[key].refuse(fmt::format("{}: no such material; {}", what, suggestion(key, materials.names())));
    }
    return entries;
}

}  // namespace retick
