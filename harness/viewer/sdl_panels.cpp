#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <array>

#include "harness/viewer/panels.hpp"
#include "sim/space/materials.hpp"

namespace retick::viewer {
namespace {

constexpr std::uint32_t recording_colour = 0xf85149;
constexpr float gap = 18;
constexpr float margin = 12;

constexpr std::array<std::pair<const char*, const char*>, 21> help{{
    {"Left button, one finger", "Use the tool"},
    {"Right click, long press", "Delete"},
    {"Right drag, three fingers, Q E", "Orbit"},
    {"Middle drag, two fingers, W A S D", "Pan"},
    {"Wheel, pinch", "Zoom"},
    {"F", "Put the camera back"},
    {"The key on a tool", "Choose it"},
    {"[ ]", "Smaller, larger"},
    {"Space, R", "Pause, reset"},
    {"Left, Right", "Step"},
    {"Down, Up", "Slower, faster"},
    {"V, T", "Review the recording, take over"},
    {"N", "Add a note"},
    {"F5, F9", "Save, load"},
    {"F8", "That was a bug"},
    {"F6", "Sound on or off"},
    {"Tab", "First person, third person, orbit"},
    {"As the player: W A S D, mouse", "Walk, look"},
    {"Space, Shift", "Jump or swim up, dive"},
    {"Escape, Pause", "Free the mouse, pause"},
    {"Ctrl+Q", "Quit"},
}};

/// `End` follows.
void begin_bar(const char* name, ImVec2 corner, ImVec2 size, ImGuiWindowFlags flags = ImGuiWindowFlags_NoScrollbar) {
    ImGui::SetNextWindowPos(corner);
    ImGui::SetNextWindowSize(size);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBringToFrontOnFocus);
    ImGui::PopStyleVar();
}

/// A box that floats over the picture, with a corner or its middle at a place. `End` follows.
void begin_box(const char* name, bool* is_open, ImVec2 place, ImVec2 pivot) {
    // A long box scrolls, and leaves the bars and the timeline within reach.
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowSizeConstraints({}, {window.x, window.y - top_bar_height - bottom_bar_height - 2 * margin});
    ImGui::SetNextWindowPos(place, ImGuiCond_Always, pivot);
    ImGui::Begin(name, is_open,
                 ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse | ImGuiWindowFlags_NoMove);
}

void figure(const char* name, const std::string& value) {
    ImGui::SameLine(0, gap);
    ImGui::TextDisabled("%s", name);
    ImGui::SameLine();
    ImGui::TextUnformatted(value.c_str());
}

void heading(const char* text) {
    ImGui::Spacing();
    ImGui::TextDisabled("%s", text);
}

constexpr float top_button_width = 64;

float top_buttons_x() {
    return ImGui::GetWindowWidth() - 3 * (top_button_width + ImGui::GetStyle().ItemSpacing.x) - margin / 2;
}

void draw_status(Viewer& viewer, const Painter& painter) {
    const Status& status = viewer.status();
    const Pace* pace = viewer.game().pace();
    const bool is_recording = viewer.game().recorder() != nullptr && (pace == nullptr || !pace->paused);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::GetWindowDrawList()->AddCircleFilled({at.x + 6, top_bar_height / 2}, 5,
                                                packed(is_recording ? recording_colour : accent_colour));
    ImGui::SetCursorPosX(margin + gap);
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted(status.name.c_str());
    ImGui::SameLine();
    ImGui::TextDisabled("%s", status.activity.c_str());
    ImGui::SameLine();
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), side_bar_width + margin));
    ImGui::TextDisabled("fps");
    ImGui::SameLine();
    const double rate = painter.frames_per_second();
    ImGui::Text("%s at %.0f%%", rate > 0 ? fmt::format("{:.0f}", rate).c_str() : "still", painter.share() * 100);
    // In a narrow window the last give way to the buttons.
    const auto figure_if_it_fits = [](const std::string& name, const std::string& value) {
        const float width = gap + ImGui::CalcTextSize((name + "  " + value).c_str()).x;
        if (ImGui::GetItemRectMax().x + width < top_buttons_x()) figure(name.c_str(), value);
    };
    figure_if_it_fits("tick", std::to_string(status.tick));
    figure_if_it_fits("hash", status.hash);
    for (const Fact& line : status.hud) figure_if_it_fits(line.name, line.value);
}

