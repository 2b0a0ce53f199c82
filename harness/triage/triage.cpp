#include "harness/triage/triage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <set>

#include "harness/golden/job_pool.hpp"
#include "harness/io/signals.hpp"
#include "harness/report/stills.hpp"
#include "harness/run/timings.hpp"
#include "harness/triage/crash_site.hpp"
#include "harness/triage/examine.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

/// A child's progress is its tick times this, plus its turn.
constexpr std::int64_t turns_max = 4096;
constexpr Int3 still_size{480, 270};

class InboxWalk {
public:
    explicit InboxWalk(const Path& left_out) { is_first_visit(left_out); }

    void visit(const Path& path) {
        if (!is_first_visit(path)) return;
        std::error_code error;
        std::vector<Path> entries;
        for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
             entry.increment(error))
            entries.push_back(entry->path());
        if (error) files.push_back(path);
        std::ranges::sort(entries);
        for (const Path& entry : entries) {
            const bool is_picture = entry.extension() == ".png" &&
                                    std::ranges::binary_search(entries, Path(entry).replace_extension(".rtk"));
            if (!is_picture) visit(entry);
        }
    }

    std::vector<Path> files;

private:
    /// Links may lead in circles.
    bool is_first_visit(const Path& path) {
        std::error_code broken;
        const Path real = fs::canonical(path, broken);
        return seen_.insert(broken ? path : real).second;
    }

    std::set<Path> seen_;
};

/// The child's side. What the file says of itself goes to `facts`, where it outlives a crash.
std::string examine_in_child(const Path& path, const SubjectFactory& factory, double timeout_s, const Path& facts,
                             std::atomic<std::int64_t>& progress) {
    print_stack_on_crash();
    std::signal(SIGALRM, SIG_DFL);
    set_alarm(timeout_s);
    const ExaminationWatch watch{
        .on_read = [&](const Finding& finding) { std::ofstream(facts) << finding.to_json().to_string(); },
        .before_turn =
            [&](std::int64_t tick, std::size_t turn) {
                progress = tick * turns_max + std::min(static_cast<std::int64_t>(turn), turns_max - 1);
                if (turn == 0) set_alarm(timeout_s);
            }};
    try {
        return examine(path, factory, watch).to_json().to_string();
    } catch (const std::exception& error) {
        // Its stack is gone, so its words must tell it from other crashes.
        return Json::object({{"exception", error.what()}}).to_string();
    }
}

/// Turns how a child ended into a finding.
class Coroner {
public:
    explicit Coroner(double timeout_s) : timeout_s_(timeout_s) {}

    Finding finding_of(const Path& path, const ChildResult& child, const Path& facts) {
        const Json answer = child.end == ChildResult::End::finished ? Json::parse(child.output) : Json::object();
        const bool has_verdict = !answer["status"].is_null();
        Finding finding = has_verdict ? Finding::from_json(answer) : facts_in(facts);
        finding.path = path;
        if (has_verdict) return finding;
        finding.status = Finding::Status::crash;
        if (child.progress >= 0) finding.tick = child.progress / turns_max;
        const auto [group, detail] = cause_of(child, answer["exception"], turn_of(path, child.progress));
        finding.group = group;
        finding.message = finding.tick ? fmt::format("{} at {}", detail, tick_and_time(*finding.tick)) : detail;
        return finding;
    }

private:
    static Finding facts_in(const Path& facts) {
        try {
            return Finding::from_json(Json::parse(read_text(facts)));
        } catch (const InputError&) {
            return {};
        }
    }

    /// Progress is reported only once the file has been read without harm.
    static std::string turn_of(const Path& path, std::int64_t progress) {
        try {
            if (progress < 0) return "while reading the file";
            const std::vector<RulesVersion> rules = Replay(path).header().rules;
            const auto turn = static_cast<std::size_t>(progress % turns_max);
            return turn < rules.size() ? "in the turn of " + rules[turn].system : "after the last turn";
        } catch (const InputError&) {
            return "in a file that has gone";
        }
    }

