#include "harness/desync/synctest.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace retick {
namespace {

/// A quarter, half and three quarters of the way, but never past a fault, which must still fire.
std::set<std::int64_t> ticks_to_join_at(const Scenario& scenario, const std::set<std::int64_t>& fault_ticks) {
    constexpr int parts = 4;
    const std::int64_t first = scenario.first_tick();
    const std::int64_t latest =
        fault_ticks.empty() ? scenario.ticks : std::clamp(*fault_ticks.begin() - 1, first, scenario.ticks);
    std::set<std::int64_t> ticks;
    for (int part = 1; part < parts; ++part) {
        ticks.insert(std::min(latest, first + (scenario.ticks - first) * part / parts));
    }
    return ticks;
}

/// For a moment of which the reference has only the hash left.
Desync desync_without_values(const Reference& plain, const Moment& moment) {
    return {.tick = moment.tick,
            .system = moment.turn ? plain.subject().turns()[*moment.turn].system : "",
            .notes = {"an earlier run did repeat it, so this comes and goes, and the first run's values are gone"}};
}

/// Whether the other side has a value that is nothing but the bytes that fresh memory was filled with.
bool shows_poison(const Desync& desync) {
    constexpr std::uint64_t poison = 0x5a5a5a5a5a5a5a5a;
    const auto is_poison = [](const CellDifference& cell) {
        return cell.theirs == static_cast<std::int64_t>(poison >> (64 - 8 * cell.column.bytes));
    };
    return std::ranges::any_of(
        desync.fields, [&](const FieldDifference& field) { return std::ranges::any_of(field.cells, is_poison); });
}

}  // namespace

std::function<std::unique_ptr<Channel>(const Mode*, bool)> connect_to_peers(const SubjectFactory& factory,
                                                                            std::string words, double patience_s) {
    return [command = factory.peer_command(), words = std::move(words), patience_s](const Mode* mode, bool quiet) {
        const std::string line = mode != nullptr ? fmt::format("exec env {} {}{}", mode->environment, command, words)
                                                 : fmt::format("exec {} --threads 1", command);
        return std::make_unique<ProcessChannel>(line, patience_s, quiet);
    };
}

std::string ModeResult::headline() const {
    if (!desync) return loss.value().second;
    return (plain_differs ? "the plain run does not repeat: a second one " : "") + headline_of(*desync);
}

SideNames ModeResult::sides() const {
    if (plain_differs) return {"in the first run", "in the second"};
    return {"plain", fmt::format("with {}", mode->name)};
}

Details ModeResult::details() const {
    Details all = desync ? details_of(*desync, sides()) : Details();
    all.emplace_back("suspect", suspect);
    return all;
}

ModeTester::ModeTester(const SubjectFactory& factory, Scenario scenario, SynctestOptions options)
    : plain_(factory.open(std::move(scenario), {.threads = 1, .plain = true})),
      options_(std::move(options)),
      brief_(Brief::resolved(plain_.scenario(), true)),
      join_ticks_(ticks_to_join_at(plain_.scenario(), options_.fault_ticks)) {
    for (const std::int64_t tick : join_ticks_) plain_.pin(tick);
}

ModeResult ModeTester::test(const Mode& mode) {
    try {
        if (mode.kind != Mode::Kind::late_join) return compare(mode, brief_).value_or(ModeResult{&mode});
        for (const std::int64_t tick : join_ticks_) {
            std::optional<ModeResult> failure = compare(mode, brief_.from(plain_.pinned_state(tick)));
            if (!failure) continue;
            if (!failure->plain_differs) {
                failure->desync->notes.push_back(fmt::format("it joined with the state of tick {}", tick));
            }
            return std::move(*failure);
        }
        return {&mode};
    } catch (const PeerLost& lost) {
        if (lost.cause() == PeerLost::Cause::foreign) throw;
        return {.mode = &mode,
                .loss = std::pair(lost.cause() == PeerLost::Cause::hung ? "timeout" : "crash", lost.what()),
                .suspect = std::string(mode.suspect)};
    }
}

