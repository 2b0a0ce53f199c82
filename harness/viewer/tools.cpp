#include "harness/viewer/tools.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/viewer/controls.hpp"
#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/viewer_parts.hpp"
#include "sim/space/materials.hpp"

namespace retick::viewer {
namespace {

/// Tools on these keys come first in the toolbar, in this order.
constexpr std::string_view number_row = "1234567890";

/// Those that a gesture has values for.
std::vector<std::string> placeholders_of(Tool::Gesture gesture) {
    switch (gesture) {
        case Tool::Gesture::enter: return {"$player", "$voxel"};
        case Tool::Gesture::walk: return {"$player", "$direction"};
        case Tool::Gesture::jump: return {"$player"};
        case Tool::Gesture::swim: return {"$player", "$rise"};
        case Tool::Gesture::join: return {"$stroke"};
        default:
            return {"$voxel", "$box",          "$side",   "$radius", "$material",
                    "$force", "$force_vector", "$target", "$id",     "$kind"};
    }
}

/// The choices are in the order of the enum.
template <class Enum>
Enum chosen(const Value& entry, const Parameter& choice) {
    return static_cast<Enum>(std::ranges::find(choice.choices, entry[choice.name].text()) - choice.choices.begin());
}

std::vector<std::vector<Pixel>> icon_of(const Value& lines) {
    std::vector<std::vector<Pixel>> icon;
    for (const Value& line : lines.items()) {
        const std::span<const Value> parts = line.items();
        if (parts.size() % 2 != 0) line.refuse("a line of an icon is a list of x, y pairs; this one has an x too many");
        std::vector<Pixel>& points = icon.emplace_back();
        for (std::size_t index = 0; index < parts.size(); index += 2)
            points.push_back({double_of(parts[index].number()), double_of(parts[index + 1].number())});
    }
    return icon;
}

void check_placeholders(const Tool& tool, const Value& command) {
    const std::vector<std::string> placeholders = placeholders_of(tool.gesture);
    for (const std::string& key : command.keys()) {
        const Value& value = command[key];
        if (!is_placeholder(value)) continue;
        const auto refuse = [&](std::string_view why) {
            value.refuse(fmt::format("the tool {} cannot use {}; {}", tool.name, excerpt(value.text()), why));
        };
        if (std::ranges::count(placeholders, value.text()) == 0) refuse(suggestion(value.text(), placeholders));
        if (tool.gesture == Tool::Gesture::button) refuse("a button is aimed at nothing");
        if (&command == &tool.abandon) refuse("`abandon` is aimed at nothing");
        if (value.text() == "$id" && tool.on.size() != 1 && !tool.uses("$kind"))
            refuse("say whose id it is, with one noun in `on` or with $kind");
    }
}

Tool tool_of(const Value& written, const View& view) {
    const Parameter gesture =
        Parameter::choice(
            "gesture", {"click", "brush", "pull", "press", "carry", "button", "enter", "walk", "jump", "swim", "join"},
            "how it is used")
            .otherwise("click");
    const Parameter ghost = Parameter::choice("ghost", {"box", "ball", "voxel"}, "what shows its aim").otherwise("box");
    const std::vector<Parameter> keys{
        Parameter::text("name", "what the toolbar calls it"),
        Parameter::text("key", "the key that chooses it").otherwise(""),
        Parameter::text("about", "how to use it").otherwise(""),
        gesture,
        ghost,
        Parameter::flag("on_top", "whether its box rests on the surface").otherwise(false),
        Parameter::flag("needs_room", "whether its box must be clear of all that is solid").otherwise(false),
        Parameter::flag("secondary", "whether a right click uses it").otherwise(false),
        Parameter::integer("scale", 1, 16, "", "its width, as a multiple of the chosen size").otherwise(1),
        Parameter::any("on", "the nouns of the occupants that it can be aimed at").otherwise(Value::list()),
        view.shared<Materials>().parameter("material", "the one that is chosen at first").optional(),
        Parameter::numbers("force", 2, "0.001", 1000000000, "", "the two ends of the slider").optional(),
        Parameter::text("unit", "of the force").otherwise(""),
        Parameter::any("command", "a table whose `do` names a command"),
        Parameter::any("release", "the command that ends a carry or a join").optional(),
        Parameter::any("abandon", "the command that ends every carry").optional(),
        Parameter::any("icon", "lines through x, y pairs in a square of 24").otherwise(Value::list())};
    const Value entry = Checker().check(written, keys, "[[viewer.tool]]");
    Tool tool{.name = entry["name"].text(),
              .key = entry["key"].text(),
              .about = entry["about"].text(),
              .gesture = chosen<Tool::Gesture>(entry, gesture),
              .ghost = chosen<Tool::Ghost>(entry, ghost),
              .on_top = entry["on_top"].flag(),
              .needs_room = entry["needs_room"].flag(),
              .secondary = entry["secondary"].flag(),
              .material = entry.has("material") ? entry["material"].text() : "",
              .scale = entry["scale"].int32(),
              .unit = entry["unit"].text(),
              .command = entry["command"],
              .release = entry["release"],
              .abandon = entry["abandon"],
              .icon = icon_of(entry["icon"])};
    // SDL names letters in upper case.
    if (tool.key.size() == 1 && tool.key[0] >= 'a' && tool.key[0] <= 'z') tool.key[0] += 'A' - 'a';
    const bool has_one_noun = entry["on"].type() == Value::Type::text;
    for (const Value& noun : has_one_noun ? std::span(&entry["on"], 1) : entry["on"].items())
        tool.on.push_back(noun.text());
    if (entry.has("force")) {
        tool.force_min = double_of(entry["force"].items()[0].number());
        tool.force_max = double_of(entry["force"].items()[1].number());
    }
    if (!tool.command.has("do")) tool.command.refuse(fmt::format("the command of the tool {} has no `do`", tool.name));
    check_placeholders(tool, tool.command);
    if (tool.gesture == Tool::Gesture::join && tool.release.is_none())
        tool.command.refuse(fmt::format("the tool {} joins commands, and needs a `release` to end that", tool.name));
    check_placeholders(tool, tool.release);
    check_placeholders(tool, tool.abandon);
    return tool;
}

std::vector<Tool> declared_tools(const View& view) {
    std::vector<Tool> tools;
    if (const auto* declared = view.find_shared<Declarations>()) {
        for (const Value& written : declared->tools) tools.push_back(tool_of(written, view));
    }
    return tools;
}

Tool inspector() {
    return {.name = "inspect",
            .key = "I",
            .about = "Click a thing or a voxel to see what it holds",
            .gesture = Tool::Gesture::inspect,
            .ghost = Tool::Ghost::voxel,
            .icon = {{{10, 3}, {15, 5}, {17, 10}, {15, 15}, {10, 17}, {5, 15}, {3, 10}, {5, 5}, {10, 3}},
                     {{15, 15}, {22, 22}}}};
}

std::vector<const Command*> commands_of(const Simulation& simulation) {
    std::vector<const Command*> commands;
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Command& command : entry.commands) commands.push_back(&command);
    }
    return commands;
}

