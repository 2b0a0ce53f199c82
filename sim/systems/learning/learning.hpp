#pragma once

#include <cstdint>

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/learning/training.hpp"
#include "sim/systems/learning/weight_file.hpp"

namespace retick {

/// Trains three networks on what the exact solvers of `bodies` find, and can answer in their place.
class Learning final : public System, public bodies::Predictor {
public:
    static constexpr SystemInfo info{.name = "learning",
                                     .about = "Networks that learn the stress, fracture and debris of bodies",
                                     .phase = Phase::analysis};

    explicit Learning(Setup& setup);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

    bool wants_samples(const View& view, bool is_cracking) const override;
    bool drives(const View& view, bodies::Question question) const override;
    void predict_stress(const View& view, bool may_use_simd, std::span<const bodies::StressFeatures> cells,
                        std::span<Fixed> stresses) const override;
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

}  // namespace retick
