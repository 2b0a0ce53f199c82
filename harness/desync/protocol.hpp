#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "harness/desync/brief.hpp"
#include "harness/replay/records.hpp"
#include "harness/run/exit_code.hpp"
#include "harness/subject/subject.hpp"

// What two reticks say to each other to find where they part. docs/bisect-protocol.md defines the bytes.
// Whatever the bytes are, decoding returns or throws InputError.

namespace retick {

inline constexpr int protocol_version = 1;

/// The driver asks and the peer answers.
enum class Role : std::uint8_t { driver, peer };

/// The line that each side writes first.
std::string greeting(Role role);
/// A message as it goes on the stream.
Bytes framed(ByteSpan message);

/// Cuts a stream into its greeting and its messages.
class Inbox {
public:
    explicit Inbox(Role sender) : sender_(sender) {}

    void add(ByteSpan bytes) { unread_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size()); }
    /// Nothing until a whole message has come. Throws InputError as soon as the stream cannot be this protocol.
    std::optional<Bytes> take();
    bool greeted() const { return greeted_; }

private:
    void take_greeting();

    Role sender_;
    bool greeted_ = false;
    std::string unread_;
};

/// Just after a system's turn, or without one the end of the tick.
struct Moment {
    std::int64_t tick = 0;
    std::optional<std::size_t> turn;
};

/// All that the peer needs to run a scenario.
struct OpenRequest {
    Brief brief;
    /// In the order in which the driver runs them.
    std::vector<std::string> systems;
    /// The name of a Mode, or empty.
    std::string mode;
    /// For a WritesRequest. With any, the peer runs on one thread.
    std::vector<CellAddress> watched;
};

/// The driver's hash after each turn of the peer's next ticks.
struct RunRequest {
    std::vector<std::uint64_t> hashes;
};

// One step each of the descent, once the two have parted. `field` counts the peer's fields.
struct BoxesRequest {
    std::size_t field = 0;
};
struct ChunksRequest {
    std::size_t field = 0;
    std::vector<std::uint32_t> boxes;
};
struct ValuesRequest {
    std::size_t field = 0;
    ChunkId chunk = 0;
};

/// For the scenario as the peer runs it, with its own defaults and data filled in.
struct DocumentRequest {};

/// Runs the next tick, for its TickStates.
struct StatesRequest {
    std::optional<std::size_t> turn;
};

/// Runs the next tick, for the writes to the watched cells in one turn, or without one in all.
struct WritesRequest {
    std::optional<std::size_t> turn;
};

/// For the SourceLine of one of those writes.
struct LineRequest {
    std::size_t write = 0;
};

/// Runs the next tick, for its Marks.
struct MarksRequest {};
/// For the state at one of those.
struct MarkStateRequest {
    std::size_t mark = 0;
};

using Request = std::variant<OpenRequest, RunRequest, BoxesRequest, ChunksRequest, ValuesRequest, DocumentRequest,
                             StatesRequest, WritesRequest, LineRequest, MarksRequest, MarkStateRequest>;

Bytes encode_request(const Request& request);
Request decode_request(ByteSpan message, Allowance allowance = {});

/// Answers an OpenRequest.
struct Introduction {
    std::string build;
    int hash_version = retick::hash_version;
    std::vector<RulesVersion> rules;
    std::vector<FieldInfo> fields;
    /// The first byte of each optional request that it answers.
    std::string requests;

    bool answers(const Request& request) const;
};

/// The states of one tick that show a desync.
struct TickStates {
    /// Null for a run's first tick.
    std::shared_ptr<const FrozenState> before;
    /// After the turn in question.
    std::shared_ptr<const FrozenState> during;
    std::shared_ptr<const FrozenState> after;
};

/// Answers a RunRequest.
struct RunReply {
    /// How many of the ticks ended with the driver's hash. It may stop early, so as not to seem hung.
    std::int64_t agreed = 0;
    /// Whether the next one did not.
    bool parted = false;
    /// The turn from which that tick differs, if the two sides have it in common.
    std::optional<std::size_t> turn;
    /// After that turn, for each field.
    std::vector<std::uint64_t> field_sums;
};

using Nodes = std::vector<StateHash::Node>;

Bytes encode_reply(const Introduction& introduction);
Bytes encode_reply(const RunReply& reply);
Bytes encode_reply(const Nodes& nodes);
Bytes encode_reply(ByteSpan values);
Bytes encode_reply(const Value& document);
Bytes encode_reply(const TickStates& states);
Bytes encode_reply(const std::vector<CellWrite>& writes);
Bytes encode_reply(const SourceLine& line);
Bytes encode_reply(const std::vector<Mark>& marks);
Bytes encode_refusal(const Problem& problem);

/// Reads the start of any reply: nothing when an answer follows.
std::optional<Problem> decode_refusal(Decoder& in);
Introduction decode_introduction(Decoder& in);
RunReply decode_run_reply(Decoder& in);
Nodes decode_nodes(Decoder& in);
Bytes decode_values(Decoder& in);
TickStates decode_states(Decoder& in);
std::vector<CellWrite> decode_writes(Decoder& in);
SourceLine decode_line(Decoder& in);
std::vector<Mark> decode_marks(Decoder& in);

}  // namespace retick
