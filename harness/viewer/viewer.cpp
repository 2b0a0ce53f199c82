#include "harness/viewer/viewer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "harness/io/quoting.hpp"
#include "harness/scenario/frames.hpp"
#include "harness/viewer/solo_game.hpp"
#include "sim/space/materials.hpp"

namespace retick::viewer {
namespace {

constexpr double message_s = 4;
/// A line of the HUD may go through the whole world.
constexpr double count_every_s = 0.5;

}  // namespace

Viewer::Viewer(ViewerOptions options) : options_(std::move(options)) {
    // A tool that finds nothing to work on is no news for the terminal.
    options_.session.on_notice = [this, pass_on = options_.session.on_notice](std::int64_t tick, const Notice& notice) {
        tell(notice.message);
        if (pass_on && !notice.declined) pass_on(tick, notice);
    };
    options_.session.on_tick = [this](Simulation& simulation) { hear(simulation); };
}

void Viewer::open(Source source) {
    if (source.replay() != nullptr) return open(std::make_unique<Timeline>(std::move(source), options_.session));
    const Path path = name_recording(source.scenario().name);
    beginning_ = Beginning{source.scenario()};
    open(std::make_unique<SoloGame>(*beginning_, source.systems(), options_.session, path, options_.recording));
    tell("Recording to " + path.string());
}

void Viewer::open(std::unique_ptr<Game> game) {
    if (game_) {
        keep_draft();
        game_->finish();
    }
    picker_.reset();
    shown_.things.reset();
    hand_ = {};
    game_ = std::move(game);
    simulation_ = nullptr;
    tools_.clear();
    hearing.forget();
    avatar.forget_commands();
    stance_.reset();
    entering_until_tick_ = 0;
    if (timeline() != nullptr) perspective_ = Perspective::orbit;
    status_ = {};
    counted_tick_.reset();
    read_world();
}

void Viewer::resume(Source replay) {
    loaded_ = replay.replay()->path();
    open(std::move(replay));
    follows_recorded_camera = true;
    timeline()->scrub_to(timeline()->last_tick());
    game_->advance(0);
    read_world();
    const Value view = game_->session()->source().replay()->header().saved["view"];
    take_over_now();
    for (const Perspective each : {Perspective::first_person, Perspective::third_person}) {
        if (view != Value(std::string(name_of(each)))) continue;
        avatar.face(camera_.ray_through(camera_.picture_size() * 0.5).direction);
        perspective_ = each;
        follow_player();
    }
}

bool Viewer::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const InputError& error) {
        tell(error.what());
    } catch (const EnvironmentError& error) {
        warn(error.what());
    }
    return false;
}

void Viewer::update(double elapsed_s) {
    steer_player();
    for (const std::function<void()>& action : std::exchange(waiting_, {})) attempt(action);
    write_ended_drafts(false);
    collect_reports(false);
    if (simulation_ != nullptr && game_->recorder() != nullptr) game_->recorder()->camera(camera_.pose());
    game_->advance(elapsed_s);
    read_world();
}

void Viewer::finish() {
    // In a shared game the others play on.
    cancel();
    avatar.steering = {};
    update(0);
    keep_draft();
    collect_reports(true);
    game_->finish();
}

void Viewer::read_world() {
    status_.activity = game_->activity();
    if (game_->session() == nullptr) return;
    if (simulation_ == nullptr) take_up_world();
    Simulation& simulation = game_->session()->simulation();
    if (!picker_ || status_.tick != simulation.tick()) picker_ = std::make_shared<const Picker>(simulation.view());
    status_.tick = simulation.tick();
    status_.hash = hex(simulation.hash().sums().hash);
    if (!counted_tick_ || (counted_tick_ != status_.tick && since_count_.seconds() > count_every_s)) {
        status_.hud = read_hud(simulation);
        counted_tick_ = status_.tick;
        since_count_ = {};
    }
    inspection_ = inspected_ ? std::optional(inspection_of(simulation, *inspected_)) : std::nullopt;
    if (follows_recorded_camera && timeline() != nullptr) follow_recorded_camera();
    follow_player();
}

