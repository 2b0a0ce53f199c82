#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "harness/viewer/viewer.hpp"

namespace retick::viewer {
namespace {

constexpr std::string_view save_infix = "-save";
constexpr std::string_view bug_infix = "-bug";

bool is_taken(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::exists(std::filesystem::symlink_status(path, unreadable));
}

/// An empty file, as `mktemp` leaves, or a device may be written to.
bool holds_anything(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::is_regular_file(path, unreadable) && !std::filesystem::is_empty(path, unreadable);
}

}  // namespace

Path Viewer::numbered_path(const std::string& name, std::string_view infix, int number) const {
    const std::string stem = options_.record ? Path(*options_.record).replace_extension().string() : name;
    return fmt::format("{}{}-{}.rtk", stem, infix, number);
}

Path Viewer::free_path(const std::string& name, std::string_view infix, int number) const {
    for (;; ++number) {
        Path path = numbered_path(name, infix, number);
        const bool has_picture = infix == bug_infix && is_taken(Path(path).replace_extension(".png"));
        if (!is_taken(path) && !has_picture && std::ranges::count(reports_, path) == 0) return path;
    }
}

Path Viewer::name_recording(const std::string& name) {
    const bool is_named = options_.record && recordings_.empty();
    if (is_named && !holds_anything(*options_.record)) return recordings_.emplace_back(*options_.record);
    Path path = recordings_.emplace_back(free_path(name, "", options_.record ? 2 : 1));
    if (is_named)
        warn(fmt::format("{} is kept, and this recording goes to {}", options_.record->string(), path.string()));
    return path;
}

void Viewer::save() {
    waiting_.emplace_back([this] { save_now(); });
}

void Viewer::save_now() {
    if (simulation_ == nullptr || game_->recorder() == nullptr) throw InputError("There is no game to save");
    // Whoever goes on from it holds no key and no button, and has no other peers.
    Hand::Commands owed = game_->unapplied();
    const auto owe = [&](Hand::Commands more) { std::ranges::move(more, std::back_inserter(owed)); };
    if (game_->pace() == nullptr) {
        owe(abandoning(Replay(recordings_.back()), *simulation_));
    } else {
        owe(hand_.letting_go(aim()));
        if (avatar.is_driven()) owe(halting(actions_, game_->player()));
    }
    // After the last that there is, so that the highest number is always the newest.
    int number = 1;
    for (int tried = 1; tried < number + 100; ++tried) {
        if (is_taken(numbered_path(status_.name, save_infix, tried))) number = tried + 1;
    }
    const Path path = free_path(status_.name, save_infix, number);
    write_save(*game_, recordings_.back(), owed, name_of(perspective_), path);
    saves_.push_back(path);
    tell(fmt::format("Saved {} as {}", tick_and_time(status_.tick), path.string()));
}

void Viewer::load() {
    waiting_.emplace_back([this] {
        if (game_->pace() == nullptr) throw InputError("A shared game cannot go back");
        const Path path = saves_.empty() ? loaded_ : saves_.back();
        if (path.empty()) throw InputError("Nothing has been saved yet; F5 saves");
        resume(Source::open(path, game_->session()->source().systems()));
        tell("Loaded " + path.string());
    });
}

void Viewer::report_bug() {
    if (simulation_ == nullptr || draft_) return;
    if (timeline() == nullptr && game_->recorder() == nullptr) return tell("Nothing is being recorded");
    const std::int64_t tick = status_.tick;
    const Path path = reports_.emplace_back(free_path(status_.name, bug_infix));
    draft_ = NoteDraft{tick, path};
    waiting_.emplace_back([this, tick, path, image = shown_.image] {
        const Note mark{tick, "That was a bug", options_.author, image.rgb.empty() ? Bytes() : encode_png(image)};
        const Source& source = game_->session()->source();
        const Path replay = timeline() != nullptr ? source.replay()->path() : recordings_.back();
        if (Recorder* recorder = game_->recorder()) recorder->keyframe(game_->session()->simulation().hash());
        unwritten_reports_.emplace_back(
            path, std::async(std::launch::async, write_bug_report, replay, std::cref(source.systems()), mark, path));
    });
}

void Viewer::collect_reports(bool wait) {
    std::erase_if(unwritten_reports_, [&](std::pair<Path, std::future<void>>& report) {
        if (!wait && report.second.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
        if (attempt([&] { report.second.get(); })) {
            tell("Wrote " + report.first.string());
        } else {
            warn(report.first.string() + " could not be written: " + message_);
            std::erase(reports_, report.first);
        }
        return true;
    });
}

void Viewer::begin_note() {
    if (simulation_ != nullptr && !draft_)
        draft_ = NoteDraft{timeline() != nullptr ? timeline()->tick() : status_.tick};
}

void Viewer::end_note() {
    if (draft_) ended_drafts_.push_back(*std::exchange(draft_, std::nullopt));
}

void Viewer::write_ended_drafts(bool is_last_chance) {
    for (NoteDraft& draft : std::exchange(ended_drafts_, {})) {
        if (draft.text.empty() || attempt([&] { write_draft(draft); })) continue;
        if (is_last_chance || draft_) {
            warn(fmt::format("this note has no place ({}): {}", message_, draft.text));
        } else {
            draft_ = std::move(draft);
        }
    }
}

void Viewer::keep_draft() {
    end_note();
    write_ended_drafts(true);
}

void Viewer::write_draft(NoteDraft& draft) {
    const Note note{draft.tick, draft.text, options_.author};
    if (!draft.report.empty()) {
        collect_reports(true);
        if (std::ranges::count(reports_, draft.report) > 0) Replay(draft.report).add_note(note);
        draft.report.clear();
    }
    if (timeline() != nullptr) {
        timeline()->add_note(note);
    } else if (game_->recorder() != nullptr) {
        game_->recorder()->note(note);
    } else {
        throw InputError("nothing is being recorded");
    }
    tell("Noted at " + tick_and_time(note.tick));
}

}  // namespace retick::viewer
