#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/io/ranges.hpp"
#include "harness/replay/input.hpp"
#include "render/camera.hpp"
#include "sim/engine/schedule/config.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {

/// A recorded state that a scenario begins with.
struct Start {
    std::int64_t tick = 0;
    std::shared_ptr<const State> state;
};

struct NamedProbe {
    std::string name;
    /// A table with `of` and the probe's own keys.
    Value probe;
    /// Whether what it names may belong to ticks that this run leaves out, so that its absence is no error.
    bool may_name_nothing = false;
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

inline constexpr std::string_view game_settings_key = "settings";

/// What a scenario file says.
struct Scenario {
    std::string name;
    Origin origin;
    /// Its values of the file's `[matrix]`, by dotted key; `none` without one.
    Value matrix;
    /// The last tick.
    std::int64_t ticks = 0;
    /// The name of the outside game that it is for, or empty for the world. Of its config, a game has only the seed,
    /// and one table of settings under `game_settings_key`.
    std::string game;
    Config config;
    /// As it was before defaults and built-in data were filled in. Null unless that was asked for.
    std::shared_ptr<const Scenario> written;
    std::vector<Value> build;
    /// In place of the build steps.
    std::optional<Start> start;
    /// In the order in which they apply.
    std::vector<Input> inputs;
    std::vector<NamedProbe> probes;
    std::vector<Expectation> expectations;
    std::vector<Frame> frames;
    /// What was amiss in the files that it imports.
    std::vector<std::string> warnings;
    /// The files that it draws on and that lie outside its own folder.
    std::vector<std::string> outside_files;
    /// How many expectations it has lost, as they lay wholly outside its ticks or had a probe that is gone.
    std::int64_t skipped_expectations = 0;

    std::int64_t first_tick() const { return start ? start->tick : 0; }
    std::span<const Input> inputs_at(std::int64_t tick) const;
    /// Ends it at another tick, and drops the inputs, expectations and frames beyond that.
    void end_at(std::int64_t tick);
    /// For when the state of a tick will be given: drops the build steps, and all else that comes before that state.
    void begin_at(std::int64_t tick);
};

/// What to tell a user who is about to pass the scenario on, in a replay or to other machines.
std::vector<std::string> embedding_notices(const Scenario& scenario);

/// Reads the shape of a document whose `data` is already one table. What only the systems can check (settings,
/// commands and probes) is left to `resolve`. Throws InputError.
Scenario parse_scenario(const Value& document, const std::string& default_name,
                        std::span<const std::string> system_names);

/// Reads a list of `[[probe]]` tables, which are yet to be checked. Throws InputError.
std::vector<NamedProbe> parse_probes(const Value& tables);

/// The document that parses to this scenario. Its assets and its start are not in it.
Value to_document(const Scenario& scenario);

/// Throws InputError, which asks for `--program`, if the document is for an outside game.
void refuse_a_game(const Value& document);

/// What a game draws for a scenario without a `[[frame]]`.
Frame default_game_frame();
/// Checks the keys of a game's frame other than its name and ticks, and fills in their defaults.
Value check_game_look(const Value& look);

}  // namespace retick
