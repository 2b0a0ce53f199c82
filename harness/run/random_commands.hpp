#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/subject/subject.hpp"
#include "sim/engine/math/random.hpp"

namespace retick {

class Simulation;

/// That of the systems that are on. The simulation outlives it.
Vocabulary vocabulary_of(Simulation& simulation);

/// Makes up commands from their declarations, and aims them at what the state holds. Each is
/// a pure function of the state and of the Random that it is given, and drawing changes no state.
class RandomCommands {
public:
    /// `wild` takes the ends of each range and the edges of the world, in place of the usual values.
    enum class Reach : std::uint8_t { usual, wild };

    /// `examples` are checked commands. They lend the values that no declaration can give, such as files and names.
    RandomCommands(Vocabulary vocabulary, std::vector<Value> examples)
        : vocabulary_(std::move(vocabulary)), examples_(std::move(examples)) {}
    RandomCommands(Simulation& simulation, std::vector<Value> examples)
        : RandomCommands(vocabulary_of(simulation), std::move(examples)) {}

    std::span<const Signature> verbs() const { return vocabulary_.commands; }

    /// A checked command of any verb. Nothing when the systems refuse several in a row.
    std::optional<Value> draw(Random random) const;
    /// A checked command of this verb. Nothing when its system refuses the arguments, and plainer ones too.
    std::optional<Value> draw(const Signature& verb, Random random, Reach reach = Reach::usual) const;

    /// An unchecked table with values for the parameters of a command or a probe.
    Value arguments(std::string_view verb, std::span<const Parameter> parameters, Random random,
                    Reach reach = Reach::usual) const;
    /// A voxel of the world, which is more often than not at or near something.
    Int3 point(Random random, Reach reach = Reach::usual) const;

private:
    Value value(std::string_view verb, const Parameter& parameter, Random random, Reach reach) const;
    /// For arguments that were refused: with fewer optional keys, which may not go together, and with small boxes
    /// within those of the examples.
    Value plainer(const Signature& verb, const Value& drawn, Random random) const;
    Box box(Random random, Reach reach) const;
    Value example(std::string_view verb, const Parameter& parameter, Random random) const;

    Vocabulary vocabulary_;
    std::vector<Value> examples_;
};

}  // namespace retick
