#include "sim/engine/data/checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using Kind = Parameter::Kind;

void check_range(const Value& value, const Parameter& parameter) {
    if (value.number() >= parameter.min && value.number() <= parameter.max) return;
    value.refuse(fmt::format("{} is out of range; use {} to {}{}{}", value.to_string(), parameter.min.to_string(),
                             parameter.max.to_string(), parameter.unit.empty() ? "" : " ", parameter.unit));
}

void check_length(const Value& value, int count, std::string_view shape) {
    if (value.type() == Value::Type::list && std::ssize(value.items()) == count) return;
    value.refuse(fmt::format("expected {}, found {}", shape, excerpt(value.to_string())));
}

void check_inside(const Value& value, const Box& box, Int3 world_size) {
    const Box world = Box::of_size(world_size);
    if (world.contains(box)) return;
    value.refuse(
        fmt::format("{} reaches outside the world, which runs from [0, 0, 0] to {}; move it or raise world.size",
                    value.to_string(), Value(world.high).to_string()));
}

/// The value in canonical form. A file stays a path for now.
Value check_value(const Value& value, const Parameter& parameter, Int3 world_size) {
    switch (parameter.kind) {
        case Kind::flag: return value.flag();
        case Kind::integer: check_range(value.integer(), parameter); break;
        case Kind::number: check_range(value, parameter); break;
        case Kind::numbers:
            check_length(value, parameter.count, fmt::format("a list of {} numbers", parameter.count));
            for (const Value& item : value.items()) check_range(item, parameter);
            break;
        case Kind::point:
        case Kind::column:
            check_length(value, parameter.kind == Kind::point ? 3 : 2,
                         parameter.kind == Kind::point ? "[x, y, z]" : "[x, y]");
            check_inside(value, {value.point(), value.point()}, world_size);
            break;
        case Kind::box: check_inside(value, value.box(), world_size); return value.box();
        case Kind::choice: return choose(value, parameter.choices, parameter.name);
        case Kind::colour: return fmt::format("#{:06x}", colour_of(value));
        case Kind::text:
        case Kind::file: return value.text();
        case Kind::any: break;
    }
    return value;
}

void refuse_unknown_keys(const Value& table, std::span<const Parameter> parameters) {
    for (const std::string& key : table.keys()) {
        if (std::ranges::find(parameters, key, &Parameter::name) != parameters.end()) continue;
        std::vector<std::string> known;
        for (const Parameter& parameter : parameters) known.push_back(parameter.name);
        table[key].refuse(fmt::format("unknown key {}; {}", toml_string(excerpt(key)), suggestion(key, known)));
    }
}

/// Which alternative the table uses, or 0 when the parameters have none.
int chosen_form(const Value& table, std::span<const Parameter> parameters) {
    std::map<int, std::vector<std::string>> forms;
    int chosen = 0;
    bool mixed = false;
    for (const Parameter& parameter : parameters) {
        if (parameter.form == 0) continue;
        if (parameter.required) forms[parameter.form].push_back(parameter.name);
        if (!table.has(parameter.name)) continue;
        mixed = mixed || (chosen != 0 && chosen != parameter.form);
        chosen = parameter.form;
    }
    if (forms.empty() || (chosen != 0 && !mixed)) return chosen;
    std::vector<std::string> alternatives;
    for (const auto& [form, names] : forms) alternatives.push_back(join(names, " and "));
    table.refuse(fmt::format("give either {}", join(alternatives, ", or ")));
}

/// Runs `work`, and puts `prefix` before the message of its error.
template <class Work>
void with_context(std::string_view prefix, const Origin& origin, Work work) {
    try {
        work();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", prefix, error.what()),
                         error.origin().file().empty() ? origin : error.origin());
    }
}

void load_asset(const Checker& checker, const Parameter& parameter, Value& table) {
    const Value path = table[parameter.name];
    if (checker.assets != nullptr && checker.assets->contains(path.text())) return;
    if (checker.assets == nullptr || !checker.load_file) {
        path.refuse(fmt::format("{} is not among the stored files", path.to_string()));
    }
    auto content = std::make_shared<const Bytes>(checker.load_file(parameter.format, path, table));
    const std::string name = asset_name(*content);
    checker.assets->emplace(name, std::move(content));
    table.set(parameter.name, Value(name).from(path.origin()));
}

}  // namespace

Value Checker::check(const Value& table, std::span<const Parameter> parameters, std::string_view what) const {
    Value checked = Value::table();
    checked.from(table.origin());
    with_context(what, table.origin(), [&] {
        refuse_unknown_keys(table, parameters);
        const int form = chosen_form(table, parameters);
        for (const Parameter& parameter : parameters) {
            if (parameter.form != 0 && parameter.form != form) continue;
            const Value& given = table[parameter.name];
            if (given.is_none() && parameter.required) {
                table.refuse(fmt::format("the key \"{}\" is missing ({})", parameter.name, parameter.about));
            }
            with_context(parameter.name, given.origin(), [&] {
                checked.set(parameter.name, given.is_none()
                                                ? Value(parameter.fallback).from(table.origin())
                                                : check_value(given, parameter, world_size).from(given.origin()));
            });
        }
        // Files come last, because how one is read may depend on the other keys.
        for (const Parameter& parameter : parameters) {
            if (parameter.kind != Kind::file || !checked.has(parameter.name)) continue;
            with_context(parameter.name, checked[parameter.name].origin(),
                         [&] { load_asset(*this, parameter, checked); });
        }
    });
    return checked;
}

Value check_table(const Value& table, std::span<const Parameter> parameters, std::string_view what) {
    return Checker().check(table, parameters, what);
}

}  // namespace retick
