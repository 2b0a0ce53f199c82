#include "sim/systems/bodies/fracture.hpp"

#include <algorithm>

#include "sim/systems/bodies/blast.hpp"
#include "sim/systems/bodies/features.hpp"
#include "sim/systems/bodies/loads.hpp"

namespace retick::bodies {
namespace {

/// Under a load that does not grow, stress is solved again this often. It is no longer than the rest before sleep.
constexpr std::uint32_t refresh_ticks = ticks_per_second / 2;
/// Below this peak nothing cracks, whoever is asked.
constexpr Fixed cracking_from = Fixed::ratio(1, 2);
/// The wood of a body with a crown bears this many times what rigid timber does.
constexpr int green_wood_toughness = 8;

/// For each island: whether anything in it has moved or been pressed since all of it was last solved.
std::vector<std::uint8_t> changing_islands(const Store& store, const Stage& stage) {
    std::vector<std::uint8_t> is_changing(stage.movers.size());
    for (const Mover& mover : stage.movers) {
        if (mover.is_forced || store.now() - mover.body.moved_at <= 2 * refresh_ticks) is_changing[mover.island] = 1;
    }
    return is_changing;
}

bool is_due(const Store& store, const Mover& mover, bool is_changing) {
    const Body& body = mover.body;
    if (mover.load_size == zero) return body.peak_stress != Fixed{};
    const Real size = mover.load_size;
    const bool may_differ = is_changing || abs(size - body.solved_load) > body.solved_load / 16;
    if (may_differ && (store.now() + mover.id) % refresh_ticks == 0) return true;
    if (size <= body.solved_load + body.solved_load / 8 && !mover.is_struck) return false;
    return stress_of(size, stress_gain(*mover.shape, store.rules), mover.shape->least_strength) >= Fixed::whole(1);
}

/// The longest that any of the main loads lets cracks take to break.
int crack_delay(std::span<const Load> loads) {
    Real strongest;
    for (const Load& load : loads) strongest = std::max(strongest, rough_length(load.force));
    int delay = 0;
    for (const Load& load : loads) {
        if (rough_length(load.force) >= strongest / 8) delay = std::max(delay, load.crack_ticks);
    }
    return delay;
}

/// Works out one body's damage. It writes nothing but that, so it may run in parallel.
class Examiner {
public:
    Examiner(const Store& store, const Mover& mover, Damage& damage)
        : view_(store.tick),
          rules_(store.rules),
          predictor_(PredictorSocket::find(store.tick)),
          may_use_simd_(store.tick.may_use_simd()),
          mover_(mover),
          shape_(*mover.shape),
          damage_(damage) {}

    /// A body that is not `due` is only sampled.
    void examine(bool due) {
        const BalancedLoads loads(shape_, rules_, gather_loads());
        std::vector<std::uint8_t> cracks;
        bool is_predicted = false;
        if (due) {
            is_predicted = drives(Question::stress) && predict_stresses(loads);
            if (!is_predicted) stresses_.cells = exact_stresses(loads);
            if (!shape_.tips.empty()) spare_crown();
            const bool predicts_cracks = drives(Question::fracture) && is_predicted == drives(Question::stress);
            stresses_.peak = std::ranges::max(stresses_.cells);
            if (stresses_.peak >= cracking_from)
                cracks = predicts_cracks ? predicted_cracks() : find_cracks(shape_, rules_, stresses_);
            write_strains(cracks);
        }
        const bool is_cracking = std::ranges::any_of(cracks, [](std::uint8_t crack) { return crack != 0; });
        if (predictor_ == nullptr) return;
        if (!predictor_->wants_samples(view_, false) && !(is_cracking && predictor_->wants_samples(view_, true)))
            return;
        if (!due || is_predicted) stresses_.cells = exact_stresses(loads);
        sample(loads);
    }

private:
    bool drives(Question question) const { return predictor_ != nullptr && predictor_->drives(view_, question); }

    std::vector<CellLoad> gather_loads() {
        std::vector<CellLoad> loads = spread_loads(shape_, mover_.loads);
        const Real gain = stress_gain(shape_, rules_);
        for (std::size_t cell = 0; cell < damage_.kicks.size(); ++cell) {
            const Vector force = damage_.kicks[cell] * (shape_.shares[cell] * blast_sharpness);
            loads[cell].force += force;
            stresses_.blast.push_back(stress_of(length(force), gain, substance(cell).strength));
        }
        return loads;
    }

    const Substance& substance(std::size_t cell) const { return rules_[shape_.cells[cell].material()]; }

    std::vector<Fixed> exact_stresses(const BalancedLoads& loads) {
        if (loads.gain == zero) return std::vector<Fixed>(shape_.cells.size());
        StressField field = solve_stress(shape_, rules_, loads);
        damage_.work += field.work;
        return std::move(field.stresses);
    }

    /// A crown bends, so only a blast harms its foliage, and its limbs give before they break.
    void spare_crown() {
        for (std::size_t cell = 0; cell < shape_.cells.size(); ++cell) {
            const Fixed bent = substance(cell).solid ? stresses_.cells[cell] / green_wood_toughness : Fixed{};
            stresses_.cells[cell] = stresses_.blast.empty() ? bent : std::max(bent, stresses_.blast[cell]);
        }
    }

    /// False if the predictor is unsure.
    bool predict_stresses(const BalancedLoads& loads) {
        std::vector<Fixed>& stresses = stresses_.cells;
        stresses.assign(shape_.cells.size(), {});
        if (loads.gain == zero) return true;
        const std::vector<StressFeatures> features = stress_features(shape_, rules_, loads);
        predictor_->predict_stress(view_, may_use_simd_, features, stresses);
        for (Fixed& stress : stresses) stress = std::clamp(stress, Fixed{}, stress_max.fixed());
        return predictor_->is_sure(features, stresses);
    }

