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
}

void Viewer::open(Source source) {
    if (source.replay() != nullptr) return open(std::make_unique<Timeline>(std::move(source), options_.session));
    open(std::make_unique<SoloGame>(source.scenario(), source.systems(), options_.session,
                                    name_recording(source.scenario().name), options_.recording));
    tell("Recording to " + recordings_.back().string());
}

void Viewer::open(std::unique_ptr<Game> game) {
    if (game_) game_->finish();
    game_ = std::move(game);
    simulation_ = nullptr;
    picker_.reset();
    tools_.clear();
    hand_ = {};
    status_ = {};
    counted_tick_.reset();
    read_world();
}

Path Viewer::name_recording(const std::string& name) {
    if (options_.record && recordings_.empty()) return recordings_.emplace_back(*options_.record);
    const std::string stem = options_.record ? Path(*options_.record).replace_extension().string() : name;
    for (int number = options_.record ? 2 : 1;; ++number) {
        const Path path = fmt::format("{}-{}.rtk", stem, number);
        std::error_code unreadable;
        if (!std::filesystem::exists(path, unreadable)) return recordings_.emplace_back(path);
    }
}

void Viewer::update(double elapsed_s) {
    for (const std::function<void()>& action : std::exchange(waiting_, {})) {
        // A refused command or a folder that cannot be written must not end the game.
        try {
            action();
        } catch (const InputError& error) {
            tell(error.what());
        } catch (const EnvironmentError& error) {
            tell(error.what());
        }
    }
    if (simulation_ != nullptr && game_->recorder() != nullptr) game_->recorder()->camera(camera_.pose());
    game_->advance(elapsed_s);
    read_world();
}

void Viewer::finish() {
    update(0);
    game_->finish();
}

void Viewer::read_world() {
    status_.activity = game_->activity();
    if (game_->session() == nullptr) return;
    if (simulation_ == nullptr) take_up_world();
    Simulation& simulation = game_->session()->simulation();
    if (!picker_ || status_.tick != simulation.tick()) picker_.emplace(simulation.view());
    status_.tick = simulation.tick();
    status_.hash = hex(simulation.hash().sums().hash);
    if (!counted_tick_ || (counted_tick_ != status_.tick && since_count_.seconds() > count_every_s)) {
        status_.hud = read_hud(simulation);
        counted_tick_ = status_.tick;
        since_count_ = {};
    }
    inspection_ = inspected_ ? std::optional(inspection_of(simulation, *inspected_)) : std::nullopt;
    if (follows_recorded_camera && timeline() != nullptr) follow_recorded_camera();
}

void Viewer::take_up_world() {
    simulation_ = &game_->session()->simulation();
    const Scenario& scenario = game_->session()->source().scenario();
    status_.name = scenario.name;
    tools_ = available_tools(*simulation_);
    debug_views_ = render::debug_views(simulation_->view());
    choose_first_material();
    if (timeline() != nullptr) {
        std::erase_if(tools_, [](const Tool& each) { return each.gesture != Tool::Gesture::inspect; });
    }
    tool_ = 0;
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

void Viewer::follow_recorded_camera() {
    const RecordedTick* recorded = game_->session()->recorded();
    if (recorded == nullptr || recorded->camera.is_none()) return;
    try {
        camera_ = OrbitCamera(camera_at(recorded->camera), simulation_->view().world().size, camera_.picture_size());
    } catch (const InputError& error) {
        follows_recorded_camera = false;
        tell(fmt::format("the recorded camera cannot be followed: {}", error.what()));
    }
}

std::string_view Viewer::message() const {
    return since_message_.seconds() < message_s ? message_ : std::string_view();
}

void Viewer::tell(std::string message) {
    message_ = std::move(message);
    since_message_ = {};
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
        if (timeline() == nullptr) play(game_->session()->source().scenario());
    });
}

void Viewer::review() {
    waiting_.emplace_back([this] {
        if (game_->pace() == nullptr || timeline() != nullptr) return;
        game_->finish();
        open(Source::open(recordings_.back(), game_->session()->source().systems()));
        follows_recorded_camera = true;
    });
}

void Viewer::take_over() {
    waiting_.emplace_back([this] {
        if (timeline() != nullptr) play(timeline()->branch());
    });
}

void Viewer::play(Scenario scenario) {
    const std::size_t named = recordings_.size();
    try {
        open(Source(std::move(scenario), game_->session()->source().systems()));
    } catch (...) {
        recordings_.resize(named);
        throw;
    }
}

void Viewer::add_note(std::string text) {
    if (text.empty()) return;
    const std::int64_t tick = timeline() != nullptr ? timeline()->tick() : status_.tick;
    waiting_.emplace_back([this, note = Note{tick, std::move(text), options_.author}] {
        if (timeline() != nullptr) {
            timeline()->add_note(note);
        } else if (game_->recorder() != nullptr) {
            game_->recorder()->note(note);
        } else {
            throw InputError("nothing is being recorded, so the note has no place");
        }
        tell("Noted at " + tick_and_time(note.tick));
    });
}

OrbitCamera& Viewer::steer() {
    follows_recorded_camera = false;
    return camera_;
}

void Viewer::reset_camera() {
    if (simulation_ != nullptr)
        steer() = OrbitCamera(first_camera_, simulation_->view().world().size, camera_.picture_size());
}

void Viewer::submit(Value command) {
    if (command.is_none()) return;
    waiting_.emplace_back([this, given = std::move(command)] {
        game_->submit(given);
        ++status_.commands;
    });
}

void Viewer::choose(const Tool& tool) {
    if (tool.gesture == Tool::Gesture::button) return submit(tool.command);
    cancel();
    tool_ = std::ranges::find(tools_, tool.name, &Tool::name) - tools_.begin();
}

void Viewer::use_secondary_tool(Pixel pixel) {
    const auto found = std::ranges::find(tools_.rbegin(), tools_.rend(), true, &Tool::secondary);
    if (found == tools_.rend()) return;
    Hand hand;
    submit(hand.press(*found, aim(), pixel));
    submit(hand.release(aim()));
}

void Viewer::press(Pixel pixel) {
    if (tool() == nullptr) return;
    if (tool()->gesture != Tool::Gesture::inspect) return submit(hand_.press(*tool(), aim(), pixel));
    const std::optional<Hit> hit = aim().hit_at(*tool(), pixel);
    if (!hit) return inspect(std::nullopt);
    inspect(hit->occupant ? Inspection::Target(*hit->occupant) : Inspection::Target(hit->voxel));
}

void Viewer::point_at(std::optional<Pixel> pixel) {
    pointer_ = pixel;
    if (pixel && simulation_ != nullptr) submit(hand_.move(aim(), *pixel));
}

void Viewer::release() {
    if (simulation_ != nullptr) submit(hand_.release(aim()));
}

void Viewer::cancel() {
    if (simulation_ != nullptr) submit(hand_.cancel(aim()));
}

std::optional<Box> Viewer::ghost() const {
    if (tool() == nullptr || !pointer_ || arrow()) return std::nullopt;
    const std::optional<Hit> hit = aim().hit_at(*tool(), *pointer_);
    return hit ? std::optional(aim().reach_of(*tool(), *hit)) : std::nullopt;
}

void Viewer::inspect(std::optional<Inspection::Target> target) {
    const Int3* voxel = target ? std::get_if<Int3>(&*target) : nullptr;
    if (voxel == nullptr || simulation_->view().world().bounds().contains(*voxel)) inspected_ = target;
}

}  // namespace retick::viewer
