#include "harness/replay/records.hpp"

#include <fmt/core.h>

#include "harness/replay/state_codec.hpp"

namespace retick {
namespace {

/// Centuries of play, and far from any overflow.
constexpr std::int64_t tick_max = std::int64_t{1} << 40;

std::int64_t counting_number(const Value& value) {
    if (value.integer() < 0 || value.integer() > tick_max) value.refuse(value.to_string() + " is out of range");
    return value.integer();
}

std::int64_t decode_tick(Decoder& in) {
    return static_cast<std::int64_t>(in.varint(tick_max));
}

std::uint32_t decode_32_bits(Decoder& in) {
    return static_cast<std::uint32_t>(in.varint(~std::uint32_t{0}));
}

std::vector<Keyframe::Link> decode_links(Decoder& in, const Keyframe& from) {
    std::vector<Keyframe::Link> links(in.count(sizeof(Keyframe::Link)));
    for (Keyframe::Link& link : links) {
        link = {decode_tick(in), in.varint()};
        // So that following links always comes to an end.
        if (link.tick >= from.tick || link.offset >= from.offset) throw InputError("a keyframe links to a later one");
    }
    return links;
}

}  // namespace

std::string game_of(const ReplayHeader& header) {
    const bool is_named = header.scenario.type() == Value::Type::table && header.scenario.has("game");
    return is_named ? header.scenario["game"].text() : "";
}

Bytes encode_header(const ReplayHeader& header) {
    Value systems = Value::list();
    for (const RulesVersion& rules : header.rules) {
        systems.append(Value::table({{"name", rules.system}, {"rules_version", rules.version}}));
    }
    Value table = Value::table({{"scenario", header.scenario},
                                {"build", header.build},
                                {"systems", systems},
                                {"hash_version", header.hash_version},
                                {"fields", fields_as_value(header.fields)},
                                {"first_tick", header.first_tick},
                                {"built", header.built},
                                {"keyframe_ticks", header.keyframe_ticks},
                                {"assets", header.assets}});
    if (!header.saved.is_none()) table.set("saved", header.saved);
    Encoder out;
    out.value(table);
    return out.take();
}

ReplayHeader decode_header(Decoder& in) {
    Value table = in.value();
    ReplayHeader header{.scenario = table.take("scenario"),
                        .build = table.take("build"),
                        .hash_version = table["hash_version"].int32(),
                        .fields = fields_from_value(table["fields"]),
                        .first_tick = counting_number(table["first_tick"]),
                        .built = table["built"].flag(),
                        .keyframe_ticks = counting_number(table["keyframe_ticks"]),
                        .assets = static_cast<std::size_t>(counting_number(table["assets"])),
                        .saved = table.take("saved")};
    for (const Value& system : table["systems"].items()) {
        header.rules.push_back({system["name"].text(), system["rules_version"].int32()});
    }
    if (header.built && header.first_tick != 0) throw InputError("a world is built at a tick other than 0");
    return header;
}

Bytes encode_inputs(std::span<const Input> inputs) {
    Encoder out;
    out.varint(inputs.front().tick);
    out.varint(inputs.size());
    for (const Input& input : inputs) {
        RETICK_ASSERT(input.tick == inputs.front().tick, "one block holds the inputs of one tick");
        out.varint(input.peer);
        out.varint(input.sequence);
        out.value(input.command);
    }
    return out.take();
}

std::vector<Input> decode_inputs(Decoder& in) {
    const std::int64_t tick = decode_tick(in);
    const std::size_t count = in.count(sizeof(Input));
    if (count > inputs_max)
        throw InputError(fmt::format("a tick has {} inputs, over the limit of {}", count, inputs_max));
    std::vector<Input> inputs(count);
    for (Input& input : inputs) {
        input = {tick, decode_32_bits(in), decode_32_bits(in), in.value()};
    }
    return inputs;
}

TickDigest TickDigest::of(const StateHash& hash) {
    TickDigest digest{hash.sums(), std::vector<std::uint16_t>(hash.state().size())};
    for (std::size_t field = 0; field < digest.tags.size(); ++field) digest.tags[field] = tag_of(hash.field_sum(field));
    return digest;
}

void encode_digest(Encoder& out, const TickDigest& before, const TickDigest& now) {
    if (now == before) return;
    out.fixed(now.sums.hash);
    out.fixed(now.sums.placed);
    // A bit for each field, eight fields to a byte with their tags behind it, up to the last field that changed.
    std::size_t end = now.tags.size();
    while (end > 0 && now.tags[end - 1] == before.tags[end - 1]) --end;
    for (std::size_t first = 0; first < end; first += 8) {
        const std::size_t group_end = std::min(first + 8, end);
        unsigned changed = 0;
        for (std::size_t field = first; field < group_end; ++field) {
            if (now.tags[field] != before.tags[field]) changed |= 1U << (field - first);
        }
        out.fixed(static_cast<std::uint8_t>(changed));
        for (std::size_t field = first; field < group_end; ++field) {
            if (now.tags[field] != before.tags[field]) out.fixed(now.tags[field]);
        }
    }
}

void decode_digest(Decoder& in, TickDigest& digest) {
    if (in.at_end()) return;
    digest.sums = {in.fixed<std::uint64_t>(), in.fixed<std::uint64_t>()};
    for (std::size_t first = 0; !in.at_end(); first += 8) {
        for (unsigned changed = in.fixed<std::uint8_t>(); changed != 0; changed &= changed - 1) {
            const std::size_t field = first + std::countr_zero(changed);
            if (field >= digest.tags.size()) throw InputError("a tick names a field that does not exist");
            digest.tags[field] = in.fixed<std::uint16_t>();
        }
    }
}

Bytes encode_note(const Note& note) {
    Encoder out;
    out.value(Value::table({{"tick", note.tick}, {"text", note.text}, {"author", note.author}}));
    out.raw(note.picture);
    return out.take();
}

Note decode_note(Decoder& in) {
    const Value table = in.value();
    const ByteSpan picture = in.rest();
    return {
        counting_number(table["tick"]), table["text"].text(), table["author"].text(), {picture.begin(), picture.end()}};
}

Bytes encode_keyframe(const Keyframe& keyframe) {
    Encoder out;
    out.varint(keyframe.tick);
    out.fixed(keyframe.digest.sums.hash);
    out.fixed(keyframe.digest.sums.placed);
    for (const std::uint16_t tag : keyframe.digest.tags) out.fixed(tag);
    out.value(keyframe.camera);
    out.varint(keyframe.earlier.size());
    for (const Keyframe::Link& link : keyframe.earlier) {
        out.varint(link.tick);
        out.varint(link.offset);
    }
    out.varint(keyframe.assets.size());
    for (const std::uint64_t offset : keyframe.assets) out.varint(offset);
    for (const std::vector<Keyframe::Pack>& packs : keyframe.packs) {
        out.varint(packs.size());
        std::uint64_t last = 0;
        for (const Keyframe::Pack& pack : packs) {
            out.varint(pack.offset - std::exchange(last, pack.offset));
            out.varint(pack.mask);
        }
    }
    return out.take();
}

Keyframe decode_keyframe(Decoder& in, std::size_t fields, std::uint64_t offset) {
    Keyframe keyframe{.tick = decode_tick(in), .offset = offset};
    keyframe.digest = {{in.fixed<std::uint64_t>(), in.fixed<std::uint64_t>()}, std::vector<std::uint16_t>(fields)};
    for (std::uint16_t& tag : keyframe.digest.tags) tag = in.fixed<std::uint16_t>();
    keyframe.camera = in.value();
    keyframe.earlier = decode_links(in, keyframe);
    keyframe.assets.resize(in.count(sizeof(std::uint64_t)));
    for (std::uint64_t& asset : keyframe.assets) asset = in.varint(offset);
    keyframe.packs.resize(fields);
    for (std::vector<Keyframe::Pack>& packs : keyframe.packs) {
        packs.resize(in.count(sizeof(Keyframe::Pack)));
        std::uint64_t last = 0;
        for (Keyframe::Pack& pack : packs) {
            pack = {last + in.varint(offset - last), in.varint(offset)};
            if (std::exchange(last, pack.offset) == pack.offset) throw InputError("a keyframe names a pack twice");
        }
    }
    return keyframe;
}

Bytes encode_bits(const std::vector<bool>& bits) {
    Bytes bytes(divide_up<std::size_t>(bits.size(), 8));
    for (std::size_t index = 0; index < bits.size(); ++index) {
        if (bits[index]) bytes[index / 8] |= std::byte{1} << index % 8;
    }
    return bytes;
}

std::vector<bool> decode_bits(ByteSpan bytes) {
    std::vector<bool> bits(bytes.size() * 8);
    for (std::size_t index = 0; index < bits.size(); ++index) {
        bits[index] = (bytes[index / 8] & std::byte{1} << index % 8) != std::byte{0};
    }
    return bits;
}

}  // namespace retick
