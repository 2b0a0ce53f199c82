#include "harness/desync/hunt.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "harness/desync/testing/loopback.hpp"
#include "harness/desync/testing/menagerie.hpp"
#include "harness/run/marked_frame.hpp"
#include "harness/run/random_commands.hpp"
#include "harness/run/world_subject.hpp"
#include "sim/engine/data/toml.hpp"

namespace retick {
namespace {

using testing::Contains;

SessionOptions plainly(std::vector<Fault> faults = {}) {
    return {.run = {.threads = 1}, .faults = std::move(faults)};
}

std::optional<Desync> hunt_between(const WorldFactory& ours, const WorldFactory& theirs, const Scenario& scenario,
                                   std::size_t* bytes_received = nullptr) {
    Reference reference(ours.open(scenario));
    Hunt hunt(reference, std::make_unique<Loopback>(theirs, bytes_received), Brief::resolved(scenario));
    const std::optional<Moment> moment = hunt.run_until(scenario.ticks);
    return moment ? std::optional(hunt.explain(reference.states_at(*moment))) : std::nullopt;
}

Scenario scenario_of(const std::string& text, const SystemList& systems) {
    Scenario scenario = parse_scenario(parse_toml(text, {}), "test", system_names(systems));
    resolve(scenario, systems);
    return scenario;
}

SystemList with(SystemType extra) {
    SystemList systems = built_in_systems();
    systems.push_back(std::move(extra));
    return systems;
}

/// A world with every system on, which random commands stir, and its state after each tick.
class Stirred {
public:
    static constexpr int last_tick = 6;

    Stirred() : scenario(still_world()), simulation(scenario.config, {.threads = 1}, systems) {
        simulation.build(scenario.build);
        const RandomCommands dice(simulation, {});
        for (int tick = 1; tick <= last_tick; ++tick) {
            keep();
            for (std::size_t index = tick % 4; index < dice.verbs().size(); index += 4) {
                const auto command = dice.draw(dice.verbs()[index], Random(tick, "stir").with(static_cast<int>(index)));
                if (command) scenario.inputs.push_back({.tick = tick, .command = *command});
            }
            simulation.step(commands_at(tick));
        }
        keep();
    }

    std::vector<Value> commands_at(std::int64_t tick) const {
        std::vector<Value> commands;
        for (const Input& input : scenario.inputs_at(tick)) commands.push_back(input.command);
        return commands;
    }

    SystemList systems = with(menagerie_system());
    Scenario scenario;
    Simulation simulation;
    std::vector<Snapshot> states;
    std::vector<std::uint64_t> hashes;

private:
    Scenario still_world() const {
        Value names = Value::list();
        for (const std::string& name : system_names(systems)) names.append(name);
        return scenario_of(
            fmt::format("ticks = {}\nsystems = {}\nworld.size = [40, 20, 24]\nbuild = [{{do = 'terrain'}}]", last_tick,
                        names.to_string()),
            systems);
    }
    void keep() {
        states.push_back(simulation.snapshot());
        hashes.push_back(simulation.hash().sums().hash);
    }
};

/// A place that the field has, or the nearest to one when it is empty.
Place random_place(const Field& field, Random random) {
    const Layout& layout = field.layout();
    const Int3 extent = layout.extent();
    if (layout.is_grid()) {
        const Place cell{random.with(0).below(extent.x), random.with(1).below(extent.y),
                         random.with(2).below(extent.z)};
        return layout.place_of(layout.locate(cell).value());
    }
    const std::vector<ChunkId> chunks = field.stored_chunks();
    const ChunkId chunk = chunks.empty() ? 0 : chunks[random.below(chunks.size())];
    const auto records = static_cast<std::uint32_t>(field.bytes(chunk).size() / field.record_bytes());
    return layout.place_of({chunk, random.with(0).below(std::max(records, 1U))});
}

/// A fault, and what it does, found by planting it by hand.
struct Planted final : Observer {
    Planted(Stirred& world, const Field& target, Random random)
        : simulation(world.simulation),
          field(target),
          tick(random.with(0).between(1, Stirred::last_tick)),
          turn(random.with(1).below(simulation.systems().size())) {
        simulation.restore(world.states[tick - 1]);
        place = random_place(field, random.with(2));
        simulation.step(world.commands_at(tick), this);
        outlasts_tick = simulation.hash().sums().hash != world.hashes[tick];
    }