void Viewer::take_up_world() {
    simulation_ = &game_->session()->simulation();
    const Scenario& scenario = game_->session()->source().scenario();
    status_.name = scenario.name;
    tools_ = available_tools(*simulation_);
    actions_ = available_actions(*simulation_);
    debug_views_ = render::debug_views(simulation_->view());
    choose_first_material();
    if (timeline() != nullptr) {
        std::erase_if(tools_, [](const Tool& each) { return each.gesture != Tool::Gesture::inspect; });
    }
    const auto chosen = std::ranges::find(tools_, chosen_tool_, &Tool::name);
    tool_ = chosen != tools_.end() ? chosen - tools_.begin() : 0;
    if (std::exchange(has_camera_, true)) return;
    const Frame frame = scenario.frames.empty() ? Frame{.look = check_look(Value::table())} : scenario.frames.front();
    first_camera_ = camera_of(frame, simulation_->view().world().size);
    camera_ = OrbitCamera(first_camera_, simulation_->view().world().size, camera_.picture_size());
    look = render_settings_of(frame).look;
}

void Viewer::choose_first_material() {
    const std::vector<std::string>& names = simulation_->view().shared<Materials>().names();
    if (std::ranges::count(names, settings.material) > 0) return;
    const auto offering = std::ranges::find_if(tools_, [](const Tool& each) { return !each.material.empty(); });
    settings.material = offering != tools_.end() ? offering->material : names.back();
}

void Viewer::hear(Simulation& simulation) {
    if (&simulation != simulation_) return;
    const Pace* pace = game_->pace();
    // The ticks of a replay that is paused are on the way to the one that was asked for.
    if (timeline() != nullptr && pace->paused) return;
    hearing.listen(simulation, camera_at(camera_.pose()), pace != nullptr ? pace->speed() : 1);
}

std::string_view Viewer::message() const {
    return since_message_.seconds() < message_s ? message_ : std::string_view();
}

void Viewer::tell(std::string message) {
    message_ = std::move(message);
    since_message_ = {};
}

void Viewer::warn(const std::string& message) const {
    options_.session.on_notice(status_.tick, {message, Origin()});
}

void Viewer::toggle_pause() {
    Pace* pace = game_->pace();
    if (pace == nullptr) return tell("A shared game cannot be paused");
    const bool was_paused = pace->paused;
    if (was_paused && timeline() != nullptr && timeline()->tick() == timeline()->last_tick()) reset();
    pace->paused = !was_paused;
}

void Viewer::reset() {
    if (timeline() != nullptr) return timeline()->scrub_to(timeline()->first_tick());
    if (game_->pace() == nullptr) return tell("A shared game cannot be reset");
    waiting_.emplace_back([this] {
        if (timeline() == nullptr) play(beginning_.value());
    });
}

void Viewer::review() {
    waiting_.emplace_back([this] {
        if (game_->pace() == nullptr || timeline() != nullptr) return;
        keep_draft();
        game_->finish();
        open(Source::open(recordings_.back(), game_->session()->source().systems()));
        follows_recorded_camera = true;
    });
}

void Viewer::take_over() {
    waiting_.emplace_back([this] {
        if (timeline() != nullptr) take_over_now();
    });
}

void Viewer::take_over_now() {
    keep_draft();
    Beginning beginning = timeline()->branch();
    const bool has_history = beginning.history.has_value();
    play(std::move(beginning));
    if (!has_history) warn("this build does not give that replay's hashes, so the new recording begins here");
}

void Viewer::play(Beginning beginning) {
    const Path path = name_recording(beginning.scenario.name);
    std::unique_ptr<Game> game;
    try {
        game = std::make_unique<SoloGame>(beginning, game_->session()->source().systems(), options_.session, path,
                                          options_.recording);
    } catch (...) {
        recordings_.pop_back();
        throw;
    }
    beginning_ = std::move(beginning);
    open(std::move(game));
    tell("Recording to " + path.string());
}

}  // namespace retick::viewer
