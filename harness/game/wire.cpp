#include "harness/game/wire.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <utility>

#include "harness/game/floats.hpp"
#include "harness/replay/state_codec.hpp"

namespace retick {
namespace {

constexpr std::size_t greeting_line_bytes_max = 128;
constexpr std::size_t socket_buffer_bytes = std::size_t{64} << 10;
/// With the least chunk of an array, this is a state of 16 GiB.
constexpr ChunkId game_chunks_max = 1U << 20;

Value value_of_line(const GameLine& place) {
    return Value::list({place.file, place.line});
}

GameLine line_from(const Value& pair) {
    if (pair.items().size() != 2) pair.refuse("a place in the source is malformed");
    return {pair.items()[0].text(), pair.items()[1].integer()};
}

Value value_of_verb(const GameVerb& verb) {
    Value keys = Value::list();
    for (const GameKey& key : verb.keys) {
        keys.append(Value::table({{"name", key.column.name},
                                  {"offset", key.column.offset},
                                  {"bytes", key.column.bytes},
                                  {"signed", key.column.is_signed},
                                  {"float", key.column.is_float},
                                  {"count", key.count},
                                  {"low", FloatBits::of(key.low).to_value()},
                                  {"high", FloatBits::of(key.high).to_value()}}));
    }
    return Value::table({{"name", verb.name}, {"bytes", verb.bytes}, {"keys", keys}});
}

std::uint32_t size_within_input(const Value& value, std::size_t max = GameVerb::bytes_max) {
    if (value.integer() < 0 || std::cmp_greater(value.integer(), max)) value.refuse("an input's size is out of range");
    return static_cast<std::uint32_t>(value.integer());
}

GameVerb verb_from(const Value& table) {
    GameVerb verb{checked_game_name(table["name"].text(), "an input"), size_within_input(table["bytes"])};
    for (const Value& key : table["keys"].items()) {
        verb.add({.column = {.name = key["name"].text(),
                             .bytes = static_cast<std::uint8_t>(size_within_input(key["bytes"], 8)),
                             .is_signed = key["signed"].flag(),
                             .offset = size_within_input(key["offset"]),
                             .is_float = key["float"].flag()},
                  .count = size_within_input(key["count"]),
                  .low = FloatBits::of(key["low"]).to_double(),
                  .high = FloatBits::of(key["high"]).to_double()});
    }
    return verb;
}

}  // namespace

GameSocket::GameSocket(int descriptor, double patience_s) : descriptor_(descriptor), buffer_(socket_buffer_bytes) {
    if (patience_s <= 0) return;
    constexpr std::int64_t micro = 1'000'000;
    const auto total = std::max<std::int64_t>(static_cast<std::int64_t>(patience_s * micro), 1);
    const timeval limit{total / micro, total % micro};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
        setsockopt(descriptor, SOL_SOCKET, option, &limit, sizeof limit);
}

bool GameSocket::write(ByteSpan bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count >= 0) {
            bytes = bytes.subspan(count);
        } else if (errno != EINTR) {
            timed_out_ = errno == EAGAIN;
            return false;
        }
    }
    return true;
}

bool GameSocket::read_more() {
    ssize_t count = 0;
    do {
        count = recv(descriptor_, buffer_.data(), buffer_.size(), 0);
    } while (count < 0 && errno == EINTR);
    if (count > 0) unread_.insert(unread_.end(), buffer_.begin(), buffer_.begin() + count);
    timed_out_ = timed_out_ || (count < 0 && errno == EAGAIN);
    return count > 0;
}

bool GameSocket::send_line(std::string_view line) {
    const std::string whole = std::string(line) + '\n';
    return write(std::as_bytes(std::span(whole)));
}

bool GameSocket::send(ByteSpan message) {
    Encoder out;
    out.fixed(std::uint64_t{message.size()});
    out.raw(message);
    return write(out.bytes());
}

std::optional<std::string> GameSocket::receive_line() {
    const auto length = [&] {
        return static_cast<std::size_t>(std::ranges::find(unread_, std::byte{'\n'}) - unread_.begin());
    };
    while (length() == unread_.size() && length() < greeting_line_bytes_max) {
        if (!read_more()) return std::nullopt;
    }
    std::string line(reinterpret_cast<const char*>(unread_.data()), std::min(length(), greeting_line_bytes_max));
    unread_.erase(unread_.begin(), unread_.begin() + std::min(std::ssize(line) + 1, std::ssize(unread_)));
    return line;
}

