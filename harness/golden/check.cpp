#include "harness/golden/check.hpp"

#include <fmt/core.h>

#include "harness/golden/golden.hpp"
#include "harness/golden/golden_frames.hpp"
#include "harness/golden/series.hpp"
#include "harness/io/child.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/expectations.hpp"
#include "harness/run/verify.hpp"
#include "harness/run/world_subject.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::string_view default_out = "retick-out";

void report_expectations(const Expectations& expectations, CheckResult& result) {
    const auto& failures = expectations.failures();
    if (failures.empty()) return;
    result.fail(Cause::expectation, counted(std::ssize(failures), "expectation") + " failed", failures.front().tick);
    result.failed_expectations = expectations.failures_json();
    for (const auto& failure : failures) result.details.emplace_back("expect", expectations.describe(failure));
}

/// Where a failure leaves its replay, if anywhere.
std::optional<Path> replay_path(const CheckOptions& options, const std::string& name) {
    return options.out ? std::optional(*options.out / name / (name + ".rtk")) : std::nullopt;
}

/// One run of a scenario beside its goldens.
class ScenarioCheck {
public:
    ScenarioCheck(const Source& source, const CheckOptions& options, CheckResult& result)
        : options_(options),
          result_(result),
          scenario_(source.scenario()),
          file_(find_path(options.golden, Path(result.name) / Golden::file_name)),
          session_(source, options.session),
          expectations_(scenario_),
          actual_(Provenance::of(scenario_, session_.simulation()), source.first_tick()) {
        constexpr std::string_view shortest_line = "0 0123456789abcdef\n";
        require_golden_to_fit((source.last_tick() - source.first_tick()) * shortest_line.size());
        read_golden();
        if (options.frames) frames_.emplace(scenario_, file_.parent_path(), options.device);
    }

    void run(std::atomic<std::int64_t>& running_tick) {
        // Recorded from the start, as a run that crashes cannot be asked for its replay afterwards.
        const std::optional<Path> replay = replay_path(options_, result_.name);
        Recorder* const recorder = replay ? &session_.record(*replay) : nullptr;
        Series series(session_.source());
        Progress progress(options_.console, result_.name, session_.source().last_tick());
        while (!session_.finished()) {
            const std::int64_t tick = running_tick = session_.next_tick();
            const Stopwatch stopwatch;
            actual_.append(session_.advance());
            if (options_.out) series.add(session_.simulation(), stopwatch.seconds());
            compare_hash(tick);
            // After a desync all that follows differs, and says nothing more.
            if (first_difference_ && !options_.update) break;
            expectations_.check(session_.simulation());
            if (frames_) frames_->render_due(session_.simulation().view());
            progress.update(tick);
        }
        if (options_.out) result_.series = series.to_json();
        actual_.set_work(session_.simulation().counters());
        result_.frames_compared = frames_ ? frames_->compared() : 0;
        report_expectations(expectations_, result_);
        if (!options_.update) {
            report_hashes();
            report_frames();
        } else if (!result_.cause) {
            accept();
        }
        if (result_.cause) {
            session_.finish_recording();
        } else if (recorder != nullptr) {
            recorder->discard();
        }
    }

    const Timings& timings() const { return session_.timings(); }

private:
    /// One that could not be read back must not be written.
    void require_golden_to_fit(std::uint64_t bytes) const {
        if (!options_.update || bytes <= text_bytes_max) return;
        throw InputError(
            fmt::format("its golden would be over the limit of {} MiB; lower ticks, or record a replay and "
                        "check that",
                        text_bytes_max >> 20),
            scenario_.origin);
    }

    void read_golden() {
        if (!std::filesystem::exists(file_)) return;
        try {
            expected_ = Golden::parse(read_text(file_), Origin(file_.string()));
        } catch (const InputError& error) {
            if (!options_.update) throw;
            options_.console.warn("replacing a golden that cannot be read", error.origin());
        }
    }

    void compare_hash(std::int64_t tick) {
        if (!expected_ || !expected_->hash_at(tick) || first_difference_) return;
        ++result_.ticks_compared;
        if (expected_->hash_at(tick) != actual_.hash_at(tick)) first_difference_ = tick;
    }

