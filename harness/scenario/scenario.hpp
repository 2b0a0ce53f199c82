#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/io/ranges.hpp"
#include "render/camera.hpp"
#include "sim/schedule/config.hpp"

namespace retick {

/// A command at a tick. Those of one tick apply in order of peer, then of sequence.
struct Input {
    std::int64_t tick = 0;
    std::uint32_t peer = 0;
    std::uint32_t sequence = 0;
    Value command;
};

struct NamedProbe {
    std::string name;
    /// A table with `of` and the probe's own keys.
    Value probe;
};

struct Expectation {
    /// An index into the scenario's probes.
    std::size_t probe = 0;
    TickRange ticks;
    std::optional<Decimal> min;
    std::optional<Decimal> max;
    Origin origin;
};

/// A named camera, and the ticks at which it is golden.
struct Frame {
    std::string name;
    /// In order.
    std::vector<std::int64_t> ticks;
    /// The checked keys that say how it looks: see `camera_of`.
    Value look;
};

/// What a scenario file says.
struct Scenario {
    std::string name;
    Origin origin;
    /// The last tick.
    std::int64_t ticks = 0;
    Config config;
    std::vector<Value> build;
    /// In the order in which they apply.
    std::vector<Input> inputs;
    std::vector<NamedProbe> probes;
    std::vector<Expectation> expectations;
    std::vector<Frame> frames;

    std::span<const Input> inputs_at(std::int64_t tick) const;
    /// Ends it at another tick, and drops the inputs, expectations and frames beyond that.
    void end_at(std::int64_t tick);
};

/// Reads the shape of a document whose `data` is already one table. What only the systems can check (settings,
/// commands and probes) is left to `resolve`. Throws InputError.
Scenario parse_scenario(const Value& document, const std::string& default_name,
                        std::span<const std::string> system_names);

/// The document that parses to this scenario. Its assets are not in it.
Value to_document(const Scenario& scenario);

}  // namespace retick