void draw_top_buttons(Viewer& viewer) {
    const Pace* pace = viewer.game().pace();
    ImGui::SameLine(top_buttons_x());
    ImGui::BeginDisabled(pace == nullptr);
    if (ImGui::Button(pace != nullptr && pace->paused ? "Play###pause" : "Pause###pause", {top_button_width, 0})) {
        viewer.toggle_pause();
    }
    ImGui::SameLine();
    if (ImGui::Button("Reset", {top_button_width, 0})) viewer.reset();
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::Button("Help", {top_button_width, 0})) viewer.shows_help = !viewer.shows_help;
}

bool tool_button(const Tool& tool, bool is_chosen) {
    const ImVec2 size{81, 54};
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(is_chosen ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    const bool is_pressed = ImGui::Button(("##" + tool.name).c_str(), size);
    ImGui::PopStyleColor();
    if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", tool.about.c_str());
    ImDrawList& ink = *ImGui::GetWindowDrawList();
    const ImU32 text_colour = ImGui::GetColorU32(ImGuiCol_Text);
    for (const std::vector<Pixel>& line : tool.icon) {
        for (const Pixel point : line) {
            ink.PathLineTo(
                {corner.x + size.x / 2 - 12 + static_cast<float>(point.x), corner.y + 7 + static_cast<float>(point.y)});
        }
        ink.PathStroke(is_chosen ? text_colour : packed(accent_colour), ImDrawFlags_None, 1.6F);
    }
    const float name_width = ImGui::CalcTextSize(tool.name.c_str()).x;
    ink.AddText({corner.x + (size.x - name_width) / 2, corner.y + 34}, text_colour, tool.name.c_str());
    ink.AddText({corner.x + 6, corner.y + 3}, ImGui::GetColorU32(ImGuiCol_TextDisabled, 0.7F), tool.key.c_str());
    return is_pressed;
}

void draw_materials(Viewer& viewer) {
    constexpr int columns = 5;
    const ImVec2 size{28.8F, 28};
    const auto& materials = viewer.simulation()->view().shared<Materials>();
    heading("MATERIAL");
    ImGui::SameLine();
    ImGui::TextUnformatted(viewer.settings.material.c_str());
    int count = 0;
    for (const std::string& name : materials.names()) {
        const MaterialInfo& material = materials.named(name);
        if (material.id == air) continue;
        if (count++ % columns != 0) ImGui::SameLine();
        const ImVec4 colour = ImGui::ColorConvertU32ToFloat4(packed(material.colour));
        if (ImGui::ColorButton(name.c_str(), colour, ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop,
                               size)) {
            viewer.settings.material = name;
            const auto user = std::ranges::find_if(viewer.tools(), &Tool::uses_material);
            if (user != viewer.tools().end()) viewer.choose(*user);
        }
        if (ImGui::IsItemHovered()) ImGui::SetTooltip("%s", name.c_str());
        if (name != viewer.settings.material) continue;
        ImGui::GetWindowDrawList()->AddRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), packed(0xffffff), 5, 0,
                                            2.5F);
    }
}

void draw_game_buttons(Viewer& viewer) {
    const ImVec2 half{81, 0};
    heading("GAME");
    if (ImGui::Button(fmt::format("View: {}###view", name_of(viewer.perspective())).c_str(), {-1, 0}))
        viewer.next_perspective();
    if (ImGui::Button("Save", half)) viewer.save();
    ImGui::SameLine();
    if (ImGui::Button("Bug", half)) viewer.report_bug();
}

void draw_toolbar(Viewer& viewer) {
    heading("TOOLS");
    int count = 0;
    for (const Tool& tool : viewer.tools()) {
        if (count++ % 2 != 0) ImGui::SameLine();
        if (tool_button(tool, &tool == viewer.tool())) viewer.choose(tool);
    }
    draw_materials(viewer);
    draw_game_buttons(viewer);
}

void draw_notes(Viewer& viewer, Timeline& timeline) {
    heading("REPLAY");
    if (ImGui::Button("Take over here", {-1, 40})) viewer.take_over();
    if (ImGui::Button("Add a note", {-1, 0})) viewer.begin_note();
    ImGui::Checkbox("Recorded camera", &viewer.follows_recorded_camera);
    heading(timeline.notes().empty() ? "NO NOTES" : "NOTES");
    for (const Note& note : timeline.notes()) {
        ImGui::PushID(&note);
        ImGui::PushStyleColor(ImGuiCol_Text, packed(note_colour));
        if (ImGui::Selectable(tick_and_time(note.tick).c_str(), note.tick == timeline.tick()))
            timeline.scrub_to(note.tick);
        ImGui::PopStyleColor();
        ImGui::TextWrapped("%s%s%s", note.author.c_str(), note.author.empty() ? "" : ": ", note.text.c_str());
        ImGui::PopID();
    }
}

