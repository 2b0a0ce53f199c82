#include "harness/desync/hunt.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace retick {
namespace {

constexpr std::size_t cells_for_each_field = 3;
constexpr std::int64_t ticks_in_a_request_max = 4096;
/// An emulator or a debug build may be this much slower than we are without being taken for hung.
constexpr double slowdown_max = 50;

/// One field as the two sides have it. Either may lack it.
struct FieldPair {
    std::optional<std::size_t> ours;
    std::optional<std::size_t> theirs;
};

class Hunt {
public:
    Hunt(Reference& ours, Channel& theirs, const HuntOptions& options)
        : ours_(ours),
          theirs_(theirs),
          options_(options),
          first_tick_(options.join ? options.join->tick : ours.scenario().first_tick()),
          next_tick_(first_tick_) {}

    HuntResult run() {
        open();
        const std::optional<RunReply> parting = run_until_parted();
        HuntResult result{introduction_.build, next_tick_ - first_tick_ + (parting ? 1 : 0)};
        if (parting) result.desync = explain(*parting);
        return result;
    }

private:
    template <class Decode>
    auto receive(Decode decode) {
        const Bytes message = theirs_.receive(slowdown_max * ours_.slowest_tick_s());
        Decoder in(message);
        std::optional<Problem> refusal;
        try {
            refusal = decode_refusal(in);
            if (!refusal) return decode(in);
        } catch (const InputError& error) {
            throw PeerLost::foreign(fmt::format("its answer cannot be read, as {}", error.what()));
        }
        const std::string text = "on the other side: " + refusal->message;
        if (refusal->exit_code == ExitCode::bad_input) throw InputError(text);
        throw EnvironmentError(text);
    }

    template <class Decode>
    auto ask(const Request& request, Decode decode) {
        theirs_.send(encode_request(request));
        return receive(decode);
    }

    void open() {
        Scenario scenario = ours_.scenario();
        if (options_.join) {
            scenario.begin_at(options_.join->tick);
            scenario.start = options_.join;
        }
        // Neither bears on a hash, and an older build may not know all their keys.
        scenario.frames.clear();
        scenario.expectations.clear();
        if (options_.mode.empty()) scenario.probes.clear();
        OpenRequest request{to_document(scenario), scenario.config.assets, scenario.start, {}, options_.mode};
        for (const SystemEntry& entry : ours_.simulation().systems()) request.systems.emplace_back(entry.info.name);
        theirs_.send(encode_request(request));
        ours_.extend();
        introduction_ = receive(decode_introduction);
        if (introduction_.hash_version != hash_version) {
            throw PeerLost::foreign(fmt::format("its hash is version {}, and this build's is version {}",
                                                introduction_.hash_version, hash_version));
        }
    }

    std::optional<RunReply> run_until_parted() {
        for (std::int64_t stretch_end = -1; next_tick_ <= ours_.scenario().ticks;) {
            const bool begins_stretch = next_tick_ > stretch_end;
            if (begins_stretch) stretch_end = std::min(ours_.known_until(), next_tick_ + ticks_in_a_request_max - 1);
            const std::span<const std::uint64_t> hashes = ours_.hashes(next_tick_, stretch_end);
            theirs_.send(encode_request(RunRequest{{hashes.begin(), hashes.end()}}));
            if (begins_stretch) ours_.extend();

            RunReply reply = receive_run(stretch_end);
            next_tick_ += reply.agreed;
            if (reply.parted) return reply;
            if (options_.on_progress) options_.on_progress(next_tick_ - 1);
        }
        return std::nullopt;
    }

