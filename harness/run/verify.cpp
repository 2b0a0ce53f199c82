#include "harness/run/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "harness/game/floats.hpp"
#include "harness/game/wire.hpp"
#include "harness/io/self.hpp"
#include "harness/run/differences.hpp"
#include "harness/subject/lost.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::size_t cells_per_field = 3;

/// From a keyframe up to and including the tick of the next.
struct Stretch {
    std::int64_t first = 0;
    std::int64_t last = 0;
};

std::vector<Stretch> stretches_of(const Replay& replay, const Shard& shard, bool can_load) {
    std::vector<std::int64_t> ends = replay.survey().keyframes;
    if (ends.empty()) return {};
    if (!can_load) ends.resize(1);
    if (ends.size() == 1 || ends.back() != replay.last_tick()) ends.push_back(replay.last_tick());
    std::vector<Stretch> stretches;
    const std::int64_t count = std::ssize(ends) - 1;
    for (std::int64_t index = shard.begin(count); index < shard.end(count); ++index) {
        stretches.push_back({ends[index], ends[index + 1]});
    }
    return stretches;
}

/// One subject, held against its replay tick by tick.
class Comparison {
public:
    Comparison(Subject& subject, const Replay& replay, bool finds_cells)
        : subject_(subject), replay_(replay), finds_cells_(finds_cells) {}

    /// Of the tick that ran last.
    std::optional<Mismatch> mismatch() {
        const std::int64_t tick = subject_.tick();
        if (reader_ && (*reader_)->tick + 1 == tick) reader_->next();
        if (!reader_ || (*reader_)->tick != tick) reader_ = replay_.read_from(tick);
        const TickDigest ours = subject_.digest();
        const TickDigest& theirs = (*reader_)->digest;
        if (ours.sums == theirs.sums) return std::nullopt;
        Mismatch mismatch{tick, differing_fields(subject_.fields(), ours, replay_.header().fields, theirs),
                          differing_region(ours.sums, theirs.sums)};
        mismatch.floats =
            float_mode_note(subject_.float_mode(), recorded_float_mode(replay_.header()), "this run", "the recording");
        if (finds_cells_) add_cells(mismatch);
        return mismatch;
    }

private:
    void add_cells(Mismatch& mismatch) {
        const std::optional<Keyframe> keyframe = replay_.keyframe_from(mismatch.tick);
        if (!keyframe) return;
        try {
            while (subject_.next_tick() <= keyframe->tick) subject_.advance();
        } catch (const InputError&) {
            return;  // an input on the way is refused, which must not hide what has been found
        } catch (const SubjectLost&) {
            return;
        }
        const FrozenState stored(replay_.state_of(*keyframe));
        mismatch.keyframe = keyframe->tick;
        mismatch.cells = diff(subject_.save()->read()->hash(), stored.hash(), cells_per_field);
    }

    Subject& subject_;
    const Replay& replay_;
    bool finds_cells_;
    std::optional<TickReader> reader_;
};

/// The jobs of one verification, which take stretches in order until one fails.
class Jobs {
public:
    /// The stretch that builds the first state has that much more to do, and gets `building_threads`.
    Jobs(const Subject& model, const Replay& replay, VerifyOptions options, std::vector<Stretch> stretches,
         int building_threads)
        : model_(model),
          replay_(replay),
          options_(std::move(options)),
          stretches_(std::move(stretches)),
          building_threads_(building_threads),
          first_failed_(stretches_.size()) {}

    void run(Verdict& verdict) {
        rules_moved_ = !verdict.moved_rules.empty();
        std::vector<std::jthread> others;
        for (int job = 1; job < options_.jobs; ++job) others.emplace_back([this] { work(); });
        work();
        others.clear();
        if (error_) std::rethrow_exception(error_);
        verdict.mismatch = mismatch_;
        verdict.timings = timings_;
    }

private:
    void work() {
        for (std::size_t index = next_++; index < first_failed_; index = next_++) {
            std::optional<Mismatch> mismatch;
            std::exception_ptr error;
            try {
                const bool is_first = stretches_[index].first == replay_.first_tick();
                // A new one each time, so that nothing hidden in it can make the verdict depend on the jobs.
                const auto subject = model_.another(is_first ? building_threads_ : options_.threads);
                mismatch = verify_stretch(*subject, index);
                const std::scoped_lock lock(mutex_);
                timings_.add(subject->timings());
            } catch (...) {
                error = std::current_exception();
            }
            const std::scoped_lock lock(mutex_);
            if ((!mismatch && !error) || index > first_failed_) continue;
            first_failed_ = index;
            mismatch_ = std::move(mismatch);
            error_ = error;
        }
    }