    void after_turn(std::size_t system) override {
        if (system != turn) return;
        const RecordAddress address = field.layout().locate(place).value();
        const Column& column = field.info().columns[field.layout().kind() == FieldKind::table ? 1 : 0];
        const auto value = [&] {
            return column.load(field.data(address.chunk) + address.record * field.record_bytes());
        };
        sound = value();
        simulation.plant_fault(field.info().name, place);
        faulty = value();
    }

    std::string system() const { return std::string(simulation.systems()[turn].info.name); }

    Simulation& simulation;
    const Field& field;
    std::int64_t tick;
    std::size_t turn;
    Place place;
    std::int64_t sound = 0;
    std::int64_t faulty = 0;
    bool outlasts_tick = false;
};

void expect_to_find(const Stirred& world, const Planted& planted, bool on_our_side) {
    const Fault fault(planted.tick, planted.system(), planted.field.info().name, planted.place);
    SCOPED_TRACE(fault.to_string());
    Scenario scenario = world.scenario;
    scenario.end_at(std::min<std::int64_t>(planted.tick + 1, Stirred::last_tick));
    const WorldFactory faulty(world.systems, plainly({fault}));
    const WorldFactory sound(world.systems, plainly());
    const std::optional<Desync> desync =
        on_our_side ? hunt_between(faulty, sound, scenario) : hunt_between(sound, faulty, scenario);
    ASSERT_TRUE(desync);
    EXPECT_EQ(desync->tick, planted.tick);
    EXPECT_EQ(desync->system, planted.system());
    ASSERT_EQ(desync->fields.size(), 1);
    EXPECT_EQ(desync->fields[0].field, planted.field.info().name);
    ASSERT_EQ(desync->fields[0].cells.size(), 1);
    const CellDifference& cell = desync->fields[0].cells[0];
    EXPECT_EQ(cell.at, planted.place);
    EXPECT_EQ(cell.ours, on_our_side ? planted.faulty : planted.sound);
    EXPECT_EQ(cell.theirs, on_our_side ? planted.sound : planted.faulty);
}

TEST(Hunt, NamesTwoHundredFaultsOverEveryFieldOfEverySystem) {
    constexpr int faults = 200;
    constexpr int attempts = 40;
    Stirred world;
    const State& state = world.simulation.state();
    std::set<FieldKind> kinds;
    for (int found = 0, index = 0; (found < faults || index < static_cast<int>(state.size())) && !HasFailure();
         ++index) {
        const Field& field = state[index % state.size()];
        const int before = found;
        for (int attempt = 0; attempt < attempts && found == before; ++attempt) {
            const Planted planted(world, field, Random(index, "fault").with(attempt));
            if (!planted.outlasts_tick) continue;
            expect_to_find(world, planted, found++ % 2 == 0);
            kinds.insert(field.layout().kind());
        }
        // Only a table or a blob can be without a record to spoil.
        const FieldKind kind = field.layout().kind();
        EXPECT_TRUE(found > before || kind == FieldKind::table || kind == FieldKind::blob) << field.info().name;
    }
    EXPECT_EQ(kinds.size(), 5);
}

/// Sets its one value afresh in every turn, so a fault in it heals by itself.
template <int Version>
class Clock final : public System {
public:
    static constexpr SystemInfo info{.name = "clock", .about = "Tells the tick", .rules_version = Version};
    static constexpr Global<std::int64_t> now{"clock.now"};
    static constexpr Global<std::int64_t> alarm{"clock.alarm"};

