#include "harness/desync/shrinker.hpp"

#include <algorithm>

namespace retick {
namespace {

class Shrinker {
public:
    Shrinker(Scenario scenario, const Symptom& symptom, const Judge& judge)
        : best_(std::move(scenario)), symptom_(symptom), judge_(judge) {
        if (symptom.tick) best_.end_at(*symptom.tick);
    }

    Scenario run() {
        // Each kind of cut can make room for another.
        for (auto size = std::pair(best_.inputs.size(), best_.ticks);;) {
            if (!symptom_.tick) cut_end();
            remove_inputs();
            close_gaps();
            const auto smaller = std::pair(best_.inputs.size(), best_.ticks);
            if (std::exchange(size, smaller) == smaller) return std::move(best_);
        }
    }

private:
    bool accept(Scenario candidate) {
        const std::optional<Symptom> symptom = judge_(candidate);
        if (!symptom || symptom->description != symptom_.description) return false;
        if (symptom->tick) candidate.end_at(*symptom->tick);
        best_ = std::move(candidate);
        return true;
    }

    /// Tries to take all of `room` with `take(amount)`, then half of what is left or was refused, and so on.
    template <class Take>
    static void take_most_of(std::int64_t room, Take take) {
        if (room <= 0 || take(room)) return;
        for (--room; room > 0;) {
            const std::int64_t half = (room + 1) / 2;
            room = take(half) ? room - half : half - 1;
        }
    }

    void cut_end() {
        take_most_of(best_.ticks - best_.first_tick(), [&](std::int64_t ticks) {
            Scenario candidate = best_;
            candidate.end_at(best_.ticks - ticks);
            return accept(std::move(candidate));
        });
    }

    /// Delta debugging: first all the inputs, then each half, each quarter, and in the end each one.
    void remove_inputs() {
        for (std::ptrdiff_t span = std::ssize(best_.inputs); span > 0; span = span == 1 ? 0 : (span + 1) / 2) {
            for (std::ptrdiff_t first = 0; first < std::ssize(best_.inputs);) {
                Scenario candidate = best_;
                std::vector<Input>& inputs = candidate.inputs;
                inputs.erase(inputs.begin() + first, inputs.begin() + std::min(first + span, std::ssize(inputs)));
                if (!accept(std::move(candidate))) first += span;
            }
        }
    }

    /// Moves each input towards the one before it, together with all that follows and the end.
    void close_gaps() {
        for (std::size_t index = 0; index < best_.inputs.size(); ++index) {
            const std::int64_t earliest = index == 0 ? best_.first_tick() + 1 : best_.inputs[index - 1].tick;
            take_most_of(best_.inputs[index].tick - earliest, [&](std::int64_t ticks) {
                if (index >= best_.inputs.size()) return false;
                Scenario candidate = best_;
                for (Input& input : std::span(candidate.inputs).subspan(index)) input.tick -= ticks;
                candidate.end_at(best_.ticks - ticks);
                return accept(std::move(candidate));
            });
        }
    }

    Scenario best_;
    const Symptom& symptom_;
    const Judge& judge_;
};

}  // namespace

Scenario shrink(Scenario scenario, const Symptom& symptom, const Judge& judge) {
    return Shrinker(std::move(scenario), symptom, judge).run();
}

}  // namespace retick
