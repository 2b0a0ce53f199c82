#include "harness/desync/peer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/io/console.hpp"
#include "harness/replay/state_codec.hpp"

namespace retick {
namespace {

/// However many ticks it was sent, it reports after this long.
constexpr double silence_max_s = 0.25;
/// Odd, so that each depth comes both with its inputs and without.
constexpr std::int64_t rollback_ticks_max = 7;

void tell_driver(int descriptor, ByteSpan bytes) {
    if (!write_all(descriptor, bytes)) throw EnvironmentError("the driver is gone");
}

}  // namespace

Bytes Peer::answer(ByteSpan request) {
    try {
        return std::visit([&](auto&& each) { return serve(std::forward<decltype(each)>(each)); },
                          decode_request(request));
    } catch (...) {
        return encode_refusal(current_problem());
    }
}

Bytes Peer::serve(OpenRequest request) {
    if (subject_) throw InputError("a scenario is already open");
    SubjectOptions options;
    if (!request.mode.empty()) {
        mode_ = &mode_named(request.mode);
        options = {.threads = 1, .variation = mode_->variation};
    }
    if (!request.watched.empty()) {
        options.threads = 1;
        // The scrambled order is as near to many threads as one comes.
        if (options.variation == Variation::threads) options.variation = Variation::shuffle;
    }
    Brief& brief = request.brief;
    subject_ = factory_->open(factory_->parse(std::move(brief.document), brief.assets, brief.start), options);
    subject_->require_faults_to_fit();
    if (!request.watched.empty()) watcher_ = subject_->watch(request.watched);

    const std::span<const RulesVersion> turns = subject_->turns();
    driver_turns_ = request.systems.size();
    common_turns_ =
        std::ranges::mismatch(request.systems, turns, {}, {}, &RulesVersion::system).in1 - request.systems.begin();
    return encode_reply(
        Introduction{.build = factory_->build(),
                     .rules = {turns.begin(), turns.end()},
                     .fields = {subject_->fields().begin(), subject_->fields().end()},
                     .requests = std::string("DS") + (watcher_ ? "WL" : "") + (subject_->has_marks() ? "MK" : "")});
}

void Peer::require_a_next_tick() const {
    if (!subject_ || parted_ || subject_->finished()) throw InputError("there is no next tick to run");
}

Bytes Peer::serve(const RunRequest& request) {
    require_a_next_tick();
    if (driver_turns_ == 0 || request.hashes.size() % driver_turns_ != 0) {
        throw InputError("these hashes are not those of the next ticks");
    }
    RunReply reply;
    const Stopwatch stopwatch;
    for (std::span rest(request.hashes); !rest.empty() && !subject_->finished(); rest = rest.subspan(driver_turns_)) {
        check_tick(rest.first(driver_turns_), reply);
        if (reply.parted || stopwatch.seconds() > silence_max_s) break;
    }
    if (!reply.parted && subject_->finished() && on_agreement_) on_agreement_();
    return encode_reply(reply);
}

void Peer::prepare_tick() {
    if (mode_ == nullptr || mode_->kind != Mode::Kind::rollback) return;
    if (subject_->next_tick() == subject_->first_tick() || subject_->next_tick() < next_rollback_) return;
    const std::shared_ptr<const SavedState> present = subject_->save();
    // Like a game that predicts its peers, it sometimes runs ahead without the inputs that are due.
    const bool mispredicts = rollbacks_ % 2 == 1;
    next_rollback_ = subject_->next_tick() + rollbacks_++ % rollback_ticks_max + 1;
    while (subject_->next_tick() < next_rollback_ && !subject_->finished()) {
        mispredicts ? subject_->advance_with({}) : subject_->advance();
    }
    subject_->restore(*present);
}

// What heals within its tick is no desync: two builds may well share out the same work differently among systems.
void Peer::check_tick(std::span<const std::uint64_t> expected, RunReply& reply) {
    prepare_tick();
    std::optional<std::size_t> differs_since;
    std::shared_ptr<const SavedState> differing;
    subject_->advance([&](std::size_t turn) {
        if (turn >= common_turns_) return;
        if (subject_->hash() == expected[turn]) {
            differs_since.reset();
        } else if (!differs_since) {
            differs_since = turn;
            differing = subject_->save();
        }
    });
    if (subject_->hash() == expected.back()) {
        ++reply.agreed;
        return;
    }
    parted_ = (differs_since ? differing : subject_->save())->read();
    reply.parted = true;
    reply.turn = differs_since;
    for (std::size_t field = 0; field < parted_->state().size(); ++field) {
        reply.field_sums.push_back(parted_->hash().field_sum(field));
    }
}

Bytes Peer::serve(const DocumentRequest& /*request*/) const {
    if (!subject_) throw InputError("no scenario is open");
    return encode_reply(Brief::resolved(subject_->scenario()).document);
}

Bytes Peer::serve(const StatesRequest& request) {
    require_a_next_tick();
    prepare_tick();
    TickStates states;
    if (subject_->next_tick() > subject_->first_tick()) states.before = subject_->save()->read();
    subject_->advance([&](std::size_t turn) {
        if (turn == request.turn) states.during = subject_->save()->read();
    });
    states.after = subject_->save()->read();
    if (!states.during) states.during = states.after;
    return encode_reply(states);
}

Bytes Peer::serve(const WritesRequest& request) {
    require_a_next_tick();
    if (!watcher_) throw InputError("no cell is watched");
    prepare_tick();
    std::optional<std::vector<CellWrite>> writes;
    if (request.turn.value_or(0) == 0) watcher_->begin();
    subject_->advance([&](std::size_t turn) {
        if (turn == request.turn) writes = watcher_->end();
        if (turn + 1 == request.turn) watcher_->begin();
    });
    return encode_reply(writes ? *writes : watcher_->end());
}

Bytes Peer::serve(const LineRequest& request) const {
    if (!watcher_) throw InputError("no cell is watched");
    return encode_reply(watcher_->line_of(request.write));
}

Bytes Peer::serve(const MarksRequest& /*request*/) {
    require_a_next_tick();
    if (!subject_->has_marks()) throw InputError("this subject has no marks");
    prepare_tick();
    marks_ = subject_->advance_through_marks();
    return encode_reply(marks_);
}

Bytes Peer::serve(const MarkStateRequest& request) const {
    if (request.mark >= marks_.size() || !marks_[request.mark].state) throw InputError("there is no such mark");
    return encode_reply(encode_state(marks_[request.mark].state->read()->state()));
}

const FrozenState& Peer::parted_state(std::size_t field) const {
    if (!parted_ || field >= parted_->state().size()) throw InputError("there is no such field to descend");
    return *parted_;
}

Bytes Peer::serve(const BoxesRequest& request) const {
    return encode_reply(parted_state(request.field).hash().boxes(request.field));
}

Bytes Peer::serve(const ChunksRequest& request) const {
    Nodes nodes;
    for (const std::uint32_t box : request.boxes) {
        std::ranges::copy(parted_state(request.field).hash().chunks(request.field, box), std::back_inserter(nodes));
    }
    return encode_reply(nodes);
}

Bytes Peer::serve(const ValuesRequest& request) const {
    return encode_reply(parted_state(request.field).state()[request.field].bytes(request.chunk));
}

void serve_standard_streams(Peer& peer) {
    // A system's own printing must not land among the messages.
    const int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const std::string line = greeting(Role::peer);
    tell_driver(out, std::as_bytes(std::span(line)));

    Inbox inbox(Role::driver);
    std::array<std::byte, 65536> buffer{};
    for (;;) {
        const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EINTR)) return;
        inbox.add(std::span(buffer).first(std::max<ssize_t>(count, 0)));
        while (const std::optional<Bytes> request = inbox.take()) tell_driver(out, framed(peer.answer(*request)));
    }
}

}  // namespace retick
