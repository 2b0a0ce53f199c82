#include <SDL.h>
#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <utility>

#include "harness/viewer/controls.hpp"
#include "harness/viewer/panels.hpp"
#include "harness/viewer/sdl_devices.hpp"
#include "harness/viewer/window.hpp"

// Debian 12 has Dear ImGui 1.86, and Debian 13 and Ubuntu 24.04 have 1.90, which takes its input as a queue of events.
#if IMGUI_VERSION_NUM >= 19000
#include <backends/imgui_impl_sdl2.h>
#else
#include <backends/imgui_impl_sdl.h>
#endif

namespace retick::viewer {
namespace {

constexpr int width_min = 800;
constexpr int height_min = 480;
constexpr int wait_ms = 8;
/// Dear ImGui needs a few frames to settle after an event. After those, the window is drawn only now and then.
constexpr int settling_frames = 3;
constexpr double redraw_every_s = 0.25;

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

template <class Object>
Owned<Object> own(Object* object, void (*destroy)(Object*)) {
    if (object == nullptr) throw EnvironmentError(fmt::format("cannot draw a window: {}", SDL_GetError()));
    return {object, destroy};
}

/// SDL's video system, on a display that a person can see.
struct Video {
    Video() {
        // SDL takes only signals that have no handler. It makes them a request to close, which completes the replay.
        for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
        SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
        SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
        const std::string_view driver = SDL_Init(SDL_INIT_VIDEO) == 0 ? SDL_GetCurrentVideoDriver() : "";
        if (!driver.empty() && driver != "offscreen" && driver != "dummy") return;
        SDL_Quit();
        throw EnvironmentError("there is no display for a window; set DISPLAY, or use `retick render` for frames");
    }
    Video(const Video&) = delete;
    Video& operator=(const Video&) = delete;
    ~Video() { SDL_Quit(); }
};

#if IMGUI_VERSION_NUM >= 19000
void start_back_end(SDL_Window* window, SDL_Renderer* canvas) {
    // `needs_own_frame` spreads events over frames, for the panels and the controls alike.
    ImGui::GetIO().ConfigInputTrickleEventQueue = false;
    ImGui_ImplSDL2_InitForSDLRenderer(window, canvas);
}

void set_mouse(ImVec2 place, bool is_left_down) {
    ImGui::GetIO().AddMousePosEvent(place.x, place.y);
    ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, is_left_down);
}
#else
void start_back_end(SDL_Window* window, SDL_Renderer* /*canvas*/) {
    ImGui_ImplSDL2_InitForSDLRenderer(window);
}

void set_mouse(ImVec2 place, bool is_left_down) {
    ImGui::GetIO().MousePos = place;
    ImGui::GetIO().MouseDown[ImGuiMouseButton_Left] = is_left_down;
}
#endif

/// Dear ImGui sees only the state at each frame, so an event that changes a button needs a frame to itself.
bool needs_own_frame(const SDL_Event& event) {
    return event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP;
}

/// The panels get none of these.
bool is_of_keyboard(const SDL_Event& event) {
    return event.type == SDL_KEYDOWN || event.type == SDL_KEYUP || event.type == SDL_TEXTINPUT;
}

Modifier modifier_of(const SDL_Keysym& key) {
    if ((key.mod & (KMOD_ALT | KMOD_GUI | KMOD_MODE)) != 0) return Modifier::other;
    return (key.mod & KMOD_CTRL) != 0 ? Modifier::control : Modifier::none;
}

std::string title_of(Viewer& viewer) {
    const Status& status = viewer.status();
    if (viewer.tool() == nullptr) return "Retick - " + status.activity;
    const std::string player =
        viewer.is_player() ? fmt::format("{}, {} - ", name_of(viewer.perspective()), status.player) : "";
    return fmt::format("Retick - {} - {} - tick {} - {}{} - {} given{}", status.name, status.activity, status.tick,
                       player, viewer.tool()->name, status.commands, viewer.note() != nullptr ? " - note" : "");
}

class SdlWindow final : public Window {
public:
    SdlWindow(int width, int height)
        : window_(own(SDL_CreateWindow("Retick", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                                       SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI),
                      SDL_DestroyWindow)),
          canvas_(own(SDL_CreateRenderer(window_.get(), -1, 0), SDL_DestroyRenderer)),
          context_(own(ImGui::CreateContext(), ImGui::DestroyContext)) {
        SDL_SetWindowMinimumSize(window_.get(), width_min, height_min);
        ImGuiIO& io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.ConfigFlags |= ImGuiConfigFlags_NoMouseCursorChange;
        set_up_style();
        unsigned char* pixels = nullptr;
        int font_width = 0;
        int font_height = 0;
        io.Fonts->GetTexDataAsRGBA32(&pixels, &font_width, &font_height);
        font_ = texture_of(SDL_PIXELFORMAT_RGBA32, pixels, font_width, font_height);
        SDL_SetTextureBlendMode(font_.get(), SDL_BLENDMODE_BLEND);
        io.Fonts->SetTexID(font_.get());
        start_back_end(window_.get(), canvas_.get());
    }
    ~SdlWindow() override { ImGui_ImplSDL2_Shutdown(); }