    RunReply receive_run(std::int64_t last_tick) {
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

    Desync explain(const RunReply& parting) {
        const std::shared_ptr<const FrozenState> frozen = ours_.revisit({next_tick_, parting.turn});
        std::map<std::string, FieldPair> pairs;
        for (std::size_t index = 0; index < frozen->state().size(); ++index) {
            pairs[frozen->state()[index].info().name].ours = index;
        }
        for (std::size_t index = 0; index < introduction_.fields.size(); ++index) {
            pairs[introduction_.fields[index].name].theirs = index;
        }

        Desync desync{.tick = next_tick_, .notes = notes()};
        if (parting.turn) desync.system = ours_.simulation().systems()[*parting.turn].info.name;
        for (const auto& [name, pair] : pairs) {
            const std::uint64_t our_sum = pair.ours ? frozen->hash().field_sum(*pair.ours) : 0;
            if (our_sum == (pair.theirs ? parting.field_sums[*pair.theirs] : 0)) continue;
            desync.fields.push_back(descend(frozen->hash(), pair, desync.notes));
        }
        // A place tells more than a total, and the system's own fields more than those that its events reached.
        std::ranges::stable_sort(desync.fields, {}, [&](const FieldDifference& field) {
            return std::tuple(field.cells.empty(), field.cells.empty() || field.cells[0].at.empty(),
                              !field.field.starts_with(desync.system + "."));
        });
        return desync;
    }

    FieldDifference descend(const StateHash& hash, const FieldPair& pair, std::vector<std::string>& notes) {
        const FieldInfo& info = pair.ours ? hash.state()[*pair.ours].info() : introduction_.fields[pair.theirs.value()];
        FieldDifference difference{.field = info.name};
        const std::vector<ChunkId> chunks = differing_chunks(hash, pair);
        difference.chunks = chunks.size();
        if (!pair.ours || !pair.theirs) {
            notes.push_back(fmt::format("{} side has no {}", pair.ours ? "the other" : "this", info.name));
        } else if (!info.same_shape(introduction_.fields[*pair.theirs])) {
            notes.push_back(fmt::format("{} has another shape on the other side", info.name));
            return difference;
        }
        for (const ChunkId chunk : std::span(chunks).first(std::min(chunks.size(), cells_for_each_field))) {
            const Bytes theirs = pair.theirs ? ask(ValuesRequest{*pair.theirs, chunk}, decode_values) : Bytes();
            if (chunk >= info.layout.chunk_limit() || (info.chunk_bytes() != 0 && theirs.size() > info.chunk_bytes())) {
                throw PeerLost::foreign("it has a chunk that its field cannot hold");
            }
            const ByteSpan ours = pair.ours ? hash.state()[*pair.ours].bytes(chunk) : ByteSpan();
            std::ranges::move(diff_chunk(info, chunk, ours, theirs, cells_for_each_field - difference.cells.size()),
                              std::back_inserter(difference.cells));
        }
        return difference;
    }

    std::vector<ChunkId> differing_chunks(const StateHash& hash, const FieldPair& pair) {
        const std::vector<std::uint32_t> boxes =
            differing_nodes(pair.ours ? hash.boxes(*pair.ours) : Nodes(),
                            pair.theirs ? ask(BoxesRequest{*pair.theirs}, decode_nodes) : Nodes());
        Nodes ours;
        for (const std::uint32_t box : boxes) {
            if (pair.ours) std::ranges::copy(hash.chunks(*pair.ours, box), std::back_inserter(ours));
        }
        return differing_nodes(ours, pair.theirs ? ask(ChunksRequest{*pair.theirs, boxes}, decode_nodes) : Nodes());
    }

    std::vector<std::string> notes() {
        std::vector<std::string> all;
        const std::span<const SystemEntry> systems = ours_.simulation().systems();
        const auto name_of = [](const SystemEntry& entry) { return entry.info.name; };
        if (!std::ranges::equal(systems, introduction_.rules, {}, name_of, &RulesVersion::system)) {
            all.emplace_back("the other side runs other systems, or in another order");
        }
        for (const RulesVersion& rules : introduction_.rules) {
            const auto entry = std::ranges::find(systems, rules.system, name_of);
            if (entry == systems.end() || entry->info.rules_version == rules.version) continue;
            all.push_back(fmt::format("{} has rules version {} here and {} there", rules.system,
                                      entry->info.rules_version, rules.version));
        }
        if (!ours_.repeats_itself()) {
            all.emplace_back("this side gave other hashes when it ran again, so its values are those of a second run");
        }
        return all;
    }

    Reference& ours_;
    Channel& theirs_;
    const HuntOptions& options_;
    std::int64_t first_tick_;
    /// The first that the peer has not agreed with.
    std::int64_t next_tick_;
    Introduction introduction_;
};

}  // namespace

HuntResult hunt(Reference& ours, Channel& theirs, const HuntOptions& options) {
    return Hunt(ours, theirs, options).run();
}

}  // namespace retick
