#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "harness/replay/codec.hpp"
#include "sim/engine/data/parameter.hpp"
#include "sim/engine/state/columns.hpp"

// The inputs of an outside game, as its own structs and as the commands of scenarios and replays. No bit is lost
// between the two.

namespace retick {

/// One number of an input, or a list of them.
struct GameKey {
    /// Its offset is that in the game's struct.
    Column column;
    std::size_t count = 1;
    /// Equal when it may have any value.
    double low = 0;
    double high = 0;

    /// For `describe` and for random commands.
    Parameter parameter() const;
};

/// A kind of input.
struct GameVerb {
    static constexpr std::size_t bytes_max = std::size_t{64} << 10;

    std::string name;
    /// The size of its struct.
    std::size_t bytes = 0;
    std::vector<GameKey> keys;

    /// Throws InputError for a key that does not fit the struct, or whose name or range cannot be.
    void add(GameKey key);

    /// The struct for a command, with zeros where no key is. Throws InputError.
    Bytes struct_of(const Value& command) const;
    /// The same from one of the game's structs. Throws InputError for a key that is out of range.
    Bytes cleaned(const std::byte* input) const;
    /// The command for a struct, in canonical form.
    Value command_of(ByteSpan input) const;
};

/// The one that a command's `do` names. Throws InputError.
const GameVerb& verb_of(const Value& command, std::span<const GameVerb> verbs);

/// A name that the game gave, in lower case. `what` is such as "input". Throws InputError.
std::string checked_game_name(std::string_view name, std::string_view what);

/// Throws InputError unless so many of these numbers lie within a struct of `struct_bytes`.
void require_to_fit(const Column& column, std::size_t count, std::size_t struct_bytes, std::string_view owner);

}  // namespace retick
