#include "harness/viewer/tools.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "sim/engine/data/toml.hpp"

namespace retick::viewer {
namespace {

/// In the order of the enums.
constexpr std::array<std::string_view, 7> gesture_names{"click", "brush",  "pull",   "press",
                                                        "carry", "button", "inspect"};
constexpr std::array<std::string_view, 3> ghost_names{"box", "ball", "voxel"};

/// The first, for `none`.
template <class Enum>
Enum named(const Value& name, std::span<const std::string_view> names) {
    if (name.is_none()) return {};
    const auto found = std::ranges::find(names, name.text());
    RETICK_ASSERT(found != names.end(), "tools.toml has an unknown choice: " + name.text());
    return static_cast<Enum>(found - names.begin());
}

Tool tool_of(const Value& entry) {
    Tool tool{.name = entry["name"].text(),
              .key = entry["key"].text(),
              .about = entry["about"].text(),
              .gesture = named<Tool::Gesture>(entry["gesture"], gesture_names),
              .ghost = named<Tool::Ghost>(entry["ghost"], ghost_names),
              .on_top = entry.has("on_top") && entry["on_top"].flag(),
              .scale = entry.has("scale") ? entry["scale"].int32() : 1,
              .command = entry["command"],
              .release = entry["release"]};
    if (entry.has("force")) {
        tool.force_min = double_of(entry["force"].items()[0].number());
        tool.force_max = double_of(entry["force"].items()[1].number());
        tool.unit = entry["unit"].text();
    }
    for (const Value& line : entry["icon"].items()) {
        const std::span<const Value> parts = line.items();
        std::vector<Pixel>& points = tool.icon.emplace_back();
        for (std::size_t index = 0; index + 1 < parts.size(); index += 2) {
            points.push_back({double_of(parts[index].number()), double_of(parts[index + 1].number())});
        }
    }
    return tool;
}

bool has_command(const Simulation& simulation, const std::string& name) {
    return std::ranges::any_of(simulation.systems(), [&](const SystemEntry& entry) {
        return std::ranges::count(entry.commands, name, &Command::name) > 0;
    });
}

}  // namespace

std::vector<Tool> available_tools(const Simulation& simulation) {
    const std::span<const unsigned char> bytes = viewer_tool_files().front().bytes;
    const Value document = parse_toml(std::string(bytes.begin(), bytes.end()));
    std::vector<Tool> tools;
    // A stand-in says only where it differs from the entry before it.
    std::map<std::string, Value> entries;
    for (const Value& written : document["tool"].items()) {
        const std::string& name = written["name"].text();
        Value& entry = entries[name];
        for (const std::string& key : written.keys()) {
            if (entry.is_none()) entry = Value::table();
            entry.set(key, written[key]);
        }
        const bool can_run = !entry.has("command") || has_command(simulation, entry["command"]["do"].text());
        if (can_run && std::ranges::count(tools, name, &Tool::name) == 0) tools.push_back(tool_of(entry));
    }
    return tools;
}

Value filled_in(const Value& command, const Value& values) {
    Value filled = Value::table();
    for (const std::string& key : command.keys()) {
        const Value& value = command[key];
        const bool is_blank = value.type() == Value::Type::text && value.text().starts_with('$');
        filled.set(key, is_blank ? values[value.text().substr(1)] : value);
    }
    return filled;
}

}  // namespace retick::viewer
