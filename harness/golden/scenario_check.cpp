#include "harness/golden/scenario_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "harness/golden/golden_frames.hpp"
#include "harness/golden/golden_probes.hpp"
#include "harness/golden/replay_check.hpp"
#include "harness/golden/series.hpp"
#include "harness/golden/unclaimed.hpp"
#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/expectations.hpp"
#include "harness/run/timings.hpp"
#include "harness/run/verify.hpp"
#include "harness/subject/lost.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// One run of a scenario beside its goldens.
class ScenarioCheck {
public:
    ScenarioCheck(const CheckRun& run, Subject& subject, CheckResult& result)
        : run_(run),
          options_(run.options),
          result_(result),
          subject_(subject),
          scenario_(subject.scenario()),
          file_(find_path(options_.golden, Path(result.name) / Golden::file_name)),
          expectations_(scenario_),
          actual_(Provenance::of(scenario_, run.item.path, subject.turns(), subject.renderer_version()),
                  subject.first_tick()),
          expected_(read_golden()),
          probes_(subject, file_.parent_path(), old(), options_.update),
          frames_(subject, file_.parent_path(), options_.frames) {}

    void run() {
        // Recorded from the start, as a run that crashes cannot be asked for its replay afterwards.
        if (run_.recording) subject_.record(*run_.recording);
        run_ticks();
        actual_.set_work(subject_.counters());
        actual_.frames = frames_.drawn();
        result_.frames_compared = frames_.compared();
        for (const FreshRun& other : run_.others) other.compare({actual_, probes_.samples()}, result_);
        // How a run that does not repeat differs from its golden says nothing.
        const bool repeats = result_.cause != Cause::flaky;
        if (repeats) describe_differences();
        report_expectations(expectations_, result_);
        if (repeats) {
            const bool keeps_images = !options_.update || options_.out;
            frames_.describe(result_,
                             keeps_images ? std::optional(options_.folder_for_failure(result_.name)) : std::nullopt);
            if (!options_.update) judge();
        }
        if (options_.update && !result_.cause) accept();
        if (result_.cause) subject_.finish_recording();
    }

private:
    const Golden* old() const { return expected_ ? &*expected_ : nullptr; }

    std::optional<Golden> read_golden() const {
        if (options_.update) require_golden_to_fit(subject_);
        std::error_code absent;
        if (!std::filesystem::exists(file_, absent)) return std::nullopt;
        try {
            return Golden::read(file_);
        } catch (const NewerGolden&) {
            throw;
        } catch (const InputError& error) {
            if (!options_.update) throw;
            options_.console.warn("replacing a golden that cannot be read", error.origin());
            return std::nullopt;
        }
    }

    /// It goes on after a hash differs, as `--update` would accept all that follows.
    void run_ticks() {
        Series series(subject_);
        try {
            while (!subject_.finished()) run_tick(series);
        } catch (...) {
            // An error must not hide what was found before it.
            if (options_.out) result_.series = series.to_json();
            if (!expectations_.failures().empty()) result_.failed_expectations = expectations_.failures_json();
            result_.first_difference = first_difference_;
            throw;
        }
        if (options_.out) result_.series = series.to_json();
    }

