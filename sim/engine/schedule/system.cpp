#include "sim/engine/schedule/system.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/engine/data/toml.hpp"
#include "sim/engine/schedule/viewer_parts.hpp"

namespace retick {
namespace {

SystemType::Part viewer_part(Value table) {
    return [table = std::move(table)](Setup& setup) {
        const Value lists = setup.check(
            table,
            {Parameter::any("tool", "").otherwise(Value::list()), Parameter::any("hud", "").otherwise(Value::list()),
             Parameter::any("debug_view", "").otherwise(Value::list())},
            "[viewer]");
        auto& declared = setup.registry<viewer::Declarations>();
        for (const Value& entry : lists["tool"].items()) declared.tools.push_back(entry);
        for (const Value& entry : lists["hud"].items()) declared.hud_probes.push_back(entry);
        for (const Value& entry : lists["debug_view"].items()) declared.debug_views.push_back(entry);
    };
}

}  // namespace

SystemType::Part viewer::hud_line(std::string name, std::function<std::string(const View&)> text) {
    return [line = HudLine{std::move(name), std::move(text)}](Setup& setup) {
        setup.registry<Declarations>().hud_lines.push_back(line);
    };
}

SystemType SystemType::with_files(std::span<const EmbeddedFile> files) const {
    SystemType type = *this;
    Value merged = data ? *data : Value::table();
    try {
        for (const EmbeddedFile& file : files) {
            if (!file.name.ends_with(".toml")) continue;
            const std::string_view text(reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size());
            Value document = parse_toml(text, Origin(fmt::format("built-in {}", file.name)));
            if (document.has("viewer")) type.parts.push_back(viewer_part(document.take("viewer")));
            merged.merge(document);
        }
    } catch (const InputError& error) {
        type.problem = std::make_shared<const InputError>(error);
    }
    type.data = std::make_shared<const Value>(std::move(merged));
    return type;
}

SystemType SystemType::with(Part part) const {
    SystemType type = *this;
    type.parts.push_back(std::move(part));
    return type;
}

Value built_in_data(const SystemList& systems) {
    Value merged = Value::table();
    for (const SystemType& type : systems) {
        if (type.problem) throw InputError(*type.problem);
        if (type.data) merged.merge(*type.data);
    }
    return merged;
}

std::string_view name_of(Phase phase) {
    switch (phase) {
        case Phase::commands: return "commands";
        case Phase::terrain: return "terrain";
        case Phase::weather: return "weather";
        case Phase::fluids: return "fluids";
        case Phase::reactions: return "reactions";
        case Phase::structure: return "structure";
        case Phase::motion: return "motion";
        case Phase::life: return "life";
        case Phase::analysis: break;
    }
    return "analysis";
}

}  // namespace retick
