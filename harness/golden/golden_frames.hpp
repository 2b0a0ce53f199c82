#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/golden/result.hpp"
#include "harness/io/files.hpp"
#include "harness/scenario/scenario.hpp"
#include "render/renderer.hpp"

namespace retick {

/// Renders a scenario's golden frames as the ticks go by, and compares them with the files in its folder.
class GoldenFrames {
public:
    /// Opens the device at once, so that a missing one is found before the run. Throws EnvironmentError.
    GoldenFrames(const Scenario& scenario, Path folder, std::string_view device);

    /// Call it after each tick.
    void render_due(const View& view);
    std::int64_t compared() const { return compared_; }

    /// Adds a failure for each frame that differed or was missing, and writes its images under `out`.
    void report(CheckResult& result, const Path& out) const;
    /// Writes the frames that differed or were missing, removes those that no camera asks for, and says what it did.
    std::vector<std::string> accept() const;

private:
    struct Mismatch {
        std::string file_name;
        std::int64_t tick = 0;
        Image actual;
        /// Nothing when the file is missing or broken; `problem` then says which.
        std::optional<Image> expected;
        std::string problem;
    };

    void compare(const std::string& file_name, std::int64_t tick, Image actual);
    void report_difference(const Mismatch& mismatch, CheckResult& result, const Path& out) const;

    struct Due {
        const Frame* frame = nullptr;
        /// As its golden is spelt, if there is one.
        std::string file_name;
    };

    /// By tick.
    std::multimap<std::int64_t, Due> due_;
    Path folder_;
    std::optional<Renderer> renderer_;
    std::int64_t compared_ = 0;
    std::vector<Mismatch> mismatches_;
};

}  // namespace retick
