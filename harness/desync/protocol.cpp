#include "harness/desync/protocol.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "harness/replay/state_codec.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// No text begins so, which tells stray output from a message.
constexpr std::string_view marker = "\xb1\x5e";
constexpr std::size_t frame_header_bytes = marker.size() + sizeof(std::uint32_t);
constexpr std::size_t greeting_bytes_max = 64;
constexpr std::uint64_t index_max = std::numeric_limits<std::int32_t>::max();

enum class MessageKind : std::uint8_t {
    open = 'O',
    run = 'R',
    boxes = 'B',
    chunks = 'C',
    values = 'V',
    document = 'D',
    states = 'S',
    writes = 'W',
    line = 'L',
    marks = 'M',
    mark_state = 'K',
};

std::string_view name_of(Role role) {
    return role == Role::driver ? "retick-bisect-driver " : "retick-bisect-peer ";
}

/// Whether one begins with the other.
bool agree_so_far(std::string_view a, std::string_view b) {
    return a.starts_with(b) || b.starts_with(a);
}

/// The first line of what another program wrote, made safe for a terminal.
std::string quoted_line(std::string_view output) {
    std::string line(output.substr(0, std::min(output.find('\n'), greeting_bytes_max)));
    std::ranges::replace_if(
        line, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return toml_string(line);
}

Encoder begin(MessageKind kind) {
    Encoder out;
    out.fixed(static_cast<std::uint8_t>(kind));
    return out;
}

Encoder begin_reply(ExitCode status = ExitCode::success) {
    Encoder out;
    out.fixed(static_cast<std::uint8_t>(status));
    return out;
}

void encode_hashes(Encoder& out, std::span<const std::uint64_t> hashes) {
    out.varint(hashes.size());
    for (const std::uint64_t hash : hashes) out.fixed(hash);
}

template <class Read>
auto decode_list(Decoder& in, Read read) {
    std::vector<decltype(read())> items;
    for (std::size_t left = in.count(sizeof items[0]); left > 0; --left) items.push_back(read());
    return items;
}

std::vector<std::uint64_t> decode_hashes(Decoder& in) {
    return decode_list(in, [&] { return in.fixed<std::uint64_t>(); });
}

std::uint32_t decode_index(Decoder& in) {
    return static_cast<std::uint32_t>(in.varint(index_max));
}

void encode_turn(Encoder& out, std::optional<std::size_t> turn) {
    out.varint(turn ? *turn + 1 : 0);
}

std::optional<std::size_t> decode_turn(Decoder& in) {
    const std::size_t turns = decode_index(in);
    return turns != 0 ? std::optional(turns - 1) : std::nullopt;
}

Bytes encode(const OpenRequest& request) {
    Encoder out = begin(MessageKind::open);
    out.value(request.brief.document);
    out.varint(request.brief.assets.size());
    for (const auto& [name, content] : request.brief.assets) out.sized(*content);
    out.varint(request.systems.size());
    for (const std::string& system : request.systems) out.text(system);
    out.text(request.mode);
    out.varint(request.brief.start ? request.brief.start->tick + 1 : 0);
    if (request.brief.start) out.sized(encode_state(*request.brief.start->state));
    out.varint(request.watched.size());
    for (const CellAddress& cell : request.watched) {
        out.text(cell.field);
        for (const std::uint32_t number : {cell.record.chunk, cell.record.record, cell.column}) out.varint(number);
    }
    return out.take();
}

Bytes encode(const RunRequest& request) {
    Encoder out = begin(MessageKind::run);
    encode_hashes(out, request.hashes);
    return out.take();
}

Bytes encode(const BoxesRequest& request) {
    Encoder out = begin(MessageKind::boxes);
    out.varint(request.field);
    return out.take();
}

Bytes encode(const ChunksRequest& request) {
    Encoder out = begin(MessageKind::chunks);
    out.varint(request.field);
    out.varint(request.boxes.size());
    for (const std::uint32_t box : request.boxes) out.varint(box);
    return out.take();
}

Bytes encode(const ValuesRequest& request) {
    Encoder out = begin(MessageKind::values);
    out.varint(request.field);
    out.varint(request.chunk);
    return out.take();
}

Bytes encode(const DocumentRequest& /*request*/) {
    return begin(MessageKind::document).take();
}

Bytes encode(const StatesRequest& request) {
    Encoder out = begin(MessageKind::states);
    encode_turn(out, request.turn);
    return out.take();
}

Bytes encode(const WritesRequest& request) {
    Encoder out = begin(MessageKind::writes);
    encode_turn(out, request.turn);
    return out.take();
}

Bytes encode(const LineRequest& request) {
    Encoder out = begin(MessageKind::line);
    out.varint(request.write);
    return out.take();
}

Bytes encode(const MarksRequest& /*request*/) {
    return begin(MessageKind::marks).take();
}

Bytes encode(const MarkStateRequest& request) {
    Encoder out = begin(MessageKind::mark_state);
    out.varint(request.mark);
    return out.take();
}

OpenRequest decode_open(Decoder& in, Allowance allowance) {
    OpenRequest request{.brief = {.document = in.value()}};
    for (Bytes& content : decode_list(in, [&] { return decode_values(in); })) {
        const std::string name = asset_name(content);
        request.brief.assets.emplace(name, std::make_shared<const Bytes>(std::move(content)));
    }
    request.systems = decode_list(in, [&] { return in.text(); });
    request.mode = in.text();
    if (const auto after_start = static_cast<std::int64_t>(in.varint(ticks_max + 1)); after_start != 0) {
        request.brief.start = {after_start - 1, std::make_shared<const State>(decode_state(in.sized(), allowance))};
    }
    if (in.at_end()) return request;
    request.watched = decode_list(in, [&] {
        return CellAddress{in.text(), {decode_index(in), decode_index(in)}, decode_index(in)};
    });
    return request;
}

}  // namespace

