#include <cstddef>
#include <cstdint>

#include "harness/game/floats.hpp"
#include "harness/game/wire.hpp"

namespace retick {
namespace {

/// A description, a command for one of its inputs, a digest, a mark and changes: all that either end decodes.
void read_game_talk(ByteSpan bytes) {
    Decoder in(bytes, Allowance(std::uint64_t{64} << 20));
    const GameDescription game = GameDescription::from_value(in.value());
    RETICK_ASSERT(GameDescription::from_value(game.to_value()).to_value() == game.to_value(), "a description changed");
    for (const GameVerb& verb : game.verbs) {
        for (const GameKey& key : verb.keys) key.parameter();
    }
    const Value command = in.value();
    const GameVerb& verb = verb_of(command, game.verbs);
    const Bytes input = verb.struct_of(command);
    const Value canonical = verb.command_of(input);
    decode_game_digest(in, game.fields.size());
    decode_game_mark(in);
    State state(game.fields);
    decode_changes(in, state);
    StateHash(state).update();
    RETICK_ASSERT(verb.command_of(verb.struct_of(canonical)).keys().size() == verb.keys.size() + 1, "a key was lost");
}

void read_float_text(const std::string& text, int bytes) {
    const FloatBits number = FloatBits::of(Value(text), bytes);
    RETICK_ASSERT(FloatBits::of(number.to_value(), bytes).bits == number.bits, "a float changed");
}

}  // namespace
}  // namespace retick

/// A first byte of `4` or `8` makes the rest the text of a float.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    try {
        if (size > 0 && (data[0] == '4' || data[0] == '8')) {
            read_float_text({reinterpret_cast<const char*>(data) + 1, size - 1}, data[0] - '0');
        } else {
            read_game_talk(std::as_bytes(std::span(data, size)));
        }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): that is how bad bytes are refused
    }
    return 0;
}
