#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "sim/systems/compounds/fields.hpp"
#include "sim/systems/compounds/testing/pond.hpp"
#include "sim/systems/compounds/testing/reference.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::compounds {
namespace {

using testing::HasSubstr;

double of_species(Sandbox& box, const char* probe, const char* species) {
    return box.measure(fmt::format("{{of = 'compounds.{}', species = '{}'}}", probe, species));
}

double amount(Sandbox& box, const char* compound, const char* store = "all") {
    return box.measure(fmt::format("{{of = 'compounds.amount', compound = '{}', in = '{}'}}", compound, store));
}

bool is_balanced(const Sandbox& box) {
    return std::ranges::all_of(box.balances(), [](const auto& line) { return line.counted == line.booked; });
}

/// The oxygen that ten algae make in two seconds, net.
double oxygen_made(const std::string& config) {
    Sandbox box(config);
    box.build({release_command("water", 100), release_command("carbon_dioxide", 100), seed_command("alga", 10)});
    box.run(120);
    return amount(box, "oxygen");
}

TEST(CompoundClouds, SpreadAndDriftAsTheDiffusionEquationSays) {
    Sandbox box(pond_config(41, "compounds.swirl = 0\ncompounds.drift = [0, 0.5]"));
    box.build({release_command("ammonia", 1000, ", at = [164, 164], radius = 0")});
    box.run(240);
    const int layer = index_of("ammonia", box.view().shared<Rules>().compound_names, "compound");
    const auto grid = box.view().read(clouds);
    double north = 0;
    double variance = 0;
    Box::of_size({41, 41, 1}).for_each([&](Int3 cell) {
        const double share = real(grid.at(cell.x, cell.y, layer)) / 1000;
        north += share * (cell.y - 20);
        variance += share * (cell.x - 20) * (cell.x - 20);
    });
    EXPECT_NEAR(north, 0.5 * 4, 1e-4);
    EXPECT_NEAR(variance, 2 * 0.5 * 4, 1e-4);
    EXPECT_EQ(amount(box, "ammonia"), 1000);
}

TEST(CompoundClouds, TheSwirlLeavesAnEvenCloudEven) {
    Sandbox box(pond_config(7, "compounds.swirl = 1"));
    box.build({release_command("water", 10)});
    box.run(600);
    EXPECT_NEAR(box.measure("{of = 'compounds.cloud', compound = 'water', at = [3, 20]}"), 10, 1e-6);
}

TEST(Microbes, PhotosynthesisFollowsLightAndQuality) {
    const std::string only_light = "data.compounds.processes.respiration = {rate = 0, ambient = 0}\n";
    // Ten algae with three chloroplasts, at 0.2 runs a second of six units each, for two seconds.
    EXPECT_NEAR(oxygen_made(pond_config(8, only_light)), 72, 1e-5);
    EXPECT_NEAR(oxygen_made(pond_config(8, only_light + "compounds.light = 0.25")), 18, 1e-5);
    EXPECT_NEAR(oxygen_made(pond_config(8, only_light + "data.compounds.species.alga.organelles.chloroplast = "
                                                        "{count = 3, quality = 0.5}")),
                36, 1e-5);
}

TEST(Microbes, TheSkyLightsThePond) {
    const std::string config = "systems = ['compounds', 'sky']\nworld.size = [64, 64, 8]\nsky.hour = ";
    EXPECT_GT(oxygen_made(config + "12"), 20);
    EXPECT_EQ(oxygen_made(config + "0"), 0);
}

TEST(Microbes, TheStarvedLeaveRemainsThatDissolve) {
    Sandbox box(pond_config(4, "data.compounds.species.alga = {lifespan = 10000, provisions = {glucose = 1}}"));
    box.build({seed_command("alga", 3)});
    box.run(50 * 60);
    EXPECT_EQ(of_species(box, "microbes", "alga"), 0);
    EXPECT_EQ(box.measure("{of = 'compounds.remains'}"), 3);
    box.run(60 * 60);
    EXPECT_EQ(box.measure("{of = 'compounds.remains'}"), 0);
    EXPECT_EQ(amount(box, "protein", "clouds"), 9);
}

TEST(Microbes, SleepThroughTheDark) {
    Sandbox box(pond_config(4, "compounds.light = 0.1"));
    box.build(stocked_pond(20));
    box.run(200 * 60);
    EXPECT_EQ(box.measure("{of = 'compounds.microbes'}"), 20);
    EXPECT_EQ(box.measure("{of = 'compounds.health'}"), 1);
}

TEST(Microbes, HuntersSpareThoseInTheRefuge) {
    Sandbox box(pond_config(2,
                            "data.compounds.species.grazer = {handling = 1, scavenges = false}\n"
                            "data.compounds.species.alga.doubling = 3600"));
    box.build({release_command("oxygen", 100), seed_command("alga", 10), seed_command("grazer", 2)});
    box.run(30 * 60);
    EXPECT_EQ(of_species(box, "microbes", "alga"), 3);
    EXPECT_EQ(box.counter("compounds.kills"), 7);
}

TEST(Microbes, ScavengersEatRemains) {
    Sandbox box(pond_config(2, "compounds.dissolving = 0"));
    box.build({seed_command("alga", 1), "{do = 'compounds.kill'}", seed_command("grazer", 1)});
    box.run(5 * 60);
    EXPECT_EQ(amount(box, "protein", "remains"), 0.75);
    EXPECT_TRUE(is_balanced(box));
}

TEST(Microbes, AnAgentHarmsAllButItsMaker) {
    Sandbox box(pond_config(1));
    box.build({release_command("oxygen", 100), seed_command("stinger", 2), seed_command("alga", 1)});
    box.run(4 * 60);
    EXPECT_LT(of_species(box, "health", "alga"), 0.8);
    EXPECT_EQ(of_species(box, "health", "stinger"), 1);
}

TEST(Microbes, IdleAgentOrganellesStillUseEnergy) {
    Sandbox box(pond_config(1));
    box.build({seed_command("stinger", 1)});
    box.run(10 * 60);
    EXPECT_EQ(amount(box, "toxin"), 0);
    // The golgi and the reticulum take 0.4 a second, and the other organelles 0.45.
    EXPECT_NEAR(amount(box, "atp"), 30 - 10 * (0.4 + 0.45), 1e-6);
}

TEST(Pond, LivesAHundredThousandTicksWithEveryElementBalanced) {
    Sandbox box(pond_config(6));
    box.build(stocked_pond(30));
    for (const std::string element : {"carbon", "hydrogen", "nitrogen", "oxygen"}) {
        ASSERT_THAT(box.balances(), testing::Contains(testing::Field(&Ledger::Balance::substance, element)));
    }
    for (int tick = 0; tick < 100'000; ++tick) {
        box.step();
        ASSERT_TRUE(is_balanced(box)) << "at tick " << box.tick();
    }
    // Nothing is seeded after the start, so those alive now were alive throughout.
    for (const char* species : {"alga", "grazer"}) {
        const double generations = of_species(box, "generation", species);
        RecordProperty(species, static_cast<int>(generations));
        EXPECT_GE(generations, 10) << species;
    }
    EXPECT_GT(box.counter("compounds.kills"), 100);
}

TEST(Pond, TheLedgerNoticesOneStrayBit) {
    Sandbox box(pond_config(2));
    box.build(stocked_pond(20));
    ASSERT_TRUE(box.plant_fault("compounds.clouds", {1, 1, 0}));
    EXPECT_FALSE(is_balanced(box));
}

TEST(Pond, ThreadsCachesAndRestoresChangeNothing) {
    Sandbox plain(pond_config(20));
    Sandbox other(pond_config(20), {.threads = 3});
    plain.build(stocked_pond(400));
    other.build(stocked_pond(400));
    other.run(50);
    const Snapshot saved = other.snapshot();
    other.run(40);
    other.restore(saved);
    other.drop_caches();
    other.run(70);
    plain.run(120);
    EXPECT_EQ(plain.state_hash(), other.state_hash());
}

TEST(Pond, CommandsThatCannotActAreDeclined) {
    Sandbox box("systems = ['compounds']\nworld.size = [1024, 1027, 8]");
    box.build({release_command("ammonia", 10'000)});
    const std::uint64_t before = box.state_hash();
    EXPECT_EQ(box.input({release_command("glucose", 10'000), "{do = 'compounds.kill'}",
                         "{do = 'compounds.drain', compound = 'water'}"})
                  .size(),
              3);
    EXPECT_EQ(box.state_hash(), before);
    EXPECT_TRUE(box.input({"{do = 'compounds.drain', compound = 'ammonia'}"}).empty());
    EXPECT_EQ(amount(box, "ammonia"), 0);
    EXPECT_TRUE(is_balanced(box));
}

TEST(CompoundData, BadEntriesAreRefusedWithLineAndCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"processes.respiration.outputs = {water = 5}", "its inputs have 12 atoms of hydrogen and its outputs 10"},
        {"processes.respiration.inputs.glucos = 1", R"(unknown compound "glucos"; did you mean "glucose")"},
        {"compounds.salt.elements.sodium = 1", "unknown element \"sodium\""},
        {"organelles.golgi.processes = ['brewing']", "unknown process \"brewing\""},
        {"species.alga.organelles.wing = 2", "unknown organelle \"wing\""},
        {"species.grazer.prey = ['whale']", "unknown species \"whale\""},
        {"species.ghost.organelles.flagellum = 1", "is made of no matter"},
        {"processes.protein_synthesis.ambient = 1", "cannot run in open water"},
        {"energy = 'water'", "choose one without elements"},
    };
    for (const auto& [line, cause] : cases) {
        try {
            const Sandbox box(pond_config(1, "data.compounds." + line));
            ADD_FAILURE() << line << " was accepted";
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), HasSubstr(cause));
            EXPECT_EQ(error.origin().line(), 3) << line;
        }
    }
}

}  // namespace
}  // namespace retick::compounds
