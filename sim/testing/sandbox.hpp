#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// A simulation that tests and benchmarks drive with lines of TOML:
///
///     Sandbox box("systems = ['water']\n world.size = [8, 8, 8]\n water.damping = 0");
///     box.build({"{do = 'pour', box = [[0, 0, 0], [7, 7, 1]]}"});
///     box.run(60);
///     EXPECT_EQ(box.measure("{of = 'water.level', at = [1, 1]}"), 2);
class Sandbox : public Simulation {
public:
    /// The keys are `seed`, `systems`, `world`, `data`, and a table for each system.
    explicit Sandbox(std::string_view config, RunOptions options = {.threads = 1},
                     const SystemList& known_systems = built_in_systems());

    std::vector<Notice> build(const std::vector<std::string>& commands = {});
    /// Runs one tick with these commands.
    std::vector<Notice> input(const std::vector<std::string>& commands);
    void run(std::int64_t ticks);

    double measure(std::string_view probe);
    std::uint64_t state_hash() { return hash().sums().hash; }
    /// 0 for one that has not counted yet.
    std::int64_t counter(const std::string& name) const { return counters()[name]; }

private:
    std::vector<Value> checked(const std::vector<std::string>& commands);
};

/// Retick's own modules, with their data, and then one more.
SystemList built_in_systems_and(const SystemType& more);

/// A value from its TOML, such as `{a = 1}`.
Value toml_value(std::string_view text);

/// The message of the InputError that `work` throws, or "no error".
std::string error_of(const std::function<void()>& work);

}  // namespace retick
