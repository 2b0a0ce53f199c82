#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

#include "sim/engine/data/assets.hpp"
#include "sim/engine/data/parameter.hpp"

namespace retick {

/// All that decides what a simulation's rules are. With the commands, it decides every state.
struct Config {
    std::uint64_t seed = 0;
    /// The scenario's `[world]`.
    Value world;
    /// A list of names.
    Value systems = Value::list();
    /// A table for each system.
    Value settings;
    /// Laid over the built-in data.
    Value data;
    Assets assets;
};

/// Makes an object of the given interface type that does a system's work on another device, or null if it has none.
/// Throws EnvironmentError when the device cannot be had. See `Tick::accelerator`.
using AcceleratorFactory = std::function<std::shared_ptr<void>(const std::type_info& interface)>;

/// How a simulation runs. None of it may change a state.
struct RunOptions {
    /// 0 means one for each core.
    int threads = 0;
    bool sleep = true;
    bool simd = true;
    /// Other than 0, the tasks of each parallel pass are handed out in a scrambled order.
    std::uint64_t shuffle_seed = 0;
    FileLoader load_file;
    /// Without one, everything runs on the CPU.
    AcceleratorFactory accelerators;
};

/// The keys of `[world]`.
const std::vector<Parameter>& world_parameters();

}  // namespace retick
