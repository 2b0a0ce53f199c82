#include "harness/desync/hunt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/replay/state_codec.hpp"

namespace retick {
namespace {

constexpr std::size_t cells_for_each_field = 3;
/// The first write may be to none of the cells that are shown, so more are watched.
constexpr std::size_t watched_chunks_for_each_field = 8;
constexpr std::size_t watched_cells_for_each_chunk = 256;
constexpr std::int64_t ticks_in_a_request_max = 4096;
/// An emulator or a debug build may be this much slower than we are without being taken for hung.
constexpr double slowdown_max = 50;

CellAddress address_of(const FieldInfo& info, ChunkId chunk, const CellDifference& cell) {
    const auto column = std::ranges::find(info.columns, cell.column) - info.columns.begin();
    return {info.name,
            {chunk, info.layout.locate(cell.at).value_or(RecordAddress()).record},
            static_cast<std::uint32_t>(column)};
}

}  // namespace

template <class Decode>
auto Hunt::receive(Decode decode) {
    const Bytes message = theirs_->receive(slowdown_max * ours_.slowest_tick_s());
    Decoder in(message);
    std::optional<Problem> refusal;
    try {
        refusal = decode_refusal(in);
        if (!refusal) return decode(in);
    } catch (const InputError& error) {
        throw PeerLost::foreign(fmt::format("its answer cannot be read, as {}", error.what()));
    }
    const std::string text = std::string(refusal_prefix) + refusal->message;
    if (refusal->exit_code == ExitCode::bad_input) throw InputError(text);
    if (refusal->exit_code == ExitCode::failure)
        throw PeerLost(refusal->is_hang ? PeerLost::Cause::hung : PeerLost::Cause::died, text);
    throw EnvironmentError(text);
}

template <class Decode>
auto Hunt::ask(const Request& request, Decode decode) {
    theirs_->send(encode_request(request));
    return receive(decode);
}

Hunt::Hunt(Reference& ours, std::unique_ptr<Channel> theirs, const Brief& brief, std::string_view mode,
           std::vector<CellAddress> watched)
    : ours_(ours),
      theirs_(std::move(theirs)),
      first_tick_(brief.start ? brief.start->tick : ours.subject().first_tick()),
      next_tick_(first_tick_) {
    OpenRequest request{.brief = brief, .mode = std::string(mode), .watched = std::move(watched)};
    for (const RulesVersion& turn : ours_.subject().turns()) request.systems.push_back(turn.system);
    theirs_->send(encode_request(request));
    while (ours_.known_until() < first_tick_) ours_.extend();
    introduction_ = receive(decode_introduction);
    if (introduction_.hash_version != hash_version) {
        throw PeerLost::foreign(fmt::format("its hash is version {}, and this build's is version {}",
                                            introduction_.hash_version, hash_version));
    }
}

std::optional<Value> Hunt::their_document() {
    if (!introduction_.answers(DocumentRequest())) return std::nullopt;
    return ask(DocumentRequest(), [](Decoder& in) { return in.value(); });
}

TickStates Hunt::fetch_states(std::optional<std::size_t> turn) {
    return ask(StatesRequest{turn}, decode_states);
}

std::vector<CellWrite> Hunt::watch_tick(std::optional<std::size_t> turn) {
    return ask(WritesRequest{turn}, decode_writes);
}

SourceLine Hunt::line_of(std::size_t write) {
    return ask(LineRequest{write}, decode_line);
}

std::vector<Mark> Hunt::mark_tick() {
    return ask(MarksRequest(), decode_marks);
}

std::shared_ptr<const FrozenState> Hunt::state_at_mark(std::size_t mark) {
    return ask(MarkStateRequest{mark},
               [](Decoder& in) { return std::make_shared<const FrozenState>(decode_state(in.sized())); });
}

std::optional<Moment> Hunt::run_until(std::int64_t last_tick, const std::function<void(std::int64_t)>& on_progress) {
    for (std::int64_t stretch_end = -1; next_tick_ <= last_tick;) {
        if (ours_.known_until() < next_tick_) ours_.extend();
        if (next_tick_ > stretch_end) {
            stretch_end = std::min({ours_.known_until(), next_tick_ + ticks_in_a_request_max - 1, last_tick});
        }
        const std::span<const std::uint64_t> hashes = ours_.hashes(next_tick_, stretch_end);
        theirs_->send(encode_request(RunRequest{{hashes.begin(), hashes.end()}}));
        if (stretch_end == ours_.known_until() && stretch_end < last_tick) ours_.extend();

        RunReply reply = receive_run(stretch_end);
        next_tick_ += reply.agreed;
        ours_.release_until(next_tick_ - 1);
        if (reply.parted) return Moment{next_tick_, parting_.emplace(std::move(reply)).turn};
        if (on_progress) on_progress(next_tick_ - 1);
    }
    return std::nullopt;
}

RunReply Hunt::receive_run(std::int64_t last_tick) {
    RunReply reply;
    try {
        reply = receive(decode_run_reply);
    } catch (const PeerLost& lost) {
        throw PeerLost(lost.cause(), fmt::format("in ticks {} to {}, {}", next_tick_, last_tick, lost.what()));
    }
    const std::int64_t ticks = reply.agreed + (reply.parted ? 1 : 0);
    if (ticks == 0 || next_tick_ + ticks - 1 > last_tick || reply.turn >= ours_.turns() ||
        (reply.parted && reply.field_sums.size() != introduction_.fields.size())) {
        throw PeerLost::foreign("it reports on ticks, turns or fields that it was not asked about");
    }
    return reply;
}

Desync Hunt::explain(TickStates ours) {
    const RunReply& parting = parting_.value();
    Desync desync{.tick = next_tick_, .notes = notes(), .states = std::move(ours), .turn = parting.turn};
    const StateHash& hash = desync.states.during->hash();
    std::map<std::string, FieldPair> pairs;
    for (std::size_t index = 0; index < hash.state().size(); ++index) {
        pairs[hash.state()[index].info().name].ours = index;
    }
    for (std::size_t index = 0; index < introduction_.fields.size(); ++index) {
        pairs[introduction_.fields[index].name].theirs = index;
    }

    if (parting.turn) desync.system = ours_.subject().turns()[*parting.turn].system;
    for (const auto& [name, pair] : pairs) {
        const std::uint64_t our_sum = pair.ours ? hash.field_sum(*pair.ours) : 0;
        if (our_sum == (pair.theirs ? parting.field_sums[*pair.theirs] : 0)) continue;
        desync.fields.push_back(descend(hash, pair, desync));
    }
    // A place tells more than a total, and the system's own fields more than those that its events reached.
    std::ranges::stable_sort(desync.fields, {}, [&](const FieldDifference& field) {
        return std::tuple(field.cells.empty(), field.cells.empty() || field.cells[0].at.empty(),
                          !field.field.starts_with(desync.system + "."));
    });
    return desync;
}

FieldDifference Hunt::descend(const StateHash& hash, const FieldPair& pair, Desync& desync) {
    const FieldInfo& info = pair.ours ? hash.state()[*pair.ours].info() : introduction_.fields[pair.theirs.value()];
    FieldDifference difference{.field = info.name};
    const std::vector<ChunkId> chunks = differing_chunks(hash, pair);
    difference.chunks = chunks.size();
    if (!pair.ours || !pair.theirs) {
        desync.notes.push_back(fmt::format("{} side has no {}", pair.ours ? "the other" : "this", info.name));
    } else if (!info.same_shape(introduction_.fields[*pair.theirs])) {
        desync.notes.push_back(fmt::format("{} has another shape on the other side", info.name));
        return difference;
    }
    for (const ChunkId chunk : std::span(chunks).first(std::min(chunks.size(), watched_chunks_for_each_field))) {
        const Bytes theirs = pair.theirs ? ask(ValuesRequest{*pair.theirs, chunk}, decode_values) : Bytes();
        if (chunk >= info.layout.chunk_limit() || (info.chunk_bytes() != 0 && theirs.size() > info.chunk_bytes())) {
            throw PeerLost::foreign("it has a chunk that its field cannot hold");
        }
        const ByteSpan ours = pair.ours ? hash.state()[*pair.ours].bytes(chunk) : ByteSpan();
        for (CellDifference& cell : diff_chunk(info, chunk, ours, theirs, watched_cells_for_each_chunk)) {
            // A row's blob lies in its slot, and goes by its id.
            if (pair.ours && !info.rows_of.empty()) cell.at[0] = hash.state()[*pair.ours].place_of({chunk, 0})[0];
            if (pair.ours && pair.theirs) desync.watched.push_back({address_of(info, chunk, cell), cell});
            if (difference.cells.size() < cells_for_each_field) difference.cells.push_back(std::move(cell));
        }
    }
    return difference;
}

std::vector<ChunkId> Hunt::differing_chunks(const StateHash& hash, const FieldPair& pair) {
    const std::vector<std::uint32_t> boxes =
        differing_nodes(pair.ours ? hash.boxes(*pair.ours) : Nodes(),
                        pair.theirs ? ask(BoxesRequest{*pair.theirs}, decode_nodes) : Nodes());
    Nodes ours;
    for (const std::uint32_t box : boxes) {
        if (pair.ours) std::ranges::copy(hash.chunks(*pair.ours, box), std::back_inserter(ours));
    }
    return differing_nodes(ours, pair.theirs ? ask(ChunksRequest{*pair.theirs, boxes}, decode_nodes) : Nodes());
}

std::vector<std::string> Hunt::notes() const {
    std::vector<std::string> all;
    const std::span<const RulesVersion> turns = ours_.subject().turns();
    const std::vector<RulesVersion>& theirs = introduction_.rules;
    for (const RulesVersion& turn : turns) {
        const auto other = std::ranges::find(theirs, turn.system, &RulesVersion::system);
        if (other == theirs.end()) {
            all.push_back(fmt::format("the other side does not run {}", turn.system));
        } else if (other->version != turn.version) {
            all.push_back(
                fmt::format("{} has rules version {} here and {} there", turn.system, turn.version, other->version));
        }
    }
    if (!std::ranges::equal(turns, theirs, {}, &RulesVersion::system, &RulesVersion::system)) {
        all.emplace_back("the other side runs other systems, or in another order");
    }
    return all;
}

}  // namespace retick
