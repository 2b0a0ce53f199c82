#include "harness/scenario/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"
#include "harness/scenario/keys.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/state/hash.hpp"

namespace retick {
namespace {

/// A key of a matrix, and its values.
struct Axis {
    std::string key;
    std::vector<Value> values;
    /// How each value is spelt in names and paths.
    std::vector<std::string> labels;
    /// Whether the command line has set it.
    bool is_set = false;
};

std::string short_digest(std::string_view text) {
    return hex(digest_bytes(std::as_bytes(std::span(text)))).substr(0, 8);
}

/// Safe in a file's name and in a shell, and free of the signs that a choice is split at.
std::string plain_word(std::string text, std::string_view also_kept) {
    const auto is_unsafe = [&](char letter) {
        const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                              (letter >= '0' && letter <= '9') || letter == '-';
        return !is_plain && also_kept.find(letter) == std::string_view::npos;
    };
    std::ranges::replace_if(text, is_unsafe, '_');
    return text;
}

std::string label_of(const Value& value) {
    constexpr std::size_t label_bytes_max = 40;
    std::string label;
    if (value.type() == Value::Type::list) {
        std::vector<std::string> parts;
        for (const Value& item : value.items()) parts.push_back(label_of(item));
        label = parts.empty() ? "none" : join(parts, "+");
    } else if (value.type() == Value::Type::text) {
        label = plain_word(value.text(), "");  // without dots, lest the path seem to end in .rtk
    } else if (value.type() != Value::Type::table) {
        label = value.to_string();
    }
    return label.empty() || label.size() > label_bytes_max ? short_digest(value.to_string()) : label;
}

Axis axis_of(const std::string& key, std::span<const Value> values) {
    Axis axis{key, {values.begin(), values.end()}};
    std::map<std::string, int> spellings;
    std::map<std::string, int> uses;
    for (const Value& value : values) {
        if (++spellings[value.to_string()] > 1)
            value.refuse(fmt::format("[matrix]: {} has the value {} twice; keep one", key, excerpt(value.to_string())));
        ++uses[lower_case(axis.labels.emplace_back(label_of(value)))];
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (uses[lower_case(axis.labels[index])] > 1)
            axis.labels[index] += "-" + short_digest(values[index].to_string());
    }
    return axis;
}

std::string key_label(const Axis& axis) {
    return plain_word(axis.key, ".");
}

void require_to_fit(const Value& matrix) {
    std::size_t count = 1;
    for (const std::string& key : matrix.keys()) {
        count *= matrix[key].items().size();
        if (count <= combinations_max) continue;
        matrix[key].refuse(
            fmt::format("with {} this matrix is over the limit of {} combinations; remove some values, "
                        "or split it between scenarios",
                        key, combinations_max));
    }
}

/// Leaves an axis only the value that `KEY=LABEL` names.
void choose_value(std::vector<Axis>& axes, std::string_view part, const Origin& origin) {
    const std::size_t equals = std::min(part.find('='), part.size());
    std::vector<std::string> keys;
    for (const Axis& axis : axes) keys.push_back(key_label(axis));
    const std::optional<std::size_t> named = index_of_name(keys, part.substr(0, equals));
    if (!named) {
        throw InputError(keys.empty()
                             ? fmt::format("this scenario has no [matrix] to choose {} from; leave out the @", part)
                             : fmt::format("the matrix has no key \"{}\"; {}", part.substr(0, equals),
                                           suggestion(part.substr(0, equals), keys)),
                         origin);
    }
    Axis& axis = axes[*named];
    if (axis.is_set) return;
    const std::string_view given = part.substr(std::min(equals + 1, part.size()));
    std::optional<std::size_t> index = index_of_name(axis.labels, given);
    if (const auto number = Decimal::parse(given); number && !index)
        index = index_of_name(axis.labels, number->to_string());
    if (!index) {
        throw InputError(fmt::format("the matrix has no {}; its values are {}", part, excerpt(join(axis.labels))),
                         axis.values.front().origin());
    }
    axis.values = {axis.values[*index]};
    axis.labels = {axis.labels[*index]};
}

void add_dotted(Value& flat, const std::string& key, const Value& entry) {
    if (entry.type() == Value::Type::table) {
        for (const std::string& part : entry.keys()) add_dotted(flat, key + "." + part, entry[part]);
        return;
    }
    // Users name the entries of data, which so keep their spelling.
    const std::string lower = lower_case(key);
    const std::string spelt = lower.starts_with("data.") ? "data" + key.substr(key.find('.')) : lower;
    const std::vector<std::string_view> parts = split(lower, '.');
    if (std::ranges::count(parts, "") > 0 || parts[0] == "name" || parts[0] == "extends" || parts[0] == "matrix")
        entry.refuse(
            fmt::format("[matrix] cannot vary {}; name a key such as seed or \"water.damping\"", toml_string(key)));
    if (entry.type() != Value::Type::list || entry.items().empty())
        entry.refuse(
            fmt::format("[matrix]: {0} takes a list of one value or more, such as {0} = [1, 2]", toml_key(key)));
    if (index_of_name(flat.keys(), spelt)) entry.refuse(fmt::format("[matrix] has {} twice; keep one", key));
    flat.set(spelt, entry);
}

}  // namespace

std::string Combination::name_for(const std::string& scenario_name) const {
    if (scenario_name.size() + suffix.size() <= name_bytes_max) return scenario_name + suffix;
    constexpr std::size_t kept_bytes = name_bytes_max - 20;
    const std::string whole = scenario_name + suffix;
    return repaired_utf8(whole.substr(0, kept_bytes)) + "@" + short_digest(whole);
}

SpeltPath SpeltPath::of(const Path& path) {
    const std::string name = path.filename().string();
    const std::size_t at = name.rfind('@');
    std::error_code absent;
    if (at == std::string::npos || std::filesystem::exists(path, absent)) return {path};
    const Path file = path.parent_path() / name.substr(0, at);
    return std::filesystem::is_regular_file(file, absent) ? SpeltPath{file, name.substr(at + 1)} : SpeltPath{path};
}

std::vector<Combination> combinations_of(const Value& matrix, const SpeltPath& path, const Value& settings) {
    require_to_fit(matrix);
    std::vector<Axis> axes;
    for (const std::string& key : matrix.keys()) {
        Axis& axis = axes.emplace_back(axis_of(key, matrix[key].items()));
        if (const Value& given = at_dotted_key(settings, key); !given.is_none()) {
            axis = axis_of(key, {&given, 1});
            axis.is_set = true;
        }
    }
    if (!path.choice.empty()) {
        const Origin origin = matrix.is_none() ? Origin(path.file.string()) : matrix.origin();
        for (const std::string_view part : split(path.choice, ',')) choose_value(axes, part, origin);
    }

    std::vector<Combination> combinations(1);
    for (const Axis& axis : axes) {
        std::vector<Combination> longer;
        for (const Combination& begun : combinations) {
            for (std::size_t index = 0; index < axis.values.size(); ++index) {
                Combination& next = longer.emplace_back(begun);
                next.values.set(axis.key, axis.values[index]);
                next.suffix +=
                    fmt::format("{}{}={}", begun.suffix.empty() ? '@' : ',', key_label(axis), axis.labels[index]);
            }
        }
        combinations = std::move(longer);
    }
    return combinations;
}

SeveralScenarios::SeveralScenarios(const SpeltPath& path, std::vector<Combination> combinations, const Origin& origin)
    : InputError(fmt::format("this matrix makes {} scenarios, and this command takes one; choose it as in {}",
                             combinations.size(), path_word(path.file.string() + combinations.front().suffix)),
                 origin),
      file_(path.file),
      combinations_(std::move(combinations)) {}

Value with_dotted_keys(const Value& matrix) {
    if (matrix.is_none()) return {};
    if (matrix.type() != Value::Type::table) matrix.refuse("matrix is a table; write [matrix], then seed = [1, 2, 3]");
    Value flat = Value::table().from(matrix.origin());
    for (const std::string& key : matrix.keys()) add_dotted(flat, key, matrix[key]);
    return flat;
}

const Value& at_dotted_key(const Value& document, std::string_view key) {
    static const Value none;
    const Value* value = &document;
    for (const std::string_view part : split(key, '.')) {
        if (value->type() != Value::Type::table) return none;
        const std::optional<std::size_t> index = index_of_name(value->keys(), part);
        if (!index) return none;
        value = &(*value)[value->keys()[*index]];
    }
    return *value;
}

Value under_dotted_key(std::string_view key, Value value) {
    const Origin origin = value.origin();
    std::vector<std::string_view> parts = split(key, '.');
    std::ranges::reverse(parts);
    for (const std::string_view part : parts) value = Value::table({{std::string(part), value}}).from(origin);
    return value;
}

}  // namespace retick
