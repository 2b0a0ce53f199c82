#include "harness/outside/game_subject.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/game/floats.hpp"
#include "harness/run/timings.hpp"
#include "harness/subject/lost.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using SharedGame = std::shared_ptr<const GameDescription>;

class SavedGame final : public SavedState {
public:
    SavedGame(SharedGame game, Snapshot snapshot) : game_(std::move(game)), snapshot_(std::move(snapshot)) {}

    std::shared_ptr<const FrozenState> read() const override {
        return std::make_shared<const FrozenState>(game_->fields, snapshot_);
    }
    std::int64_t tick() const { return snapshot_.tick(); }

private:
    SharedGame game_;
    Snapshot snapshot_;
};

std::string_view upset_for(Variation variation) {
    if (variation == Variation::poison_stack) return "poison";
    if (variation == Variation::addresses) return "addresses";
    return variation == Variation::locale ? "locale" : "";
}

/// Random commands draw a list's numbers with fractions, whatever the key holds.
Value with_whole_lists(Value command, const GameVerb& verb) {
    for (const GameKey& key : verb.keys) {
        if (key.count == 1 || key.column.is_float || !command.has(key.column.name)) continue;
        Value list = Value::list();
        for (const Value& item : command[key.column.name].items())
            list.append(Decimal::ratio(item.number().billionths() / Decimal::unit, 1));
        command.set(key.column.name, std::move(list));
    }
    return command;
}

/// Why a state of the `stored` fields cannot be written into a game with its `own`, if it cannot.
std::optional<std::string> misfit_of(std::span<const FieldInfo> stored, std::span<const FieldInfo> own) {
    const auto is_alike = [](const FieldInfo& a, const FieldInfo& b) { return a.name == b.name && a.same_shape(b); };
    const auto [theirs, ours] = std::ranges::mismatch(stored, own, is_alike);
    if (theirs == stored.end() && ours == own.end()) return std::nullopt;
    return fmt::format("the game names its state otherwise than it is stored, from {} on",
                       theirs != stored.end() ? theirs->name : ours->name);
}

/// The game hashes in its own process. Its state comes here only when it is asked for, and then only what changed.
class GameSubject final : public Subject {
public:
    GameSubject(std::shared_ptr<const GameRun> run, std::unique_ptr<GameProcess> process)
        : run_(std::move(run)),
          process_(process ? std::move(process)
                           : std::make_unique<GameProcess>(run_->program, run_->scenario, upset_for(run_->variation))),
          game_(std::make_shared<const GameDescription>(process_->description())),
          turn_{game_->name, game_->rules_version},
          next_tick_(run_->scenario.first_tick()),
          copy_(game_->fields) {
        if (run_->scenario.start && !game_->cannot_restore.empty()) {
            throw InputError(
                fmt::format("this run begins with the state of tick {}, and {}", next_tick_, game_->cannot_restore),
                run_->scenario.origin);
        }
    }

    const Scenario& scenario() const override { return run_->scenario; }
    std::span<const RulesVersion> turns() const override { return {&turn_, 1}; }
    std::span<const FieldInfo> fields() const override { return game_->fields; }

    Vocabulary vocabulary() override {
        Vocabulary words{.check_command = [game = game_](const Value& command) {
            return check_game_input(*game, with_whole_lists(command, verb_of(command, game->verbs)));
        }};
        for (const GameVerb& verb : game_->verbs) {
            Signature& signature = words.commands.emplace_back(Signature{verb.name});
            for (const GameKey& key : verb.keys) signature.parameters.push_back(key.parameter());
        }
        for (const std::string& probe : game_->probes) words.probes.push_back({probe});
        return words;
    }

    std::optional<std::string> cannot(Ability ability) const override {
        if (ability == Ability::rehearse) return "a game's input cannot be tried out";
        if (ability == Ability::draw)
            return game_->draws ? std::nullopt : std::optional("the game has no picture; see retick_picture");
        if (!game_->cannot_restore.empty()) return game_->cannot_restore;
        // A replay of a build with other state can still be run from its inputs.
        if (ability == Ability::load && run_->replay) return misfit_of(run_->replay->header().fields, game_->fields);
        return std::nullopt;
    }

    std::optional<std::string> cannot(Variation variation) const override {
        if (variation == Variation::render) return cannot(Ability::draw);
        if (variation == Variation::probes)
            return game_->probes.empty() ? std::optional("the game has no probe") : std::nullopt;
        if (variation == Variation::none || !upset_for(variation).empty()) return std::nullopt;
        if (variation == Variation::full_hash) return "a game is always hashed from scratch";
        return "only the game itself could run in this way";
    }

    void require_faults_to_fit() const override {
        for (const Fault& fault : run_->faults) {
            if (const auto reason = fault.obstacle(turns(), fields(), first_tick(), last_tick()))
                throw fault.never_fires(*reason);
        }
    }

    std::unique_ptr<Subject> another(int /*threads*/) const override { return open_game(run_); }

