#include "sim/systems/compounds/testing/reference.hpp"

#include <algorithm>
#include <cmath>

namespace retick::compounds {
namespace {

struct Line {
    double price = 0;
    double slope = 0;
};

double sigmoid(double x) {
    return 1 / (1 + std::exp(-x));
}

/// The least rate at which another run would gain nothing.
double break_even(const Process& process, const std::vector<Line>& lines) {
    double units = 0;
    for (const Term& output : process.outputs) units += output.count;
    double low = 0;
    double high = 100'000 / units;
    for (int round = 0; round < 80; ++round) {
        const double rate = (low + high) / 2;
        double gain = 0;
        for (const auto [compound, count] : process.outputs) {
            gain += count * std::max(lines[compound].price - lines[compound].slope * count * rate, 0.0);
        }
        for (const auto [compound, count] : process.inputs) {
            gain -= count * (lines[compound].price + lines[compound].slope * count * rate);
        }
        (gain > 0 ? low : high) = rate;
    }
    return low;
}

}  // namespace

ReferenceBag::ReferenceBag(const Bag& bag, std::size_t compound_count) {
    for (std::size_t compound = 0; compound < compound_count; ++compound) {
        amounts.push_back(real(bag.amounts[compound]));
        prices.push_back(real(bag.prices[compound]));
        demands.push_back(real(bag.demands[compound]));
    }
}

void ReferenceBag::process(std::span<const Compound> compounds, const Storage& storage,
                           std::span<const Ability> abilities) {
    std::vector<Line> lines(compounds.size());
    for (std::size_t index = 0; index < compounds.size(); ++index) {
        const auto plain = [&](double supply) {
            const double price = std::sqrt(demands[index] / (supply + 1)) * 0.2 + prices[index] * 0.8;
            return demands[index] > 0 ? std::max(price, 1e-5) : price;
        };
        const auto full = [&](double supply) {
            return plain(supply) + (storage.is_useful[index] ? 1000 / (supply + 1) : 0);
        };
        const double price = full(amounts[index]);
        if (price >= 1e-5) lines[index] = {price, price - full(amounts[index] + 1)};
        prices[index] = plain(amounts[index]);
        demands[index] = 0;
    }
    for (const Ability& ability : abilities) {
        const Process& recipe = *ability.process;
        const double capacity = real(ability.capacity);
        double room = real(storage.general);
        for (std::size_t index = 0; index < compounds.size(); ++index) {
            room -= amounts[index] * real(compounds[index].volume);
        }
        room = std::max(room, 0.0);

        std::vector<Line> cramped = lines;
        double growth = 0;
        for (const Terms* side : {&recipe.inputs, &recipe.outputs}) {
            for (const auto [compound, count] : *side) {
                const double volume = real(compounds[compound].volume) * count;
                const double share = 2 * sigmoid(-volume * capacity / (room + 1) * 2);
                cramped[compound] = {lines[compound].price * share, lines[compound].slope * share};
                growth += side == &recipe.inputs ? -volume : volume;
            }
        }
        const double desired = break_even(recipe, lines);
        double runs = std::min({desired, break_even(recipe, cramped), capacity / steps_per_second});
        if (growth > 0) runs = std::min(runs, room / growth);
        for (const auto [compound, count] : recipe.inputs) runs = std::min(runs, amounts[compound] / count);
        for (const auto [compound, count] : recipe.outputs) amounts[compound] += runs * count;
        for (const auto [compound, count] : recipe.inputs) {
            amounts[compound] -= runs * count;
            demands[compound] += desired * count * (2 * sigmoid(capacity * count * 15) - 1);
        }
    }
}

}  // namespace retick::compounds
