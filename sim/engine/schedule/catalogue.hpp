#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// A line of `inspect --at`.
struct Reading {
    std::string name;
    std::function<Value(const View&, Int3 voxel)> read;
};

/// A system that is on, and what it declared. Its fields are those of the state that name it as their owner.
struct SystemEntry {
    SystemInfo info;
    std::vector<Parameter> settings;
    std::vector<Command> commands;
    std::vector<Probe> probes;
    std::vector<Reading> readings;
    std::vector<ExportVolume> volumes;
    std::unique_ptr<const System> system;
    /// See `Setup::before_step`.
    std::vector<std::function<void(Tick&, int ticks)>> preludes;
};

/// Something that a tick has to tell the user.
struct Notice {
    std::string message;
    /// Of the command that was being applied, if any.
    Origin origin;
    /// Whether it says that this command did nothing.
    bool declined = false;
};

}  // namespace retick
