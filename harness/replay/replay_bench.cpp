#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "harness/run/verify.hpp"
#include "harness/run/world_subject.hpp"

namespace retick {
namespace {

constexpr std::int64_t hour_ticks = std::int64_t{3600} * ticks_per_second;

/// A walled basin in which a column of water is dropped, and never settles.
Source sloshing_basin(const TemporaryFolder& folder, int side, std::int64_t ticks) {
    std::string text = fmt::format(
        "ticks = {}\nsystems = ['water']\nworld.size = [{}, {}, 32]\nwater.damping = 0\n"
        "[[build]]\ndo = 'terrain'\n[[build]]\ndo = 'pour'\nbox = [[0, 0, 0], [{}, {}, 23]]\n",
        ticks, side, side, side - 1, side - 1);
    for (std::int64_t tick = 1; tick <= ticks; tick += 2 * default_keyframe_ticks) {
        text += fmt::format("[[input]]\ntick = {}\ndo = 'pour'\nbox = [[0, 0, 0], [3, 3, 31]]\n", tick);
    }
    for (int x = 0; x < side; x += tile_side) {
        text += fmt::format("[[build]]\ndo = 'pour'\nbox = [[{}, 0, 0], [{}, {}, 26]]\n", x, x + 9, side - 1);
    }
    write_file(folder / "basin.toml", text);
    return Source::open(folder / "basin.toml", built_in_systems());
}

const SessionOptions one_thread{.run = {.threads = 1}};

void record(const Source& source, const Path& path) {
    Session session(source, one_thread);
    session.record(path);
    session.seek(source.last_tick());
    session.finish_recording();
}

template <class Work>
double seconds_of(Work work) {
    const Stopwatch stopwatch;
    work();
    return stopwatch.seconds();
}

/// The worst case: the last tick before a keyframe, with opening the file, against simulating to it from the start.
void seek_in_an_hour(benchmark::State& state) {
    const TemporaryFolder folder;
    const Source scenario = sloshing_basin(folder, 64, hour_ticks);
    record(scenario, folder / "hour.rtk");
    const auto hash_at_end = [](const Source& source) {
        Session session(source, one_thread);
        session.seek(hour_ticks - 1);
        return session.simulation().hash().sums();
    };
    for (auto _ : state) {
        StateSums sought;
        StateSums straight;
        const double seek_s =
            seconds_of([&] { sought = hash_at_end(Source::open(folder / "hour.rtk", built_in_systems())); });
        const double straight_s = seconds_of([&] { straight = hash_at_end(scenario); });
        if (sought != straight) state.SkipWithError("the seek gave another state");
        state.counters["seek_ms"] = seek_s * 1e3;
        state.counters["times_faster"] = straight_s / seek_s;
    }
    const Survey survey = Replay(folder / "hour.rtk").survey();
    state.counters["hash_bytes_a_tick"] = static_cast<double>(survey.hash_bytes) / hour_ticks;
    state.counters["MB_without_keyframes"] =
        static_cast<double>(file_size(folder / "hour.rtk") - survey.keyframe_bytes) / 1e6;
    state.counters["MB_of_keyframes"] = static_cast<double>(survey.keyframe_bytes) / 1e6;
}
BENCHMARK(seek_in_an_hour)->Iterations(1)->Unit(benchmark::kSecond);

/// Two runs take turns, a stretch at a time, so that both meet the same machine. One of them records.
void recording_against_not(benchmark::State& state) {
    const TemporaryFolder folder;
    const Source source = sloshing_basin(folder, static_cast<int>(state.range(0)), hour_ticks);
    Session plain(source, one_thread);
    Session recorded(source, one_thread);
    recorded.record(folder / "run.rtk");
    plain.advance();
    recorded.advance();
    double plain_s = 0;
    double recorded_s = 0;
    for (auto _ : state) {
        // Short turns, which together cover one keyframe.
        for (std::int64_t done = 0; done < default_keyframe_ticks; done += ticks_per_second) {
            const std::int64_t tick = plain.simulation().tick() + ticks_per_second;
            plain_s += seconds_of([&] { plain.seek(tick); });
            recorded_s += seconds_of([&] { recorded.seek(tick); });
        }
    }
    state.counters["tick_ms"] = plain_s * 1e3 / static_cast<double>(plain.simulation().tick());
    state.counters["added_percent"] = (recorded_s / plain_s - 1) * 100;
}
BENCHMARK(recording_against_not)->Arg(384)->Iterations(4)->Unit(benchmark::kSecond);

/// The best of several tries of each, as two jobs suffer from any other work on the machine.
void two_jobs_against_one(benchmark::State& state) {
    const TemporaryFolder folder;
    record(sloshing_basin(folder, 128, 12 * default_keyframe_ticks), folder / "run.rtk");
    const Replay replay(folder / "run.rtk");
    const auto verify_s = [&](int jobs) {
        return seconds_of([&] {
            if (verify(replay, WorldFactory(built_in_systems()), {.threads = 1, .jobs = jobs}).mismatch)
                state.SkipWithError("it differs");
        });
    };
    std::vector<double> one;
    std::vector<double> two;
    for (auto _ : state) {
        one.push_back(verify_s(1));
        two.push_back(verify_s(2));
    }
    state.counters["times_faster"] = std::ranges::min(one) / std::ranges::min(two);
}
BENCHMARK(two_jobs_against_one)->Iterations(4)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace retick