    std::int64_t first_tick() const override { return run_->scenario.first_tick(); }
    std::int64_t next_tick() const override { return next_tick_; }

    void advance(const AfterTurn& after_turn) override {
        if (next_tick_ > first_tick()) {
            advance_with(scenario().inputs_at(next_tick_), after_turn);
            return;
        }
        if (scenario().start) {
            load_state(*scenario().start->state, first_tick());
        } else {
            process_->ask(GameProcess::request(GameRequest::digest), std::nullopt,
                          [&](Decoder& in) { take_digest(in); });
            ++next_tick_;
        }
        end_tick(scenario().start ? AfterTurn() : after_turn);
    }

    void advance_with(std::span<const Input> inputs, const AfterTurn& after_turn) override {
        run_tick(inputs, nullptr);
        end_tick(after_turn);
    }

    bool has_marks() const override { return true; }

    std::vector<Mark> advance_through_marks() override {
        std::vector<Mark> marks;
        if (next_tick_ > first_tick()) {
            run_tick(scenario().inputs_at(next_tick_), &marks);
            end_tick({});
            if (!marks.empty()) marks.back() = mark_here(marks.back().name, marks.back().place);
            return marks;
        }
        advance({});
        return {{.name = "open", .place = {game_->opened.file, game_->opened.line}},
                mark_here(scenario().start ? "load" : "set-up", {game_->began.file, game_->began.line})};
    }

    std::string float_mode() const override { return now_.floats; }
    std::uint64_t hash() override { return now_.digest.sums.hash; }
    TickDigest digest() override { return now_.digest; }

    std::shared_ptr<const SavedState> save() override {
        fetch_state();
        return std::make_shared<const SavedGame>(game_, snapshots_.take(tick()));
    }
    std::uint64_t saved_bytes() const override { return snapshots_.bytes_copied(); }

    void restore(const SavedState& saved) override {
        load_state(saved.read()->state(), dynamic_cast<const SavedGame&>(saved).tick());
    }
    void load(const Keyframe& keyframe) override { load_state(run_->replay.value().state_of(keyframe), keyframe.tick); }

    Decimal measure(const Value& probe) const override {
        const std::string& name = probe["of"].text();
        const FloatBits reading = read_probe(std::ranges::find(game_->probes, name) - game_->probes.begin());
        if (const std::optional<Decimal> number = reading.to_decimal()) return *number;
        // No bound could judge it, and it must not pass.
        throw SubjectLost(fmt::format("the game's probe {} reads {} at tick {}, which is no number below 10^19", name,
                                      reading.to_string(), tick()),
                          fmt::format("no number from {}", name), tick());
    }

    const Timings& timings() const override { return timings_; }

    Recorder& record(const Path& path, std::int64_t keyframe_ticks) override {
        const bool has_begun = next_tick_ > first_tick();
        ReplayHeader header = replay_header(has_begun ? tick() : first_tick(), !has_begun && !scenario().start);
        header.keyframe_ticks = keyframe_ticks;
        recorder_ = std::make_unique<Recorder>(path, std::move(header), Assets());
        if (has_begun) recorder_->end_tick(fetch_state());
        return *recorder_;
    }

    void finish_recording() override {
        if (!recorder_) return;
        // A probe or a picture may have changed the state since its tick.
        if (recorder_->has_keyframes() && fetch_state().sums() == now_.digest.sums) recorder_->keyframe(copy_hash_);
        recorder_->finish();
        recorder_.reset();
    }

    ReplayHeader replay_header(std::int64_t first_tick, bool built) const override {
        ReplayHeader header = game_->replay_header(first_tick, built);
        header.scenario = Subject::replay_header(first_tick, built).scenario;
        return header;
    }

    Image draw(const Frame& frame) override {
        const Int3 size = frame.look["size"].point();
        Encoder request = GameProcess::request(GameRequest::draw);
        request.text(frame.name);
        request.varint(size.x);
        request.varint(size.y);
        Image image{size.x, size.y};
        process_->ask(request, tick(), [&](Decoder& in) {
            const ByteSpan rgb = in.raw(std::size_t{3} * size.x * size.y);
            const auto* first = reinterpret_cast<const std::uint8_t*>(rgb.data());
            image.rgb.assign(first, first + rgb.size());
        });
        return image;
    }

    Image draw_marked(const SavedState& saved, std::span<const FieldDifference> /*differences*/) override {
        restore(saved);
        return draw(any_frame());
    }

private:
    Frame any_frame() const { return scenario().frames.empty() ? default_game_frame() : scenario().frames.front(); }

    void take_digest(Decoder& in) {
        now_ = decode_game_digest(in, game_->fields.size());
        is_fetched_ = false;
    }

    const StateHash& fetch_state() {
        if (is_fetched_) return copy_hash_;
        process_->ask(GameProcess::request(GameRequest::state), tick(),
                      [&](Decoder& in) { decode_changes(in, copy_); });
        is_fetched_ = true;
        copy_hash_.update();
        return copy_hash_;
    }