void draw_speed(Pace& pace) {
    ImGui::SetNextItemWidth(96);
    if (!ImGui::BeginCombo("##speed", fmt::format("{}×", pace.speed()).c_str())) return;
    for (int doublings = 0; std::ldexp(Pace::speed_min, doublings) <= Pace::speed_max; ++doublings) {
        const double speed = std::ldexp(Pace::speed_min, doublings);
        if (ImGui::Selectable(fmt::format("{}×", speed).c_str(), speed == pace.speed())) pace.set_speed(speed);
    }
    ImGui::EndCombo();
}

void draw_look(Viewer& viewer) {
    render::Look& look = viewer.look;
    ImGui::SameLine(ImGui::GetWindowWidth() - 112 - margin);
    ImGui::SetNextItemWidth(112);
    const std::string& style = render::style_names()[static_cast<std::size_t>(look.style)];
    if (!ImGui::BeginCombo("##look", (look.view.empty() ? style : look.view).c_str())) return;
    for (const std::string& name : render::style_names()) {
        if (ImGui::Selectable(name.c_str(), name == style)) look = {render::parse_style(name), "", look.off};
    }
    ImGui::Separator();
    for (const render::DebugView& each : viewer.debug_views()) {
        if (ImGui::Selectable(each.name.c_str(), each.name == look.view)) look.view = each.name;
        if (ImGui::IsItemHovered() && !each.about.empty()) ImGui::SetTooltip("%s", each.about.c_str());
    }
    ImGui::EndCombo();
}

void draw_scrubber(Timeline& timeline) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const auto span = static_cast<double>(std::max<std::int64_t>(timeline.last_tick() - timeline.first_tick(), 1));
    ImGui::InvisibleButton("scrubber", {std::max(width, 1.0F), 26});
    if (ImGui::IsItemActive()) {
        timeline.scrub_to(timeline.first_tick() + std::llround((ImGui::GetMousePos().x - corner.x) / width * span));
    }
    const auto at = [&](std::int64_t tick, float down) {
        const double share = static_cast<double>(tick - timeline.first_tick()) / span;
        return ImVec2(std::round(corner.x + static_cast<float>(share) * width), corner.y + down);
    };
    ImDrawList& ink = *ImGui::GetWindowDrawList();
    ink.AddLine(at(timeline.first_tick(), 13), at(timeline.last_tick(), 13), ImGui::GetColorU32(ImGuiCol_ButtonHovered),
                6);
    ink.AddLine(at(timeline.first_tick(), 13), at(timeline.tick(), 13), packed(accent_colour), 6);
    float last_x = -1;
    for (const std::int64_t tick : timeline.input_ticks()) {
        const float x = at(tick, 0).x;
        if (x != last_x) ink.AddLine(at(tick, 19), at(tick, 25), ImGui::GetColorU32(ImGuiCol_TextDisabled));
        last_x = x;
    }
    for (const Note& note : timeline.notes()) ink.AddCircleFilled(at(note.tick, 3), 4, packed(note_colour));
    ink.AddCircleFilled(at(timeline.tick(), 13.5F), 7, packed(0xffffff));
}

void draw_timeline(Viewer& viewer, Timeline& timeline) {
    draw_scrubber(timeline);
    ImGui::PushButtonRepeat(true);
    if (ImGui::ArrowButton("back", ImGuiDir_Left)) timeline.step(-1);
    ImGui::SameLine();
    if (ImGui::ArrowButton("forward", ImGuiDir_Right)) timeline.step(1);
    ImGui::PopButtonRepeat();
    ImGui::SameLine();
    if (ImGui::Button(timeline.pace()->paused ? "Play###play" : "Pause###play", {64, 0})) viewer.toggle_pause();
    ImGui::SameLine();
    draw_speed(*timeline.pace());
    ImGui::SameLine(0, gap);
    ImGui::TextUnformatted(tick_and_time(timeline.tick()).c_str());
    figure("of", std::to_string(timeline.last_tick()));
    draw_look(viewer);
}

