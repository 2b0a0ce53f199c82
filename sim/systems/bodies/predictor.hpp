#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/space/terrain_fields.hpp"

// The three computations of fracture that another system may watch, and may take over. Features lie between -1 and 1;
// features.cpp says what each is.

namespace retick::bodies {

/// One of the three computations.
enum class Question : std::uint8_t { stress, fracture, debris };

/// What a cell's stress is predicted from.
using StressFeatures = std::array<Fixed, 20>;
/// What it is predicted from whether a cell cracks.
using FractureFeatures = std::array<Fixed, 16>;
/// What a piece's Launch is predicted from.
using DebrisFeatures = std::array<Fixed, 8>;

/// How a piece of debris leaves its cell, over and above the cell's own motion, along the body's axes.
struct Launch {
    /// In m/s.
    Vec3 velocity;
    /// In radians a second.
    Vec3 spin;
};

/// One question with its answer.
template <class Features, class Label>
struct Sample {
    /// Each from -1 to 1.
    Features features;
    /// The exact answer.
    Label label;
    /// The `ml_weight` of the cell's material.
    Fixed weight;
};

/// An event with the samples of one body in one tick: one for each cell, or for each piece.
template <class Features, class Label>
struct Samples {
    /// The body's id.
    RowId body = 0;
    /// In the order of its cells or pieces.
    std::vector<Sample<Features, Label>> samples;
};

/// The label is load over strength, from 0 to 1024.
using StressSamples = Samples<StressFeatures, Fixed>;
/// The label is whether the cell cracks. They are only made for a body whose stress reaches 1/2 somewhere.
using FractureSamples = Samples<FractureFeatures, bool>;
/// The label is how the piece is launched.
using DebrisSamples = Samples<DebrisFeatures, Launch>;

/// Its functions are called inside parallel passes, so they depend on the state and their arguments alone.
class Predictor {
public:
    /// A system derives from this.
    Predictor() = default;
    Predictor(const Predictor&) = delete;
    Predictor& operator=(const Predictor&) = delete;
    virtual ~Predictor() = default;

    /// Whether the events above are wanted in this tick: of every awake body with a load, or, when `is_cracking`, of a
    /// body that cracks or breaks. Labels are always exact, so in a driven run they cost the time that it would save.
    /// Wanting them changes nothing that bodies do.
    virtual bool wants_samples(const View& view, bool is_cracking) const = 0;
    /// Whether its answers replace the exact ones. If not, it is not asked.
    virtual bool drives(const View& view, Question question) const = 0;

    /// Fills one load over strength for each cell. Here and below any values will do, as they are brought into range,
    /// and `may_use_simd` is the tick's and changes no answer.
    virtual void predict_stress(const View& view, bool may_use_simd, std::span<const StressFeatures> cells,
                                std::span<Fixed> stresses) const = 0;
    /// Whether it stands by the stresses that it has just given for a body. If not, the exact solvers find both that
    /// body's stress and its cracks.
    virtual bool is_sure(std::span<const StressFeatures> /*cells*/, std::span<const Fixed> /*stresses*/) const {
        return true;
    }
    /// Fills 1 for each cell that cracks, and 0 for the others.
    virtual void predict_cracks(const View& view, bool may_use_simd, std::span<const FractureFeatures> cells,
                                std::span<std::uint8_t> cracks) const = 0;
    /// Fills one Launch for each piece.
    virtual void predict_debris(const View& view, bool may_use_simd, std::span<const DebrisFeatures> pieces,
                                std::span<Launch> launches) const = 0;
};

/// Where a system plugs its predictor in, from its constructor: `setup.shared<PredictorSocket>().plug(*this)`.
class PredictorSocket {
public:
    /// It starts empty.
    explicit PredictorSocket(Setup& /*setup*/) {}

    /// The predictor lives as long as the simulation.
    void plug(const Predictor& predictor) const { *plugged_ = &predictor; }
    /// Null if there is none.
    static const Predictor* find(const View& view) {
        const auto* socket = view.find_shared<PredictorSocket>();
        return socket != nullptr ? *socket->plugged_ : nullptr;
    }

private:
    std::unique_ptr<const Predictor*> plugged_ = std::make_unique<const Predictor*>(nullptr);
};

/// x / (1 + |x|), which is how features of any size are brought between -1 and 1. A stress of 1 becomes 1/2.
constexpr Fixed squashed(Fixed value) {
    // Not `Fixed::ratio`, which divides in 128 bits.
    const std::int64_t raw = value.raw;
    return Fixed::from_raw(divide_rounded(raw * Fixed::unit, Fixed::unit + (raw < 0 ? -raw : raw)));
}

/// Pairs features with their labels. `weight_of(index)` gives each one's weight.
template <class Event, class Features, class Labels, class WeightOf>
Event samples_of(RowId body, const Features& features, const Labels& labels, WeightOf weight_of) {
    Event event{body};
    for (std::size_t index = 0; index < features.size(); ++index) {
        using Label = decltype(event.samples.front().label);
        event.samples.push_back({features[index], static_cast<Label>(labels[index]), weight_of(index)});
    }
    return event;
}

}  // namespace retick::bodies