    void show(Viewer& viewer, Painter& painter) override {
        Controls controls(viewer);
        Stopwatch since_update;
        Stopwatch since_events;
        Stopwatch since_draw;
        draw(viewer, painter);
        while (!is_closed_ || painter.is_busy()) {
            take_events(controls);
            if (events_.empty()) controls.wait(std::exchange(since_events, {}).seconds());
            if (!painter.is_busy() && !is_closed_) {
                viewer.hearing.is_wanted = (speaker_.is_open() && !viewer.hearing.is_muted) || !gamepads_.empty();
                viewer.update(std::exchange(since_update, {}).seconds());
                speaker_.play(viewer.hearing.take_samples());
                gamepads_.rumble(viewer.hearing.take_jolt());
                painter.begin(viewer, ImGui::GetIO().DisplayFramebufferScale.x);
            }
            // Before the player's view is shown, or the first move of the mouse in it would be lost.
            hold_mouse(controls.holds_mouse());
            if (frames_owed_ > 0 || since_draw.seconds() > redraw_every_s) {
                draw(viewer, painter);
                since_draw = {};
            }
            wait_for_picture(viewer, painter);
        }
    }

private:
    Owned<SDL_Texture> texture_of(Uint32 format, const void* pixels, int width, int height) const {
        Owned<SDL_Texture> texture =
            own(SDL_CreateTexture(canvas_.get(), format, SDL_TEXTUREACCESS_STATIC, width, height), SDL_DestroyTexture);
        SDL_UpdateTexture(texture.get(), nullptr, pixels, width * static_cast<int>(SDL_BYTESPERPIXEL(format)));
        return texture;
    }

    void hold_mouse(bool holds) {
        if (std::exchange(holds_mouse_, holds) != holds) SDL_SetRelativeMouseMode(holds ? SDL_TRUE : SDL_FALSE);
    }

    void wait_for_picture(Viewer& viewer, Painter& painter) {
        if (!painter.is_busy() && events_.empty()) SDL_Delay(wait_ms);
        if (std::optional<ShownPicture> picture = painter.take(events_.empty() ? wait_ms / 1000.0 : 0)) {
            const Image& image = picture->image;
            picture_ = texture_of(SDL_PIXELFORMAT_RGB24, image.rgb.data(), image.width, image.height);
            viewer.show(std::move(*picture));
            frames_owed_ = std::max(frames_owed_, 1);
        }
    }

    void take_events(Controls& controls) {
        for (SDL_Event event; SDL_PollEvent(&event) != 0;) events_.push_back(event);
        for (bool is_first = true; !events_.empty() && (is_first || !needs_own_frame(events_.front()));) {
            const SDL_Event event = events_.front();
            events_.pop_front();
            if (!holds_mouse_ && !is_of_keyboard(event)) ImGui_ImplSDL2_ProcessEvent(&event);
            gamepads_.handle(event, controls);
            handle(event, controls);
            frames_owed_ = settling_frames;
            if (needs_own_frame(event)) break;
            is_first = false;
        }
    }

