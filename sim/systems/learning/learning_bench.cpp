// Each benchmark times its sides in turn, so that all meet the same load, and reports the medians of their CPU time.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "sim/systems/bodies/testing/plain_features.hpp"
#include "sim/systems/learning/tasks.hpp"
#include "sim/systems/learning/testing/scenes.hpp"

namespace retick::learning {
namespace {

constexpr int rounds = 9;

class Timer {
public:
    template <class Work>
    void time(const std::string& name, const Work& work) {
        const std::clock_t began = std::clock();
        work();
        times_ms_[name].push_back(1000.0 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
    }

    void report(benchmark::State& state) {
        for (auto& [name, times] : times_ms_) {
            std::ranges::sort(times);
            state.counters[name + "_ms"] = times[times.size() / 2];
        }
    }

private:
    std::map<std::string, std::vector<double>> times_ms_;
};

/// One body of 2,000 voxels that stands on its two ends and is pressed in the middle. It is of wood, or of several
/// materials at random, which is the worst case for the features.
void stress_of_2000_voxels(benchmark::State& state, Int3 size, int materials) {
    Sandbox box = classroom_with(graduate());
    box.build();
    const View view = box.view();
    const auto& rules = view.shared<bodies::Rules>();
    const bodies::Predictor& predictor = *bodies::PredictorSocket::find(view);
    std::vector<bodies::Cell> cells;
    std::vector<bodies::CellLoad> forces;
    Box::of_size(size).for_each([&](Int3 at) {
        const char* name = std::array{"wood", "metal", "concrete"}[Random(1, "mix").at(at).below(materials)];
        cells.push_back(bodies::Cell::of(at, {view.shared<Materials>().named(name).id}));
        const int up = at.z == 0 && (at.x == 0 || at.x == size.x - 1) ? 1 : 0;
        const int down = at.z == size.z - 1 && at.x == size.x / 2 ? 2 : 0;
        forces.push_back({bodies::Vector::along(2, bodies::Real::ratio(up - down, 200))});
    });
    const bodies::Shape shape(cells, bodies::world_grade, rules);
    const bodies::BalancedLoads loads(shape, rules, forces);

    Timer timer;
    bodies::Stresses stresses;
    std::vector<bodies::StressFeatures> features;
    std::vector<Fixed> predicted(cells.size());
    std::vector<std::uint8_t> cracks(cells.size());
    while (state.KeepRunning()) {
        timer.time("stress_exact", [&] { stresses.cells = bodies::solve_stress(shape, rules, loads).stresses; });
        stresses.peak = std::ranges::max(stresses.cells);
        timer.time("all_plain", [&] {
            predictor.predict_stress(view, false, bodies::plain_stress_features(shape, rules, loads), predicted);
            predictor.predict_cracks(view, false, bodies::plain_fracture_features(shape, rules, stresses), cracks);
        });
        timer.time("stress_features", [&] { features = bodies::stress_features(shape, rules, loads); });
        timer.time("stress_network", [&] { predictor.predict_stress(view, true, features, predicted); });
        timer.time("cracks_exact", [&] { cracks = bodies::find_cracks(shape, rules, stresses); });
        timer.time("cracks_learnt", [&] {
            predictor.predict_cracks(view, true, bodies::fracture_features(shape, rules, stresses), cracks);
        });
    }
    timer.report(state);
    state.counters["all_learnt_ms"] =
        state.counters["stress_features_ms"] + state.counters["stress_network_ms"] + state.counters["cracks_learnt_ms"];
    state.counters["plain_over_tuned"] = state.counters["all_plain_ms"] / state.counters["all_learnt_ms"];
    state.counters["exact_over_learnt"] = state.counters["stress_exact_ms"] /
                                          (state.counters["stress_features_ms"] + state.counters["stress_network_ms"]);
    state.counters["peak_learnt_over_exact"] = static_cast<double>(std::ranges::max(predicted).raw) / stresses.peak.raw;
}
BENCHMARK_CAPTURE(stress_of_2000_voxels, beam, Int3{50, 8, 5}, 1)->Iterations(rounds);
BENCHMARK_CAPTURE(stress_of_2000_voxels, block, Int3{20, 10, 10}, 1)->Iterations(rounds);
BENCHMARK_CAPTURE(stress_of_2000_voxels, mixed, Int3{20, 10, 10}, 3)->Iterations(rounds);

/// A whole scene that the networks never trained on, in each mode, with their scores and what broke.
void learnt_scene(benchmark::State& state, std::size_t scene) {
    Timer timer;
    while (state.KeepRunning()) {
        for (const std::string mode : {"off", "shadow", "drive"}) {
            Sandbox box = classroom_with(
                graduate(), "learning.train = false\n learning.sample_ticks = 10\n learning.mode = '" + mode + "'");
            box.build(exam_scenes()[scene]);
            timer.time(mode, [&] { box.run(exam_ticks); });
            if (mode != "shadow") {
                state.counters[mode + "_work"] = static_cast<double>(box.counter("bodies.stress_work"));
                state.counters[mode + "_broken"] = box.measure("{of = 'bodies.broken'}");
                continue;
            }
            for (const Task& task : tasks) {
                for (const char* what : {"error", "baseline"})
                    state.counters[std::string(task.name) + "_" + what] = of_network(box, what, task.name);
            }
        }
    }
    timer.report(state);
    state.counters["drive_over_off"] = state.counters["drive_ms"] / state.counters["off_ms"];
    state.counters["broken_ratio"] = state.counters["drive_broken"] / state.counters["off_broken"];
}
BENCHMARK_CAPTURE(learnt_scene, tower, 0)->Iterations(rounds);
BENCHMARK_CAPTURE(learnt_scene, pane, 1)->Iterations(rounds);
BENCHMARK_CAPTURE(learnt_scene, bridge, 2)->Iterations(rounds);

}  // namespace
}  // namespace retick::learning
