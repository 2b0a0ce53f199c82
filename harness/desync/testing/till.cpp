#include "harness/desync/testing/till.hpp"

#include <array>
#include <cstring>

#include "harness/run/timings.hpp"

namespace retick {
namespace {

/// In the order of the fields.
enum Total : std::uint8_t { drawer, minutes, takings };
using Totals = std::array<std::int64_t, 3>;

std::vector<FieldInfo> fields_of_a_till() {
    std::vector<FieldInfo> fields;
    for (const char* name : {"till.drawer", "till.minutes", "till.takings"}) {
        fields.push_back({name, "sales", "", Layout(FieldKind::global), {Column{.name = "value", .bytes = 8}}});
    }
    return fields;
}

void put_totals(const Totals& totals, State& state) {
    for (std::size_t index = 0; index < totals.size(); ++index) {
        state[index].store(0, std::as_bytes(std::span(&totals.at(index), 1)));
    }
}

struct SavedTill final : SavedState {
    SavedTill(const Totals& those, std::int64_t next) : totals(those), next_tick(next) {}

    std::shared_ptr<const FrozenState> read() const override {
        State state(fields_of_a_till());
        put_totals(totals, state);
        return std::make_shared<const FrozenState>(std::move(state));
    }

    Totals totals;
    std::int64_t next_tick;
};

class Till final : public Subject {
public:
    Till(Scenario scenario, TillBug bug)
        : scenario_(std::move(scenario)), bug_(bug), next_tick_(scenario_.first_tick()) {}

    const Scenario& scenario() const override { return scenario_; }
    std::span<const RulesVersion> turns() const override { return turns_; }
    std::span<const FieldInfo> fields() const override { return fields_; }
    Vocabulary vocabulary() override {
        return {.commands = {{"sell", {Parameter::integer("price", 1, 9, "coins", "of the thing")}}},
                .probes = {{"till.violations", {}}},
                .check_command = [](const Value& command) { return command; }};
    }
    std::optional<std::string> cannot(Ability ability) const override {
        if (ability == Ability::restore || ability == Ability::load) return std::nullopt;
        return "a till cannot";
    }
    std::optional<std::string> cannot(Variation /*variation*/) const override { return "a till cannot"; }
    std::unique_ptr<Subject> another(int /*threads*/) const override { return std::make_unique<Till>(scenario_, bug_); }

    std::int64_t first_tick() const override { return scenario_.first_tick(); }
    std::int64_t next_tick() const override { return next_tick_; }
    void advance(const AfterTurn& after_turn) override {
        if (next_tick_ > first_tick()) {
            advance_with(scenario_.inputs_at(next_tick_), after_turn);
            return;
        }
        for (std::size_t index = 0; scenario_.start && index < totals_.size(); ++index) {
            std::memcpy(&totals_.at(index), (*scenario_.start->state)[index].data(0), sizeof(std::int64_t));
        }
        end_tick();
    }
    void advance_with(std::span<const Input> inputs, const AfterTurn& after_turn) override {
        if (recorder_) recorder_->begin_tick(inputs);
        for (const Input& input : inputs) {
            const std::int64_t price = input.command["price"].integer();
            totals_[takings] += price;
            totals_[drawer] += price - (price == 9 && bug_ == TillBug::loses_a_coin_of_nine ? 1 : 0);
        }
        if (after_turn) after_turn(0);
        totals_[minutes] = bug_ == TillBug::counts_outside_its_state ? ++unsaved_minutes_ : totals_[minutes] + 1;
        if (after_turn) after_turn(1);
        end_tick();
    }

    std::uint64_t hash() override { return fresh_hash().sums().hash; }
    TickDigest digest() override { return TickDigest::of(fresh_hash()); }
    std::shared_ptr<const SavedState> save() override { return std::make_shared<const SavedTill>(totals_, next_tick_); }
    std::uint64_t saved_bytes() const override { return 0; }
    void restore(const SavedState& saved) override {
        totals_ = dynamic_cast<const SavedTill&>(saved).totals;
        next_tick_ = dynamic_cast<const SavedTill&>(saved).next_tick;
    }

    Decimal measure(const Value& /*probe*/) const override {
        return Decimal::ratio(totals_[takings] - totals_[drawer], 1);
    }
    const Timings& timings() const override { return timings_; }
    Recorder& record(const Path& path, std::int64_t /*keyframe_ticks*/) override {
        return recorder_.emplace(path, replay_header(first_tick(), true), Assets());
    }
    void finish_recording() override { recorder_.value().finish(); }

private:
    const StateHash& fresh_hash() {
        put_totals(totals_, mirror_);
        hash_.update();
        return hash_;
    }
    void end_tick() {
        ++next_tick_;
        if (recorder_) recorder_->end_tick(fresh_hash());
    }

    Scenario scenario_;
    TillBug bug_;
    std::int64_t next_tick_;
    Totals totals_{};
    std::int64_t unsaved_minutes_ = 0;
    std::vector<RulesVersion> turns_{{"sales", 1}, {"clock", 1}};
    std::vector<FieldInfo> fields_ = fields_of_a_till();
    State mirror_{fields_};
    StateHash hash_{mirror_};
    Timings timings_;
    std::optional<Recorder> recorder_;
};

}  // namespace

Scenario TillFactory::load(const Path& path, std::optional<std::int64_t> ticks) const {
    const Replay replay(path);
    Scenario scenario = parse(replay.header().scenario, {}, std::nullopt);
    replay.survey([&](const Input& input) { scenario.inputs.push_back(input); });
    scenario.end_at(ticks.value_or(replay.last_tick()));
    return scenario;
}

Scenario TillFactory::parse(Value document, const Assets& /*assets*/, const std::optional<Start>& start) const {
    document.set("world", Value::table());
    Scenario scenario = parse_scenario(document, "till", {});
    scenario.config.world = {};
    scenario.start = start;
    return scenario;
}

void TillFactory::save(const Scenario& scenario, const Path& path, std::string_view /*comment*/) const {
    write_file(path, to_document(scenario).to_string());
}

std::unique_ptr<Subject> TillFactory::open(Scenario scenario, const SubjectOptions& /*options*/) const {
    return std::make_unique<Till>(std::move(scenario), bug_);
}

std::unique_ptr<Subject> TillFactory::open(const Replay& replay, const SubjectOptions& options) const {
    return open(load(replay.path()), options);
}

}  // namespace retick