    Mark mark_here(std::string name, SourceLine place) {
        return {std::move(name), std::move(place), now_.floats, hash(), save()};
    }

    FloatBits read_probe(std::size_t index) const {
        Encoder request = GameProcess::request(GameRequest::probe);
        request.varint(index);
        FloatBits reading;
        process_->ask(request, tick(), [&](Decoder& in) { reading.bits = in.fixed<std::uint64_t>(); });
        return reading;
    }

    /// Before a tick: what the variation has the harness do.
    void vary() {
        constexpr std::int64_t frames_in_a_run = 4;
        for (std::size_t probe = 0; run_->variation == Variation::probes && probe < game_->probes.size(); ++probe)
            read_probe(probe);
        if (run_->variation != Variation::render || next_tick_ < next_frame_) return;
        draw(any_frame());
        next_frame_ = next_tick_ + (last_tick() - first_tick()) / frames_in_a_run;
    }

    /// With `marks`, it keeps the state at each.
    void run_tick(std::span<const Input> inputs, std::vector<Mark>* marks) {
        vary();
        if (recorder_) recorder_->begin_tick(inputs);
        Encoder request = GameProcess::request(GameRequest::tick);
        request.varint(marks != nullptr ? 1 : 0);
        request.varint(inputs.size());
        for (const Input& input : inputs) request.value(input.command);
        const Timings::Clock::time_point began = Timings::Clock::now();
        process_->ask(request, next_tick_, [&](Decoder& in) {
            take_digest(in);
            for (std::size_t left = in.count(sizeof(Mark)); marks != nullptr && left > 0; --left) {
                const GameMark mark = decode_game_mark(in);
                decode_changes(in, copy_);
                marks->push_back({mark.name,
                                  {mark.place.file, mark.place.line},
                                  mark.floats,
                                  copy_hash_.update().hash,
                                  std::make_shared<const SavedGame>(game_, snapshots_.take(next_tick_))});
            }
        });
        timings_.add_tick(Timings::Clock::now() - began, std::chrono::nanoseconds(now_.hashing_ns));
        ++next_tick_;
    }

    void end_tick(const AfterTurn& after_turn) {
        for (const Fault& fault : run_->faults) {
            if (fault.tick() == tick() && !fault.obstacle(turns(), fields(), tick(), tick())) plant(fault);
        }
        if (after_turn) after_turn(0);
        if (!recorder_) return;
        recorder_->wants_state() ? recorder_->end_tick(fetch_state()) : recorder_->copy_tick(now_.digest);
    }

    void plant(const Fault& fault) {
        Encoder request = GameProcess::request(GameRequest::fault);
        request.varint(std::ranges::find(game_->fields, fault.field(), &FieldInfo::name) - game_->fields.begin());
        request.varint(fault.place().front());
        process_->ask(request, tick(), [&](Decoder& in) {
            if (in.varint(1) == 1) fault.mark_fired();
            take_digest(in);
        });
    }

    void load_state(const State& state, std::int64_t its_tick) {
        if (const auto reason = misfit_of(state.infos(), game_->fields))
            throw InputError(*reason + "; use the build that recorded it", scenario().origin);
        Encoder request = GameProcess::request(GameRequest::load);
        request.varint(its_tick);
        std::vector<Cursor> from_the_beginning;
        encode_changes(request, state, from_the_beginning);
        process_->ask(request, its_tick, [&](Decoder& in) { take_digest(in); });
        next_tick_ = its_tick + 1;
    }

    std::shared_ptr<const GameRun> run_;
    std::unique_ptr<GameProcess> process_;
    SharedGame game_;
    RulesVersion turn_;
    std::int64_t next_tick_;
    GameDigest now_;
    /// The state as it was last fetched.
    State copy_;
    StateHash copy_hash_{copy_};
    Snapshots snapshots_{copy_};
    bool is_fetched_ = false;
    Timings timings_;
    std::unique_ptr<Recorder> recorder_;
    /// The tick before which the render variation next draws.
    std::int64_t next_frame_ = 0;
};

}  // namespace

std::unique_ptr<Subject> open_game(std::shared_ptr<const GameRun> run, std::unique_ptr<GameProcess> process) {
    return std::make_unique<GameSubject>(std::move(run), std::move(process));
}

Value check_game_input(const GameDescription& game, const Value& command) {
    const GameVerb& verb = verb_of(command, game.verbs);
    return verb.command_of(verb.struct_of(command)).from(command.origin());
}

Value check_game_probe(const GameDescription& game, const Value& probe) {
    const std::vector<Parameter> keys{Parameter::text("of", "the name of one of the game's probes")};
    const Value of = check_table(probe, keys, "[[probe]]")["of"];
    if (game.probes.empty()) of.refuse("this game declares no probe; see retick_probe");
    const bool is_whole = of.text().find('.') != std::string::npos;
    const Value name = Value(is_whole ? of.text() : game.name + "." + of.text()).from(of.origin());
    return Value::table({{"of", choose(name, game.probes, "probe")}}).from(probe.origin());
}

}  // namespace retick
