#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/viewer/avatar.hpp"
#include "harness/viewer/hearing.hpp"
#include "harness/viewer/inspector.hpp"
#include "harness/viewer/note_draft.hpp"
#include "harness/viewer/timeline.hpp"
#include "render/debug_view.hpp"
#include "render/image.hpp"

namespace retick::viewer {

struct ViewerOptions {
    SessionOptions session;
    RecordOptions recording;
    /// Where the first recording goes, unless a file is there. By default it is named after the scenario.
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
    /// How many the player has given with tools in this game.
    std::int64_t commands = 0;
    /// Such as `swimming at 3,4,5 facing 90`, while the camera goes with the player.
    std::string player;
};

/// What is on the screen.
struct ShownPicture {
    Image image;
    /// The things as they were when it was begun.
    std::shared_ptr<const Picker> things;
};

/// All of the viewer but its window. Only `update` and `finish` touch the world, so another thread may render it at any
/// other time. Whatever else would change it waits for the next `update`.
class Viewer {
public:
    explicit Viewer(ViewerOptions options);
    Viewer(const Viewer&) = delete;
    Viewer& operator=(const Viewer&) = delete;

    // Games and time: viewer.cpp

    /// Plays a scenario, or watches a replay.
    void open(Source source);
    void open(std::unique_ptr<Game> game);
    /// Plays on from the end of a replay, such as a saved game, into a new recording.
    void resume(Source replay);
    /// They show the systems' notices in the window too, and let it hear each tick.
    const SessionOptions& session_options() const { return options_.session; }

    void update(double elapsed_s);
    /// Keeps a note that is being typed, and completes every file.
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
    /// Plays on from the replay's present tick, into a new recording that has all before it.
    void take_over();

    /// The things of the present tick, for a picture that is begun now.
    const std::shared_ptr<const Picker>& things() const { return picker_; }
    void show(ShownPicture picture) { shown_ = std::move(picture); }
    /// What `look.view` may be set to.
    const std::vector<render::DebugView>& debug_views() const { return debug_views_; }

    // Files and notes: viewer_files.cpp

    /// Gives a new recording its path, at which there is no file to lose.
    Path name_recording(const std::string& name);
    const std::vector<Path>& recordings() const { return recordings_; }
    const std::vector<Path>& saves() const { return saves_; }
    const std::vector<Path>& reports() const { return reports_; }
    void save();
    /// Goes back to the last save, into a new recording.
    void load();
    /// Writes the last minute with the picture on the screen, in the background, and asks for a note.
    void report_bug();

    void begin_note();
    /// Null unless one is being typed.
    NoteDraft* note() { return draft_ ? &*draft_ : nullptr; }
    /// Writes it. If that fails, it comes back to be typed on.
    void end_note();
    void discard_note() { draft_.reset(); }

    // The camera and the player: viewer_player.cpp

    const OrbitCamera& camera() const { return camera_; }
    /// For moving it, which lets go of the recorded camera.
    OrbitCamera& steer();
    void resize(Pixel picture_size) { camera_.resize(picture_size); }
    void reset_camera();
    Perspective perspective() const { return perspective_; }
    /// Whether the camera goes with the player, and the tools work from where they stand.
    bool is_player() const { return stance_.has_value(); }
    /// A peer that has no player yet gets one where the pointer is.
    void set_perspective(Perspective perspective);
    /// From orbiting to first person, to third, and back.
    void next_perspective();

    // Tools: viewer_tools.cpp

    /// On a replay there is only the one that inspects.
    const std::vector<Tool>& tools() const { return tools_; }
    /// Null until there is a world.
    const Tool* tool() const { return tools_.empty() ? nullptr : &tools_[tool_]; }
    /// Takes up a tool, or uses one that is a button.
    void choose(const Tool& tool);
    /// Takes up the next tool that is no button, or with -1 the one before.
    void choose_next(int direction);
    /// Uses the last tool that is marked `secondary` once, if there is one.
    void use_secondary_tool(Pixel pixel);
    // A player aims at the middle of the picture, whatever pixel these are given.
    void press(Pixel pixel);
    /// Nothing once the pointer has left the picture.
    void point_at(std::optional<Pixel> pixel);
    void release();
    void cancel();
    std::optional<Reach> ghost() const;
    std::optional<Arrow> arrow() const { return hand_.arrow(settings); }

