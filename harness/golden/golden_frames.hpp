#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/golden/golden.hpp"
#include "harness/golden/result.hpp"
#include "harness/io/files.hpp"
#include "harness/subject/subject.hpp"

namespace retick {

/// Draws a scenario's golden frames as the ticks go by, and compares them with the files in its folder.
class GoldenFrames {
public:
    /// With `draw`, opens the device at once, so that a missing one is found before the run. Throws EnvironmentError.
    GoldenFrames(Subject& subject, Path folder, bool draw);

    /// Call it after each tick.
    void draw_due();
    const FrameRecords& drawn() const { return drawn_; }
    std::int64_t compared() const { return compared_; }

    /// Names each frame that `accept` would write, and writes its images under `out`.
    void describe(CheckResult& result, const std::optional<Path>& out) const;
    /// Fails the result for those frames. `golden` is null unless its hashes agree with the run's.
    void judge(CheckResult& result, const Golden* golden, const Provenance& now) const;
    /// The files of a golden's frames that no `[[frame]]` asks for.
    std::vector<Path> unclaimed(const Golden& golden) const;
    /// Writes the frames that differed or were missing, removes the unclaimed ones, puts the record of the rest in
    /// `golden`, and says what it did. `old` is null if there is none.
    std::vector<std::string> accept(const Golden* old, Golden& golden) const;

private:
    struct Mismatch {
        std::string camera;
        std::string file_name;
        std::int64_t tick = 0;
        Image actual;
        /// Nothing when the file is missing or broken; `problem` then says which.
        std::optional<Image> expected;
        std::string problem;
    };

    struct Due {
        const Frame* frame = nullptr;
        /// As its golden is spelt, if there is one.
        std::string file_name;
    };

    void compare(Mismatch mismatch);
    static void describe(const Mismatch& mismatch, CheckResult& result, const std::optional<Path>& out);
    /// What is known to explain why a frame differs while the hashes agree.
    std::vector<std::string> reasons(const Mismatch& mismatch, const Golden& golden, const Provenance& now) const;
    FrameRecords records_without_drawing(const Golden* old) const;

    Subject* subject_;
    /// By tick.
    std::multimap<std::int64_t, Due> due_;
    Path folder_;
    bool draw_;
    std::int64_t compared_ = 0;
    FrameRecords drawn_;
    std::vector<Mismatch> mismatches_;
};

/// The files in a golden's folder that hold its frames. For format 1, which has no record of them, they are those that
/// are named like a frame of one of its ticks.
std::vector<Path> frame_files_of(const Golden& golden, const Path& folder);

/// Removes a frame if the golden has a record of writing those pixels under that name, and says whether it did.
bool remove_recorded_frame(const Golden& golden, const Path& file);

}  // namespace retick
