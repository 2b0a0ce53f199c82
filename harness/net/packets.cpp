#include "harness/net/packets.hpp"

#include <algorithm>
#include <limits>

#include "harness/replay/state_codec.hpp"

namespace retick::packet {
namespace {

constexpr std::uint64_t guest_memory_max = std::uint64_t{32} << 20;
constexpr std::size_t text_bytes_max = 1000;
/// So that a sum over all peers cannot overflow.
constexpr std::uint64_t inputs_given_max = std::uint64_t{1} << 32;

void write(Encoder& out, std::uint32_t number) {
    out.varint(number);
}

void write(Encoder& out, std::uint64_t hash) {
    out.fixed(hash);
}

void write(Encoder& out, const std::string& text) {
    out.text(text);
}

void write(Encoder& out, const Input& input) {
    out.varint(input.tick);
    out.varint(input.peer);
    out.varint(input.sequence);
    out.value(input.command);
}

void write(Encoder& out, const Drop& drop) {
    out.varint(drop.peer);
    out.varint(drop.tick);
    out.text(drop.reason);
}

void write(Encoder& out, const Account& account) {
    out.varint(account.peer);
    out.varint(account.given);
    out.varint(account.applied);
}

template <class Item>
void write(Encoder& out, const std::vector<Item>& items) {
    out.varint(items.size());
    for (const Item& item : items) write(out, item);
}

void write(Encoder& out, const Hello& hello) {
    out.value(hello.rules);
    out.varint(hello.given);
}

void write(Encoder& out, const Progress& progress) {
    out.varint(progress.promised);
    out.varint(progress.leaving ? 1 : 0);
    write(out, progress.hashes);
    write(out, progress.inputs);
    out.varint(progress.given);
}

void write(Encoder& out, const Sums& sums) {
    write(out, sums.fields);
}

void write(Encoder& out, const Refusal& refusal) {
    out.varint(refusal.is_bad_input ? 1 : 0);
    out.text(refusal.reason);
}

void write(Encoder& out, const Welcome& welcome) {
    out.varint(welcome.peer);
    out.value(welcome.document);
    out.varint(welcome.assets.size());
    for (const auto& asset : welcome.assets) out.sized(*asset.second);
    out.varint(welcome.start ? 1 : 0);
    if (!welcome.start) return;
    out.varint(welcome.start->tick);
    out.sized(encode_state(*welcome.start->state));
}

void write(Encoder& out, const Ticks& ticks) {
    out.varint(ticks.sealed);
    out.varint(ticks.agreed);
    write(out, ticks.inputs);
}

void write(Encoder& out, const Roster& roster) {
    out.varint(roster.peer);
    out.varint(roster.tick);
    out.varint(roster.peers);
    out.text(roster.news);
}

void write(Encoder& out, const Halt& halt) {
    out.varint(halt.tick);
}

void write(Encoder& out, const Verdict& verdict) {
    write(out, verdict.fields);
    write(out, verdict.peers);
}

void write(Encoder& out, const Tally& tally) {
    write(out, tally.dropped);
    write(out, tally.accounts);
}

void write(Encoder& /*out*/, const Pulse& /*pulse*/) {}

/// A packet's kind is its place in its variant.
template <class Packet>
Bytes with_kind(const Packet& packet) {
    Encoder out;
    out.varint(packet.index());
    std::visit([&](const auto& content) { write(out, content); }, packet);
    return out.take();
}

std::int64_t read_tick(Decoder& in) {
    return static_cast<std::int64_t>(in.varint(ticks_max));
}

std::uint32_t read_number(Decoder& in) {
    return static_cast<std::uint32_t>(in.varint(std::numeric_limits<std::uint32_t>::max()));
}

bool read_flag(Decoder& in) {
    return in.varint(1) == 1;
}

std::string read_text(Decoder& in) {
    return printable(in.text());
}

std::uint64_t read_hash(Decoder& in) {
    return in.fixed<std::uint64_t>();
}

Input read_input(Decoder& in) {
    return {read_tick(in), read_number(in), read_number(in), in.value()};
}

std::int64_t read_count(Decoder& in) {
    return static_cast<std::int64_t>(in.varint(inputs_given_max));
}

Drop read_drop(Decoder& in) {
    return {read_number(in), read_tick(in), read_text(in)};
}

Account read_account(Decoder& in) {
    return {read_number(in), read_count(in), read_count(in)};
}

template <class Item>
std::vector<Item> read_list(Decoder& in, Item (*read)(Decoder&)) {
    std::vector<Item> items(in.count(sizeof(Item)));
    for (Item& item : items) item = read(in);
    return items;
}

Welcome read_welcome(Decoder& in, Allowance allowance) {
    Welcome welcome{read_number(in), in.value()};
    for (std::size_t left = in.count(sizeof(Bytes)); left > 0; --left) {
        const ByteSpan bytes = in.sized();
        const auto content = std::make_shared<const Bytes>(bytes.begin(), bytes.end());
        welcome.assets.emplace(asset_name(*content), content);
    }
    if (read_flag(in)) {
        welcome.start = Start{read_tick(in), std::make_shared<const State>(decode_state(in.sized(), allowance))};
    }
    return welcome;
}

FromGuest read_from_guest(Decoder& in) {
    switch (in.varint()) {
        case 0: return Hello{in.value(), read_count(in)};
        case 1:
            return Progress{read_tick(in), read_flag(in), read_list(in, read_hash), read_list(in, read_input),
                            read_count(in)};
        case 2: return Sums{read_list(in, read_hash)};
        default: throw InputError("its kind is unknown");
    }
}

FromHost read_from_host(Decoder& in, Allowance allowance) {
    switch (in.varint()) {
        case 0: return Refusal{read_flag(in), read_text(in)};
        case 1: return read_welcome(in, allowance);
        case 2: return Ticks{read_tick(in), read_tick(in), read_list(in, read_input)};
        case 3: return Roster{read_number(in), read_tick(in), read_number(in), read_text(in)};
        case 4: return Halt{read_tick(in)};
        case 5: return Verdict{read_list(in, read_text), read_list(in, read_number)};
        case 6: return Tally{read_list(in, read_drop), read_list(in, read_account)};
        case 7: return Pulse{};
        default: throw InputError("its kind is unknown");
    }
}

void require_end(const Decoder& in) {
    if (!in.at_end()) throw InputError("it goes on past its end");
}

}  // namespace

Bytes encode(const FromGuest& packet) {
    return with_kind(packet);
}

Bytes encode(const FromHost& packet) {
    return with_kind(packet);
}

FromGuest decode_from_guest(ByteSpan bytes) {
    Decoder in(bytes, Allowance(guest_memory_max));
    FromGuest packet = read_from_guest(in);
    require_end(in);
    return packet;
}

FromHost decode_from_host(ByteSpan bytes, Allowance allowance) {
    Decoder in(bytes, allowance);
    FromHost packet = read_from_host(in, allowance);
    require_end(in);
    return packet;
}

std::size_t encoded_bytes(const Value& command) {
    Encoder out;
    out.value(command);
    return out.bytes().size();
}

std::string printable(std::string_view text) {
    std::string shown(text.substr(0, text_bytes_max));
    std::ranges::replace_if(
        shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return shown;
}

}  // namespace retick::packet