std::string greeting(Role role) {
    return fmt::format("{}{}\n", name_of(role), protocol_version);
}

Bytes framed(ByteSpan message) {
    if (!std::in_range<std::uint32_t>(message.size())) throw EnvironmentError("this world is too large to send");
    Encoder out;
    out.raw(std::as_bytes(std::span(marker)));
    out.fixed(static_cast<std::uint32_t>(message.size()));
    out.raw(message);
    return out.take();
}

void Inbox::take_greeting() {
    const std::string expected = greeting(sender_);
    if (unread_.starts_with(expected)) {
        unread_.erase(0, expected.size());
        greeted_ = true;
        return;
    }
    const std::string_view name = name_of(sender_);
    if (!agree_so_far(unread_, name)) throw InputError(fmt::format("it began with {}", quoted_line(unread_)));
    if (unread_.find('\n') == std::string::npos && unread_.size() < greeting_bytes_max) return;
    throw InputError(fmt::format("it has version {} of the protocol, and this build has version {}",
                                 quoted_line(unread_.substr(name.size())), protocol_version));
}

std::optional<Bytes> Inbox::take() {
    if (!greeted_) take_greeting();
    if (!greeted_) return std::nullopt;
    if (!agree_so_far(unread_, marker)) {
        throw InputError(fmt::format("it wrote {} in place of a message", quoted_line(unread_)));
    }
    if (unread_.size() < frame_header_bytes) return std::nullopt;
    Decoder in(std::as_bytes(std::span(unread_)).subspan(marker.size()));
    const std::size_t size = in.fixed<std::uint32_t>();
    if (unread_.size() < frame_header_bytes + size) return std::nullopt;
    const ByteSpan content = in.raw(size);
    Bytes message(content.begin(), content.end());
    unread_.erase(0, frame_header_bytes + size);
    return message;
}

Bytes encode_request(const Request& request) {
    return std::visit([](const auto& each) { return encode(each); }, request);
}

Request decode_request(ByteSpan message, Allowance allowance) {
    Decoder in(message, allowance);
    switch (static_cast<MessageKind>(in.fixed<std::uint8_t>())) {
        case MessageKind::open: return decode_open(in, allowance);
        case MessageKind::run: return RunRequest{decode_hashes(in)};
        case MessageKind::boxes: return BoxesRequest{decode_index(in)};
        case MessageKind::chunks:
            return ChunksRequest{decode_index(in), decode_list(in, [&] { return decode_index(in); })};
        case MessageKind::values: return ValuesRequest{decode_index(in), decode_index(in)};
        case MessageKind::document: return DocumentRequest();
        case MessageKind::states: return StatesRequest{decode_turn(in)};
        case MessageKind::writes: return WritesRequest{decode_turn(in)};
        case MessageKind::line: return LineRequest{decode_index(in)};
        case MessageKind::marks: return MarksRequest();
        case MessageKind::mark_state: return MarkStateRequest{decode_index(in)};
    }
    throw InputError("this build does not know that request");
}

bool Introduction::answers(const Request& request) const {
    return requests.find(static_cast<char>(encode_request(request).front())) != std::string::npos;
}

Bytes encode_reply(const Introduction& introduction) {
    Encoder out = begin_reply();
    out.text(introduction.build);
    out.varint(introduction.hash_version);
    out.varint(introduction.rules.size());
    for (const RulesVersion& rules : introduction.rules) {
        out.text(rules.system);
        out.varint(rules.version);
    }
    out.value(fields_as_value(introduction.fields));
    out.text(introduction.requests);
    return out.take();
}