void draw_tool_settings(Viewer& viewer, const Tool& tool) {
    const float slider_width = ImGui::GetWindowWidth() * 0.26F;
    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("SIZE");
    ImGui::SameLine();
    ImGui::SetNextItemWidth(slider_width);
    ImGui::BeginDisabled(tool.ghost == Tool::Ghost::voxel);
    const std::string side = fmt::format("{} voxels", viewer.settings.size * tool.scale);
    ImGui::SliderInt("##size", &viewer.settings.size, 1, ToolSettings::size_max, side.c_str(),
                     ImGuiSliderFlags_NoInput);
    ImGui::EndDisabled();
    ImGui::SameLine(0, gap);
    ImGui::TextDisabled("FORCE");
    ImGui::SameLine();
    ImGui::SetNextItemWidth(slider_width);
    ImGui::BeginDisabled(!tool.has_force());
    const std::string force = tool.has_force() ? force_text(tool.force_at(viewer.settings.force_slider), tool) : "";
    ImGui::SliderFloat("##force", &viewer.settings.force_slider, 0, 1, force.c_str(),
                       ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    ImGui::EndDisabled();
    draw_look(viewer);

    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("%s", tool.about.c_str());
    Pace* pace = viewer.game().pace();
    if (pace == nullptr) return;
    ImGui::SameLine(ImGui::GetWindowWidth() - 214 - margin);
    draw_speed(*pace);
    ImGui::SameLine();
    if (ImGui::Button("Review", {112, 0})) viewer.review();
}

void draw_inspector(Viewer& viewer, const Inspection& inspection) {
    bool is_open = true;
    const std::string title = inspection.title + "###inspector";
    begin_box(title.c_str(), &is_open, {ImGui::GetIO().DisplaySize.x - margin, top_bar_height + margin}, {1, 0});
    for (const Fact& fact : inspection.facts) {
        ImGui::TextDisabled("%s", fact.name.c_str());
        ImGui::SameLine(150);
        ImGui::PushTextWrapPos(380);
        ImGui::TextUnformatted(fact.value.c_str());
        ImGui::PopTextWrapPos();
    }
    // Water, smoke and what is buried cannot be clicked.
    if (const Int3* voxel = std::get_if<Int3>(&inspection.target)) {
        if (ImGui::Button("The voxel above")) viewer.inspect(*voxel + Int3{0, 0, 1});
        ImGui::SameLine();
        if (ImGui::Button("The voxel below")) viewer.inspect(*voxel - Int3{0, 0, 1});
    }
    ImGui::End();
    if (!is_open) viewer.inspect(std::nullopt);
}

void draw_note_box(Viewer& viewer, const NoteDraft& draft, ImVec2 middle) {
    constexpr float width = 420;
    const std::string about = draft.report.empty() ? "A note" : "What went wrong";
    begin_box(fmt::format("{} at {}###note", about, tick_and_time(draft.tick)).c_str(), nullptr, middle, {0.5F, 0.5F});
    ImGui::Dummy({width, 0});
    ImGui::PushTextWrapPos(width);
    ImGui::TextUnformatted(std::string(draft.text).insert(draft.cursor, "|").c_str());
    ImGui::PopTextWrapPos();
    ImGui::Spacing();
    const bool is_added = ImGui::Button("Add (Enter)");
    ImGui::SameLine();
    if (ImGui::Button("Discard (Escape)")) viewer.discard_note();
    if (is_added) viewer.end_note();
    ImGui::End();
}

void draw_help(Viewer& viewer, ImVec2 middle) {
    begin_box("Controls", &viewer.shows_help, middle, {0.5F, 0.5F});
    for (const auto& [control, action] : help) {
        ImGui::TextDisabled("%s", control);
        ImGui::SameLine(260);
        ImGui::TextUnformatted(action);
    }
    ImGui::End();
}

}  // namespace

void draw_panels(Viewer& viewer, const Painter& painter) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    Timeline* timeline = viewer.timeline();
    const Tool* tool = viewer.tool();

    begin_bar("top", {0, 0}, {size.x, top_bar_height});
    draw_status(viewer, painter);
    draw_top_buttons(viewer);
    ImGui::End();

    begin_bar("side", {0, top_bar_height}, {side_bar_width, size.y - top_bar_height}, ImGuiWindowFlags_None);
    if (timeline != nullptr) draw_notes(viewer, *timeline);
    if (timeline == nullptr && tool != nullptr) draw_toolbar(viewer);
    ImGui::End();

    begin_bar("bottom", {side_bar_width, size.y - bottom_bar_height}, {size.x - side_bar_width, bottom_bar_height});
    if (timeline != nullptr) draw_timeline(viewer, *timeline);
    if (timeline == nullptr && tool != nullptr) draw_tool_settings(viewer, *tool);
    ImGui::End();

    const ImVec2 middle{(size.x + side_bar_width) / 2, (size.y + top_bar_height - bottom_bar_height) / 2};
    if (viewer.inspection()) draw_inspector(viewer, *viewer.inspection());
    if (viewer.note() != nullptr) draw_note_box(viewer, *viewer.note(), middle);
    if (viewer.shows_help) draw_help(viewer, middle);
}

}  // namespace retick::viewer
