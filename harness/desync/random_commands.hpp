#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/engine/math/random.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// Makes up commands from the declarations of the systems that are on, and aims them at what the state holds. Each is
/// a pure function of the state and of the Random that it is given, and drawing changes no state.
class RandomCommands {
public:
    /// `wild` takes the ends of each range and the edges of the world, in place of the usual values.
    enum class Reach : std::uint8_t { usual, wild };

    /// `examples` are checked commands. They lend the values that no declaration can give, such as files and names.
    /// The simulation outlives this.
    RandomCommands(Simulation& simulation, std::vector<Value> examples);

    /// Every command of the systems that are on.
    std::span<const Command* const> verbs() const { return verbs_; }

    /// A checked command of any verb. Nothing when the systems refuse several in a row.
    std::optional<Value> draw(Random random) const;
    /// A checked command of this verb. Nothing when its system refuses the arguments that were drawn.
    std::optional<Value> draw(const Command& verb, Random random, Reach reach = Reach::usual) const;

    /// An unchecked table with values for the parameters of a command or a probe.
    Value arguments(std::string_view verb, std::span<const Parameter> parameters, Random random,
                    Reach reach = Reach::usual) const;
    /// A voxel of the world, which is more often than not at or near something.
    Int3 point(Random random, Reach reach = Reach::usual) const;

private:
    Value value(std::string_view verb, const Parameter& parameter, Random random, Reach reach) const;
    Box box(Random random, Reach reach) const;
    Value example(std::string_view verb, const Parameter& parameter, Random random) const;

    Simulation* simulation_;
    std::vector<Value> examples_;
    std::vector<const Command*> verbs_;
};

}  // namespace retick