    void run_tick(Series& series) {
        const std::int64_t tick = subject_.next_tick();
        run_.before_tick(tick, share_done(subject_), first_difference_);
        const Stopwatch stopwatch;
        subject_.advance();
        actual_.append(subject_.digest(), subject_.fields());
        if (options_.out) series.add(subject_, stopwatch.seconds());
        compare_hash(tick);
        result_.ticks = tick;
        expectations_.check(subject_);
        run_.after_expectations(expectations_);
        probes_.sample_due();
        frames_.draw_due();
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

    /// The account that a check and an update have in common.
    void describe_differences() {
        probes_.describe(result_);
        if (!first_difference_) return;
        result_.first_difference = first_difference_;
        result_.fields = actual_.differing_fields(*expected_, *first_difference_);
        result_.moved = reasons();
        result_.details.emplace_back("fields", join(*result_.fields));
        result_.details.emplace_back(
            "moved", result_.moved.empty() ? "no scenario, data or rules version" : join(result_.moved));
        if (const auto other = other_owner(*expected_, run_.item, options_.golden))
            result_.details.emplace_back("golden", "was made from " + shell_word(other->string()));
    }

    void judge() {
        judge_hashes();
        if (!first_difference_) probes_.judge(result_);
        frames_.judge(result_, first_difference_ ? nullptr : old(), actual_.provenance());
        report_unclaimed_frames();
    }

    void judge_hashes() {
        if (!expected_) {
            result_.fail(Cause::no_golden, "there is no golden " + shell_word(file_.string()));
        } else if (first_difference_) {
            result_.fail(Cause::simulation, "simulation differs from " + tick_and_time(*first_difference_),
                         first_difference_);
        } else if (!same_ticks()) {
            result_.fail(Cause::no_golden, fmt::format("the golden has ticks {} to {}, and the scenario {} to {}",
                                                       expected_->first_tick(), expected_->last_tick(),
                                                       actual_.first_tick(), actual_.last_tick()));
        } else {
            for (const std::string& line : expected_->work_grown(actual_.work())) {
                options_.console.warn("the same result took more work: " + line, scenario_.origin);
            }
        }
    }

    void report_unclaimed_frames() {
        if (!expected_ || !run_.item.suite) return;
        for (const Path& file : frames_.unclaimed(*expected_)) {
            result_.fail(Cause::unclaimed, "it has a golden frame that no [[frame]] asks for");
            result_.details.emplace_back("stale", shell_word(file.string()));
        }
    }

    std::vector<std::string> describe_new_hashes() const {
        if (!expected_) return {"hashes added"};
        if (first_difference_) return {"hashes changed from " + tick_and_time(*first_difference_)};
        if (!same_ticks())
            return {fmt::format("hashes end at tick {}, not {}", actual_.last_tick(), expected_->last_tick())};
        return {};
    }

    /// The hashes are written last, so that an update which is cut short leaves a check that fails.
    void accept() {
        if (!options_.frames || scenario_.frames.empty())
            actual_.provenance().renderer_version = expected_ ? expected_->provenance().renderer_version : 0;
        std::vector<std::string> changes = describe_new_hashes();
        const std::optional<Path> other =
            expected_ ? other_owner(*expected_, run_.item, options_.golden) : std::nullopt;
        actual_.owner = owner_for(run_.item, options_.golden, changes.empty() || !other ? old() : nullptr);
        require_golden_to_fit(subject_, actual_.to_string().size());
        const bool is_foreign = !expected_ &&
                                std::filesystem::is_regular_file(std::filesystem::symlink_status(file_)) &&
                                !Golden::is_one(file_);
        if (is_foreign) {
            changes.push_back(fmt::format("{} was no golden, and is kept as {}", Golden::file_name,
                                          shell_word(set_aside(file_, options_.golden).string())));
        }
        std::ranges::move(probes_.accept(old(), actual_), std::back_inserter(changes));
        std::ranges::move(frames_.accept(old(), actual_), std::back_inserter(changes));
        if (const std::string text = actual_.to_string(); !expected_ || expected_->to_string() != text) {
            write_file(file_, text, Link::replace);
            if (changes.empty()) changes.emplace_back(nothing_but_notes);
        }
        result_.updated = std::move(changes);
        if (first_difference_) warn_of_new_hashes(other);
    }

    void warn_of_new_hashes(const std::optional<Path>& other_owner) const {
        const auto warn = [&](std::string_view message) { options_.console.warn(message, scenario_.origin); };
        if (other_owner) {
            warn(fmt::format("its golden was that of {}, which has the same name; give one another name",
                             shell_word(other_owner->string())));
        }
        if (reasons().empty()) {
            warn(
                "the hashes changed, though no scenario, data or rules version did; raise the rules version of the "
                "system that you changed");
        }
        if (!options_.frames && !scenario_.frames.empty()) warn("the frames were left, and may be stale");
    }

    const CheckRun& run_;
    const CheckOptions& options_;
    CheckResult& result_;
    Subject& subject_;
    const Scenario& scenario_;
    Path file_;
    Expectations expectations_;
    Golden actual_;
    std::optional<Golden> expected_;
    GoldenProbes probes_;
    GoldenFrames frames_;
    std::optional<std::int64_t> first_difference_;
};

Timings check_beside_goldens(const CheckRun& run, CheckResult& result) {
    const SubjectFactory& factory = *run.options.factory;
    const std::unique_ptr<Subject> subject =
        factory.open(factory.load(run.item.source()), {.threads = run.options.threads, .notices = true});
    ScenarioCheck(run, *subject, result).run();
    return subject->timings();
}

}  // namespace

void report_expectations(const Expectations& expectations, CheckResult& result) {
    const auto& failures = expectations.failures();
    if (failures.empty()) return;
    result.fail(Cause::expectation, counted(std::ssize(failures), "expectation") + " failed", failures.front().tick);
    result.failed_expectations = expectations.failures_json();
    for (const auto& failure : failures) result.details.emplace_back("expect", expectations.describe(failure));
}

double share_done(const Subject& subject) {
    return static_cast<double>(subject.next_tick() - subject.first_tick()) /
           static_cast<double>(subject.last_tick() - subject.first_tick() + 1);
}

void check_in_this_process(const CheckRun& run, CheckResult& result) {
    const Stopwatch stopwatch;
    try {
        const Timings timings = is_replay(result.path) ? check_replay(run, result) : check_beside_goldens(run, result);
        result.timings = timings.to_json(stopwatch.seconds());
    } catch (const SubjectLost& lost) {
        result.fail(lost.is_hang() ? Cause::timeout : Cause::crash, lost.what(), lost.tick());
    } catch (...) {
        const Problem problem = current_problem();
        result.fail_with_error(problem.exit_code, problem.message, problem.origin);
    }
}

}  // namespace retick
