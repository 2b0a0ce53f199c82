#include "harness/golden/golden_frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/scenario/frames.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

bool is_named_like_a_frame(const Path& path, const Golden& golden) {
    const std::string stem = path.stem().string();
    const std::size_t mark = stem.rfind('_');
    const auto tick = mark != std::string::npos ? parse_unsigned(stem.substr(mark + 1)) : std::nullopt;
    return tick && *tick <= ticks_max && golden.hash_at(static_cast<std::int64_t>(*tick)) &&
           folded(path.filename().string()) ==
               folded(frame_file_name(stem.substr(0, mark), static_cast<std::int64_t>(*tick)));
}

/// Null when there is none. Letter case does not count.
const FrameRecord* record_of(const Golden* golden, const std::string& file_name) {
    if (golden == nullptr) return nullptr;
    const auto found =
        std::ranges::find(golden->frames, folded(file_name), [](const auto& entry) { return folded(entry.first); });
    return found != golden->frames.end() ? &found->second : nullptr;
}

std::optional<std::uint64_t> pixel_hash_of_file(const Path& file) {
    try {
        return pixel_hash(decode_png(read_file(file)));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

FrameRecord frame_record(std::uint64_t pixels, std::uint64_t state, const Frame& frame) {
    return {pixels, static_cast<std::uint32_t>(state),
            static_cast<std::uint32_t>(digest_of_text(frame.look.to_string()))};
}

}  // namespace

std::vector<Path> frame_files_of(const Golden& golden, const Path& folder) {
    std::vector<Path> files;
    std::error_code absent;
    for (const Path& path : std::set<Path>(fs::directory_iterator(folder, absent), {})) {
        const bool is_frame = golden.owner ? record_of(&golden, path.filename().string()) != nullptr
                                           : is_named_like_a_frame(path, golden);
        if (is_frame && !fs::is_directory(path, absent)) files.push_back(path);
    }
    return files;
}

bool remove_recorded_frame(const Golden& golden, const Path& file) {
    const FrameRecord* record = record_of(&golden, file.filename().string());
    return record != nullptr && pixel_hash_of_file(file) == record->pixel_hash && fs::remove(file);
}

GoldenFrames::GoldenFrames(Subject& subject, Path folder, bool draw)
    : subject_(&subject), folder_(std::move(folder)), draw_(draw) {
    for (const Frame& frame : subject.scenario().frames) {
        for (const std::int64_t tick : frame.ticks) {
            due_.emplace(tick, Due{&frame, find_path(folder_, frame_file_name(frame.name, tick)).filename().string()});
        }
    }
    if (!draw || due_.empty()) return;
    if (const auto reason = subject.cannot(Ability::draw))
        throw InputError(*reason + "; remove its [[frame]] tables", subject.scenario().origin);
    try {
        subject.prepare_to_draw();
    } catch (const EnvironmentError& error) {
        if (std::string_view(error.what()).ends_with("--no-frames")) throw;
        throw EnvironmentError(fmt::format("{}; to check the hashes alone, add --no-frames", error.what()));
    }
}

void GoldenFrames::draw_due() {
    if (!draw_) return;
    for (auto [due, end] = due_.equal_range(subject_->tick()); due != end; ++due) {
        const auto& [frame, file_name] = due->second;
        Image image = subject_->draw(*frame);
        drawn_[file_name] = frame_record(pixel_hash(image), subject_->hash(), *frame);
        compare({frame->name, file_name, due->first, std::move(image)});
    }
}

void GoldenFrames::compare(Mismatch mismatch) {
    const std::string& file_name = mismatch.file_name;
    try {
        mismatch.expected = decode_png(read_file(folder_ / file_name));
        ++compared_;
    } catch (const InputError& error) {
        std::error_code absent;
        mismatch.problem =
            fs::exists(folder_ / file_name, absent) ? fmt::format("is unreadable ({})", error.what()) : "is missing";
    }
    if (mismatch.expected != mismatch.actual) mismatches_.push_back(std::move(mismatch));
}

std::vector<std::string> GoldenFrames::reasons(const Mismatch& mismatch, const Golden& golden,
                                               const Provenance& now) const {
    std::vector<std::string> moved = now.look_changes_since(golden.provenance());
    const FrameRecord* then = record_of(&golden, mismatch.file_name);
    if (then == nullptr) return moved;
    const FrameRecord& drawn = drawn_.at(mismatch.file_name);
    if (then->camera_tag != drawn.camera_tag) moved.emplace_back("the keys of a [[frame]]");
    if (then->state_tag != drawn.state_tag) moved.emplace_back("the hashes, which were accepted without their frames");
    return moved;
}

void GoldenFrames::judge(CheckResult& result, const Golden* golden, const Provenance& now) const {
    std::vector<std::string> moved;
    for (const Mismatch& mismatch : mismatches_) {
        if (!mismatch.expected) {
            const std::string file = shell_word((folder_ / mismatch.file_name).string());
            result.fail(Cause::no_golden, fmt::format("the golden frame {} {}", file, mismatch.problem));
        } else if (golden != nullptr) {
            for (const std::string& reason : reasons(mismatch, *golden, now)) {
                if (std::ranges::count(moved, reason) == 0) moved.push_back(reason);
            }
            result.fail(Cause::renderer,
                        fmt::format("{}hashes agree, pixels differ from tick {}",
                                    moved.empty() ? "the renderer changed: " : "", mismatch.tick),
                        mismatch.tick);
        }
    }
    if (moved.empty()) return;
    result.details.emplace(result.details.begin(), "moved", join(moved));
    result.moved = std::move(moved);
}

void GoldenFrames::describe(CheckResult& result, const std::optional<Path>& out) const {
    for (const Mismatch& mismatch : mismatches_) describe(mismatch, result, out);
}

void GoldenFrames::describe(const Mismatch& mismatch, CheckResult& result, const std::optional<Path>& out) {
    Json entry = Json::object({{"name", mismatch.file_name}, {"camera", mismatch.camera}, {"tick", mismatch.tick}});
    for (const char* key : {"pixels", "share", "how", "expected", "actual", "difference"}) entry.set(key, {});
    const auto write = [&](std::string_view kind, const Image& image) {
        if (!out) return;
        const Path wanted = *out / Path(mismatch.file_name).replace_extension(fmt::format("{}.png", kind));
        entry.set(kind, write_under_free_name(wanted, encode_png(image)).string());
    };
    const auto size_of = [](const Image& image) { return Json(std::vector{image.width, image.height}); };
    const Image& actual = mismatch.actual;
    entry.set("size", size_of(actual));
    entry.set("expected_size", mismatch.expected ? size_of(*mismatch.expected) : Json());
    std::string how = fmt::format("{} {}", mismatch.file_name, mismatch.problem);
    if (mismatch.expected) write("expected", *mismatch.expected);
    write("actual", actual);
    if (mismatch.expected && actual.width == mismatch.expected->width && actual.height == mismatch.expected->height) {
        const ImageDifference difference = compare_images(*mismatch.expected, actual);
        const double share =
            static_cast<double>(difference.pixels) / (static_cast<double>(actual.width) * actual.height);
        entry.set("pixels", difference.pixels);
        entry.set("share", share);
        write("difference", difference.map);
        how = fmt::format(
            "{}, by up to {} of 255",
            share < 0.001 ? counted(difference.pixels, "pixel") : fmt::format("{:.1f} % of pixels", 100 * share),
            difference.largest);
    } else if (mismatch.expected) {
        how = fmt::format("{}x{} -> {}x{} pixels", mismatch.expected->width, mismatch.expected->height, actual.width,
                          actual.height);
    }
    entry.set("how", how);
    result.differing_frames.append(entry);
    result.details.emplace_back("frames", fmt::format("{} at {}: {}", mismatch.camera, mismatch.tick, how));
    if (out) result.details.emplace_back("image", shell_word(entry["actual"].text()));
}

std::vector<Path> GoldenFrames::unclaimed(const Golden& golden) const {
    std::vector<Path> files = frame_files_of(golden, folder_);
    for (const auto& [tick, due] : due_) std::erase(files, folder_ / due.file_name);
    return files;
}

FrameRecords GoldenFrames::records_without_drawing(const Golden* old) const {
    FrameRecords records;
    for (const auto& [tick, due] : due_) {
        if (const FrameRecord* record = record_of(old, due.file_name)) {
            records[due.file_name] = *record;
        } else if (old != nullptr && !old->owner && old->hash_at(tick)) {
            if (const auto pixels = pixel_hash_of_file(folder_ / due.file_name))
                records[due.file_name] = frame_record(*pixels, *old->hash_at(tick), *due.frame);
        }
    }
    return records;
}

std::vector<std::string> GoldenFrames::accept(const Golden* old, Golden& golden) const {
    std::vector<std::string> changes;
    for (const Mismatch& mismatch : mismatches_) {
        const Path file = folder_ / mismatch.file_name;
        // Format 1 has no record, so there a frame's name has to do. A damaged golden counts as that too.
        const bool had_record = old != nullptr ? old->owner.has_value() : !Golden::is_one(folder_ / Golden::file_name);
        if (had_record && record_of(old, mismatch.file_name) == nullptr &&
            fs::is_regular_file(fs::symlink_status(file))) {
            changes.push_back(fmt::format("{} was not written here, and is kept as {}", mismatch.file_name,
                                          shell_word(set_aside(file, folder_.parent_path()).string())));
        }
        write_file(file, encode_png(mismatch.actual), Link::replace);
        changes.push_back(fmt::format("{} {}", mismatch.file_name, mismatch.expected ? "changed" : "added"));
    }
    for (const Path& file : old != nullptr ? unclaimed(*old) : std::vector<Path>()) {
        changes.push_back(
            fmt::format("{} {}", file.filename().string(),
                        remove_recorded_frame(*old, file)
                            ? "removed"
                            : "left, as there is no record of writing it; delete it if it is an old frame"));
    }
    golden.frames = draw_ ? drawn_ : records_without_drawing(old);
    return changes;
}

}  // namespace retick
