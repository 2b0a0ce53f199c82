#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/golden/probe_change.hpp"
#include "harness/io/json.hpp"
#include "harness/run/exit_code.hpp"

namespace retick {

/// Why a scenario failed. Where several apply, the earliest here is reported.
enum class Cause : std::uint8_t {
    crash,
    timeout,
    flaky,
    simulation,
    expectation,
    probe,
    renderer,
    no_golden,
    unclaimed
};

std::string_view name_of(Cause cause);

/// All that `updated` says when only the header of a golden changed.
inline constexpr std::string_view nothing_but_notes = "versions, digests and work noted; no hash changed";

/// The label of a detail that leaves the user a choice, which `--update` cannot make.
inline constexpr const char* choice_label = "either";

/// How one scenario's check went. It crosses from the child process, and between shards, as JSON.
struct CheckResult {
    /// A labelled line under the summary, such as "fields" or "repeat".
    using Detail = std::pair<std::string, std::string>;

    std::string name;
    std::string path;
    /// The path with its choice from a matrix, and the values of that choice.
    std::string source;
    Json matrix;
    /// `success` is a pass, `bad_input` and `environment` are errors, and the others are failures.
    ExitCode exit_code = ExitCode::success;
    std::optional<Cause> cause;
    /// One line.
    std::string message;
    std::vector<Detail> details;

    /// The last tick that ran to its end.
    std::optional<std::int64_t> ticks;
    std::int64_t ticks_compared = 0;
    std::int64_t probes_compared = 0;
    std::int64_t frames_compared = 0;
    std::optional<std::int64_t> first_bad_tick;
    std::optional<std::vector<std::string>> fields;
    std::vector<ProbeChange> changes;
    /// The first tick whose hash differs from its golden's, whatever the cause, and also with `--update`.
    std::optional<std::int64_t> first_difference;
    /// What is not as it was when the golden was made, such as "water rules 1 -> 2". Only where something differs.
    std::vector<std::string> moved;
    /// Each is null where it does not apply.
    Json error;
    Json failed_expectations;
    Json differing_frames;
    Json timings;
    /// With `--out`: see Series.
    Json series;
    /// The replay that a failure left.
    std::optional<std::string> replay;
    /// What `--update` changed.
    std::optional<std::vector<std::string>> updated;
    std::vector<std::string> faults_fired;

    /// Records a failure. The summary and the tick stay those of the foremost cause, and of its first failure.
    void fail(Cause why, std::string summary, std::optional<std::int64_t> tick = std::nullopt);
    void fail_with_error(ExitCode code, std::string_view text, const Origin& origin = {});

    /// The replay and the images that it left.
    std::vector<std::string> files() const;
    /// Names those files anew, wherever they stand. One that gets no name is not there.
    void move_files(const std::function<std::optional<std::string>(const std::string& file)>& new_path);

    /// Whether it failed, and `--update` or `rebase` would mend that.
    bool can_be_accepted() const;
    std::string_view status() const;
    Json to_json() const;
    static CheckResult from_json(const Json& json);
};

/// Gives the JSON of `check` or `merge` its `scenarios`, `unclaimed` and `orphan_goldens`.
void set_results(Json& json, std::span<const CheckResult> scenarios, std::span<const CheckResult> unclaimed);

}  // namespace retick
