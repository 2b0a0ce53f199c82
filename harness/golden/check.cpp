#include "harness/golden/check.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <new>
#include <set>

#include "harness/golden/golden_frames.hpp"
#include "harness/golden/job_pool.hpp"
#include "harness/golden/scenario_check.hpp"
#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/verify.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

/// What a child notes as it goes, in memory that its parent can read after a crash.
struct ChildNotes {
    static constexpr std::size_t faults_max = 64;

    /// The share of its ticks that have run, from 0 to 1.
    std::atomic<double> done = 0;
    std::atomic<std::int64_t> first_difference = -1;
    /// A bit for each of the first faults, set once the tick in which it fired has ended.
    std::atomic<std::uint64_t> faults_fired = 0;
    /// The expectations that have failed, as JSON. A list that outgrows this stays as it last fitted.
    std::array<char, 1 << 16> failures;
    std::atomic<std::size_t> failures_bytes = 0;

    /// False when they do not fit.
    bool note_failures(std::string_view json) {
        if (json.size() > failures.size()) return false;
        failures_bytes = 0;  // in case the child is ended while it copies
        std::ranges::copy(json, failures.begin());
        failures_bytes = json.size();
        return true;
    }

    static std::shared_ptr<ChildNotes> make() {
        void* memory = mmap(nullptr, sizeof(ChildNotes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) throw std::bad_alloc();
        return {new (memory) ChildNotes, [](ChildNotes* notes) { munmap(notes, sizeof(ChildNotes)); }};
    }
};

std::string check_as_child(CheckRun run, CheckResult result, std::atomic<std::int64_t>& running_tick,
                           ChildNotes& notes) {
    const std::vector<Fault>& faults = run.options.faults;
    run.before_tick = [&](std::int64_t tick, double done, std::optional<std::int64_t> first_difference) {
        running_tick = tick;
        notes.done = done;
        notes.first_difference = first_difference.value_or(-1);
        for (std::size_t index = 0; index < std::min(faults.size(), ChildNotes::faults_max); ++index) {
            if (faults[index].fired()) notes.faults_fired |= std::uint64_t{1} << index;
        }
    };
    std::size_t failures_noted = 0;
    run.after_expectations = [&](const Expectations& expectations) {
        if (expectations.failures().size() <= failures_noted) return;
        const bool fits = notes.note_failures(expectations.failures_json().to_string());
        failures_noted = fits ? expectations.failures().size() : SIZE_MAX;
    };
    check_in_this_process(run, result);
    for (const Fault& fault : faults) {
        if (fault.fired()) result.faults_fired.push_back(fault.to_string());
    }
    return result.to_json().to_string();
}

void report_lost_child(const ChildResult& child, const ChildNotes& notes, const CheckRun& run, CheckResult& result) {
    const CheckOptions& options = run.options;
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
    if (result.cause && std::ranges::any_of(run.others, [](const FreshRun& other) { return other.finished(); })) {
        result.cause = Cause::flaky;
        result.message = "it does not repeat: one run reached its end, and another " + result.message;
    }
    if (child.progress > 0) result.ticks = child.progress - 1;
    if (notes.first_difference >= 0) {
        result.first_difference = notes.first_difference.load();
        result.details.emplace_back("before", "simulation differs from " + tick_and_time(notes.first_difference));
    }
    if (notes.failures_bytes > 0)
        result.failed_expectations = Json::parse({notes.failures.data(), notes.failures_bytes.load()});
    for (const Json& failure : result.failed_expectations.items())
        result.details.emplace_back("expect", failure["message"].text());
    for (std::size_t index = 0; index < options.faults.size(); ++index) {
        const Fault& fault = options.faults[index];
        const bool noted = index >= ChildNotes::faults_max || (notes.faults_fired >> index & 1) != 0;
        // One of the tick that never ended may be its very cause.
        if (fault.tick() == child.progress || (noted && fault.tick() < child.progress))
            result.faults_fired.push_back(fault.to_string());
    }
}

/// A scenario's folder may also hold what other commands wrote.
bool is_evidence(const Path& path, const std::string& scenario) {
    const std::string name = path.filename().string();
    const auto shows = [&](std::string_view kind) { return name.find(kind) != std::string::npos; };
    return (name.starts_with(scenario + ".") && name.ends_with(".rtk")) || shows(".expected.") || shows(".actual.") ||
           shows(".difference.");
}

void keep_replay(const CheckRun& run, CheckResult& result) {
    const Path& original = is_replay(run.item.path) ? run.item.path : *run.recording;
    std::error_code absent;
    if (!fs::exists(original, absent)) return;
    const Path wanted = run.options.folder_for_failure(result.name) / (result.name + ".rtk");
    result.replay =
        (fs::equivalent(wanted, original, absent) ? wanted : copy_under_free_name(wanted, original)).string();
    result.details.emplace_back("replay", shell_word(*result.replay));
}

/// A guess at how long a check takes, in bytes hashed, from the golden's header. What has none counts as long.
double cost_of(const CheckItem& item, const CheckOptions& options) {
    constexpr double unknown = 1e9;
    constexpr double per_tick = 2e3;
    constexpr double per_count = 100;
    constexpr double per_frame_byte = 1e4;
    if (is_replay(item.path)) return unknown;
    try {
        const Path file = find_path(options.golden, Path(item.name) / Golden::file_name);
        const Golden golden = Golden::read(file);
        double cost = per_tick * static_cast<double>(golden.last_tick() - golden.first_tick() + 1);
        for (const auto& [name, count] : golden.work())
            cost += static_cast<double>(count) * (name.ends_with(".bytes") ? 1 : per_count);
        std::error_code absent;
        for (const Path& frame : options.frames ? frame_files_of(golden, file.parent_path()) : std::vector<Path>()) {
            if (fs::is_regular_file(frame, absent)) cost += per_frame_byte * static_cast<double>(fs::file_size(frame));
        }
        return cost;
    } catch (const InputError&) {
        return unknown;  // its check will say why
    }
}

/// The processes of one `check`: first all fresh runs, then for each item the run that judges them and itself.
class SuiteRun {
public:
    SuiteRun(std::span<const CheckItem> items, const CheckOptions& options,
             const std::function<void(CheckResult)>& on_result)
        : options_(options), on_result_(on_result), progress_(options.console, "check", 100) {
        for (const CheckItem& item : items) {
            const Entry& entry = entries_.emplace_back(Entry{.item = &item, .cost = cost_of(item, options)});
            total_cost_ += entry.cost * (fresh_runs_of(item) + 1);
        }
        if (options.out || options.runs > 1) scratch_.emplace();
    }

