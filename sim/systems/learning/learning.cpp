#include "sim/systems/learning/learning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/schedule/documents.hpp"
#include "sim/systems/learning/scores.hpp"
#include "sim/systems/learning/training.hpp"
#include "sim/systems/learning/weight_file.hpp"

namespace retick {
namespace {

using bodies::Question;
using learning::Task;

static_assert(learning::task_of(Question::stress).shape.inputs() == std::tuple_size_v<bodies::StressFeatures>);
static_assert(learning::task_of(Question::fracture).shape.inputs() == std::tuple_size_v<bodies::FractureFeatures>);
static_assert(learning::task_of(Question::debris).shape.inputs() == std::tuple_size_v<bodies::DebrisFeatures>);

// Places among the features of stress, and of fracture: see bodies/features.cpp.
constexpr std::size_t pressure_feature = 6;
constexpr std::size_t thinness_features = 10;
constexpr std::size_t beam_feature = 19;
constexpr std::size_t peak_feature = 2;
constexpr std::size_t blast_feature = 3;

/// The stress below which the network's word is taken, for a plain body and for any other.
constexpr Fixed plain_safe = Fixed::ratio(7, 10);
constexpr Fixed intricate_safe = Fixed::ratio(1, 4);

/// Whether a body is all but a solid box: through nearly every cell, the three unbroken rows span most of it.
bool is_plain(std::span<const bodies::StressFeatures> cells) {
    const auto spans_body = [&](const bodies::StressFeatures& features) {
        const std::span<const Fixed> thinness = std::span(features).subspan(thinness_features, 3);
        const std::int64_t per_volume = std::int64_t{thinness[0].raw} * thinness[1].raw * thinness[2].raw >> 16;
        return std::abs(per_volume * std::ssize(cells) - (std::int64_t{1} << 32)) <= std::int64_t{1} << 29;
    };
    return std::ranges::count_if(cells, spans_body) * 4 >= std::ssize(cells) * 3;
}

Parameter mode_parameter() {
    return Parameter::choice("mode", {"off", "shadow", "drive"},
                             "shadow predicts and keeps score; drive also uses the predictions");
}

Parameter train_parameter() {
    return Parameter::flag("train", "whether the networks keep samples and train on them");
}

std::int32_t mode_number(const Value& name) {
    const std::vector<std::string> names = mode_parameter().choices;
    return static_cast<std::int32_t>(std::ranges::find(names, name.text()) - names.begin());
}

learning::AllWeights load(Setup& setup) {
    const Value file =
        setup.setting(Parameter::file("weights", "text", "networks to start from, as `export` writes them").optional());
    if (file.is_none()) return {};
    const std::span<const std::byte> bytes = setup.asset(file);
    try {
        return learning::read_weights({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    } catch (const InputError& error) {
        file.refuse(fmt::format("[learning]: weights: {}", error.what()));
    }
}

void change_course(Tick& tick, const Value& arguments) {
    learning::Overrides changed = tick.read(learning::overrides);
    if (arguments.has("mode")) changed.mode = 1 + mode_number(arguments["mode"]);
    if (arguments.has("train")) changed.train = arguments["train"].flag() ? 2 : 1;
    tick.write(learning::overrides).set(changed);
    for (const Task& task : learning::tasks) tick.write(task.score).set({});
}

class Learning final : public System, public bodies::Predictor {
public:
    static constexpr SystemInfo info{.name = "learning",
                                     .about = "Networks that learn the stress, fracture and debris of bodies",
                                     .rules_version = 3,
                                     .phase = Phase::analysis};

    explicit Learning(Setup& setup);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

    bool wants_samples(const View& view, bool is_cracking) const override;
    bool drives(const View& view, bodies::Question question) const override;
    void predict_stress(const View& view, bool may_use_simd, std::span<const bodies::StressFeatures> cells,
                        std::span<Fixed> stresses) const override;
    bool is_sure(std::span<const bodies::StressFeatures> cells, std::span<const Fixed> stresses) const override;
    void predict_cracks(const View& view, bool may_use_simd, std::span<const bodies::FractureFeatures> cells,
                        std::span<std::uint8_t> cracks) const override;
    void predict_debris(const View& view, bool may_use_simd, std::span<const bodies::DebrisFeatures> pieces,
                        std::span<bodies::Launch> launches) const override;

private:
    enum class Mode : std::uint8_t { off, shadow, drive };

    Mode mode(const View& view) const;
    bool trains(const View& view) const;
    static void declare_state(Setup& setup);
    template <class Event>
    void listen(Setup& setup, bodies::Question question) const;
    template <class Features, class Result, class Convert>
    void predict(const View& view, bool may_use_simd, bodies::Question question, std::span<const Features> features,
                 std::span<Result> results, Convert convert) const;

    learning::Trainer trainer_;
    learning::AllWeights loaded_;
    Mode mode_ = Mode::shadow;
    bool trains_ = true;
    std::int64_t sample_ticks_ = 0;
};

Learning::Learning(Setup& setup)
    : trainer_(setup),
      loaded_(load(setup)),
      mode_(static_cast<Mode>(mode_number(setup.setting(mode_parameter().otherwise("shadow"))))),
      trains_(setup.setting(train_parameter().otherwise(true)).flag()),
      sample_ticks_(setup
                        .setting(Parameter::integer("sample_ticks", 1, 1'000'000'000, "ticks",
                                                    "how often bodies that do not break are sampled")
                                     .otherwise(100))
                        .integer()) {
    declare_state(setup);
    setup.command({.name = "learn",
                   .about = "Changes the mode of the networks or whether they train, and starts their scores afresh",
                   .parameters = {mode_parameter().optional(), train_parameter().optional()},
                   .apply = change_course});
    learning::declare_probes(setup);
    setup.shared<ExportDocuments>().add({learning::document_name, learning::write_weights});
    setup.shared<bodies::PredictorSocket>().plug(*this);
    listen<bodies::StressSamples>(setup, Question::stress);
    listen<bodies::FractureSamples>(setup, Question::fracture);
    listen<bodies::DebrisSamples>(setup, Question::debris);
}

void Learning::declare_state(Setup& setup) {
    setup.owns(learning::overrides, "1 more than the mode and the `train` that commands chose; 0 for the settings'");
    setup.owns(learning::weights, "The weights of the networks for stress, fracture and debris, neuron by neuron");
    setup.owns(learning::moments, "The running means of each weight's slope and of its square, with 24 and 48 bits");
    for (const Task& task : learning::tasks) {
        setup.owns(task.samples, fmt::format("The samples that the network for {} trains on", task.name));
        setup.owns(task.progress, fmt::format("How far the network for {} has trained", task.name));
        setup.owns(task.score, fmt::format("The sums from which the error for {} follows", task.name));
    }
}

template <class Event>
void Learning::listen(Setup& setup, Question question) const {
    setup.on<Event>([this, &task = learning::task_of(question)](Tick& tick, const Event& event) {
        std::vector<learning::Sample> samples;
        for (const auto& given : event.samples) {
            if (given.weight.raw <= 0) continue;
            samples.push_back({.label = learning::label_of(given.label), .weight = given.weight});
            std::ranges::copy(given.features, samples.back().features.begin());
        }
        if (const auto network = trainer_.ready_network(tick, task)) learning::score(tick, task, *network, samples);
        if (trains(tick)) trainer_.collect(tick, task, event.body, samples);
    });
}

Learning::Mode Learning::mode(const View& view) const {
    const std::int32_t chosen = view.read(learning::overrides).mode;
    return chosen > 0 ? static_cast<Mode>(chosen - 1) : mode_;
}

bool Learning::trains(const View& view) const {
    const std::int32_t chosen = view.read(learning::overrides).train;
    return mode(view) != Mode::off && (chosen > 0 ? chosen > 1 : trains_);
}

void Learning::start(Tick& tick) const {
    if (!tick.is_on("bodies")) tick.warn("learning has nothing to learn from; add \"bodies\" to the systems");
    for (const Task& task : learning::tasks) {
        if (loaded_[task.id].empty()) continue;
        tick.write(learning::weights).set(task.id, loaded_[task.id]);
        tick.write(task.progress).set({.is_loaded = 1});
    }
}

void Learning::step(Tick& tick) const {
    if (!trains(tick)) return;
    for (const Task& task : learning::tasks) trainer_.train(tick, task);
}

bool Learning::wants_samples(const View& view, bool is_cracking) const {
    return (mode(view) == Mode::shadow || trains(view)) && (is_cracking || view.number() % sample_ticks_ == 0);
}

bool Learning::drives(const View& view, Question question) const {
    return mode(view) == Mode::drive && trainer_.ready_network(view, learning::task_of(question));
}

template <class Features, class Result, class Convert>
void Learning::predict(const View& view, bool may_use_simd, Question question, std::span<const Features> features,
                       std::span<Result> results, Convert convert) const {
    const Task& task = learning::task_of(question);
    const std::optional<learning::Network> network = trainer_.ready_network(view, task);
    RETICK_ASSERT(network.has_value(), "a network that does not drive was asked");
    learning::for_each_answer(
        task, *network, may_use_simd, features.size(),
        [&](std::size_t index) -> const Features& { return features[index]; },
        [&](std::size_t index, const learning::Answer& answer) { results[index] = convert(answer); });
}

void Learning::predict_stress(const View& view, bool may_use_simd, std::span<const bodies::StressFeatures> cells,
                              std::span<Fixed> stresses) const {
    predict(view, may_use_simd, Question::stress, cells, stresses, learning::stress_from);
    // No cell bears less than what presses on it.
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        const Fixed pressure = std::min(cells[cell][pressure_feature], Fixed::ratio(99, 100));
        if (pressure.raw > 0) stresses[cell] = std::max(stresses[cell], pressure / (Fixed::whole(1) - pressure));
    }
}

bool Learning::is_sure(std::span<const bodies::StressFeatures> cells, std::span<const Fixed> stresses) const {
    // A body breaks by its peak. Beam theory gives the peak of a plain block or plank closely, but the network and it
    // can both miss that of a hollow or branched body many times over, so there they must leave a wider berth.
    const Fixed safe = is_plain(cells) ? plain_safe : intricate_safe;
    const Fixed safe_feature = bodies::squashed(safe);
    return std::ranges::max(stresses) < safe && std::ranges::all_of(cells, [&](const auto& features) {
               return features[beam_feature] < safe_feature && features[pressure_feature] < safe_feature;
           });
}

void Learning::predict_cracks(const View& view, bool may_use_simd, std::span<const bodies::FractureFeatures> cells,
                              std::span<std::uint8_t> cracks) const {
    const auto is_safe = [](const bodies::FractureFeatures& features) {
        return std::max(features[peak_feature], features[blast_feature]) < bodies::squashed(plain_safe);
    };
    if (std::ranges::all_of(cells, is_safe)) {
        std::ranges::fill(cracks, 0);
    } else {
        predict(view, may_use_simd, Question::fracture, cells, cracks, learning::cracks_from);
    }
}

void Learning::predict_debris(const View& view, bool may_use_simd, std::span<const bodies::DebrisFeatures> pieces,
                              std::span<bodies::Launch> launches) const {
    predict(view, may_use_simd, Question::debris, pieces, launches, learning::launch_from);
}

}  // namespace

SystemType learning::system() {
    return system_type<Learning>();
}

}  // namespace retick