    /// Whether a place in the window is in the picture, and under no panel.
    static bool is_free(Pixel place) {
        const ImGuiIO& io = ImGui::GetIO();
        return !io.WantCaptureMouse && place.x >= picture_corner.x && place.y >= picture_corner.y &&
               place.y < io.DisplaySize.y - bottom_bar_height;
    }

    void handle(const SDL_Event& event, Controls& controls) {
        switch (event.type) {
            case SDL_QUIT: is_closed_ = true; break;
            case SDL_KEYDOWN: handle_key(event.key, controls); break;
            case SDL_KEYUP: controls.key_up(SDL_GetKeyName(event.key.keysym.sym)); break;
            case SDL_TEXTINPUT: controls.text(event.text.text); break;
            case SDL_WINDOWEVENT:
                if (event.window.event == SDL_WINDOWEVENT_FOCUS_LOST) controls.lose_focus();
                break;
            case SDL_MOUSEBUTTONDOWN:
            case SDL_MOUSEBUTTONUP: handle_button(event.button, controls); break;
            case SDL_FINGERDOWN:
            case SDL_FINGERMOTION:
            case SDL_FINGERUP: handle_finger(event.tfinger, controls); break;
            case SDL_MOUSEWHEEL:
                if (holds_mouse_ || is_free(mouse_)) controls.wheel(event.wheel.preciseY);
                break;
            case SDL_MOUSEMOTION: handle_motion(event.motion, controls); break;
            default: break;
        }
    }

    void handle_motion(const SDL_MouseMotionEvent& event, Controls& controls) {
        if (holds_mouse_) return controls.look({1.0 * event.xrel, 1.0 * event.yrel});
        mouse_ = {1.0 * event.x, 1.0 * event.y};
        if (event.which != SDL_TOUCH_MOUSEID) controls.mouse_moved(mouse_ - picture_corner, is_free(mouse_));
    }

    void handle_key(const SDL_KeyboardEvent& event, Controls& controls) {
        const Modifier modifier = modifier_of(event.keysym);
        controls.key(SDL_GetKeyName(event.keysym.sym), event.repeat != 0, modifier);
        if (modifier != Modifier::control) return;
        if (event.keysym.sym == SDLK_q) is_closed_ = true;
        if (event.keysym.sym != SDLK_v) return;
        const std::unique_ptr<char, void (*)(void*)> pasted(SDL_GetClipboardText(), SDL_free);
        controls.text(pasted.get());
    }

    /// SDL also reports a first finger as the mouse. That is for the panels alone.
    void handle_button(const SDL_MouseButtonEvent& event, Controls& controls) {
        if (event.button < SDL_BUTTON_LEFT || event.button > SDL_BUTTON_RIGHT) return;
        const auto button = static_cast<Button>(event.button - SDL_BUTTON_LEFT);
        const bool is_down = event.state == SDL_PRESSED;
        if (!holds_mouse_) mouse_ = {1.0 * event.x, 1.0 * event.y};
        if (button == Button::left) is_left_down_ = is_down && !holds_mouse_;
        if (event.which == SDL_TOUCH_MOUSEID) return;
        if (!is_down) controls.button_up(button);
        if (is_down && (holds_mouse_ || is_free(mouse_))) controls.button_down(button, mouse_ - picture_corner);
    }

    static void handle_finger(const SDL_TouchFingerEvent& event, Controls& controls) {
        // A trackpad's fingers are not on the window.
        if (SDL_GetTouchDeviceType(event.touchId) != SDL_TOUCH_DEVICE_DIRECT) return;
        const ImVec2 size = ImGui::GetIO().DisplaySize;
        const Pixel place{event.x * size.x, event.y * size.y};
        if (event.type == SDL_FINGERUP) controls.finger_up(event.fingerId);
        if (event.type == SDL_FINGERMOTION) controls.finger_moved(event.fingerId, place - picture_corner);
        if (event.type == SDL_FINGERDOWN && is_free(place))
            controls.finger_down(event.fingerId, place - picture_corner);
    }

