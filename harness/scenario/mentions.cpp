#include "harness/scenario/mentions.hpp"

#include <algorithm>

#include "harness/io/encoding.hpp"

namespace retick {

void Mentions::add(const Value& value) {
    const auto add_word = [&](const std::string& word) {
        // Folding is dear, and words repeat.
        if (words_.insert(word).second) words_.insert(folded(word));
    };
    if (value.type() == Value::Type::text) {
        add_word(value.text());
    } else if (value.type() == Value::Type::list) {
        for (const Value& item : value.items()) add(item);
    } else if (value.type() == Value::Type::table) {
        for (const std::string& key : value.keys()) {
            add_word(key);
            add(value[key]);
        }
    }
}

bool Mentions::could_bring(const Value& probe) const {
    const std::vector<Value> names = names_in(probe);
    return names.empty() ||
           std::ranges::any_of(names, [&](const Value& name) { return words_.contains(folded(name.text())); });
}

std::vector<Value> names_in(const Value& probe) {
    std::vector<Value> names;
    for (const std::string& key : probe.keys()) {
        if (key != "of" && probe[key].type() == Value::Type::text) names.push_back(probe[key]);
    }
    return names;
}

}  // namespace retick
