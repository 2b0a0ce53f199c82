#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/game/verbs.hpp"
#include "harness/replay/records.hpp"

// What the harness and a game's library say to each other. docs/game-protocol.md defines the bytes. Whatever the bytes
// are, decoding returns or throws InputError.

namespace retick {

inline constexpr int game_protocol_version = 1;
/// The game's first line is this and the version.
inline constexpr std::string_view game_greeting = "retick-game ";
/// Tells a game that the harness started it, and the number of the socket.
inline constexpr const char* game_socket_variable = "RETICK_GAME_SOCKET";

/// The first byte of what the harness sends.
enum class GameRequest : std::uint8_t {
    open = 'O',
    tick = 'T',
    digest = 'H',
    state = 'S',
    load = 'L',
    probe = 'P',
    draw = 'D',
    fault = 'F',
};

/// The first byte of what the game answers.
enum class GameStatus : std::uint8_t { answer, refusal, crash };

/// Either end of the line. It does not own the socket.
class GameSocket {
public:
    /// `patience_s` is how long the other end may be silent; 0 for ever.
    explicit GameSocket(int descriptor, double patience_s = 0);

    // These fail once the other end is gone or has been silent for too long.
    bool send_line(std::string_view line);
    bool send(ByteSpan message);
    /// Without its line feed. One that is too long for a greeting is cut short.
    std::optional<std::string> receive_line();
    std::optional<Bytes> receive();

    /// Whether a call failed for the other end's silence.
    bool timed_out() const { return timed_out_; }

private:
    bool write(ByteSpan bytes);
    bool read_more();

    int descriptor_;
    bool timed_out_ = false;
    Bytes buffer_;
    Bytes unread_;
};

/// A place in a game's source.
struct GameLine {
    std::string file;
    std::int64_t line = 0;
};

/// All that a game declares.
struct GameDescription {
    std::string name;
    int rules_version = 0;
    std::string build;
    /// Its `float_mode` when it was set up.
    std::string floats;
    std::vector<FieldInfo> fields;
    std::vector<GameVerb> verbs;
    std::vector<std::string> probes;
    /// Those that it asked for, with the values that it got.
    Value settings = Value::table();
    /// Why not; empty when it can.
    std::string cannot_restore;
    bool draws = false;
    /// Its set-up lies between these.
    GameLine opened;
    GameLine began;

    Value to_value() const;
    static GameDescription from_value(const Value& table);

    /// What a replay of it begins with, but for the scenario.
    ReplayHeader replay_header(std::int64_t first_tick, bool built) const;
};

/// The `float_mode` of the game that recorded a replay; empty for the world.
std::string recorded_float_mode(const ReplayHeader& header);

/// The answer to a request that may have changed the state.
struct GameDigest {
    TickDigest digest;
    std::string floats;
    /// How long hashing took.
    std::uint64_t hashing_ns = 0;
};

void encode_game_digest(Encoder& out, const GameDigest& digest);
GameDigest decode_game_digest(Decoder& in, std::size_t fields);

/// The chunks of a state that have changed since the cursors, of which there is one for each field. Fresh cursors give
/// all of it.
void encode_changes(Encoder& out, const State& state, std::vector<Cursor>& cursors);
void decode_changes(Decoder& in, State& state);

/// A mark that a tick passed. The changes of the state up to there follow it.
struct GameMark {
    std::string name;
    GameLine place;
    std::string floats;
};

void encode_game_mark(Encoder& out, const GameMark& mark);
GameMark decode_game_mark(Decoder& in);

}  // namespace retick