std::optional<Bytes> GameSocket::receive() {
    constexpr std::size_t head = sizeof(std::uint64_t);
    const auto size = [&] { return Decoder(unread_).fixed<std::uint64_t>(); };
    while (unread_.size() < head || unread_.size() - head < size()) {
        if (!read_more()) return std::nullopt;
    }
    const auto end = unread_.begin() + static_cast<std::ptrdiff_t>(head + size());
    Bytes message(unread_.begin() + head, end);
    unread_.erase(unread_.begin(), end);
    return message;
}

Value GameDescription::to_value() const {
    Value inputs = Value::list();
    for (const GameVerb& verb : verbs) inputs.append(value_of_verb(verb));
    return Value::table({{"name", name},
                         {"rules_version", rules_version},
                         {"build", build},
                         {"floats", floats},
                         {"fields", fields_as_value(fields)},
                         {"inputs", inputs},
                         {"probes", Value::list({probes.begin(), probes.end()})},
                         {"settings", settings},
                         {"cannot_restore", cannot_restore},
                         {"draws", draws},
                         {"opened", value_of_line(opened)},
                         {"began", value_of_line(began)}});
}

GameDescription GameDescription::from_value(const Value& table) {
    GameDescription game{.name = checked_game_name(table["name"].text(), "a game"),
                         .rules_version = table["rules_version"].int32(),
                         .build = table["build"].text(),
                         .floats = table["floats"].text(),
                         .fields = fields_from_value(table["fields"]),
                         .cannot_restore = table["cannot_restore"].text(),
                         .draws = table["draws"].flag(),
                         .opened = line_from(table["opened"]),
                         .began = line_from(table["began"])};
    for (const FieldInfo& field : game.fields) {
        if (field.layout.kind() != FieldKind::array && field.layout.kind() != FieldKind::global)
            throw InputError(fmt::format("{} is neither a struct nor an array", field.name));
    }
    for (const Value& verb : table["inputs"].items()) game.verbs.push_back(verb_from(verb));
    for (const Value& probe : table["probes"].items()) game.probes.push_back(probe.text());
    for (const std::string& key : table["settings"].keys()) game.settings.set(key, table["settings"][key]);
    return game;
}

ReplayHeader GameDescription::replay_header(std::int64_t first_tick, bool built) const {
    return {.build = Value::table({{"description", build}, {"floats", floats}}),
            .rules = {{name, rules_version}},
            .fields = fields,
            .first_tick = first_tick,
            .built = built};
}

std::string recorded_float_mode(const ReplayHeader& header) {
    return header.build.type() == Value::Type::table && header.build.has("floats") ? header.build["floats"].text() : "";
}

void encode_game_digest(Encoder& out, const GameDigest& digest) {
    out.fixed(digest.digest.sums.hash);
    out.fixed(digest.digest.sums.placed);
    for (const std::uint16_t tag : digest.digest.tags) out.fixed(tag);
    out.text(digest.floats);
    out.varint(digest.hashing_ns);
}

GameDigest decode_game_digest(Decoder& in, std::size_t fields) {
    GameDigest digest{{{in.fixed<std::uint64_t>(), in.fixed<std::uint64_t>()}, std::vector<std::uint16_t>(fields)}};
    for (std::uint16_t& tag : digest.digest.tags) tag = in.fixed<std::uint16_t>();
    digest.floats = in.text();
    digest.hashing_ns = in.varint(std::numeric_limits<std::int64_t>::max());
    return digest;
}

void encode_changes(Encoder& out, const State& state, std::vector<Cursor>& cursors) {
    cursors.resize(state.size());
    for (std::size_t field = 0; field < state.size(); ++field) {
        const std::vector<ChunkId> chunks = state[field].changed_since(cursors[field]);
        out.varint(chunks.size());
        for (const ChunkId chunk : chunks) {
            out.varint(chunk);
            out.sized(state[field].bytes(chunk));
        }
    }
}

void decode_changes(Decoder& in, State& state) {
    for (std::size_t field = 0; field < state.size(); ++field) {
        for (std::size_t left = in.count(0); left > 0; --left) {
            const auto chunk = static_cast<ChunkId>(in.varint(game_chunks_max));
            state[field].store(chunk, in.sized());
        }
    }
}

void encode_game_mark(Encoder& out, const GameMark& mark) {
    out.value(Value::table({{"name", mark.name}, {"place", value_of_line(mark.place)}, {"floats", mark.floats}}));
}

GameMark decode_game_mark(Decoder& in) {
    const Value table = in.value();
    return {table["name"].text(), line_from(table["place"]), table["floats"].text()};
}

}  // namespace retick
