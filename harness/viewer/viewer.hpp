#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/viewer/hand.hpp"
#include "harness/viewer/inspector.hpp"
#include "harness/viewer/timeline.hpp"
#include "render/debug_view.hpp"

namespace retick::viewer {

struct ViewerOptions {
    SessionOptions session;
    RecordOptions recording;
    /// Where the first recording goes. By default it is named after the scenario.
    std::optional<Path> record;
    /// Of notes.
    std::string author;
};

/// What the bar shows.
struct Status {
    std::string name;
    std::string activity;
    std::int64_t tick = 0;
    std::string hash;
    /// What the modules add.
    std::vector<Fact> hud;
    /// How many the player has given in this game.
    std::int64_t commands = 0;
};

/// All of the viewer but its window. Only `update` and `finish` touch the world, so another thread may render it at any
/// other time. Whatever else would change it waits for the next `update`.
class Viewer {
public:
    explicit Viewer(ViewerOptions options);
    Viewer(const Viewer&) = delete;
    Viewer& operator=(const Viewer&) = delete;

    /// Plays a scenario, or watches a replay.
    void open(Source source);
    void open(std::unique_ptr<Game> game);
    /// Gives a new recording its path. Only the one that the options name may replace a file.
    Path name_recording(const std::string& name);
    const std::vector<Path>& recordings() const { return recordings_; }
    /// They show the systems' notices in the window too.
    const SessionOptions& session_options() const { return options_.session; }

    void update(double elapsed_s);
    void finish();

    Game& game() { return *game_; }
    /// Null unless it shows a replay.
    Timeline* timeline() { return dynamic_cast<Timeline*>(game_.get()); }
    /// Null until there is a world.
    const Simulation* simulation() const { return simulation_; }
    const Status& status() const { return status_; }
    /// The last thing that the player was told, while it is fresh.
    std::string_view message() const;
    void tell(std::string message);

    void toggle_pause();
    /// Starts again, into a new recording. A replay goes to its first tick.
    void reset();
    /// Ends the recording, and watches it.
    void review();
    /// Plays on from the replay's present tick, into a new recording.
    void take_over();
    void add_note(std::string text);

    const OrbitCamera& camera() const { return camera_; }
    /// For moving it, which lets go of the recorded camera.
    OrbitCamera& steer();
    void resize(Pixel picture_size) { camera_.resize(picture_size); }
    void reset_camera();

    /// On a replay there is only the one that inspects.
    const std::vector<Tool>& tools() const { return tools_; }
    /// Null until there is a world.
    const Tool* tool() const { return tools_.empty() ? nullptr : &tools_[tool_]; }
    /// Takes up a tool, or uses one that is a button.
    void choose(const Tool& tool);
    /// Uses the last tool that is marked `secondary` once, if there is one.
    void use_secondary_tool(Pixel pixel);
    void press(Pixel pixel);
    /// Nothing once the pointer has left the picture.
    void point_at(std::optional<Pixel> pixel);
    void release();
    void cancel();
    /// The voxels that the tool would work on.
    std::optional<Box> ghost() const;
    std::optional<Arrow> arrow() const { return hand_.arrow(settings); }

    /// What `look.view` may be set to.
    const std::vector<render::DebugView>& debug_views() const { return debug_views_; }

    /// From the next `update` on. Nothing closes the inspector.
    void inspect(std::optional<Inspection::Target> target);
    const std::optional<Inspection>& inspection() const { return inspection_; }

    ToolSettings settings;
    render::Look look;
    bool follows_recorded_camera = true;
    bool shows_help = false;
    bool asks_for_note = false;

private:
    Aim aim() const { return {simulation_->view().world(), *picker_, camera_, settings}; }
    void submit(Value command);
    void play(Scenario scenario);
    void take_up_world();
    void choose_first_material();
    void follow_recorded_camera();
    void read_world();

    ViewerOptions options_;
    std::vector<Path> recordings_;
    std::unique_ptr<Game> game_;
    const Simulation* simulation_ = nullptr;
    std::vector<std::function<void()>> waiting_;

    Camera first_camera_;
    OrbitCamera camera_;
    bool has_camera_ = false;
    std::vector<Tool> tools_;
    std::size_t tool_ = 0;
    std::vector<render::DebugView> debug_views_;
    std::optional<Picker> picker_;
    Hand hand_;
    std::optional<Pixel> pointer_;
    std::optional<Inspection::Target> inspected_;
    std::optional<Inspection> inspection_;

    Status status_;
    std::optional<std::int64_t> counted_tick_;
    Stopwatch since_count_;
    std::string message_;
    Stopwatch since_message_;
};

}  // namespace retick::viewer
