#include <fmt/core.h>

#include <array>

#include "harness/cli/commands.hpp"
#include "harness/cli/game_commands.hpp"
#include "harness/viewer/tools.hpp"
#include "render/debug_view.hpp"
#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using Kind = Parameter::Kind;

std::string_view name_of(Kind kind) {
    constexpr std::array<std::string_view, 12> names{"flag", "integer", "number", "numbers", "point", "column",
                                                     "box",  "choice",  "text",   "colour",  "file",  "any"};
    return names.at(static_cast<std::size_t>(kind));
}

bool has_range(const Parameter& parameter) {
    return parameter.kind == Kind::integer || parameter.kind == Kind::number || parameter.kind == Kind::numbers;
}

Json to_json(const std::vector<Parameter>& parameters) {
    Json list = Json::list();
    for (const Parameter& parameter : parameters) {
        list.append(Json::object({{"name", parameter.name},
                                  {"type", name_of(parameter.kind)},
                                  {"about", parameter.about},
                                  {"unit", parameter.unit.empty() ? Json() : Json(parameter.unit)},
                                  {"required", parameter.required},
                                  {"default", parameter.fallback},
                                  {"min", has_range(parameter) ? Json(parameter.min) : Json()},
                                  {"max", has_range(parameter) ? Json(parameter.max) : Json()},
                                  {"choices", parameter.kind == Kind::choice ? Json(parameter.choices) : Json()},
                                  {"form", parameter.form != 0 ? Json(parameter.form) : Json()}}));
    }
    return list;
}

std::string describe(const Parameter& parameter) {
    std::string type(name_of(parameter.kind));
    if (parameter.kind == Kind::choice) type = join(parameter.choices, " | ");
    if (has_range(parameter)) {
        type = fmt::format(
            "{}{} to {}{}{}", parameter.kind == Kind::numbers ? fmt::format("{} of ", parameter.count) : "",
            parameter.min.to_string(), parameter.max.to_string(), parameter.unit.empty() ? "" : " ", parameter.unit);
    }
    if (parameter.form != 0) type += fmt::format("; form {}", parameter.form);
    if (!parameter.required)
        type += parameter.fallback.is_none() ? "; optional" : "; default " + parameter.fallback.to_string();
    return fmt::format("{}: {} ({})", parameter.name, parameter.about, type);
}

/// Commands and probes are told alike.
template <class Declared>
Json describe_all(const Console& console, std::string_view label, const std::vector<Declared>& all) {
    Json list = Json::list();
    for (const Declared& declared : all) {
        console.say(fmt::format("  {:8} {}: {}", label, declared.name, declared.about));
        for (const Parameter& parameter : declared.parameters)
            console.say(fmt::format("{:13}{}", "", describe(parameter)));
        list.append(
            Json::object({{"name", declared.name}, {"about", declared.about}, {"keys", to_json(declared.parameters)}}));
    }
    return list;
}

Json describe_fields(const Console& console, const State& state, std::string_view owner) {
    Json list = Json::list();
    for (const FieldInfo& field : state.infos()) {
        if (field.owner != owner) continue;
        Json columns = Json::list();
        for (const Column& column : field.columns) {
            columns.append(Json::object({{"name", column.name},
                                         {"type", fmt::format("{}{}", column.is_signed ? "i" : "u", column.bytes * 8)},
                                         {"fraction_bits", column.fraction_bits}}));
        }
        console.say(fmt::format("  field    {} ({}): {}", field.name, name_of(field.layout.kind()), field.about));
        list.append(Json::object({{"name", field.name},
                                  {"kind", name_of(field.layout.kind())},
                                  {"about", field.about},
                                  {"columns", columns}}));
    }
    return list;
}

Json describe_system(const Console& console, const State& state, const SystemEntry& entry) {
    const SystemInfo& info = entry.info;
    console.say(fmt::format("\n{} (rules {}{}): {}", info.name, info.rules_version, info.always_on ? ", always on" : "",
                            info.about));
    for (const Parameter& setting : entry.settings) console.say("  setting  " + describe(setting));
    return Json::object({{"name", info.name},
                         {"about", info.about},
                         {"rules_version", info.rules_version},
                         {"phase", name_of(info.phase)},
                         {"period", info.period},
                         {"always_on", info.always_on},
                         {"settings", to_json(entry.settings)},
                         {"fields", describe_fields(console, state, info.name)},
                         {"commands", describe_all(console, "command", entry.commands)},
                         {"probes", describe_all(console, "probe", entry.probes)}});
}

/// Tools and debug views are told alike.
template <class Declared>
Json describe_offers(const Console& console, std::string_view label, const std::vector<Declared>& all) {
    Json list = Json::list();
    for (const Declared& declared : all) {
        console.say(fmt::format("  {:8} {}: {}", label, declared.name, declared.about));
        list.append(Json::object({{"name", declared.name}, {"about", declared.about}}));
    }
    return list;
}

Outcome describe_systems(const Invocation& invocation) {
    if (invocation.program) return describe_game(invocation);
    const Console& console = invocation.console;
    const Simulation simulation = simulation_of_everything(*invocation.systems);
    std::vector<std::string> names;
    for (const SystemEntry& entry : simulation.systems()) names.emplace_back(entry.info.name);
    const std::optional<std::string> wanted = invocation.arguments.text("SYSTEM");
    const std::string only = wanted ? choose(*wanted, names, "system") : "";

    if (only.empty()) {
        console.say("world");
        for (const Parameter& setting : world_parameters()) console.say("  setting  " + describe(setting));
    }
    Json systems = Json::list();
    for (const SystemEntry& entry : simulation.systems()) {
        if (only.empty() || only == entry.info.name)
            systems.append(describe_system(console, simulation.state(), entry));
    }
    Json result = Json::object({{"world", to_json(world_parameters())}, {"systems", systems}});
    if (only.empty()) {
        viewer::check_tool_commands(*invocation.systems);
        console.say("\nviewer, with every system on");
        result.set("tools", describe_offers(console, "tool", viewer::available_tools(simulation)));
        result.set("debug_views", describe_offers(console, "view", render::debug_views(simulation.view())));
    }
    return {result};
}

}  // namespace

CliCommand describe_command() {
    return {
        .name = "describe",
        .about = "List the systems with their settings, fields, commands and probes",
        .options = {{"SYSTEM", "", "Only this one"}},
        .examples = "  retick describe water",
        .run = describe_systems,
    };
}

}  // namespace retick