std::vector<Tool> usable_tools(const Simulation& simulation) {
    const std::vector<const Command*> commands = commands_of(simulation);
    std::vector<Tool> tools;
    for (Tool& tool : declared_tools(simulation.view())) {
        if (std::ranges::count(commands, lower_case(tool.command["do"].text()), &Command::name) == 0) continue;
        std::erase_if(tools, [&](const Tool& earlier) {
            return earlier.name == tool.name && earlier.is_action() == tool.is_action();
        });
        tools.push_back(std::move(tool));
    }
    return tools;
}

void refuse_taken_keys(std::span<const Tool> tools) {
    for (const Tool& tool : tools) {
        if (tool.key.empty()) continue;
        const Tool& first = *std::ranges::find(tools, tool.key, &Tool::key);
        const bool is_the_viewers = Controls::has_key(tool.key) || tool.key == inspector().key;
        if (&first == &tool && !is_the_viewers) continue;
        tool.command.refuse(fmt::format("the tool {} cannot have the key {}, as {} has it; choose another", tool.name,
                                        tool.key, is_the_viewers ? "the viewer" : first.name));
    }
}

void check_keys(const Tool& tool, const Value& given, std::span<const Command* const> commands) {
    std::vector<std::string> names;
    for (const Command* command : commands) names.push_back(command->name);
    const std::string& name = choose(given["do"], names, "command");
    std::vector<std::string> keys{"do"};
    for (const Parameter& parameter : (*std::ranges::find(commands, name, &Command::name))->parameters)
        keys.push_back(parameter.name);
    for (const std::string& key : given.keys()) {
        if (std::ranges::count(keys, key) > 0) continue;
        given[key].refuse(fmt::format("the tool {} gives {} the unknown key {}; {}", tool.name, name, excerpt(key),
                                      suggestion(key, keys)));
    }
}

}  // namespace

bool Tool::uses(std::string_view placeholder) const {
    return std::ranges::any_of(command.keys(), [&](const std::string& entry) {
        return is_placeholder(command[entry]) && command[entry].text() == placeholder;
    });
}

bool is_placeholder(const Value& value) {
    return value.type() == Value::Type::text && value.text().starts_with('$');
}

Actions available_actions(const Simulation& simulation) {
    Actions actions;
    for (const Tool& tool : usable_tools(simulation)) {
        if (tool.gesture == Tool::Gesture::enter) actions.enter = tool.command;
        if (tool.gesture == Tool::Gesture::walk) actions.walk = tool.command;
        if (tool.gesture == Tool::Gesture::jump) actions.jump = tool.command;
        if (tool.gesture == Tool::Gesture::swim) actions.swim = tool.command;
        if (tool.gesture != Tool::Gesture::join) continue;
        actions.join = tool.command;
        actions.end_join = tool.release;
    }
    return actions;
}

std::vector<Tool> available_tools(const Simulation& simulation) {
    std::vector<Tool> tools = usable_tools(simulation);
    std::erase_if(tools, [](const Tool& tool) { return tool.is_action(); });
    refuse_taken_keys(tools);
    std::ranges::stable_sort(tools, {}, [](const Tool& tool) {
        return tool.key.size() == 1 ? number_row.find(tool.key) : std::string_view::npos;
    });
    tools.push_back(inspector());
    return tools;
}

void check_tool_commands(const SystemList& systems) {
    const Simulation everything = simulation_of_everything(systems);
    const std::vector<const Command*> commands = commands_of(everything);
    for (const Tool& tool : declared_tools(everything.view())) {
        check_keys(tool, tool.command, commands);
        if (!tool.release.is_none()) check_keys(tool, tool.release, commands);
        if (!tool.abandon.is_none()) check_keys(tool, tool.abandon, commands);
    }
}

Value filled_in(const Value& command, const Value& values) {
    Value filled = Value::table();
    for (const std::string& key : command.keys()) {
        const Value& value = command[key];
        filled.set(key, is_placeholder(value) ? values[value.text().substr(1)] : value);
    }
    return filled;
}

}  // namespace retick::viewer