    /// What all crashes of this fault have in common, and what this one said.
    std::pair<std::string, std::string> cause_of(const ChildResult& child, const Json& exception,
                                                 const std::string& turn) {
        if (child.signal == SIGALRM) return {"a hang " + turn, fmt::format("no end after {} s", timeout_s_)};
        if (!exception.is_null()) {
            std::string words = exception.text();
            std::erase_if(words, [](char letter) { return letter >= '0' && letter <= '9'; });
            return {fmt::format("an exception {}: {}", turn, words), exception.text()};
        }
        if (const Assertion failed = Assertion::in(child.errors); !failed.place.empty()) {
            // The engine asserts on behalf of whoever calls it.
            const bool is_shared = failed.place.find("sim/engine/") != std::string::npos;
            return {fmt::format("an assertion at {}{}", failed.place, is_shared ? " " + turn : ""), failed.message};
        }
        const std::string site = sites_.site_in(child.errors);
        return {fmt::format("{} {}", child.cause, site.empty() ? turn : "at " + site), "crashed " + turn};
    }

    double timeout_s_;
    CrashSites sites_;
};

/// The last state that is safe to reach: a crash is shown as it was a tick before.
std::string draw_in_child(const Finding& finding, const SubjectFactory& factory) {
    try {
        const Replay replay(finding.path);
        const std::unique_ptr<Subject> subject = factory.open(replay, {.threads = 1});
        if (subject->cannot(Ability::draw)) return Json::object().to_string();
        const std::int64_t tick = *finding.tick - (finding.status == Finding::Status::crash ? 1 : 0);
        skip_to(*subject, replay, std::clamp(tick, finding.first_tick, *finding.last_tick));
        const Bytes still = still_of(*subject, replay, still_size);
        return {reinterpret_cast<const char*>(still.data()), still.size()};
    } catch (const std::exception& error) {
        return Json::object({{"error", error.what()}}).to_string();
    }
}

void take_still(FaultGroup& group, const ChildResult& child, const Console& console) {
    std::string problem = child.cause;
    if (child.end == ChildResult::End::finished && !child.output.starts_with('{')) {
        const auto bytes = std::as_bytes(std::span(child.output));
        return group.still.assign(bytes.begin(), bytes.end());
    }
    if (child.end == ChildResult::End::finished) {
        const Json error = Json::parse(child.output)["error"];
        if (error.is_null()) return;
        problem = error.text();
    }
    console.warn("its group has no frame: " + problem, Origin(group.shortest().path.string()));
}

}  // namespace

std::vector<Path> files_of_inbox(std::span<const Path> paths, const Path& left_out) {
    InboxWalk walk(left_out);
    for (const Path& path : paths) {
        std::error_code absent;
        if (!fs::exists(fs::symlink_status(path, absent)))
            throw InputError("there is no such file or folder; check the path", Origin(path.string()));
        walk.visit(path);
    }
    return walk.files;
}

std::vector<Finding> triage(std::span<const Path> files, const SubjectFactory& factory, const TriageOptions& options,
                            const Console& console) {
    std::vector<Finding> findings(files.size());
    const TemporaryFolder folder;
    Coroner coroner(options.timeout_s);
    Progress progress(console, "triage", std::ssize(files));
    std::int64_t done = 0;
    JobPool pool(options.jobs, [&] { progress.update(done); });
    for (std::size_t index = 0; index < files.size(); ++index) {
        const Path facts = folder / std::to_string(index);
        const ChildWork work = [&, index, facts](std::atomic<std::int64_t>& at) {
            return examine_in_child(files[index], factory, options.timeout_s, facts, at);
        };
        pool.add([work] { return Child(work, 0, true); },
                 [&, index, facts](const ChildResult& child) {
                     findings[index] = coroner.finding_of(files[index], child, facts);
                     ++done;
                 });
    }
    pool.run();
    return findings;
}

void add_stills(std::span<FaultGroup> groups, const SubjectFactory& factory, const TriageOptions& options,
                const Console& console) {
    // A first frame also compiles the shaders, and the way to it may be long.
    const double timeout_s = std::max(options.timeout_s, 300.0);
    JobPool pool(options.jobs);
    for (FaultGroup& group : groups) {
        const Finding& shortest = group.shortest();
        group.still = picture_in(shortest);
        if (!group.still.empty() || !shortest.tick || !shortest.last_tick) continue;
        const ChildWork work = [&shortest, &factory](auto& /*progress*/) { return draw_in_child(shortest, factory); };
        pool.add([work, timeout_s] { return Child(work, timeout_s, true); },
                 [&group, &console](const ChildResult& child) { take_still(group, child, console); });
    }
    pool.run();
}

Bytes picture_in(const Finding& finding) {
    if (!finding.has_picture) return {};
    try {
        Bytes picture;
        for (Note& note : Replay(finding.path).readable_notes()) {
            if (!note.picture.empty()) picture = std::move(note.picture);
        }
        return picture;
    } catch (const InputError&) {
        return {};  // it has changed since it was examined
    }
}

}  // namespace retick
