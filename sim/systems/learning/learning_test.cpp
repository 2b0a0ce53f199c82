#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "sim/engine/data/json.hpp"
#include "sim/systems/bodies/bodies.hpp"
#include "sim/systems/learning/testing/scenes.hpp"
#include "sim/systems/learning/training.hpp"
#include "sim/systems/learning/weight_file.hpp"

namespace retick::learning {
namespace {

using testing::HasSubstr;

double real(Fixed value) {
    return static_cast<double>(value.raw) / Fixed::unit;
}

/// The plain network, in floating point.
std::vector<double> plain_outputs(const Shape& shape, const std::vector<double>& values, const Sample& sample) {
    std::vector<double> signal;
    for (int input = 0; input < shape.inputs(); ++input) signal.push_back(real(sample.features[input]));
    auto weight = values.begin();
    for (int layer = 1; layer <= shape.layers; ++layer) {
        std::vector<double> next(shape.widths[layer]);
        for (double& sum : next) {
            for (const double input : signal) sum += *weight++ * input;
            sum += *weight++;
            if (layer < shape.layers) sum = std::tanh(sum);
        }
        signal = next;
    }
    return signal;
}

double plain_loss(const Task& task, const std::vector<double>& values, const std::vector<Sample>& batch) {
    double loss = 0;
    double total_weight = 0;
    for (const Sample& sample : batch) {
        const std::vector<double> outputs = plain_outputs(task.shape, values, sample);
        for (std::size_t part = 0; part < outputs.size(); ++part) {
            const double output = outputs[part];
            const double label = real(sample.label[part]);
            loss += real(sample.weight) * (task.is_yes_or_no ? std::log1p(std::exp(output)) - label * output
                                                             : (output - label) * (output - label) / 2);
        }
        total_weight += real(sample.weight);
    }
    return loss / total_weight;
}

std::vector<Sample> random_batch(const Task& task) {
    std::vector<Sample> batch(4);
    int draws = 0;
    const auto draw = [&] { return Random(task.id, "batch").with(++draws).between(Fixed::whole(-1), Fixed::whole(1)); };
    for (Sample& sample : batch) {
        for (Fixed& feature : sample.features) feature = draw();
        for (int part = 0; part < task.shape.outputs(); ++part) sample.label[part] = draw();
        if (task.is_yes_or_no) sample.label = label_of(draw().raw > 0);
        sample.weight = draw() + Fixed::whole(1);
    }
    return batch;
}

TEST(Network, TanhIsOddAndWithinTwoSteps) {
    for (std::int64_t raw = 0; raw < 9 * Fixed::unit; raw += 37) {
        ASSERT_NEAR(tanh(raw).raw, std::tanh(static_cast<double>(raw) / Fixed::unit) * Fixed::unit, 2) << raw;
        ASSERT_EQ(tanh(-raw), -tanh(raw));
    }
    EXPECT_NEAR(real(tanh(std::int64_t{1} << 50)), 1, 2e-5);
}

TEST(Network, OutputsAndGradientsAgreeWithThePlainNetworkAndItsFiniteDifferences) {
    for (const Task& task : tasks) {
        std::vector<Fixed> values = random_weights(task.shape, Random(7, task.name));
        for (Fixed& value : values) value += Fixed::ratio(1, 50);
        std::vector<double> plain(values.size());
        std::ranges::transform(values, plain.begin(), real);
        const std::vector<Sample> batch = random_batch(task);
        std::vector<const Sample*> drawn;
        for (const Sample& sample : batch) {
            drawn.push_back(&sample);
            Network::Pass pass;
            const Network::Values outputs = Network(task.shape, values).forward(sample.features, pass);
            const std::vector<double> expected = plain_outputs(task.shape, plain, sample);
            for (std::size_t part = 0; part < expected.size(); ++part)
                EXPECT_NEAR(real(outputs[part]), expected[part], 1e-4) << task.name;
        }

        const std::vector<std::int64_t> gradient = gradient_of(task, values, drawn);
        for (std::size_t index = 0; index < values.size(); ++index) {
            constexpr double nudge = 1e-5;
            std::vector<double> above = plain;
            std::vector<double> below = plain;
            above[index] += nudge;
            below[index] -= nudge;
            const double expected = (plain_loss(task, above, batch) - plain_loss(task, below, batch)) / (2 * nudge);
            ASSERT_NEAR(std::ldexp(static_cast<double>(gradient[index]), -slope_bits), expected, 1e-4)
                << task.name << " " << index;
        }
    }
}

TEST(Network, ABatchGivesTheBitsOfOneSampleAtATime) {
    for (const Task& task : tasks) {
        // The last weights are beyond any that are allowed, as after a fault.
        for (const std::int32_t most : {Fixed::unit / 4, Fixed::unit * 2, weight_max.raw, INT32_MAX / 2}) {
            const Random random = Random(most, task.name);
            std::vector<Fixed> values(task.shape.weight_count());
            for (std::size_t index = 0; index < values.size(); ++index)
                values[index] = random.with(index).between(Fixed{-most}, Fixed{most});
            const Network network(task.shape, values);
            for (int round = 0; round < 64; ++round) {
                const std::size_t count = 1 + round % Network::batch_size;
                std::vector<Network::Values> samples(count);
                Network::Batch batch{};
                for (std::size_t sample = 0; sample < count; ++sample) {
                    for (int input = 0; input < task.shape.inputs(); ++input) {
                        const Fixed bound = Fixed::ratio(5, 4);
                        samples[sample][input] = random.with(round).with(sample).with(input).between(-bound, bound);
                        batch[input][sample] = samples[sample][input].raw;
                    }
                }
                network.forward(batch, count, round < 48);
                for (std::size_t sample = 0; sample < count; ++sample) {
                    Network::Pass pass;
                    const Network::Values& expected = network.forward(samples[sample], pass);
                    for (int output = 0; output < task.shape.outputs(); ++output)
                        ASSERT_EQ(batch[output][sample], expected[output].raw) << task.name << " " << most;
                }
            }
        }
    }
}

TEST(Network, TheLargestWeightsOverflowNothing) {
    for (const Task& task : tasks) {
        const std::vector<Fixed> values(task.shape.weight_count(), weight_max);
        Network::Pass pass;
        Network::Values inputs;
        inputs.fill(Fixed::whole(30000));
        EXPECT_NEAR(real(Network(task.shape, values).forward(inputs, pass)[0]),
                    32 * (task.shape.widths[task.shape.layers - 1] + 1), 0.01);
    }
}

std::uint64_t bodies_after(Sandbox box) {
    box.build(exam_scenes()[1]);
    box.run(20);
    std::uint64_t digest = 0;
    const auto add = [&](RowId /*id*/, const auto& row) { digest = mix(digest + row.position.x.raw); };
    box.view().read(bodies::body_table).for_each(add);
    box.view().read(bodies::debris_table).for_each(add);
    return digest;
}

TEST(Learning, EachNetworkBeatsTheBestConstantOnScenesItNeverTrainedOn) {
    for (std::size_t scene = 0; scene < exam_scenes().size(); ++scene) {
        Sandbox box = classroom_with(graduate(), "learning.train = false\n learning.sample_ticks = 10");
        box.build(exam_scenes()[scene]);
        box.run(exam_ticks);
        for (const Task& task : tasks) {
            EXPECT_GT(of_network(box, "scored", task.name), 200) << scene << " " << task.name;
            EXPECT_LT(of_network(box, "error", task.name), of_network(box, "baseline", task.name))
                << scene << " " << task.name;
            EXPECT_EQ(of_network(box, "steps", task.name), 0);
        }
    }
}

TEST(Learning, OnlyDrivingWithReadyNetworksChangesTheBodies) {
    const std::uint64_t exact = bodies_after(Sandbox("systems = ['bodies']\n world.size = [64, 32, 64]"));
    EXPECT_EQ(bodies_after(classroom_with(graduate(), "learning.mode = 'off'")), exact);
    EXPECT_EQ(bodies_after(classroom_with(graduate(), "learning.mode = 'shadow'")), exact);
    EXPECT_EQ(bodies_after(classroom("learning.mode = 'drive'")), exact);
    EXPECT_NE(bodies_after(classroom_with(graduate(), "learning.mode = 'drive'")), exact);
}

TEST(Learning, ADrivenSceneBreaksAsTheExactOneDoes) {
    for (const std::vector<std::string>& scene : exam_scenes()) {
        const auto broken = [&](const char* mode) {
            Sandbox box =
                classroom_with(graduate(), fmt::format("learning.mode = '{}'\n learning.train = false", mode));
            box.build(scene);
            box.run(30);
            EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
            return box.measure("{of = 'bodies.broken'}");
        };
        EXPECT_NEAR(broken("drive") / broken("off"), 1, 0.25) << scene.front();
    }
}

TEST(Learning, ADrivenBodyThatIsFarFromCrackingCostsTheSolverNothing) {
    Sandbox box = classroom_with(graduate(), "learning.mode = 'drive'\n learning.train = false");
    box.build({"{do = 'body', name = 'a', box = [[5, 5, 0], [12, 12, 7]], material = 'concrete'}"});
    box.run(30);
    EXPECT_GT(box.measure("{of = 'body.stress', body = 'a'}"), 0);
    EXPECT_EQ(box.counter("bodies.stress_work"), 0);
}

TEST(Learning, ADrivenPlankAtHalfItsStrengthCostsTheSolverNothingAndHolds) {
    // By beam theory it bears 3ρgL²/h, which is 0.47 of the strength of wood.
    Sandbox box = classroom_with(graduate(), "learning.mode = 'drive'\n learning.train = false");
    box.build({"{do = 'body', name = 'a', box = [[5, 5, 9], [28, 8, 10]], material = 'wood'}",
               "{do = 'joint', box = [[5, 5, 9], [6, 8, 10]]}"});
    box.run(30);
    EXPECT_EQ(box.measure("{of = 'bodies.broken'}"), 0);
    EXPECT_NEAR(box.measure("{of = 'body.stress', body = 'a'}"), 0.47, 0.2);
    EXPECT_EQ(box.counter("bodies.stress_work"), 0);
}

constexpr const char* held_block = "{do = 'body', box = [[5, 5, 0], [8, 9, 4]], material = 'wood'}";

TEST(Learning, SamplesEveryHundredTicksAndTrainsFromTwoHundredSamplesUntilNothingIsNew) {
    Sandbox box = classroom("bodies.sleep = false");
    box.build({held_block});
    box.run(199);
    EXPECT_EQ(of_network(box, "samples", "stress"), 100);
    EXPECT_EQ(of_network(box, "steps", "stress"), 0);
    box.run(1);
    EXPECT_EQ(of_network(box, "samples", "stress"), 200);
    EXPECT_EQ(of_network(box, "steps", "stress"), 4);
    box.input({"{do = 'delete', at = [5, 5, 1]}"});
    box.run(300);
    EXPECT_EQ(of_network(box, "steps", "stress"), 800);
}

TEST(Learning, KeepsNoMoreSamplesThanItIsToldAndNoneOfNoWeight) {
    const auto kept = [](const std::string& more) {
        Sandbox box = classroom("learning.sample_ticks = 1\n" + more);
        box.build({held_block});
        box.run(5);
        return of_network(box, "samples", "stress");
    };
    EXPECT_EQ(kept(""), 500);
    EXPECT_EQ(kept("learning.samples_max = 130"), 130);
    EXPECT_EQ(kept("learning.samples_per_body = 7"), 35);
    EXPECT_EQ(kept("learning.mode = 'off'"), 0);
    EXPECT_EQ(kept("data.bodies.materials.wood.ml_weight = 0"), 0);
}

TEST(Learning, TheCommandChangesTheModeAndClearsTheScores) {
    Sandbox box = classroom_with(graduate(), "learning.sample_ticks = 1");
    box.build({held_block});
    box.run(3);
    EXPECT_EQ(of_network(box, "scored", "stress"), 300);
    box.input({"{do = 'learn', train = false}"});
    EXPECT_EQ(of_network(box, "scored", "stress"), 100);
    EXPECT_EQ(of_network(box, "samples", "stress"), 300);
    box.input({"{do = 'learn', mode = 'off'}"});
    EXPECT_EQ(of_network(box, "scored", "stress"), 0);
}

TEST(Learning, ScoresAreThoseOfTheTextbook) {
    Sandbox box = classroom();
    box.build();
    // Labels of 0, 0, 1/2 and 1/2, against answers that were all 0.
    const std::int64_t squares = (1 << slope_bits) / 2;
    Global<Score>::Writer(*box.state().find(tasks[0].score))
        .set({.count = 4, .right = 2, .error_squares = squares, .label_squares = squares, .labels = {Fixed::unit}});
    EXPECT_NEAR(of_network(box, "error", "stress"), std::sqrt(0.125), 1e-6);
    EXPECT_EQ(of_network(box, "baseline", "stress"), 0.25);
    EXPECT_EQ(of_network(box, "accuracy", "stress"), 0.5);
    EXPECT_NEAR(of_network(box, "skill", "stress"), 1 - std::sqrt(2), 1e-6);
}

TEST(Learning, ARestoreInTheMiddleOfTrainingHasTheSameFuture) {
    Sandbox box = classroom("learning.sample_ticks = 1\n learning.samples_max = 300\n learning.ready_steps = 20");
    box.build();
    throw_blocks(box, 6);
    ASSERT_GT(of_network(box, "steps", "stress"), 0);
    const Snapshot midway = box.snapshot();
    throw_blocks(box, 6);
    const std::uint64_t future = box.state_hash();
    box.restore(midway);
    box.drop_caches();
    throw_blocks(box, 6);
    EXPECT_EQ(box.state_hash(), future);
}

TEST(WeightFile, LoadsExactlyWhatWasSaved) {
    Sandbox box = classroom_with(graduate());
    box.build();
    EXPECT_EQ(saved_json(box), graduate());
    for (const Task& task : tasks) EXPECT_EQ(read_weights(graduate())[task.id].size(), task.shape.weight_count());
}

TEST(WeightFile, RefusesAWrongShapeWithTheCause) {
    const auto error = [](const std::string& json) { return error_of([&] { classroom_with(json); }); };
    const auto debris = [&](const std::string& first_layer) {
        return error(R"({"networks": {"debris": [)" + first_layer + ", {}]}}");
    };
    const std::string biases = R"(, "biases": [0, 0, 0, 0]})";
    EXPECT_THAT(error("{\"networks\": "), HasSubstr("[learning]: weights: this is not JSON"));
    EXPECT_THAT(error("[1]"), HasSubstr("holds no networks"));
    EXPECT_THAT(error(R"({"networks": {"strain": []}})"), HasSubstr("unknown network strain"));
    EXPECT_THAT(error(R"({"networks": {"stress": [{}]}})"),
                HasSubstr("networks.stress must be a list of 3 layers, but it has 1"));
    EXPECT_THAT(debris("3"), HasSubstr("debris[0] must be an object"));
    EXPECT_THAT(debris("{}"),
                HasSubstr("debris[0].weights must be a list of 4 rows, one for each neuron, but it is missing"));
    EXPECT_THAT(debris(R"({"weights": [[1, 2], [], [], []])" + biases),
                HasSubstr("weights[0] must be a list of 8 numbers, one for each input, but it has 2"));
    EXPECT_THAT(debris(R"({"weights": [[0, 0, 0, 0, 0, 0, 0, 3.3e1], [], [], []])" + biases),
                HasSubstr("holds 33; a weight is a number from -32 to 32"));
}

TEST(JsonValue, TakesNumbersFromTheirTextAndRefusesWhatItCannotHold) {
    EXPECT_EQ(parse_json(R"({"a": [0.1, -2e-9, 123456789.123456789], "b": {"c": true, "d": "e"}})"),
              toml_value("{a = [0.1, -2e-9, 123456789.123456789], b = {c = true, d = 'e'}}"));
    EXPECT_THAT(error_of([] { parse_json("1e30"); }), HasSubstr("too large"));
    EXPECT_THAT(error_of([] { parse_json(std::string(100, '[')); }), HasSubstr("nested"));
}

}  // namespace
}  // namespace retick::learning
