#include "harness/golden/golden_probes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/golden/source_digest.hpp"
#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"

namespace retick {

void add_changes(CheckResult& result, const ProbeSamples& before, const ProbeSamples& after, const Scenario& scenario) {
    result.changes = changes_between(before, after, scenario);
    result.probes_compared =
        std::ranges::count_if(after.curves, [&](const auto& curve) { return before.find(curve.name) != nullptr; });
    if (result.series.is_null()) return;
    Json curves = Json::object();
    for (const ProbeSamples::Curve& curve : before.curves) curves.set(curve.name, curve.values);
    result.series.set("golden", Json::object({{"ticks", before.ticks}, {"probes", curves}}));
}

bool remove_recorded_probes(const Golden& golden, const Path& folder) {
    const Path file = find_path(folder, ProbeSamples::file_name);
    return golden.probes_digest == digest_of_text_file(file) && std::filesystem::remove(file);
}

GoldenProbes::GoldenProbes(const Subject& subject, const Path& folder, const Golden* golden, bool to_be_replaced)
    : subject_(&subject),
      file_(find_path(folder, ProbeSamples::file_name)),
      kept_ticks_(ticks_to_sample(subject)),
      actual_(ProbeSamples::of(subject.scenario())) {
    if (golden == nullptr || !golden->probes_digest) return;
    std::error_code absent;
    is_missing_ = !std::filesystem::exists(file_, absent);
    try {
        if (!is_missing_) expected_ = ProbeSamples::parse(read_text(file_), Origin(file_.string()));
    } catch (const InputError&) {
        if (!to_be_replaced) throw;
    }
}

void GoldenProbes::sample_due() {
    const std::int64_t tick = subject_->tick();
    if (kept_ticks_.contains(tick) || (expected_ && std::ranges::binary_search(expected_->ticks, tick)))
        actual_.add(*subject_);
}

void GoldenProbes::describe(CheckResult& result) const {
    if (expected_) add_changes(result, *expected_, actual_, subject_->scenario());
}

void GoldenProbes::judge(CheckResult& result) const {
    if (is_missing_) result.fail(Cause::no_golden, fmt::format("the golden {} is missing", shell_word(file_.string())));
    std::optional<std::int64_t> first;
    for (const ProbeChange& change : result.changes) {
        if (!change.redefined) first = std::min(change.first_tick, first.value_or(change.first_tick));
    }
    if (first)
        result.fail(Cause::probe, fmt::format("hashes agree, and a probe reads otherwise at tick {}", *first), first);
}

std::vector<std::string> GoldenProbes::accept(const Golden* old, Golden& golden) const {
    const auto told = [](std::string_view what) { return fmt::format("{} {}", ProbeSamples::file_name, what); };
    if (actual_.curves.empty()) {
        const bool removed = old != nullptr && remove_recorded_probes(*old, file_.parent_path());
        return removed ? std::vector{told("removed")} : std::vector<std::string>();
    }
    const std::string text = samples().to_string();
    golden.probes_digest = digest_of_text(text);
    if (golden.probes_digest == digest_of_text_file(file_)) return {};
    std::vector<std::string> changes;
    const bool exists = std::filesystem::is_regular_file(std::filesystem::symlink_status(file_));
    // Where the golden is damaged, its record cannot be read.
    const bool is_recorded =
        old != nullptr ? old->probes_digest.has_value() : Golden::is_one(file_.parent_path() / Golden::file_name);
    if (exists && !is_recorded) {
        changes.push_back(told("was not written here, and is kept as " +
                               shell_word(set_aside(file_, file_.parent_path().parent_path()).string())));
    }
    write_file(file_, text, Link::replace);
    changes.push_back(told(exists && is_recorded ? "changed" : "added"));
    return changes;
}

}  // namespace retick
