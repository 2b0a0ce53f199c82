#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/replay/codec.hpp"
#include "harness/replay/input.hpp"
#include "sim/engine/schedule/world.hpp"
#include "sim/engine/state/hash.hpp"

// What the blocks of a replay hold. docs/replay-format.md defines the bytes. Decoding throws InputError.

namespace retick {

inline constexpr std::int64_t default_keyframe_ticks = std::int64_t{10} * ticks_per_second;

struct RulesVersion {
    std::string system;
    int version = 0;

    friend bool operator==(const RulesVersion&, const RulesVersion&) = default;
};

struct ReplayHeader {
    /// The resolved scenario, without its inputs.
    Value scenario;
    /// A table of text that describes the program that recorded.
    Value build;
    std::vector<RulesVersion> rules;
    int hash_version = retick::hash_version;
    std::vector<FieldInfo> fields;
    std::int64_t first_tick = 0;
    /// Whether the first state is what the scenario's build steps make. Otherwise only the first keyframe gives it.
    bool built = true;
    /// A keyframe is written at the multiples of this; with 0, only at the first tick.
    std::int64_t keyframe_ticks = default_keyframe_ticks;
    /// How many asset blocks follow the header.
    std::size_t assets = 0;
    /// Of a saved game, which `play` goes on from: a table with `inputs` that are still to come, and the `view`.
    Value saved = {};
};

/// The name of the outside game that recorded it. Empty for a replay of the world.
std::string game_of(const ReplayHeader& header);

Bytes encode_header(const ReplayHeader& header);
ReplayHeader decode_header(Decoder& in);

/// All the inputs of one tick.
Bytes encode_inputs(std::span<const Input> inputs);
std::vector<Input> decode_inputs(Decoder& in);

/// What is kept of every tick's state.
struct TickDigest {
    StateSums sums;
    /// One for each field.
    std::vector<std::uint16_t> tags;

    static TickDigest of(const StateHash& hash);

    friend bool operator==(const TickDigest&, const TickDigest&) = default;
};

/// Only what differs from the tick before.
void encode_digest(Encoder& out, const TickDigest& before, const TickDigest& now);
/// Turns the digest of the tick before into this tick's.
void decode_digest(Decoder& in, TickDigest& digest);

struct Note {
    std::int64_t tick = 0;
    std::string text;
    /// May be empty.
    std::string author;
    /// A PNG of the screen, or empty.
    Bytes picture = {};

    friend bool operator==(const Note&, const Note&) = default;
};

Bytes encode_note(const Note& note);
Note decode_note(Decoder& in);

/// Where a whole state lies in the file, and all that is needed to read on from there.
struct Keyframe {
    struct Link {
        std::int64_t tick = 0;
        std::uint64_t offset = 0;
    };
    struct Pack {
        std::uint64_t offset = 0;
        /// The block that says which of its chunks are out of date; 0 when none is.
        std::uint64_t mask = 0;
    };

    std::int64_t tick = 0;
    TickDigest digest;
    Value camera;
    /// Earlier keyframes, the oldest first and ever closer together, ending with the one just before.
    std::vector<Link> earlier;
    std::vector<std::uint64_t> assets;
    /// For each field.
    std::vector<std::vector<Pack>> packs;
    /// Of its own block, which does not store it.
    std::uint64_t offset = 0;
};

Bytes encode_keyframe(const Keyframe& keyframe);
Keyframe decode_keyframe(Decoder& in, std::size_t fields, std::uint64_t offset);

/// Marks, eight to a byte.
Bytes encode_bits(const std::vector<bool>& bits);
std::vector<bool> decode_bits(ByteSpan bytes);

}  // namespace retick
