#include "harness/golden/golden_frames.hpp"

#include <fmt/core.h>

#include <set>

#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/scenario/camera_motion.hpp"
#include "harness/scenario/frames.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

/// Only files that are named like ours are ever removed.
bool is_frame_file(const Path& path) {
    const std::string stem = path.stem().string();
    const std::size_t mark = stem.rfind('_');
    return extension_of(path) == ".png" && mark != std::string::npos && stem.size() - mark > 6 &&
           parse_unsigned(stem.substr(mark + 1));
}

std::string write_image(const Path& out, const std::string& file_name, std::string_view kind, const Image& image) {
    const Path path = out / Path(file_name).replace_extension(fmt::format("{}.png", kind));
    write_file(path, encode_png(image));
    return path.string();
}

}  // namespace

GoldenFrames::GoldenFrames(const Scenario& scenario, Path folder, std::string_view device)
    : folder_(std::move(folder)) {
    for (const Frame& frame : scenario.frames) {
        for (const std::int64_t tick : frame.ticks) {
            due_.emplace(tick, Due{&frame, find_path(folder_, frame_file_name(frame.name, tick)).filename().string()});
        }
    }
    if (due_.empty()) return;
    try {
        renderer_.emplace(device);
    } catch (const EnvironmentError& error) {
        if (std::string_view(error.what()).ends_with("--no-frames")) throw;
        throw EnvironmentError(fmt::format("{}; to check the hashes alone, add --no-frames", error.what()));
    }
}

void GoldenFrames::render_due(const View& view) {
    for (auto [due, end] = due_.equal_range(view.number()); due != end; ++due) {
        const Frame& frame = *due->second.frame;
        compare(due->second.file_name, view.number(),
                renderer_->render(view, camera_in(frame, view), render_settings_of(frame)));
    }
}

void GoldenFrames::compare(const std::string& file_name, std::int64_t tick, Image actual) {
    Mismatch mismatch{file_name, tick, std::move(actual)};
    try {
        mismatch.expected = decode_png(read_file(folder_ / file_name));
        ++compared_;
    } catch (const InputError& error) {
        mismatch.problem =
            fs::exists(folder_ / file_name) ? fmt::format("is unreadable ({})", error.what()) : "is missing";
    }
    if (mismatch.expected != mismatch.actual) mismatches_.push_back(std::move(mismatch));
}

void GoldenFrames::report(CheckResult& result, const Path& out) const {
    for (const Mismatch& mismatch : mismatches_) {
        if (mismatch.expected) {
            report_difference(mismatch, result, out);
        } else {
            result.fail(Cause::no_golden, fmt::format("the golden frame {} {}", (folder_ / mismatch.file_name).string(),
                                                      mismatch.problem));
        }
    }
}

void GoldenFrames::report_difference(const Mismatch& mismatch, CheckResult& result, const Path& out) const {
    const Image& expected = *mismatch.expected;
    const Image& actual = mismatch.actual;
    Json entry = Json::object({{"name", mismatch.file_name},
                               {"tick", mismatch.tick},
                               {"pixels", Json()},
                               {"expected", write_image(out, mismatch.file_name, "expected", expected)},
                               {"actual", write_image(out, mismatch.file_name, "actual", actual)},
                               {"difference", Json()}});
    std::string how =
        fmt::format("is {}x{} and its golden {}x{}", actual.width, actual.height, expected.width, expected.height);
    if (actual.width == expected.width && actual.height == expected.height) {
        const ImageDifference difference = compare_images(expected, actual);
        entry.set("pixels", difference.pixels);
        entry.set("difference", write_image(out, mismatch.file_name, "difference", difference.map));
        how = fmt::format("differs in {}, by up to {} of 255", counted(difference.pixels, "pixel"), difference.largest);
    }
    result.differing_frames.append(entry);
    result.fail(Cause::renderer,
                fmt::format("the renderer changed: hashes agree, pixels differ from tick {}", mismatch.tick),
                mismatch.tick);
    result.details.emplace_back("frame", fmt::format("{} {}", mismatch.file_name, how));
    result.details.emplace_back(
        "images", (out / Path(mismatch.file_name).replace_extension("{expected,actual,difference}.png")).string());
}

std::vector<std::string> GoldenFrames::accept() const {
    std::vector<std::string> changes;
    for (const Mismatch& mismatch : mismatches_) {
        write_file(folder_ / mismatch.file_name, encode_png(mismatch.actual));
        changes.push_back(fmt::format("{} {}", mismatch.file_name, mismatch.expected ? "changed" : "added"));
    }
    make_folder(folder_);
    std::set<Path> stale(fs::directory_iterator(folder_), fs::directory_iterator{});
    for (const auto& [tick, due] : due_) stale.erase(folder_ / due.file_name);
    for (const Path& path : stale) {
        if (is_frame_file(path) && fs::remove(path))
            changes.push_back(fmt::format("{} removed", path.filename().string()));
    }
    return changes;
}

}  // namespace retick
