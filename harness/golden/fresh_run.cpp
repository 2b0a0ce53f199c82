#include "harness/golden/fresh_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "harness/golden/golden_frames.hpp"
#include "harness/io/names.hpp"
#include "harness/run/verify.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// Is set in a fresh run.
constexpr const char* fresh_run_variable = "RETICK_FRESH_RUN";

}  // namespace

void require_golden_to_fit(const Subject& subject, std::uint64_t bytes) {
    constexpr std::string_view shortest_line = "0 0123456789abcdef\n";
    const std::uint64_t least = (subject.last_tick() - subject.first_tick()) * shortest_line.size();
    if (std::max(bytes, least) <= text_bytes_max) return;
    throw InputError(
        fmt::format("its golden would be over the limit of {} MiB; lower ticks, or record a replay and check that",
                    text_bytes_max >> 20),
        subject.scenario().origin);
}

void answer_fresh_run(const CheckItem& item, const CheckOptions& options, const Path& answer) {
    const std::unique_ptr<Subject> subject =
        options.factory->open(options.factory->load(item.source()), {.threads = options.threads});
    require_golden_to_fit(*subject);
    Golden golden({}, subject->first_tick());
    GoldenFrames frames(*subject, find_path(options.golden, item.name), options.frames && !is_replay(item.path));
    ProbeSamples probes = ProbeSamples::of(subject->scenario());
    const std::set<std::int64_t> sampled = ticks_to_sample(*subject);
    while (!subject->finished()) {
        subject->advance();
        golden.append(subject->digest(), subject->fields());
        if (sampled.contains(subject->tick())) probes.add(*subject);
        frames.draw_due();
    }
    golden.frames = frames.drawn();
    write_file(answer, Json::object({{"hashes", golden.to_string()}, {"probes", probes.to_string()}}).to_string());
}

void wait_for_another_second() {
    for (const std::time_t now = std::time(nullptr); std::time(nullptr) == now;)
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

Launch FreshRun::launch(const CheckItem& item, const CheckOptions& options) const {
    if (std::getenv(fresh_run_variable) != nullptr)
        throw EnvironmentError("this program cannot run a scenario anew; have main pass its arguments to run_program");
    Launch launch = Launch::self(options.fresh_options);
    launch.words.insert(launch.words.begin() + 1, std::string(fresh_run_command));
    if (!options.frames) launch.words.emplace_back("--no-frames");
    launch.words.insert(launch.words.end(), {"--source=" + item.source().string(), "--name=" + item.name,
                                             "--golden=" + options.golden.string(), "--answer=" + answer_.string()});
    launch.environment = {fmt::format("{}=1", fresh_run_variable)};
    launch.output = Launch::Output::discarded;
    launch.errors = Launch::Output::captured;
    launch.timeout_s = options.timeout_s;
    return launch;
}

void FreshRun::end(const ChildResult& child) {
    if (child.succeeded() && std::filesystem::exists(answer_)) return;
    machine_failed_ =
        child.exit_status == static_cast<int>(ExitCode::environment) || child.exit_status == exit_not_found;
    if (child.end == ChildResult::End::timed_out) {
        problem_ = "ran out of time";
    } else {
        std::vector<std::string_view> lines = split(child.errors, '\n');
        std::erase(lines, "");
        problem_ = fmt::format("ended with {}{}", child.cause, lines.empty() ? "" : fmt::format(": {}", lines.back()));
    }
}

FreshRun::Answer FreshRun::answer() const {
    const Json json = Json::parse(read_text(answer_));
    return {Golden::parse(json["hashes"].text(), {}), ProbeSamples::parse(json["probes"].text(), {})};
}

void FreshRun::compare(const Answer& ours, CheckResult& result) const {
    if (machine_failed_) throw EnvironmentError("another run of it " + problem_);
    if (result.cause == Cause::flaky) return;
    const auto fail = [&](const std::string& how, std::optional<std::int64_t> tick = std::nullopt) {
        result.fail(Cause::flaky, "it does not repeat: " + how, tick);
    };
    if (!finished()) {
        fail("one run reached its end, and another " + problem_);
        return;
    }
    const Answer theirs = answer();
    if (const auto tick = ours.golden.first_difference(theirs.golden)) {
        fail("two runs differ from " + tick_and_time(*tick), tick);
        result.fields = ours.golden.differing_fields(theirs.golden, *tick);
        result.details.emplace_back("fields", join(*result.fields));
        result.details.emplace_back("suspect", "a clock, an address, a static, memory that was never set, or a race");
    }
    for (const ProbeSamples::Curve& curve : ours.probes.curves) {
        const ProbeSamples::Curve* other = theirs.probes.find(curve.name);
        if (other != nullptr && other->values != curve.values)
            fail(fmt::format("two runs with the same hashes read the probe {} otherwise", curve.name));
    }
    for (const auto& [name, frame] : ours.golden.frames) {
        const auto other = theirs.golden.frames.find(name);
        if (other != theirs.golden.frames.end() && other->second.pixel_hash != frame.pixel_hash)
            fail(fmt::format("two runs with the same hashes draw {} otherwise", name));
    }
}

}  // namespace retick
