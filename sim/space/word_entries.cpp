#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/likeness.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/space/material_table.hpp"

namespace retick {
namespace {

bool has_word(const std::string& name, const std::string& word) {
    return ("_" + name + "_").find("_" + word + "_") != std::string::npos;
}

bool says_solid(const Value& materials, const std::string& name) {
    return likeness::inherited(materials, name, "material", fmt::format("[materials.{}]", name))["solid"] !=
           Value(false);
}

/// The key whose entry the first release gave to a material that had none: the first that is a word of its name, unless
/// that word names a material and just one of the two is solid. Empty if there is none.
std::string serving_key(const Value& entries, const Value& materials, const std::string& material) {
    for (const std::string& key : entries.keys()) {
        if (key == material || !has_word(material, key)) continue;
        if (!materials.has(key) || says_solid(materials, key) == says_solid(materials, material)) return key;
    }
    return "";
}

void spell_out_recorded(Value& data, const std::string& table, const Value& defaults) {
    const Value entries = data.take(table);
    const Value& materials = data["materials"];
    Value spelt = Value::table();
    for (const std::string& material : materials.keys()) {
        Value entry = entries[material];
        if (const std::string key = serving_key(entries, materials, material); !key.empty()) {
            // With every key, as today the material may be `like` another and take from it what its entry leaves out.
            entry = defaults;
            entry.merge(entries[entries.has(material) ? material : key]);
        }
        spelt.set(material, std::move(entry));
    }
    data.set(table, std::move(spelt));
}

void spell_out_words(Value& data, const std::string& table, const Migrations::Warn& warn) {
    const Value& materials = data["materials"];
    const Value& entries = data[table];
    Value spelt = entries;
    for (const std::string& word : entries.keys()) {
        if (materials.has(word)) continue;
        std::vector<std::string> named;
        std::ranges::copy_if(materials.keys(), std::back_inserter(named),
                             [&](const std::string& material) { return has_word(material, word); });
        if (named.empty()) continue;
        for (const std::string& material : named) {
            if (entries.has(material) || materials[material].has("like")) continue;
            spelt.set(material, entries[serving_key(entries, materials, material)]);
        }
        spelt.take(word);
        warn(entries[word], fmt::format("[{}.{}] names no material, only a word of {}; give the entry to a material by "
                                        "its whole name, and make others `like` that one",
                                        table, word, join(named)));
    }
    data.set(table, std::move(spelt));
}

}  // namespace

void migrate_entries_by_word(Migrations& add, const std::string& table, int last_version, const Value& defaults) {
    add.recorded(last_version,
                 [table, defaults](Value& /*settings*/, Value& data) { spell_out_recorded(data, table, defaults); });
    add.rewrite_data([table](Value& data, const Migrations::Warn& warn) { spell_out_words(data, table, warn); });
}

}  // namespace retick
