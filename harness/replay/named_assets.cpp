#include "harness/replay/named_assets.hpp"

namespace retick {

Assets assets_named_by(const Value& value, const Assets& assets) {
    Assets named;
    if (assets.empty()) return named;
    if (value.type() == Value::Type::text) {
        if (const auto found = assets.find(value.text()); found != assets.end()) named.insert(*found);
    } else if (value.type() == Value::Type::list) {
        for (const Value& item : value.items()) named.merge(assets_named_by(item, assets));
    } else if (value.type() == Value::Type::table) {
        for (const std::string& key : value.keys()) named.merge(assets_named_by(value[key], assets));
    }
    return named;
}

Assets assets_named_by(std::span<const Input> inputs, const Assets& assets) {
    Assets named;
    for (const Input& input : inputs) named.merge(assets_named_by(input.command, assets));
    return named;
}

}  // namespace retick
