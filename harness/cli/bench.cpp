#include <fmt/core.h>

#include <map>

#include "harness/bench/gate.hpp"
#include "harness/bench/trace.hpp"
#include "harness/cli/commands.hpp"
#include "harness/golden/golden.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr int timed_runs = 5;

double number_of(Decimal number) {
    return static_cast<double>(number.billionths()) / Decimal::unit;
}

/// The same shape as each of `runs`, with one statistic of the runs in place of each number.
Json summarise(const std::vector<Json>& runs, double Spread::*statistic) {
    Json summary = Json::object();
    for (const std::string& key : runs.front().keys()) {
        std::vector<Json> parts;
        std::vector<double> numbers;
        for (const Json& run : runs) {
            parts.push_back(run[key]);
            if (!parts.back().is_object()) numbers.push_back(parts.back().number());
        }
        summary.set(key, numbers.empty() ? summarise(parts, statistic) : Json(Spread::of(numbers).*statistic));
    }
    return summary;
}

/// Prints a table of the timings of some runs, and adds them to the result.
void report_timings(const Console& console, const std::vector<Json>& runs, Json& result) {
    const Json median = summarise(runs, &Spread::median);
    const Json deviation = summarise(runs, &Spread::deviation);
    const auto row = [&](std::string_view label, const Json& seconds, const Json& spread) {
        console.say(fmt::format("  {:12} {:10.3f} ms ± {:.3f}", label, seconds.number() * 1e3, spread.number() * 1e3));
    };
    for (const std::string& system : median["systems"].keys())
        row(system, median["systems"][system], deviation["systems"][system]);
    row("hash", median["hash_s"], deviation["hash_s"]);
    row("all ticks", median["ticks_s"], deviation["ticks_s"]);
    row("with set-up", median["wall_s"], deviation["wall_s"]);
    result.set("runs", runs.size());
    result.set("timings", median);
    result.set("spread", Json::object({{"deviation", deviation},
                                       {"min", summarise(runs, &Spread::min)},
                                       {"max", summarise(runs, &Spread::max)}}));
}

/// A game's ticks include the hash, and the word to and from its process.
Outcome bench_game(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    for (const char* option : {"--against", "--tolerance", "--golden", "--trace"}) {
        if (arguments.has(option)) throw InputError(fmt::format("a game is only timed; leave out {}", option));
    }
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    const Scenario scenario = factory->load(*arguments.text("SOURCE"), arguments.integer("--ticks", 1, ticks_max));
    if (scenario.ticks <= scenario.first_tick())
        throw InputError("there is no tick to time; raise ticks", scenario.origin);
    std::vector<Json> runs;
    while (std::ssize(runs) < arguments.integer("--runs", 1, 1000).value_or(timed_runs)) {
        const Stopwatch stopwatch;
        const std::unique_ptr<Subject> subject = factory->open(scenario);
        while (!subject->finished()) subject->advance();
        runs.push_back(subject->timings().to_json(stopwatch.seconds()));
    }
    invocation.console.say(
        fmt::format("{}  {}", scenario.name, counted(scenario.ticks - scenario.first_tick(), "tick")));
    Json result = Json::object({{"name", scenario.name}, {"passed", true}, {"ticks", scenario.ticks}});
    report_timings(invocation.console, runs, result);
    return {result};
}

class Bench {
public:
    explicit Bench(const Invocation& invocation)
        : invocation_(invocation),
          arguments_(invocation.arguments),
          console_(invocation.console),
          source_(Source::open(*arguments_.text("SOURCE"), *invocation.systems,
                               {.ticks = arguments_.integer("--ticks", 1, ticks_max)})) {
        if (source_.last_tick() <= source_.first_tick())
            throw InputError("there is no tick to time; raise ticks", source_.scenario().origin);
        if (arguments_.has("--golden") && arguments_.has("--ticks"))
            throw InputError("a golden counts the work of a whole run; leave out --ticks");
        if (const Replay* replay = source_.replay(); replay != nullptr && !replay->complete()) {
            if (source_.last_tick() >= replay->last_tick()) replay->require_sound_end();
            if (!replay->has_damaged_end()) console_.warn(incomplete_notice(*replay), source_.scenario().origin);
        }
    }

    Outcome run() {
        warm_up();
        if (arguments_.has("--against")) {
            compare_with_other();
        } else {
            time_alone();
        }
        result_.set("passed", passed_);
        return {result_, passed_ ? ExitCode::success : ExitCode::failure};
    }

private:
    /// A first run, which is not timed, fills the caches and gives the counters and the trace.
    void warm_up() {
        // It is read before anything is written, so that the trace cannot replace it.
        std::optional<Path> golden_file;
        std::optional<Golden> golden;
        if (const auto folder = arguments_.text("--golden")) {
            golden_file = find_path(*folder, Path(source_.scenario().name) / Golden::file_name);
            if (std::filesystem::exists(*golden_file)) golden = Golden::read(*golden_file);
        }
        Session session(source_, invocation_.session);
        session.require_faults_to_fit();
        if (const auto trace = arguments_.text("--trace")) write_trace(session, *trace);
        while (!session.finished()) session.advance();

        const Counters counters = session.simulation().counters();
        console_.say(fmt::format("{}  {} on {}", source_.scenario().name,
                                 counted(source_.last_tick() - source_.first_tick(), "tick"),
                                 counted(session.simulation().threads(), "thread")));
        result_ = Json::object({{"name", source_.scenario().name},
                                {"passed", true},
                                {"ticks", source_.last_tick()},
                                {"threads", session.simulation().threads()},
                                {"counters", counters},
                                {"work_grown", Json()},
                                {"against", Json()}});
        if (!golden_file) return;
        const std::vector<std::string> grown =
            golden ? compare_work(*golden, *golden_file, counters)
                   : std::vector{fmt::format("there is no golden {}", golden_file->string())};
        result_.set("work_grown", grown);
        for (const std::string& line : grown) fail(line);
    }