    void draw(Viewer& viewer, const Painter& painter) {
        frames_owed_ = std::max(frames_owed_ - 1, 0);
        ImGui_ImplSDL2_NewFrame();
        const ImGuiIO& io = ImGui::GetIO();
        // The back end reads the mouse as it is now, which may be ahead of the events that were handled.
        set_mouse({static_cast<float>(mouse_.x), static_cast<float>(mouse_.y)}, is_left_down_);
        if (holds_mouse_) set_mouse({-1, -1}, false);
        ImGui::NewFrame();
        const ImVec2 end{io.DisplaySize.x, io.DisplaySize.y - bottom_bar_height};
        viewer.resize(Pixel{end.x, end.y} - picture_corner);
        if (picture_) ImGui::GetBackgroundDrawList()->AddImage(picture_.get(), {side_bar_width, top_bar_height}, end);
        draw_overlay(viewer);
        draw_panels(viewer, painter);
        ImGui::Render();

        SDL_RenderSetScale(canvas_.get(), io.DisplayFramebufferScale.x, io.DisplayFramebufferScale.y);
        SDL_RenderSetClipRect(canvas_.get(), nullptr);
        SDL_RenderClear(canvas_.get());
        const ImDrawData& data = *ImGui::GetDrawData();
        for (int list = 0; list < data.CmdListsCount; ++list) draw_triangles(*data.CmdLists[list]);
        SDL_RenderPresent(canvas_.get());
        const std::string title = title_of(viewer);
        if (title != SDL_GetWindowTitle(window_.get())) SDL_SetWindowTitle(window_.get(), title.c_str());
    }

    /// Debian 12's Dear ImGui is built without its back end for SDL's renderer.
    void draw_triangles(const ImDrawList& list) const {
        if (list.VtxBuffer.empty()) return;
        constexpr int stride = sizeof(ImDrawVert);
        const ImDrawVert& first = list.VtxBuffer.front();
        for (const ImDrawCmd& batch : list.CmdBuffer) {
            const ImVec4 edges = batch.ClipRect;
            const SDL_Rect clip{static_cast<int>(edges.x), static_cast<int>(edges.y),
                                static_cast<int>(edges.z - edges.x), static_cast<int>(edges.w - edges.y)};
            if (clip.w <= 0 || clip.h <= 0 || batch.ElemCount == 0) continue;
            SDL_RenderSetClipRect(canvas_.get(), &clip);
            SDL_RenderGeometryRaw(canvas_.get(), static_cast<SDL_Texture*>(batch.GetTexID()), &first.pos.x, stride,
                                  reinterpret_cast<const SDL_Color*>(&first.col), stride, &first.uv.x, stride,
                                  list.VtxBuffer.Size, list.IdxBuffer.Data + batch.IdxOffset,
                                  static_cast<int>(batch.ElemCount), sizeof(ImDrawIdx));
        }
    }

    Video video_;
    Gamepads gamepads_;
    Speaker speaker_;
    Owned<SDL_Window> window_;
    Owned<SDL_Renderer> canvas_;
    Owned<ImGuiContext> context_;
    Owned<SDL_Texture> font_{nullptr, SDL_DestroyTexture};
    Owned<SDL_Texture> picture_{nullptr, SDL_DestroyTexture};
    std::deque<SDL_Event> events_;
    Pixel mouse_;
    bool is_left_down_ = false;
    bool holds_mouse_ = false;
    bool is_closed_ = false;
    int frames_owed_ = settling_frames;
};

}  // namespace

std::unique_ptr<Window> Window::open(int width, int height) {
    return std::make_unique<SdlWindow>(width, height);
}

}  // namespace retick::viewer