std::optional<ModeResult> ModeTester::compare(const Mode& mode, const Brief& brief) {
    Hunt hunt(plain_, options_.connect(&mode, false), brief, mode.name);
    const std::optional<Moment> moment = hunt.run_until(plain_.scenario().ticks);
    if (!moment) return std::nullopt;
    if (&mode == &repeat_mode() && options_.handicap.empty()) {
        return not_repeated(plain_.has_states_of(moment->tick) ? hunt.explain(plain_.states_at(*moment))
                                                               : desync_without_values(plain_, *moment));
    }
    // Memory that was never written may keep the plain run from repeating too, but this says more.
    std::optional<Desync> found;
    if (mode.variation == Variation::poison_stack && plain_.has_states_of(moment->tick)) {
        found = hunt.explain(plain_.states_at(*moment));
    }
    if (!found || !shows_poison(*found)) {
        std::variant<TickStates, Desync> again = repeat_plainly(*moment);
        if (Desync* other = std::get_if<Desync>(&again)) return not_repeated(std::move(*other));
        found = hunt.explain(std::get<TickStates>(std::move(again)));
    }
    Desync desync = std::move(*found);
    // A state that arrives different has had no turn, so its owner is all that can be named.
    if (desync.system.empty() && !desync.fields.empty()) {
        desync.system = desync.states.during->state().find(desync.fields[0].field)->info().owner;
    }
    if (!options_.fault_ticks.contains(desync.tick)) {
        find_first_write(desync, plain_, rerun_of(nullptr, brief_), rerun_of(&mode, brief));
    }
    std::string suspect = suspect_of(mode, desync);
    return ModeResult{.mode = &mode, .desync = std::move(desync), .suspect = std::move(suspect)};
}

std::variant<TickStates, Desync> ModeTester::repeat_plainly(const Moment& moment) {
    const bool is_kept = plain_.has_states_of(moment.tick);
    TickStates states = is_kept ? plain_.states_at(moment) : TickStates();
    Hunt again(plain_, options_.connect(nullptr, true), brief_);
    if (const std::optional<Moment> parted = again.run_until(is_kept ? moment.tick : moment.tick - 1)) {
        return plain_.has_states_of(parted->tick) ? again.explain(plain_.states_at(*parted))
                                                  : desync_without_values(plain_, *parted);
    }
    if (is_kept) return states;

    // The hashes prove that these are the very states that the first run had.
    states = again.fetch_states(moment.turn);
    const std::span<const std::uint64_t> hashes = plain_.hashes(moment.tick, moment.tick);
    const bool are_the_same = states.during->hash().sums().hash == hashes[moment.turn.value_or(hashes.size() - 1)] &&
                              states.after->hash().sums().hash == hashes.back();
    if (!are_the_same) return desync_without_values(plain_, moment);
    return states;
}

Rerun ModeTester::rerun_of(const Mode* mode, const Brief& brief) const {
    return {[this, mode](bool quiet) { return options_.connect(mode, quiet); }, brief,
            mode != nullptr ? mode->name : ""};
}

ModeResult ModeTester::not_repeated(Desync desync) {
    find_first_write(desync, plain_, rerun_of(nullptr, brief_), rerun_of(nullptr, brief_));
    return {.mode = &repeat_mode(),
            .desync = std::move(desync),
            .plain_differs = true,
            .suspect = std::string(repeat_mode().suspect)};
}

std::string ModeTester::suspect_of(const Mode& mode, const Desync& desync) {
    if (&mode == &repeat_mode()) handicap_tick_ = desync.tick;
    const bool is_handicap = handicap_tick_ == desync.tick || options_.fault_ticks.contains(desync.tick);
    return is_handicap ? options_.handicap + ", which the plain run is not given" : std::string(mode.suspect);
}

}  // namespace retick
