#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <retick/game.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/testing/workspace.hpp"
#include "sim/engine/math/random.hpp"
#include "sim/engine/state/digest.hpp"

namespace retick {
namespace {

struct Particle {
    std::array<double, 7> numbers;
    std::uint64_t flags;
};

template <class Work>
double seconds_to_do(int times, Work work) {
    const Stopwatch stopwatch;
    for (int done = 0; done < times; ++done) work();
    return stopwatch.seconds() / times;
}

/// 1 MiB of structs, whose last member is a column of this many bytes. With fewer than 8 they have padding.
void game_hash(benchmark::State& state) {
    std::vector<Particle> particles((std::size_t{1} << 20) / sizeof(Particle));
    for (std::size_t index = 0; index < particles.size(); ++index) particles[index].flags = mix(index);
    retick_game* game = RETICK_OPEN("bench", 1, nullptr);
    retick_part* part = retick_fixed_array(game, "particles", particles.data(), particles.size(), sizeof(Particle));
    retick_column(part, "numbers", RETICK_FLOAT, 0, sizeof(double), 7);
    retick_column(part, "flags", RETICK_UINT, offsetof(Particle, flags), state.range(), 1);
    double named_s = HUGE_VAL;
    double bare_s = HUGE_VAL;
    for ([[maybe_unused]] const auto iteration : state) {
        named_s = std::min(named_s, seconds_to_do(10, [&] { benchmark::DoNotOptimize(retick_hash(game)); }));
        bare_s = std::min(bare_s, seconds_to_do(10, [&] {
                              benchmark::DoNotOptimize(digest_bytes(std::as_bytes(std::span(particles))));
                          }));
    }
    if (retick_error(game) != nullptr) state.SkipWithError(retick_error(game));
    retick_close(game);
    state.counters["hash_us"] = named_s * 1e6;
    state.counters["times_xxh3"] = named_s / bare_s;
}
BENCHMARK(game_hash)->Arg(8)->Arg(4)->Iterations(200);

/// All that a tick costs a game which is neither driven nor recorded: its beginning, an input, ten marks and its end.
void game_idle(benchmark::State& state) {
    std::int32_t total = 0;
    retick_game* game = RETICK_OPEN("bench", 1, &total);
    retick_column(retick_struct(game, "total", &total, sizeof total), "value", RETICK_INT, 0, sizeof total, 1);
    retick_verb* add = retick_input(game, "add", sizeof total, [](void* user, const void* input) {
        *static_cast<std::int32_t*>(user) ^= *static_cast<const std::int32_t*>(input);
    });
    retick_key(add, "amount", RETICK_INT, 0, sizeof total, 1, 0, 9);
    const auto tick = [&] {
        const std::int32_t amount = 1;
        retick_give(add, &amount);
        RETICK_BEGIN(game);
        for (int mark = 0; mark < 10; ++mark) RETICK_MARK(game, "mark");
        RETICK_END(game);
    };
    double tick_s = HUGE_VAL;
    for ([[maybe_unused]] const auto iteration : state) tick_s = std::min(tick_s, seconds_to_do(1000, tick));
    if (retick_error(game) != nullptr) state.SkipWithError(retick_error(game));
    retick_close(game);
    state.counters["tick_ns"] = tick_s * 1e9;
    state.counters["percent_of_1_ms"] = 100 * tick_s / 1e-3;
}
BENCHMARK(game_idle)->Iterations(100);

/// `check` from start to end, against the game alone. Each side's best of three turns counts.
void game_check(benchmark::State& state) {
    constexpr int ticks = 2000;
    constexpr double trial_rounds = 100'000;
    const Workspace folder;
    const auto seconds_of = [&](const std::string& line) {
        return seconds_to_do(1, [&] {
            if (folder.shell(line).exit_code != 0) state.SkipWithError(("this fails: " + line).c_str());
        });
    };
    seconds_of(fmt::format("cc -O2 {} $(PKG_CONFIG_PATH={} pkg-config --cflags --libs retick-game) -o spinner",
                           shell_word(std::filesystem::absolute("harness/outside/testing/spinner.c").string()),
                           shell_word(Path(own_executable()).parent_path().string())));
    folder.write("spin.toml", fmt::format("game = 'spinner'\nticks = {}\n", ticks));
    const double trial_tick_s = seconds_of(fmt::format("./spinner {:.0f}", trial_rounds)) / ticks;
    const std::string game = fmt::format("./spinner {:.0f}", trial_rounds * 1e-3 / trial_tick_s);
    const std::string check = "retick check spin.toml --program " + shell_word(game);
    seconds_of(check + " --update");
    double alone_s = HUGE_VAL;
    double checked_s = HUGE_VAL;
    for ([[maybe_unused]] const auto iteration : state) {
        alone_s = std::min(alone_s, seconds_of(game));
        checked_s = std::min(checked_s, seconds_of(check));
    }
    state.counters["tick_ms"] = alone_s / ticks * 1e3;
    state.counters["times_alone"] = checked_s / alone_s;
}
BENCHMARK(game_check)->Iterations(3);

}  // namespace
}  // namespace retick