    bool same_ticks() const {
        return expected_->first_tick() == actual_.first_tick() && expected_->last_tick() == actual_.last_tick();
    }

    std::vector<std::string> reasons() const {
        return actual_.provenance().simulation_changes_since(expected_->provenance());
    }

    void report_hashes() {
        if (!expected_) {
            result_.fail(Cause::no_golden, fmt::format("there is no golden {}", file_.string()));
        } else if (first_difference_) {
            result_.fail(Cause::simulation, "simulation differs from " + tick_and_time(*first_difference_),
                         first_difference_);
            result_.fields = actual_.differing_fields(*expected_, *first_difference_);
            result_.details.emplace_back("fields", join(*result_.fields));
            result_.details.emplace_back("moved",
                                         reasons().empty() ? "no scenario, data or rules version" : join(reasons()));
        } else if (!same_ticks()) {
            result_.fail(Cause::no_golden, fmt::format("the golden has ticks {} to {}, and the scenario {} to {}",
                                                       expected_->first_tick(), expected_->last_tick(),
                                                       actual_.first_tick(), actual_.last_tick()));
        } else {
            for (const std::string& line : expected_->work_grown(session_.simulation().counters())) {
                options_.console.warn("the same result took more work: " + line, scenario_.origin);
            }
        }
    }

    void report_frames() {
        if (!frames_ || !expected_) return;
        frames_->report(result_, options_.out.value_or(default_out) / result_.name);
        const int before = expected_->provenance().renderer_version;
        if (result_.cause != Cause::renderer || before == renderer_version) return;
        result_.details.emplace_back("moved", fmt::format("renderer version {} -> {}", before, renderer_version));
    }

    std::vector<std::string> describe_new_hashes() const {
        if (!expected_) return {"hashes added"};
        if (first_difference_) {
            return {fmt::format("hashes changed from tick {} in {}{}", *first_difference_,
                                join(actual_.differing_fields(*expected_, *first_difference_)),
                                reasons().empty() ? "" : ", with " + join(reasons()))};
        }
        if (!same_ticks())
            return {fmt::format("hashes end at tick {}, not {}", actual_.last_tick(), expected_->last_tick())};
        if (expected_->to_string() != actual_.to_string()) return {"versions, digests and work noted; no hash changed"};
        return {};
    }

    /// The hashes are written last, so that an update which is cut short leaves a check that fails.
    void accept() {
        if (!frames_) actual_.provenance().renderer_version = expected_ ? expected_->provenance().renderer_version : 0;
        std::vector<std::string> changes = describe_new_hashes();
        const bool hashes_changed = !changes.empty();
        const std::string text = actual_.to_string();
        require_golden_to_fit(text.size());
        if (frames_) std::ranges::move(frames_->accept(), std::back_inserter(changes));
        if (hashes_changed) write_file(file_, text);
        result_.updated = std::move(changes);

        if (!first_difference_) return;
        if (reasons().empty()) {
            options_.console.warn(
                "the hashes changed, though no scenario, data or rules version did; raise the rules "
                "version of the system that you changed",
                scenario_.origin);
        }
        if (!frames_ && !scenario_.frames.empty())
            options_.console.warn("the frames were left, and may be stale", scenario_.origin);
    }

    const CheckOptions& options_;
    CheckResult& result_;
    const Scenario& scenario_;
    Path file_;
    Session session_;
    Expectations expectations_;
    Golden actual_;
    std::optional<Golden> expected_;
    std::optional<GoldenFrames> frames_;
    std::optional<std::int64_t> first_difference_;
};

Timings check_beside_goldens(CheckResult& result, const CheckOptions& options,
                             std::atomic<std::int64_t>& running_tick) {
    const Source source = Source::open(result.path, *options.systems);
    ScenarioCheck check(source, options, result);
    check.run(running_tick);
    return check.timings();
}