    explicit Clock(Setup& setup) {
        setup.owns(now, "The tick");
        if (Version == 1) return;
        setup.owns(alarm, "Set at tick 20");
        setup.setting(Parameter::flag("loud", "which the first version does not know").otherwise(true));
    }
    void step(Tick& tick) const override {
        tick.write(now).set(tick.number());
        if (Version == 2 && tick.number() == 20) tick.write(alarm).set(1);
    }
};

std::optional<Desync> hunt_clock(const std::vector<std::string>& faults, const SystemList& our_systems) {
    const SystemList their_systems = with(system_type<Clock<1>>());
    std::vector<Fault> parsed;
    for (const std::string& fault : faults) parsed.push_back(Fault::parse(fault));
    return hunt_between(WorldFactory(our_systems, plainly()), WorldFactory(their_systems, plainly(parsed)),
                        scenario_of("ticks = 10000\nsystems = ['clock']\nworld.size = [8, 8, 8]", our_systems));
}

TEST(Hunt, FindsADifferenceThatHealsInTheNextTick) {
    const auto desync = hunt_clock({"9001:clock:clock.now:row=0"}, with(system_type<Clock<1>>()));
    ASSERT_TRUE(desync);
    EXPECT_EQ(desync->tick, 9001);
    EXPECT_EQ(desync->fields.at(0).cells.at(0).theirs, 9000);
}

TEST(Hunt, PassesOverADifferenceThatHealsWithinItsTick) {
    const SystemList systems = with(system_type<Clock<1>>());
    EXPECT_FALSE(hunt_clock({"5:commands:clock.now:row=0"}, systems));
    // The second fault turns the voxel back into air, and only the third lasts.
    const auto desync = hunt_clock(
        {"5:commands:terrain.material:1,2,3", "5:terrain:terrain.material:1,2,3", "5:clock:clock.now:row=0"}, systems);
    ASSERT_TRUE(desync);
    EXPECT_EQ(desync->system, "clock");
    EXPECT_EQ(desync->fields.at(0).field, "clock.now");
}

TEST(Hunt, ComparesWithABuildThatLacksAFieldAndASetting) {
    const auto desync = hunt_clock({}, with(system_type<Clock<2>>()));
    ASSERT_TRUE(desync);
    EXPECT_EQ(desync->tick, 20);
    EXPECT_EQ(desync->fields.at(0).field, "clock.alarm");
    EXPECT_THAT(desync->notes, Contains("clock has rules version 2 here and 1 there"));
    EXPECT_THAT(desync->notes, Contains("the other side has no clock.alarm"));
}

TEST(Hunt, DescendsAndShipsNoState) {
    const SystemList& systems = built_in_systems();
    const Scenario scenario =
        scenario_of("ticks = 3\nsystems = []\nworld.size = [256, 256, 64]\nbuild = [{do = 'terrain'}]", systems);
    const WorldFactory theirs(systems, plainly({Fault::parse("2:terrain:terrain.material:200,100,9")}));
    std::size_t bytes_received = 0;
    const auto desync = hunt_between(WorldFactory(systems, plainly()), theirs, scenario, &bytes_received);
    EXPECT_EQ(desync.value().fields.at(0).cells.at(0).at, (Place{200, 100, 9}));
    EXPECT_LT(bytes_received, 5000) << "of a world of four million voxels";
}

TEST(Hunt, MarksTheVoxelsOfACellAColumnOrARow) {
    Stirred world;
    const State& state = world.simulation.state();
    const Int3 size = world.simulation.view().world().size;
    EXPECT_EQ(voxels_at(*state.find("menagerie.scent"), {1, 2, 3}, size), (Box{{2, 4, 6}, {3, 5, 7}}));
    EXPECT_EQ(voxels_at(*state.find("menagerie.tracks"), {5, 6, 2}, size), (Box{{5, 6, 0}, {5, 6, 23}}));
    EXPECT_FALSE(voxels_at(*state.find("menagerie.births"), {}, size));
    // The last beast left its id as its scent.
    const Int3 at = voxels_at(*state.find("menagerie.beasts"), {150}, size).value().low;
    EXPECT_EQ(world.simulation.view().read(Grid3<std::uint16_t>("menagerie.scent")).at({at.x / 2, at.y / 2, at.z / 2}),
              150);
}

TEST(Protocol, ReadsMessagesHoweverTheStreamIsCut) {
    const std::string line = greeting(Role::driver);
    Encoder stream;
    stream.raw(std::as_bytes(std::span(line)));
    stream.raw(framed(encode_request(ValuesRequest{3, 300})));
    stream.raw(framed(encode_request(RunRequest{{1, ~std::uint64_t{0}}})));
    Inbox inbox(Role::driver);
    std::vector<Request> requests;
    for (const std::byte& piece : stream.bytes()) {
        inbox.add({&piece, 1});
        if (const auto message = inbox.take()) requests.push_back(decode_request(*message));
    }
    ASSERT_EQ(requests.size(), 2);
    EXPECT_EQ(std::get<ValuesRequest>(requests[0]).chunk, 300);
    EXPECT_THAT(std::get<RunRequest>(requests[1]).hashes, testing::ElementsAre(1, ~std::uint64_t{0}));
}

TEST(Protocol, KeepsItsDocumentedBytes) {
    EXPECT_EQ(greeting(Role::peer), "retick-bisect-peer 1\n");
    const Bytes bytes = framed(encode_request(ValuesRequest{3, 300}));
    EXPECT_EQ(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()),
              std::string("\xb1\x5e\x04\0\0\0V\x03\xac\x02", 10));
}

TEST(Protocol, APeerRefusesRequestsOutOfTurn) {
    const WorldFactory factory(built_in_systems());
    Peer peer(factory);
    for (const Request& request : {Request(RunRequest{{1}}), Request(BoxesRequest{}), Request(ValuesRequest{}),
                                   Request(DocumentRequest{}), Request(StatesRequest{})}) {
        const Bytes reply = peer.answer(encode_request(request));
        Decoder in(reply);
        EXPECT_EQ(decode_refusal(in).value().exit_code, ExitCode::bad_input);
    }
}

TEST(RandomCommands, DrawAVerbWhoseKeysRarelyGoTogether) {
    Stirred world;
    const RandomCommands dice(world.simulation, {});
    const auto joint = std::ranges::find(dice.verbs(), "joint", &Signature::name);
    ASSERT_NE(joint, dice.verbs().end());
    int valid = 0;
    for (int draw = 0; draw < 100; ++draw) valid += dice.draw(*joint, Random(draw, "test")) ? 1 : 0;
    EXPECT_GT(valid, 70);
}

TEST(RandomCommands, DependOnValuesAndNotOnHowTheyAreStored) {
    Stirred world;
    Simulation copy(world.scenario.config, {.threads = 1}, world.systems);
    copy.restore(world.states.back());
    // Stored, though it holds nothing.
    copy.state().find("terrain.colour")->edit(0);
    const std::uint64_t hash = copy.hash().sums().hash;
    const RandomCommands ours(world.simulation, {});
    const RandomCommands theirs(copy, {});
    std::set<std::string> verbs;
    for (int draw = 0; draw < 300; ++draw) {
        const Value command = ours.draw(Random(draw, "test")).value();
        ASSERT_EQ(command.to_string(), theirs.draw(Random(draw, "test")).value().to_string());
        verbs.insert(command["do"].text());
    }
    EXPECT_THAT(verbs, testing::IsSupersetOf({"dig", "fill", "pour", "drain"}));
    EXPECT_EQ(copy.hash().sums().hash, hash);
}

}  // namespace
}  // namespace retick