    std::optional<Mismatch> verify_stretch(Subject& subject, std::size_t index) {
        const Stretch stretch = stretches_[index];
        Comparison comparison(subject, replay_, options_.finds_cells);
        const auto load = [&](const Keyframe& keyframe) -> std::optional<Mismatch> {
            if (subject.cannot(Ability::load)) return std::nullopt;
            subject.load(keyframe);
            return comparison.mismatch();
        };
        const bool is_first = stretch.first == replay_.first_tick();
        if (is_first) {
            if (auto mismatch = step(subject, comparison)) return mismatch;
        }
        if (!is_first || replay_.header().built) {
            if (auto mismatch = load(replay_.keyframe_for(stretch.first))) return mismatch;
        }
        while (subject.next_tick() <= stretch.last && index < first_failed_) {
            if (auto mismatch = step(subject, comparison)) return mismatch;
        }
        // Every other keyframe is checked by the stretch that begins there.
        if (stretch.last != replay_.last_tick()) return std::nullopt;
        const Keyframe final = replay_.keyframe_for(stretch.last);
        return final.tick > stretch.first ? load(final) : std::nullopt;
    }

    std::optional<Mismatch> step(Subject& subject, Comparison& comparison) {
        const std::int64_t tick = subject.next_tick();
        try {
            subject.advance(options_.after_turn);
        } catch (const InputError& error) {
            if (!rules_moved_) throw;
            return Mismatch{.tick = tick, .refusal = error.what()};
        }
        if (auto mismatch = comparison.mismatch()) return mismatch;
        if (options_.on_tick) {
            const std::scoped_lock lock(mutex_);
            options_.on_tick(subject);
        }
        return std::nullopt;
    }

    const Subject& model_;
    const Replay& replay_;
    VerifyOptions options_;
    std::vector<Stretch> stretches_;
    int building_threads_;
    bool rules_moved_ = false;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<std::size_t> first_failed_;
    std::mutex mutex_;
    std::optional<Mismatch> mismatch_;
    std::exception_ptr error_;
    Timings timings_;
};

}  // namespace

ExitCode Verdict::exit_code() const {
    if (!mismatch) return ExitCode::success;
    return moved_rules.empty() ? ExitCode::failure : ExitCode::other_rules;
}

std::string Verdict::headline() const {
    return fmt::format("simulation differs from {}{}", tick_and_time(mismatch.value().tick),
                       moved_rules.empty() ? "" : ", under other rules");
}

std::vector<std::pair<std::string, std::string>> Verdict::details() const {
    std::vector<std::pair<std::string, std::string>> lines;
    if (!mismatch) return lines;
    if (!mismatch->refusal.empty()) lines.emplace_back("cause", mismatch->refusal);
    if (!mismatch->fields.empty()) lines.emplace_back("fields", join(mismatch->fields));
    if (mismatch->region) lines.emplace_back("place", describe_region(*mismatch->region));
    if (mismatch->keyframe) {
        lines.emplace_back("cells",
                           fmt::format("{} at the keyframe of tick {}",
                                       mismatch->cells.empty() ? "none differs" : "these differ", *mismatch->keyframe));
    }
    for (std::string& line : describe_cells(mismatch->cells, "here", "recorded"))
        lines.emplace_back("", std::move(line));
    if (mismatch->floats) lines.emplace_back("floats", *mismatch->floats);
    if (!moved_rules.empty()) lines.emplace_back("moved", join(moved_rules));
    return lines;
}

Verdict verify(const Replay& replay, const SubjectFactory& factory, const VerifyOptions& options) {
    std::vector<Stretch> stretches = stretches_of(replay, options.shard, true);
    Verdict verdict{.stretches = std::ssize(stretches), .moved_rules = factory.moved_rules(replay)};
    replay.require_tick(replay.first_tick());  // with nothing to compare, it cannot pass
    // The tick at which a stretch begins is the last of the stretch before.
    const auto first_tick = [&] {
        return stretches.front().first + (stretches.front().first == replay.first_tick() ? 0 : 1);
    };

    std::unique_ptr<Subject> model;
    try {
        model = factory.open(replay, {.threads = 1});
    } catch (const InputError& error) {
        if (verdict.moved_rules.empty()) throw;
        if (!stretches.empty()) verdict.mismatch = Mismatch{.tick = first_tick(), .refusal = error.what()};
        return verdict;
    }
    if (model->cannot(Ability::load)) stretches = stretches_of(replay, options.shard, false);
    verdict.stretches = std::ssize(stretches);
    if (stretches.empty()) return verdict;
    model->require_faults_to_fit();

    VerifyOptions each = options;
    const int wanted = options.jobs > 0 ? options.jobs : std::max(1, core_count() / std::max(1, options.threads));
    verdict.jobs = each.jobs = static_cast<int>(std::min<std::int64_t>(wanted, verdict.stretches));
    if (options.threads == 0) each.threads = std::max(1, core_count() / each.jobs);
    Jobs(*model, replay, std::move(each), stretches, options.threads > 0 ? options.threads : core_count()).run(verdict);
    verdict.ticks_compared = (verdict.mismatch ? verdict.mismatch->tick : stretches.back().last) - first_tick() + 1;
    return verdict;
}

}  // namespace retick
