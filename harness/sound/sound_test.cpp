#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <stdexcept>

#include "harness/run/session.hpp"
#include "harness/sound/ear.hpp"
#include "harness/sound/synthesiser.hpp"
#include "harness/testing/workspace.hpp"

namespace retick::sound {
namespace {

/// It looks north, so east is on its right.
constexpr Camera listener{Vec3::of(Int3{32, -20, 20}), Vec3::of(Int3{32, 16, 4})};

/// What is heard in each tick, from 0.
std::vector<Heard> heard_in(const std::string& scenario) {
    const Workspace folder;
    folder.write("a.toml", "world = {size = [64, 32, 40], voxel = 0.05}\n" + scenario);
    const Source source = Source::open(folder.path("a.toml"), built_in_systems());
    Session session(source, {});
    Session unheard(source, {});
    Ear ear(session.simulation());
    std::vector<Heard> heard;
    while (!session.finished()) {
        EXPECT_EQ(session.advance().sums().hash, unheard.advance().sums().hash);
        heard.push_back(ear.listen(listener));
    }
    return heard;
}

const Heard& first_with(const std::vector<Heard>& ticks, Cue::Kind kind) {
    const auto found = std::ranges::find_if(
        ticks, [&](const Heard& heard) { return std::ranges::count(heard.cues, kind, &Cue::kind) > 0; });
    if (found == ticks.end()) throw std::runtime_error("there is no such cue");
    return *found;
}

double root_mean_square(std::span<const std::int16_t> samples, int channel) {
    double squares = 0;
    for (std::size_t index = channel; index < samples.size(); index += 2) squares += samples[index] * samples[index];
    return std::sqrt(2 * squares / static_cast<double>(samples.size()));
}

Samples played(const Heard& heard, int count, Fixed pace = Fixed::whole(1)) {
    Samples samples;
    Synthesiser(pace).play(heard, count, samples);
    return samples;
}

TEST(Ear, ADroppedBlockIsSilentUntilItLandsAndSoundsOfItsMaterialFromItsSide) {
    const std::vector<Heard> ticks = heard_in(
        "ticks = 40\nsystems = ['bodies']\nbuild = [{do = 'body', box = [[50, 8, 20], [53, 11, 23]], material = "
        "'metal'}]");
    const Heard& landing = first_with(ticks, Cue::Kind::impact);
    EXPECT_NEAR(static_cast<double>(landing.tick), 60 * std::sqrt(2 * 1.0 / 9.81), 2);
    EXPECT_EQ(landing.cues.front().timbre, Timbre::metal);
    EXPECT_GT(landing.cues.front().level.pan, Fixed::ratio(1, 3));
    EXPECT_GT(landing.jolt(), Fixed::ratio(1, 4));
}

TEST(Ear, HearsABlastAndWhatItBreaks) {
    const std::vector<Heard> ticks = heard_in(R"(ticks = 12
systems = ['bodies']
build = [{do = 'body', box = [[20, 8, 0], [20, 19, 11]], material = 'glass'}]
input = [{tick = 5, do = 'explode', at = [17, 14, 4], power = 20, radius = 8}])");
    EXPECT_EQ(first_with(ticks, Cue::Kind::blast).tick, 5);
    EXPECT_THAT(first_with(ticks, Cue::Kind::breaking).cues,
                testing::Contains(testing::Field(&Cue::timbre, Timbre::glass)));
}

TEST(Ear, StillWaterIsSilentAndAFloodOrASplashIsNot) {
    const std::string pond = "ticks = 30\nsystems = ['water', 'bodies']\nbuild = [{do = 'pour', box = [[0, 0, 0], ";
    EXPECT_EQ(heard_in(pond + "[63, 31, 7]]}]").back().water.loudness, Fixed());
    EXPECT_GT(heard_in(pond + "[15, 31, 7]]}]").back().water.loudness, Fixed::ratio(1, 4));
    const std::vector<Heard> ticks =
        heard_in(pond + "[63, 31, 7]]}, {do = 'body', box = [[9, 9, 18], [12, 12, 21]], material = 'stone'}]");
    EXPECT_NEAR(static_cast<double>(first_with(ticks, Cue::Kind::splash).tick), 60 * std::sqrt(2 * 0.5 / 9.81), 2);
}

TEST(Ear, HearsAFireOnlyOnceItIsLit) {
    const std::vector<Heard> ticks = heard_in(R"(ticks = 60
systems = ['fire']
build = [{do = 'fill', box = [[4, 4, 0], [19, 19, 1]], material = 'planks'}]
input = [{tick = 10, do = 'ignite', box = [[4, 4, 1], [19, 19, 1]]}])");
    EXPECT_EQ(ticks[9].fire.loudness, Fixed());
    EXPECT_GT(ticks.back().fire.loudness, Fixed::ratio(1, 10));
    EXPECT_LT(ticks.back().fire.pan, Fixed());
}

TEST(Voice, AToneHasItsPitchAndFallsToOneOverEInItsDecayTime) {
    Voice voice({.level = {Fixed::whole(1), {}}, .hz = 1000, .decay_ms = 100}, Random(0, "test"));
    for (int sample = 1; sample <= sample_rate / 10; ++sample) {
        const double seconds = static_cast<double>(sample) / sample_rate;
        ASSERT_NEAR(static_cast<double>(voice.next()),
                    65536 * std::exp(-seconds / 0.1) * std::sin(2 * std::numbers::pi * 1000 * seconds), 16);
    }
}

TEST(Synthesiser, NothingHeardIsSilence) {
    EXPECT_THAT(played({}, 4800), testing::Each(0));
}

TEST(Synthesiser, EachKindIsLouderOnItsOwnSideAndDiesAway) {
    for (const Cue::Kind kind : {Cue::Kind::impact, Cue::Kind::breaking, Cue::Kind::blast, Cue::Kind::splash}) {
        const Samples samples =
            played({.cues = {{kind, Timbre::wood, Fixed::ratio(1, 4), {Fixed::ratio(1, 2), Fixed::whole(-1)}}}},
                   5 * sample_rate);
        const auto start = std::span(samples).first(sample_rate / 10);
        EXPECT_GT(root_mean_square(start, 0), 1500);
        EXPECT_GT(root_mean_square(start, 0), 5 * root_mean_square(start, 1));
        EXPECT_LT(root_mean_square(std::span(samples).last(4800), 0), 1);
    }
}

TEST(Synthesiser, AHailOfFaintBlowsDoesNotCutABlastShort) {
    const Heard blast{.cues = {{Cue::Kind::blast, Timbre::stone, Fixed::whole(1), {Fixed::ratio(1, 2), {}}}}};
    const Cue pebble{Cue::Kind::breaking, Timbre::stone, Fixed::ratio(1, 10), {Fixed::ratio(1, 200), {}}};
    Samples among_hail;
    Synthesiser synthesiser;
    synthesiser.play(blast, samples_per_tick, among_hail);
    for (int tick = 1; tick < 20; ++tick)
        synthesiser.play({.tick = tick, .cues = std::vector(6, pebble)}, samples_per_tick, among_hail);
    const Samples alone = played(blast, 20 * samples_per_tick);
    const double rumble = root_mean_square(std::span(alone).last(4800), 0);
    EXPECT_NEAR(root_mean_square(std::span(among_hail).last(4800), 0), rumble, rumble / 10);
}

TEST(Synthesiser, TheSamplesDoNotDependOnHowTheyAreAskedFor) {
    const Heard storm{
        .fire = {Fixed::ratio(1, 2), {}}, .rain = {Fixed::ratio(1, 2), {}}, .water = {Fixed::whole(1), {}}};
    Samples in_parts;
    Synthesiser synthesiser;
    for (int part = 0; part < 100; ++part) synthesiser.play(storm, 333, in_parts);
    EXPECT_EQ(in_parts, played(storm, 33'300));
    EXPECT_GT(root_mean_square(in_parts, 0), 1000);
}

}  // namespace
}  // namespace retick::sound
