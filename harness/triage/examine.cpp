#include "harness/triage/examine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/run/expectations.hpp"
#include "harness/run/verify.hpp"
#include "harness/subject/lost.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using Status = Finding::Status;

/// A wrong value often spreads to later systems within its tick, and how far depends on the scene. So a fault is known
/// by the fields of the system that runs first.
std::vector<std::string> earliest_fields(const ReplayHeader& header, std::vector<std::string> fields) {
    const auto turn_of = [&](const std::string& name) {
        const auto field = std::ranges::find(header.fields, name, &FieldInfo::name);
        const std::string owner = field != header.fields.end() ? field->owner : "";
        return std::ranges::find(header.rules, owner, &RulesVersion::system) - header.rules.begin();
    };
    if (fields.empty()) return fields;
    const auto first = turn_of(std::ranges::min(fields, {}, turn_of));
    std::erase_if(fields, [&](const std::string& name) { return turn_of(name) != first; });
    return fields;
}

/// The run of one report that has been read.
class Examination {
public:
    Examination(const Replay& replay, const SubjectFactory& factory, const ExaminationWatch& watch, Finding& finding)
        : replay_(replay), factory_(factory), watch_(watch), finding_(finding) {}

    void run() {
        begin_tick(replay_.first_tick());
        if (!replay_.has_ticks()) return run_unfinished_tick(*factory_.open(replay_, {.threads = 1}));
        const Verdict verdict = verify(replay_, factory_,
                                       {.threads = 1,
                                        .jobs = 1,
                                        .on_tick = [this](Subject& subject) { after_tick(subject); },
                                        .after_turn = after_turn_,
                                        .finds_cells = false});
        if (verdict.mismatch) report_mismatch(verdict);
    }

private:
    void begin_tick(std::int64_t tick) {
        tick_ = tick;
        watch_.before_turn(tick, 0);
    }

    void after_tick(Subject& subject) {
        if (!expectations_) expectations_.emplace(scenario_.emplace(subject.scenario()));
        expectations_->check(subject);
        if (finding_.status == Status::clean && !expectations_->failures().empty())
            report_failure(expectations_->failures().front());
        begin_tick(subject.next_tick());
        if (subject.tick() == replay_.last_tick() && !replay_.complete()) run_unfinished_tick(subject);
    }

    void run_unfinished_tick(Subject& subject) {
        if (!subject.finished()) subject.advance(after_turn_);
        if (finding_.status != Status::clean) return;
        finding_.status = Status::unfinished;
        finding_.message = incomplete_notice(replay_) + ", and the next tick runs without a crash here";
    }

    void report_failure(const Expectations::Failure& failure) {
        const Expectation& expected = *failure.expectation;
        const bool is_low = expected.min > failure.value;
        finding_.status = Status::expectation;
        finding_.tick = failure.tick;
        finding_.group = fmt::format("{} is {} {}", scenario_->probes[expected.probe].name, is_low ? "below" : "above",
                                     (is_low ? expected.min : expected.max).value().to_string());
        finding_.message = fmt::format("{} at {}", failure.value.to_string(), tick_and_time(failure.tick));
    }

    void report_mismatch(const Verdict& verdict) {
        const bool is_old = !verdict.moved_rules.empty();
        const std::vector<std::string> first = earliest_fields(replay_.header(), verdict.mismatch->fields);
        finding_.status = is_old ? Status::old_rules : Status::desync;
        finding_.tick = verdict.mismatch->tick;
        finding_.group = is_old ? "" : "differs first in " + (first.empty() ? "the hash" : join(first));
        finding_.message =
            fmt::format("{}: {}", verdict.headline(), join(is_old ? verdict.moved_rules : verdict.mismatch->fields));
    }

    const Replay& replay_;
    const SubjectFactory& factory_;
    const ExaminationWatch& watch_;
    Finding& finding_;
    std::int64_t tick_ = 0;
    AfterTurn after_turn_ = [this](std::size_t turn) { watch_.before_turn(tick_, turn + 1); };
    std::optional<Scenario> scenario_;
    std::optional<Expectations> expectations_;
};

void read_facts(const Replay& replay, Finding& finding) {
    finding.game = game_of(replay.header());
    finding.first_tick = replay.first_tick();
    if (replay.has_ticks()) finding.last_tick = replay.last_tick();
    finding.notes = replay.readable_notes();
    for (Note& note : finding.notes) finding.has_picture |= !std::exchange(note.picture, {}).empty();
}

}  // namespace

Finding examine(const Path& path, const SubjectFactory& factory, const ExaminationWatch& watch) {
    Finding finding{.path = path};
    bool is_old = false;
    try {
        const Replay replay(path);
        read_facts(replay, finding);
        replay.survey();
        is_old = !factory.moved_rules(replay).empty();
        watch.on_read(finding);
        Examination(replay, factory, watch, finding).run();
    } catch (const InputError& error) {
        finding.status = is_old ? Status::old_rules : Status::damaged;
        finding.group.clear();
        finding.message = error.what();
    } catch (const SubjectLost& lost) {
        finding.status = Status::crash;
        finding.group = lost.cause();
        finding.message = lost.what();
        finding.tick = lost.tick();
    }
    return finding;
}

}  // namespace retick
