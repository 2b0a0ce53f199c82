#include "harness/run/verify.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "harness/run/differences.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::size_t cells_per_field = 3;

/// From a keyframe up to and including the tick of the next.
struct Stretch {
    std::int64_t first = 0;
    std::int64_t last = 0;
};

std::vector<Stretch> stretches_of(const Replay& replay, const Shard& shard) {
    std::vector<std::int64_t> ends = replay.survey().keyframes;
    if (ends.empty()) return {};
    if (ends.size() == 1 || ends.back() != replay.last_tick()) ends.push_back(replay.last_tick());
    std::vector<Stretch> stretches;
    const std::int64_t count = std::ssize(ends) - 1;
    for (std::int64_t index = shard.begin(count); index < shard.end(count); ++index) {
        stretches.push_back({ends[index], ends[index + 1]});
    }
    return stretches;
}

int core_count() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/// The jobs of one verification, which take stretches in order until one fails.
class Jobs {
public:
    /// The stretch that builds the world has that much more to do, and gets `building_threads`.
    Jobs(const Source& source, VerifyOptions options, std::vector<Stretch> stretches, int building_threads)
        : source_(source),
          replay_(*source.replay()),
          options_(std::move(options)),
          stretches_(std::move(stretches)),
          building_threads_(building_threads),
          first_failed_(stretches_.size()) {}

    void run(Verdict& verdict) {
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
                SessionOptions own = options_.session;
                if (stretches_[index].first == replay_.first_tick()) own.run.threads = building_threads_;
                // A new simulation each time, so that nothing hidden in one can make the verdict depend on the jobs.
                Session session(source_, std::move(own));
                mismatch = verify_stretch(session, index);
                const std::scoped_lock lock(mutex_);
                timings_.add(session.timings());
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

    std::optional<Mismatch> verify_stretch(Session& session, std::size_t index) {
        const Stretch stretch = stretches_[index];
        const bool is_first = stretch.first == replay_.first_tick();
        if (is_first) {
            if (auto mismatch = step(session)) return mismatch;
        }
        if (!is_first || source_.is_built()) {
            if (auto mismatch = load(session, replay_.keyframe_for(stretch.first))) return mismatch;
        }
        while (session.next_tick() <= stretch.last && index < first_failed_) {
            if (auto mismatch = step(session)) return mismatch;
        }
        // Every other keyframe is checked by the stretch that begins there.
        if (stretch.last != replay_.last_tick()) return std::nullopt;
        const Keyframe final = replay_.keyframe_for(stretch.last);
        return final.tick > stretch.first ? load(session, final) : std::nullopt;
    }

    std::optional<Mismatch> load(Session& session, const Keyframe& keyframe) const {
        session.load(keyframe);
        return session.matches_recording() ? std::nullopt : std::optional(diagnose(session));
    }

    std::optional<Mismatch> step(Session& session) {
        const std::int64_t tick = session.next_tick();
        try {
            session.advance();
        } catch (const InputError& error) {
            if (moved_rules(replay_, source_.systems()).empty()) throw;
            return Mismatch{.tick = tick, .refusal = error.what()};
        }
        if (!session.matches_recording()) return diagnose(session);
        if (options_.on_tick) {
            const std::scoped_lock lock(mutex_);
            options_.on_tick(source_, session.simulation());
        }
        return std::nullopt;
    }

    Mismatch diagnose(Session& session) const {
        Simulation& simulation = session.simulation();
        const TickDigest ours = TickDigest::of(simulation.hash());
        const TickDigest theirs = session.recorded()->digest;
        Mismatch mismatch{simulation.tick(),
                          differing_fields(simulation.state().infos(), ours, replay_.header().fields, theirs),
                          differing_region(ours.sums, theirs.sums)};
        const std::optional<Keyframe> keyframe = replay_.keyframe_from(mismatch.tick);
        if (!keyframe) return mismatch;
        try {
            while (session.next_tick() <= keyframe->tick) session.advance();
        } catch (const InputError&) {
            return mismatch;  // an input on the way is refused, which must not hide what has been found
        }
        const State stored = replay_.state_of(*keyframe);
        StateHash stored_hash(stored);
        stored_hash.update();
        mismatch.keyframe = keyframe->tick;
        mismatch.cells = diff(simulation.hash(), stored_hash, cells_per_field);
        return mismatch;
    }

    const Source& source_;
    const Replay& replay_;
    VerifyOptions options_;
    std::vector<Stretch> stretches_;
    int building_threads_;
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
    if (!moved_rules.empty()) lines.emplace_back("moved", join(moved_rules));
    return lines;
}

Verdict verify(const Replay& replay, const SystemList& systems, const VerifyOptions& options) {
    const std::vector<Stretch> stretches = stretches_of(replay, options.shard);
    Verdict verdict{.stretches = std::ssize(stretches), .moved_rules = moved_rules(replay, systems)};
    if (stretches.empty()) return verdict;
    // The tick at which a stretch begins is the last of the stretch before.
    const std::int64_t first = stretches.front().first + (stretches.front().first == replay.first_tick() ? 0 : 1);

    std::optional<Source> source;
    try {
        source.emplace(replay, systems);
    } catch (const InputError& error) {
        if (verdict.moved_rules.empty()) throw;
        verdict.mismatch = Mismatch{.tick = first, .refusal = error.what()};
        return verdict;
    }
    if (!options.session.faults.empty()) Session(*source, options.session).require_faults_to_fit();

    VerifyOptions each = options;
    const int threads = options.session.run.threads;
    const int wanted = options.jobs > 0 ? options.jobs : std::max(1, core_count() / std::max(1, threads));
    verdict.jobs = each.jobs = static_cast<int>(std::min<std::int64_t>(wanted, verdict.stretches));
    if (threads == 0) each.session.run.threads = std::max(1, core_count() / each.jobs);
    each.session.on_notice = {};
    Jobs(*source, std::move(each), stretches, threads > 0 ? threads : core_count()).run(verdict);
    verdict.ticks_compared = (verdict.mismatch ? verdict.mismatch->tick : stretches.back().last) - first + 1;
    return verdict;
}

}  // namespace retick
