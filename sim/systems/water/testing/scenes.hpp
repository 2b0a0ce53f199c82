#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/systems/water/fields.hpp"
#include "sim/testing/sandbox.hpp"

/// What the tests and benchmarks of water build their worlds from.
namespace retick::water {

/// For a Sandbox. `more` is further lines of TOML.
std::string water_config(Int3 size, std::string_view more = "");

std::string fill(const Box& box, std::string_view material = "stone");
std::string pour(const Box& box);
std::string drain(const Box& box);

/// Commands that make blocks, slabs, caves and bodies of water.
std::vector<std::string> random_caves(Random random, Int3 size);
/// A command that adds or removes some terrain.
std::string random_edit(Random random, Int3 size);

/// Writes the lowest span of every column, without booking it.
void set_volumes(Sandbox& box, const std::function<std::int32_t(int x, int y)>& units);

double level(Sandbox& box, int x, int y);
/// Counted minus booked.
std::int64_t imbalance(const Sandbox& box);
/// Runs until a tick steps no tile and leaves no drop in the air, and returns whether one did so in time.
bool falls_asleep(Sandbox& box, int ticks_max);

}  // namespace retick::water