Bytes encode_reply(const RunReply& reply) {
    Encoder out = begin_reply();
    out.varint(reply.agreed);
    out.varint(reply.parted ? 1 : 0);
    encode_turn(out, reply.turn);
    encode_hashes(out, reply.field_sums);
    return out.take();
}

Bytes encode_reply(const Nodes& nodes) {
    Encoder out = begin_reply();
    out.varint(nodes.size());
    for (const StateHash::Node& node : nodes) {
        out.varint(node.index);
        out.fixed(node.sum);
    }
    return out.take();
}

Bytes encode_reply(ByteSpan values) {
    Encoder out = begin_reply();
    out.sized(values);
    return out.take();
}

Bytes encode_reply(const Value& document) {
    Encoder out = begin_reply();
    out.value(document);
    return out.take();
}

Bytes encode_reply(const TickStates& states) {
    Encoder out = begin_reply();
    for (const auto& frozen : {states.during, states.after, states.before}) {
        if (frozen) out.sized(encode_state(frozen->state()));
    }
    return out.take();
}

Bytes encode_reply(const std::vector<CellWrite>& writes) {
    Encoder out = begin_reply();
    out.varint(writes.size());
    for (const CellWrite& write : writes) {
        out.varint(write.cell);
        out.varint(write.value ? 1 : 0);
        if (write.value) out.fixed(static_cast<std::uint64_t>(*write.value));
    }
    return out.take();
}

Bytes encode_reply(const SourceLine& line) {
    Encoder out = begin_reply();
    out.text(line.file);
    out.varint(line.line);
    return out.take();
}

Bytes encode_reply(const std::vector<Mark>& marks) {
    Encoder out = begin_reply();
    out.varint(marks.size());
    for (const Mark& mark : marks) {
        out.text(mark.name);
        out.text(mark.place.file);
        out.varint(std::max<std::int64_t>(mark.place.line, 0));
        out.text(mark.floats);
        out.fixed(mark.hash);
    }
    return out.take();
}

Bytes encode_refusal(const Problem& problem) {
    Encoder out = begin_reply(problem.exit_code);
    out.text(problem.message);
    if (problem.exit_code == ExitCode::failure) out.varint(problem.is_hang ? 1 : 0);
    return out.take();
}

std::optional<Problem> decode_refusal(Decoder& in) {
    const auto status = static_cast<ExitCode>(in.fixed<std::uint8_t>());
    if (status == ExitCode::success) return std::nullopt;
    if (status == ExitCode::failure) return Problem{status, in.text(), {}, in.varint(1) == 1};
    if (status != ExitCode::bad_input && status != ExitCode::environment) throw InputError("a status is unknown");
    return Problem{status, in.text()};
}

Introduction decode_introduction(Decoder& in) {
    const auto version = [&] { return static_cast<int>(decode_index(in)); };
    return {in.text(), version(),
            decode_list(in,
                        [&] {
                            return RulesVersion{in.text(), version()};
                        }),
            fields_from_value(in.value()), in.at_end() ? std::string() : in.text()};
}

RunReply decode_run_reply(Decoder& in) {
    RunReply reply{.agreed = decode_index(in), .parted = in.varint(1) == 1};
    reply.turn = decode_turn(in);
    reply.field_sums = decode_hashes(in);
    return reply;
}

Nodes decode_nodes(Decoder& in) {
    Nodes nodes = decode_list(in, [&] { return StateHash::Node{decode_index(in), in.fixed<std::uint64_t>()}; });
    if (!std::ranges::is_sorted(nodes, {}, &StateHash::Node::index)) throw InputError("nodes are out of order");
    return nodes;
}

Bytes decode_values(Decoder& in) {
    const ByteSpan values = in.sized();
    return {values.begin(), values.end()};
}

std::vector<CellWrite> decode_writes(Decoder& in) {
    return decode_list(in, [&] {
        CellWrite write{decode_index(in)};
        if (in.varint(1) == 1) write.value = static_cast<std::int64_t>(in.fixed<std::uint64_t>());
        return write;
    });
}

SourceLine decode_line(Decoder& in) {
    return {in.text(), decode_index(in)};
}

std::vector<Mark> decode_marks(Decoder& in) {
    return decode_list(in, [&] { return Mark{in.text(), decode_line(in), in.text(), in.fixed<std::uint64_t>()}; });
}

TickStates decode_states(Decoder& in) {
    const auto next = [&] { return std::make_shared<const FrozenState>(decode_state(in.sized())); };
    TickStates states{.during = next(), .after = next()};
    if (!in.at_end()) states.before = next();
    return states;
}

}  // namespace retick