/// A replay is its own golden.
Timings check_replay(CheckResult& result, const CheckOptions& options, std::atomic<std::int64_t>& running_tick) {
    const Replay replay(result.path);
    if (!replay.complete()) {
        replay.survey();  // damage is the better message
        throw InputError(fmt::format("{}, so it cannot serve as a test; `retick trim` makes a complete one of its "
                                     "whole ticks, and `retick extract` a scenario",
                                     incomplete_notice(replay)),
                         Origin(result.path));
    }
    std::optional<Scenario> scenario;
    std::optional<Expectations> expectations;
    const auto after_tick = [&](const Subject& subject) {
        if (!expectations) expectations.emplace(scenario.emplace(subject.scenario()));
        expectations->check(subject);
        running_tick = subject.next_tick();
    };
    running_tick = replay.first_tick();
    const Verdict verdict = verify(replay, WorldFactory(*options.systems, options.session),
                                   {.threads = options.session.run.threads, .jobs = 1, .on_tick = after_tick});
    result.ticks_compared = verdict.ticks_compared;
    if (verdict.mismatch) {
        result.fail(Cause::simulation, verdict.headline(), verdict.mismatch->tick);
        result.exit_code = verdict.exit_code();
        result.fields = verdict.mismatch->fields;
        result.details = verdict.details();
    }
    if (expectations) report_expectations(*expectations, result);
    return verdict.timings;
}

CheckResult check_here(CheckResult result, const CheckOptions& options, std::atomic<std::int64_t>& running_tick) {
    const Stopwatch stopwatch;
    try {
        const Timings timings = is_replay(result.path) ? check_replay(result, options, running_tick)
                                                       : check_beside_goldens(result, options, running_tick);
        result.timings = timings.to_json(stopwatch.seconds());
    } catch (...) {
        const Problem problem = current_problem();
        result.fail_with_error(problem.exit_code, problem.message, problem.origin);
    }
    for (const Fault& fault : options.session.faults) {
        if (fault.fired()) result.faults_fired.push_back(fault.to_string());
    }
    return result;
}

CheckResult check_in_child(const CheckItem& item, const CheckOptions& options) {
    CheckResult result{.name = item.name, .path = item.path.string()};
    const ChildResult child = run_in_child(
        [&](std::atomic<std::int64_t>& tick) { return check_here(result, options, tick).to_json().to_string(); },
        options.timeout_s);
    if (child.end == ChildResult::End::finished) return CheckResult::from_json(Json::parse(child.output));

    const std::optional<std::int64_t> tick = child.progress >= 0 ? std::optional(child.progress) : std::nullopt;
    const std::string when = tick ? "in " + tick_and_time(*tick) : "before its first tick";
    if (child.exit_status == static_cast<int>(ExitCode::environment)) {
        result.fail_with_error(ExitCode::environment,
                               fmt::format("the machine failed it {}; the cause is on standard error", when));
    } else if (child.end == ChildResult::End::crashed) {
        result.fail(Cause::crash, fmt::format("crashed {} with {}", when, child.cause), tick);
    } else {
        result.fail(Cause::timeout, fmt::format("ran out of its {} s {}", options.timeout_s, when), tick);
    }
    for (const Fault& fault : options.session.faults) {
        if (fault.tick() <= child.progress) result.faults_fired.push_back(fault.to_string());
    }
    return result;
}

}  // namespace

CheckResult check_scenario(const CheckItem& item, const CheckOptions& options) {
    namespace fs = std::filesystem;
    const std::optional<Path> replay = replay_path(options, item.name);
    std::error_code absent;
    // An earlier run's replay must not pass for this one's, unless it is the very file that is being checked.
    const bool is_the_item = replay && fs::equivalent(*replay, item.path, absent);
    if (replay && !is_the_item) fs::remove(*replay, absent);

    CheckResult result = check_in_child(item, options);
    if (!replay) return result;
    if (result.status() == "fail" && is_replay(item.path) && !is_the_item) {
        make_folder(replay->parent_path());
        fs::copy_file(item.path, *replay);
    }
    if (result.status() == "fail" && fs::exists(*replay)) {
        result.replay = replay->string();
        result.details.emplace_back("replay", replay->string());
    }
    if (fs::is_directory(replay->parent_path())) fs::remove(replay->parent_path(), absent);  // only if it is empty
    return result;
}

}  // namespace retick
