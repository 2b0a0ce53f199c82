#include <fmt/core.h>
#include <imgui.h>

#include <array>
#include <filesystem>
#include <numbers>

#include "harness/viewer/panels.hpp"
#include "sim/space/materials.hpp"

namespace retick::viewer {
namespace {

constexpr std::uint32_t white = 0xffffff;
constexpr std::uint32_t backdrop = 0x0d1117;
constexpr std::uint32_t force_colour = 0xff8a4c;
constexpr std::uint32_t refusal_colour = 0xff2020;
constexpr float font_pixels = 15;

ImVec2 on_screen(Pixel pixel) {
    return {static_cast<float>(pixel.x + picture_corner.x), static_cast<float>(pixel.y + picture_corner.y)};
}

ImDrawList& ink() {
    return *ImGui::GetBackgroundDrawList();
}

void draw_line(const OrbitCamera& camera, Point from, Point to, ImU32 colour, float width) {
    const std::optional<Pixel> start = camera.project(from);
    const std::optional<Pixel> end = camera.project(to);
    if (start && end) ink().AddLine(on_screen(*start), on_screen(*end), colour, width);
}

/// A face from a corner along two edges, ruled into voxels. It is left out when it is turned away.
void draw_face(const OrbitCamera& camera, Point corner, Point along, Point across, std::uint32_t fill) {
    const std::array corners{corner, corner + along, corner + along + across, corner + across};
    std::array<ImVec2, 4> quad;
    for (std::size_t index = 0; index < quad.size(); ++index) {
        const std::optional<Pixel> pixel = camera.project(corners[index]);
        if (!pixel) return;
        quad[index] = on_screen(*pixel);
    }
    const float turn =
        (quad[1].x - quad[0].x) * (quad[3].y - quad[0].y) - (quad[1].y - quad[0].y) * (quad[3].x - quad[0].x);
    if (turn < 0) return;
    ink().AddQuadFilled(quad[0], quad[1], quad[2], quad[3], packed(fill, 110));
    for (const auto& [edge, other] : {std::pair(along, across), std::pair(across, along)}) {
        for (int line = 1; line < std::lround(length(edge)); ++line) {
            const Point start = corner + edge * (line / length(edge));
            draw_line(camera, start, start + other, packed(white, 60), 1);
        }
    }
    for (std::size_t index = 0; index < quad.size(); ++index) {
        ink().AddLine(quad[index], quad[(index + 1) % quad.size()], packed(white, 230), 1.5F);
    }
}

void draw_box(const OrbitCamera& camera, const Box& box, std::uint32_t fill) {
    const Point low = Point::corner_of(box.low);
    const Point size = Point::corner_of(box.size());
    const std::array edges{Point{size.x, 0, 0}, Point{0, size.y, 0}, Point{0, 0, size.z}};
    for (std::size_t axis = 0; axis < edges.size(); ++axis) {
        draw_face(camera, low, edges[(axis + 1) % 3], edges[(axis + 2) % 3], fill);
        draw_face(camera, low + edges[axis], edges[(axis + 2) % 3], edges[(axis + 1) % 3], fill);
    }
}

void draw_ball(const OrbitCamera& camera, const Box& box, std::uint32_t fill) {
    constexpr int segments = 48;
    const Point centre = Point::middle_of(box);
    const double radius = box.size().x / 2.0;
    const std::optional<Pixel> middle = camera.project(centre);
    if (!middle) return;
    const auto pixels = static_cast<float>(radius / length(camera.step_for({1, 0}, centre)));
    ink().AddCircleFilled(on_screen(*middle), pixels, packed(fill, 70), segments);
    ink().AddCircle(on_screen(*middle), pixels, packed(white, 230), segments, 1.5F);
    const auto on_equator = [&](int segment) {
        const double angle = 2 * std::numbers::pi * segment / segments;
        return centre + Point{std::cos(angle), std::sin(angle), 0} * radius;
    };
    for (int segment = 0; segment < segments; ++segment) {
        draw_line(camera, on_equator(segment), on_equator(segment + 1), packed(white, 130), 1);
    }
}

void draw_label(Pixel middle, const std::string& text) {
    const auto moved = [](ImVec2 at, float x, float y) { return ImVec2(at.x + x, at.y + y); };
    const ImVec2 size = ImGui::CalcTextSize(text.c_str());
    const ImVec2 corner = moved(on_screen(middle), -size.x / 2, -size.y / 2);
    ImDrawList& over_boxes = *ImGui::GetForegroundDrawList();
    over_boxes.AddRectFilled(moved(corner, -12, -7), moved(corner, size.x + 12, size.y + 7), packed(backdrop, 220), 8);
    over_boxes.AddText(corner, packed(white), text.c_str());
}

void draw_arrow(const Arrow& arrow, const Tool& tool) {
    constexpr double head_pixels = 16;
    const Pixel back = (arrow.from - arrow.to) * (head_pixels / (arrow.to - arrow.from).length());
    const Pixel neck = arrow.to + back;
    const Pixel side = Pixel{back.y, -back.x} * 0.5;
    ink().AddCircleFilled(on_screen(arrow.from), 5, packed(force_colour));
    ink().AddLine(on_screen(arrow.from), on_screen(neck), packed(force_colour), 4);
    ink().AddTriangleFilled(on_screen(arrow.to), on_screen(neck + side), on_screen(neck - side), packed(force_colour));
    if (tool.has_force()) draw_label(arrow.to + Pixel{0, -32}, force_text(arrow.force, tool));
}

void draw_crosshair(Pixel middle) {
    for (const auto& [colour, width] : {std::pair(backdrop, 4.0F), std::pair(white, 2.0F)}) {
        for (const Pixel arm : {Pixel{7, 0}, Pixel{0, 7}})
            ink().AddLine(on_screen(middle - arm), on_screen(middle + arm), packed(colour, 200), width);
    }
}

void load_font() {
    static constexpr std::array<ImWchar, 5> latin_greek_and_cyrillic{0x20, 0x52f, 0x2010, 0x2027, 0};
    for (const char* folder : {"truetype/dejavu", "dejavu-sans-fonts", "TTF"}) {
        const std::string path = fmt::format("/usr/share/fonts/{}/DejaVuSans.ttf", folder);
        std::error_code unreadable;
        if (!std::filesystem::exists(path, unreadable)) continue;
        ImGui::GetIO().Fonts->AddFontFromFileTTF(path.c_str(), font_pixels, nullptr, latin_greek_and_cyrillic.data());
        return;
    }
}

}  // namespace

void set_up_style() {
    load_font();
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {12, 8};
    style.FramePadding = {10, 6};
    style.ItemSpacing = {6, 6};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.WindowRounding = 5;
    style.ScrollbarSize = 8;
    const auto paint = [&](std::uint32_t rgb, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(packed(rgb));
    };
    paint(0xe6edf3, {ImGuiCol_Text});
    paint(0x8b98a8, {ImGuiCol_TextDisabled});
    paint(backdrop, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_ScrollbarBg});
    paint(0x1b2430, {ImGuiCol_Button, ImGuiCol_FrameBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_Border,
                     ImGuiCol_Separator});
    paint(0x27364a, {ImGuiCol_ButtonHovered, ImGuiCol_FrameBgHovered, ImGuiCol_HeaderHovered});
    paint(0x1e4a7f, {ImGuiCol_ButtonActive, ImGuiCol_FrameBgActive, ImGuiCol_Header, ImGuiCol_HeaderActive});
    paint(0x2f6cb3, {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
    paint(accent_colour, {ImGuiCol_CheckMark});
}

std::string force_text(double force, const Tool& tool) {
    const bool is_large = force >= 1000;
    const double shown = is_large ? force / 1000 : force;
    return fmt::format("{:.{}f} {}{}", shown, shown < 100 ? 1 : 0, is_large ? "k" : "", tool.unit);
}

void draw_overlay(const Viewer& viewer) {
    const OrbitCamera& camera = viewer.camera();
    if (const std::optional<Reach> ghost = viewer.ghost()) {
        const Tool& tool = *viewer.tool();
        const auto& materials = viewer.simulation()->view().shared<Materials>();
        const std::uint32_t fill =
            tool.uses_material() ? materials.named(viewer.settings.material).colour : accent_colour;
        (tool.ghost == Tool::Ghost::ball ? draw_ball : draw_box)(camera, ghost->box,
                                                                 ghost->fits ? fill : refusal_colour);
        if (const auto at = camera.project(Point::middle_of(ghost->box)); at && !ghost->fits)
            draw_label(*at, "No room");
    }
    if (const auto& inspection = viewer.inspection(); inspection && inspection->outline)
        draw_box(camera, *inspection->outline, note_colour);
    if (const std::optional<Arrow> arrow = viewer.arrow()) draw_arrow(*arrow, *viewer.tool());
    const Pixel size = camera.picture_size();
    if (viewer.is_player()) draw_crosshair(size * 0.5);
    if (!viewer.message().empty()) draw_label({size.x / 2, size.y - 32}, std::string(viewer.message()));
    if (viewer.simulation() == nullptr) draw_label(size * 0.5, viewer.status().activity);
}

}  // namespace retick::viewer