    std::vector<std::uint8_t> predicted_cracks() const {
        std::vector<std::uint8_t> cracks(shape_.cells.size());
        predictor_->predict_cracks(view_, may_use_simd_, fracture_features(shape_, rules_, stresses_), cracks);
        return cracks;
    }

    void write_strains(std::span<const std::uint8_t> cracks) {
        const std::span<const Strain> old = view_.read(strain_lists).get(mover_.id);
        damage_.strains.assign(old.begin(), old.end());
        damage_.strains.resize(shape_.cells.size());
        const int delay = damage_.kicks.empty() ? crack_delay(mover_.loads) : 0;
        const auto breaks_at = static_cast<std::uint32_t>(view_.number() + delay);
        for (std::size_t cell = 0; cell < shape_.cells.size(); ++cell) {
            Strain& strain = damage_.strains[cell];
            strain.stress = stresses_.cells[cell];
            if (cracks.empty() || cracks[cell] == 0) continue;
            strain.breaks_at = strain.breaks_at == 0 ? breaks_at : std::min(strain.breaks_at, breaks_at);
        }
    }

    void sample(const BalancedLoads& loads) {
        const auto weight = [&](std::size_t cell) { return substance(cell).ml_weight.fixed(); };
        damage_.stress_samples =
            samples_of<StressSamples>(mover_.id, stress_features(shape_, rules_, loads), stresses_.cells, weight);
        stresses_.peak = std::ranges::max(stresses_.cells);
        if (stresses_.peak < cracking_from) return;
        damage_.fracture_samples = samples_of<FractureSamples>(mover_.id, fracture_features(shape_, rules_, stresses_),
                                                               find_cracks(shape_, rules_, stresses_), weight);
    }

    const View& view_;
    const Rules& rules_;
    const Predictor* predictor_;
    bool may_use_simd_;
    const Mover& mover_;
    const Shape& shape_;
    Damage& damage_;
    Stresses stresses_;
};

/// Stores new strains, and marks the cracked cells whose time has come.
void commit_strains(const Store& store, Mover& mover, Damage& damage) {
    Body& body = mover.body;
    if (damage.strains.empty()) {
        const std::span<const Strain> old = store.strains.get(mover.id);
        damage.strains.assign(old.begin(), old.end());
        damage.strains.resize(mover.shape->cells.size());
    } else {
        body.solved_load = mover.load_size;
        store.strains.set(mover.id, damage.strains);
    }
    body.peak_stress = {};
    body.breaks_at = 0;
    for (std::size_t cell = 0; cell < damage.strains.size(); ++cell) {
        const Strain& strain = damage.strains[cell];
        body.peak_stress = std::max(body.peak_stress, strain.stress);
        if (strain.breaks_at == 0) continue;
        if (body.breaks_at == 0 || strain.breaks_at < body.breaks_at) body.breaks_at = strain.breaks_at;
        if (strain.breaks_at > store.now()) continue;
        damage.broken.resize(damage.strains.size());
        damage.broken[cell] = 1;
    }
}

}  // namespace

std::vector<Damage> assess_damage(const Store& store, Stage& stage, std::span<const Blast> blasts) {
    const Predictor* predictor = PredictorSocket::find(store.tick);
    const bool samples_all = predictor != nullptr && predictor->wants_samples(store.tick, false);
    std::vector<Damage> damages;
    const std::vector<std::uint8_t> is_changing = changing_islands(store, stage);
    std::vector<std::uint8_t> due;
    std::vector<std::uint8_t> is_examined(stage.movers.size());
    for (Slot slot = 1; slot < stage.movers.size(); ++slot) {
        Mover& mover = stage.movers[slot];
        std::vector<Vector> kicks =
            mover.body.is_immovable() ? std::vector<Vector>() : kicks_from(store, mover, blasts);
        if (!kicks.empty()) {
            stage.wake(store, slot);
            mover.body.moved_at = store.now();
        }
        if (!mover.moves()) continue;
        const bool is_solved =
            store.rules.fracture && (!kicks.empty() || is_due(store, mover, is_changing[mover.island] != 0));
        const bool is_sampled = samples_all && mover.load_size != zero;
        if (!is_solved && !is_sampled && kicks.empty() && mover.body.breaks_at == 0) continue;
        damages.push_back({slot, std::move(kicks)});
        due.push_back(is_solved ? 1 : 0);
        is_examined[slot] = is_solved || is_sampled ? 1 : 0;
    }
    if (damages.empty()) return damages;
    if (store.rules.fracture) add_contact_loads(store.rules, stage, is_examined);
    store.tick.parallel_for(
        damages.size(),
        [&](std::size_t index) {
            if (is_examined[damages[index].slot] != 0)
                Examiner(store, stage.movers[damages[index].slot], damages[index]).examine(due[index] != 0);
        },
        8);

    std::vector<Real> borne(stage.movers.size(), one);
    for (Damage& damage : damages) {
        Mover& mover = stage.movers[damage.slot];
        commit_strains(store, mover, damage);
        store.tick.count("stress_work", damage.work);
        if (!damage.stress_samples.samples.empty()) store.tick.send(std::move(damage.stress_samples));
        if (!damage.fracture_samples.samples.empty()) store.tick.send(std::move(damage.fracture_samples));
        if (!damage.broken.empty()) borne[damage.slot] = one / std::max(Real::of(mover.body.peak_stress), one);
    }
    soften_impacts(store.rules, stage, borne);
    return damages;
}

}  // namespace retick::bodies