    /// A line for each reason to fail.
    std::vector<std::string> compare_work(const Golden& golden, const Path& file, const Counters& counters) const {
        const auto nothing_compared = [&](const std::string& reason) {
            return std::vector{fmt::format("nothing was compared, as {} {}; `{} check --update` writes it anew",
                                           shell_word(file.string()), reason, program_word())};
        };
        if (golden.first_tick() != source_.first_tick() || golden.last_tick() != source_.last_tick()) {
            return nothing_compared(fmt::format("counts the work of ticks {} to {}, and this run has {} to {}",
                                                golden.first_tick(), golden.last_tick(), source_.first_tick(),
                                                source_.last_tick()));
        }
        std::vector<std::string> new_counters;
        bool compared = false;
        for (const auto& [name, count] : counters) {
            compared = compared || (count > 0 && golden.work().contains(name));
            if (count > 0 && !golden.work().contains(name)) new_counters.push_back(name);
        }
        if (!compared) return nothing_compared("has no work line for this run's counters");
        if (!new_counters.empty())
            console_.warn("it has no work line for " + join(new_counters), Origin(file.string()));
        return golden.work_grown(counters);
    }

    void time_alone() {
        SessionOptions options = invocation_.session;
        options.on_notice = {};  // the first run has told them
        const std::int64_t count = arguments_.integer("--runs", 1, 1000).value_or(timed_runs);
        std::vector<Json> runs;
        for (Progress progress(console_, "bench", count); std::ssize(runs) < count; progress.update(std::ssize(runs))) {
            const Stopwatch stopwatch;
            Session session(source_, options);
            while (!session.finished()) session.advance();
            runs.push_back(session.timings().to_json(stopwatch.seconds()));
        }
        report_timings(console_, runs, result_);
    }

    /// Both sides are started in the same way, so that nothing but the program tells them apart.
    void compare_with_other() {
        const GateOptions options{
            number_of(arguments_.number("--tolerance", 0, 1000).value_or(3)) / 100,
            static_cast<int>(arguments_.integer("--runs", 10, 1000).value_or(GateOptions().pairs_max))};
        std::string words = shell_word(std::filesystem::absolute(*arguments_.text("SOURCE")).string());
        for (const char* name : {"--ticks", "--threads", "--backend", "--device"}) {
            if (arguments_.has(name)) words += fmt::format(" {} {}", name, shell_word(*arguments_.text(name)));
        }
        Progress progress(console_, "bench, at most", options.pairs_max);
        std::vector<Json> ours;
        std::vector<Json> theirs;
        std::map<std::string, int> final_hashes;
        const auto time = [&](const std::string& command, std::vector<Json>& runs) {
            const Json run = run_other_program(command, words);
            ++final_hashes[run["final_hash"].text()];
            progress.update(std::ssize(ours));
            return runs.emplace_back(run["timings"])["ticks_s"].number();
        };
        const GateVerdict verdict = run_gate([&] { return time(own_command(), ours); },
                                             [&] { return time(*arguments_.text("--against"), theirs); }, options);
        report_timings(console_, ours, result_);
        report_verdict(verdict, summarise(theirs, &Spread::median));
        if (final_hashes.size() > 1)
            console_.warn("the two programs end with other hashes, so their work is not the same");
    }

    void report_verdict(const GateVerdict& verdict, const Json& their_timings) {
        const Ratio& ratio = verdict.ratio;
        result_.set("against", Json::object({{"ratio", ratio.estimate},
                                             {"ratio_low", ratio.low},
                                             {"ratio_high", ratio.high},
                                             {"pairs", verdict.pairs},
                                             {"conclusive", verdict.conclusive},
                                             {"timings", their_timings}}));
        const std::string line =
            fmt::format("this program takes {:.3f} times as long as the other ({:.3f} to {:.3f}, from {} pairs)",
                        ratio.estimate, ratio.low, ratio.high, verdict.pairs);
        if (verdict.slower) {
            fail(line);
        } else {
            console_.say(fmt::format("{} {}", console_.painted("PASS", Console::Colour::green), line));
        }
        if (!verdict.conclusive) console_.warn("the timings are too noisy to rule out a slowdown; raise --runs");
    }

    void fail(std::string_view line) {
        passed_ = false;
        console_.fail(fmt::format("{} {}", console_.painted("FAIL", Console::Colour::red), line));
    }

    const Invocation& invocation_;
    const Arguments& arguments_;
    const Console& console_;
    Source source_;
    Json result_;
    bool passed_ = true;
};

}  // namespace

CliCommand bench_command() {
    return {
        .name = "bench",
        .about = "Time repeated runs, and fail on a slowdown or on more work",
        .options = {source_option,
                    {"--ticks", "N", "End at tick N"},
                    {"--runs", "N", "How many runs to time (default: 5), or with --against the most pairs (160)"},
                    {"--against", "COMMAND", "Take turns with another retick, and fail if this one is surely slower"},
                    {"--tolerance", "PERCENT", "A slowdown that passes, however sure (default: 3)"},
                    {"--golden", "DIR", "Fail if any counter of work is above the one in the goldens there"},
                    {"--trace", "FILE.json", "Write a trace of one run, for Perfetto or Chrome"}},
        .examples =
            "  retick bench scenarios/lake.toml --trace lake.json\n"
            "  retick bench scenarios/lake.toml --golden golden --against ../main/build/retick",
        .run =
            [](const Invocation& invocation) {
                return invocation.program ? bench_game(invocation) : Bench(invocation).run();
            },
    };
}

}  // namespace retick