    void run() {
        std::vector<std::size_t> order(entries_.size());
        for (std::size_t index = 0; index < order.size(); ++index) order[index] = index;
        // With one job the order saves nothing, and results would be held back.
        if (options_.jobs > 1)
            std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return entries_[index].cost; });

        JobPool pool(options_.jobs, [this] { show_progress(); });
        // The last run of each is in another second than the rest.
        add_fresh_runs(pool, order, false);
        pool.run();
        if (options_.runs > 1) wait_for_another_second();
        add_fresh_runs(pool, order, true);
        pool.run();
        for (const std::size_t index : order)
            pool.add([this, index] { return start(index); },
                     [this, index](ChildResult child) { end(index, std::move(child)); });
        pool.run();
    }

private:
    struct Entry {
        const CheckItem* item = nullptr;
        double cost = 0;
        std::vector<FreshRun> others;
        /// While it runs.
        std::shared_ptr<ChildNotes> notes;
        /// Until those before it have been told.
        std::optional<CheckResult> result;
        std::string printed;
    };

    /// The check of a replay stops comparing at a difference, so it does not count as one of the runs.
    int fresh_runs_of(const CheckItem& item) const {
        if (!is_replay(item.path)) return options_.runs - 1;
        return options_.runs > 1 && !options_.update ? options_.runs : 0;
    }

    void add_fresh_runs(JobPool& pool, std::span<const std::size_t> order, bool last_runs) {
        for (const std::size_t index : order) {
            for (int number = 0; number < fresh_runs_of(*entries_[index].item); ++number) {
                if ((number == options_.runs - 1) == last_runs) add_fresh_run(pool, index, number);
            }
        }
    }

    void add_fresh_run(JobPool& pool, std::size_t index, int number) {
        const FreshRun& run = entries_[index].others.emplace_back(*scratch_ / fmt::format("{}-{}.json", index, number));
        pool.add([this, index, run] { return Child(run.launch(*entries_[index].item, options_)); },
                 [this, index, number](const ChildResult& child) {
                     entries_[index].others[number].end(child);
                     done_cost_ += entries_[index].cost;
                 });
    }

    CheckRun run_of(std::size_t index) const {
        CheckRun run{*entries_[index].item, options_, entries_[index].others};
        if (options_.out) run.recording = *scratch_ / fmt::format("{}.rtk", index);
        return run;
    }

    static CheckResult blank_result(const CheckItem& item) {
        return {.name = item.name,
                .path = item.path.string(),
                .source = item.source().string(),
                .matrix = item.combination.values};
    }

    Child start(std::size_t index) {
        ChildNotes& notes = *(entries_[index].notes = ChildNotes::make());
        const CheckRun run = run_of(index);
        const auto work = [&](std::atomic<std::int64_t>& tick) {
            return check_as_child(run, blank_result(run.item), tick, notes);
        };
        return {work, options_.timeout_s, true};
    }

    void end(std::size_t index, ChildResult child) {
        Entry& entry = entries_[index];
        const CheckRun run = run_of(index);
        CheckResult& result = entry.result.emplace(blank_result(run.item));
        if (child.end == ChildResult::End::finished) {
            result = CheckResult::from_json(Json::parse(child.output));
        } else {
            report_lost_child(child, *entry.notes, run, result);
        }
        if (run.recording && result.status() == "fail") keep_replay(run, result);
        if (run.recording) fs::remove(*run.recording);
        remove_earlier_files(options_.folder_for_failure(result.name), result);
        entry.notes.reset();
        entry.printed = std::move(child.errors);
        done_cost_ += entry.cost;
        ++ended_;
        for (; told_ < entries_.size() && entries_[told_].result; ++told_) {
            Console::relay(std::exchange(entries_[told_].printed, {}));
            on_result_(std::move(*entries_[told_].result));
        }
    }

    void show_progress() {
        double cost = done_cost_;
        for (const Entry& entry : entries_) cost += entry.notes ? entry.cost * entry.notes->done : 0;
        progress_.set_label(fmt::format("{} of {} checked", ended_, entries_.size()));
        progress_.update(static_cast<std::int64_t>(100 * cost / total_cost_));
    }

    const CheckOptions& options_;
    const std::function<void(CheckResult)>& on_result_;
    std::vector<Entry> entries_;
    std::optional<TemporaryFolder> scratch_;
    Progress progress_;
    double total_cost_ = 0;
    double done_cost_ = 0;
    std::size_t ended_ = 0;
    std::size_t told_ = 0;
};

}  // namespace

void remove_earlier_files(const Path& folder, const CheckResult& result) {
    std::vector<std::string> kept = result.files();
    kept.push_back(result.path);
    std::error_code absent;
    bool removed = false;
    for (const Path& path : std::set<Path>(fs::directory_iterator(folder, absent), {})) {
        const auto is_it = [&](const std::string& other) { return fs::equivalent(path, other, absent); };
        if (!is_evidence(path, result.name) || !is_own_file(path) || std::ranges::any_of(kept, is_it)) continue;
        remove_own_file(path);
        removed = true;
    }
    if (removed && !fs::is_symlink(folder, absent)) fs::remove(folder, absent);  // only if it is empty
}

void check_items(std::span<const CheckItem> items, const CheckOptions& options,
                 const std::function<void(CheckResult)>& on_result) {
    SuiteRun(items, options, on_result).run();
}

}  // namespace retick