    /// From the next `update` on. Nothing closes the inspector.
    void inspect(std::optional<Inspection::Target> target);
    const std::optional<Inspection>& inspection() const { return inspection_; }

    ToolSettings settings;
    Avatar avatar;
    Hearing hearing;
    render::Look look;
    bool follows_recorded_camera = true;
    bool shows_help = false;

private:
    /// Runs work whose failure must not end the game, and tells of that.
    bool attempt(const std::function<void()>& work);
    /// Tells it in the window and in the terminal.
    void warn(const std::string& message) const;
    void play(Beginning beginning);
    void take_over_now();
    void take_up_world();
    void choose_first_material();
    void read_world();
    void hear(Simulation& simulation);

    /// `NAME-N.rtk`, `NAME-save-N.rtk` or `NAME-bug-N.rtk`, for an infix such as `-save`.
    Path numbered_path(const std::string& name, std::string_view infix, int number) const;
    Path free_path(const std::string& name, std::string_view infix, int number = 1) const;
    void save_now();
    /// Takes off it each place that it has reached, so that another try repeats none.
    void write_draft(NoteDraft& draft);
    void write_ended_drafts(bool is_last_chance);
    /// Writes the note that is being typed, as its game is about to end.
    void keep_draft();
    /// Tells of the bug reports that are written, or with `wait` of all.
    void collect_reports(bool wait);

    void follow_recorded_camera();
    /// This peer's, in the present tick; null if there is none.
    const space::Occupant* own_player() const;
    void enter_world();
    void steer_player();
    void follow_player();
    void leave_player();

    Aim aim() const;
    Pixel aimed(Pixel pixel) const { return stance_ ? camera_.picture_size() * 0.5 : pixel; }
    void submit(Hand::Commands commands, bool is_stroke = false);

    ViewerOptions options_;
    std::vector<Path> recordings_;
    std::vector<Path> saves_;
    std::vector<Path> reports_;
    std::vector<std::pair<Path, std::future<void>>> unwritten_reports_;
    /// The replay that was resumed last.
    Path loaded_;
    std::optional<NoteDraft> draft_;
    std::vector<NoteDraft> ended_drafts_;
    /// Of the game that is played alone.
    std::optional<Beginning> beginning_;
    std::unique_ptr<Game> game_;
    const Simulation* simulation_ = nullptr;
    std::vector<std::function<void()>> waiting_;

    Camera first_camera_;
    OrbitCamera camera_;
    bool has_camera_ = false;
    Perspective perspective_ = Perspective::orbit;
    std::optional<Stance> stance_;
    /// Until when a player that was asked for is waited for.
    std::int64_t entering_until_tick_ = 0;

    std::vector<Tool> tools_;
    Actions actions_;
    std::size_t tool_ = 0;
    /// The tool that was chosen last in play, which stays in the hand through a load, a reset or a review.
    std::string chosen_tool_;
    std::vector<render::DebugView> debug_views_;
    std::shared_ptr<const Picker> picker_;
    ShownPicture shown_;
    Hand hand_;
    /// Of the last use of a tool. No other peer, and no earlier game of this history, has had it.
    std::int64_t stroke_id_ = 0;
    std::optional<Pixel> pointer_;
    std::optional<Inspection::Target> inspected_;
    std::optional<Inspection> inspection_;

    Status status_;
    std::optional<std::int64_t> counted_tick_;
    Stopwatch since_count_;
    std::string message_;
    Stopwatch since_message_;
};

/// Such as `first person`.
std::string_view name_of(Perspective perspective);

}  // namespace retick::viewer
