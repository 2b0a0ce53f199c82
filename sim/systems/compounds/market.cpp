#include <algorithm>
#include <bit>
#include <limits>

#include "sim/engine/math/functions.hpp"
#include "sim/systems/compounds/bag.hpp"

namespace retick::compounds {
namespace {

constexpr Fine price_momentum = one / 5;
constexpr Fine useful_bias = 1000 * one;
constexpr Fine price_min = one / 100'000;
constexpr int storage_multiplier = 2;
constexpr int capacity_demand_multiplier = 15;
/// Where prices do not respond to supply the desired rate has no bound, so it stops at this many units of output.
constexpr Fine desired_output_max = 100'000 * one;

/// Good to 31 significant bits.
Fine fine_sqrt(Fine value) {
    if (value <= 0) return 0;
    const auto bits = static_cast<std::uint64_t>(value);
    const int shift = std::min(std::countl_zero(bits) / 2 * 2, fine_bits);
    return Fine{integer_sqrt(bits << shift)} << ((fine_bits - shift) / 2);
}

/// 2 sigmoid(x) - 1, which rises from 0 towards 1.
Fine saturation(Fine x) {
    const Fine decay = fine_exp_negative(x);
    return over(one - decay, one + decay);
}

Fine plain_price(Fine demand, Fine supply, Fine old_price) {
    const Fine kept = times(old_price, one - price_momentum);
    if (demand <= 0) return kept;
    return std::max(times(fine_sqrt(over(demand, supply + one)), price_momentum) + kept, price_min);
}

}  // namespace

Fine desired_rate(const Process& process, const Economy::Quotes& quotes) {
    Fine cost = 0;
    Fine cost_slope = 0;
    for (const auto [compound, count] : process.inputs) {
        cost += quotes[compound].price * count;
        cost_slope += quotes[compound].slope * count * count;
    }
    // Leaving out an output whose price has reached zero can only raise the rate, so this ends within a round for each.
    Fine rate = 0;
    for (;;) {
        Fine gain = -cost;
        Fine slope = cost_slope;
        int units = 0;
        for (const auto [compound, count] : process.outputs) {
            units += count;
            const Economy::Quote quote = quotes[compound];
            if (Int128{quote.price} * one <= Int128{quote.slope} * count * rate) continue;
            gain += quote.price * count;
            slope += quote.slope * count * count;
        }
        if (gain <= 0) return rate;
        const Fine rate_max = desired_output_max / std::max(units, 1);
        if (Int128{gain} * one >= Int128{slope} * rate_max) return rate_max;
        const Fine balanced = over(gain, slope);
        if (balanced <= rate) return rate;
        rate = balanced;
    }
}

Fine Economy::inflated(Fine plain_price, Fine supply, int compound) const {
    return plain_price + (storage_->is_useful[compound] ? over(useful_bias, std::max<Fine>(supply, 0) + one) : 0);
}

Fine Economy::price(const Bag& bag, int compound) const {
    const Fine full = inflated(bag.prices[compound], bag.amounts[compound], compound);
    return full < price_min ? 0 : full;
}

Economy::Quotes Economy::update_prices(Bag& bag) const {
    Quotes quotes{};
    for (int compound = 0; compound < compound_count(); ++compound) {
        const Fine supply = std::max<Fine>(bag.amounts[compound], 0);
        const Fine old_price = bag.prices[compound];
        bag.prices[compound] = plain_price(bag.demands[compound], supply, old_price);
        const Fine now = price(bag, compound);
        if (now == 0) continue;
        const Fine next = inflated(plain_price(bag.demands[compound], supply + one, old_price), supply + one, compound);
        quotes[compound] = {now, std::max<Fine>(now - next, 0)};
    }
    return quotes;
}

Economy::Quotes Economy::discounted(Quotes quotes, const Bag& bag, const Ability& ability, Fine room) const {
    const auto for_each_priced = [&](auto&& visit) {
        for (const Terms* side : {&ability.process->inputs, &ability.process->outputs}) {
            for (const Term term : *side) {
                if (quotes[term.compound].price > 0) visit(term.compound, term.count);
            }
        }
    };
    Amounts pressures{};
    Fine least = std::numeric_limits<Fine>::max();
    for_each_priced([&](int compound, int count) {
        // A second's worth, so that a process written with doubled counts at half the rate is the same process.
        const Fine required = times(compounds_[compound].volume, ability.capacity * count);
        pressures[compound] = over(required, room + reserved_room(bag, compound) + one) * storage_multiplier;
        least = std::min(least, pressures[compound]);
    });
    // The multiplier is 2 e^-pressure / (1 + e^-pressure). A factor that all share does not change the rate, so
    // 2 e^-least is left out: in a full bag it would round every price to nothing.
    const Fine common = fine_exp_negative(least);
    for_each_priced([&](int compound, int /*count*/) {
        const Fine decay = fine_exp_negative(pressures[compound] - least);
        const Fine share = over(decay, one + times(decay, common));
        quotes[compound] = {times(quotes[compound].price, share), times(quotes[compound].slope, share)};
    });
    return quotes;
}

Fine Economy::feasible_runs(const Bag& bag, const Process& process, Fine wanted, Fine room) const {
    Fine runs = wanted;
    Fine room_per_run = 0;
    for (const auto [compound, count] : process.inputs) {
        runs = std::min(runs, bag.amounts[compound] / count);
        if (storage_->reserved[compound] == 0) room_per_run -= compounds_[compound].volume * count;
    }
    // Each output in a reserved vacuole has room for some runs. The least of those, and the general room, always fit.
    Fine runs_in_reserve = runs;
    Fine reserved_per_run = 0;
    for (const auto [compound, count] : process.outputs) {
        const Fine volume = compounds_[compound].volume * count;
        const Fine reserve = reserved_room(bag, compound);
        if (reserve > 0) runs_in_reserve = std::min(runs_in_reserve, over(reserve, volume));
        (reserve > 0 ? reserved_per_run : room_per_run) += volume;
    }
    const auto fitting = [&](Fine most, Fine per_run) {
        return Int128{most} * per_run > Int128{room} * one && per_run > 0 ? over(room, per_run) : most;
    };
    return std::max({fitting(runs_in_reserve, room_per_run), fitting(runs, room_per_run + reserved_per_run), Fine{0}});
}

void Economy::process(Bag& bag, std::span<const Ability> abilities) const {
    const Quotes quotes = update_prices(bag);
    bag.demands = {};
    for (const Ability& ability : abilities) {
        if (ability.capacity <= 0) continue;
        const Process& recipe = *ability.process;
        const Fine desired = desired_rate(recipe, quotes);
        if (desired == 0) continue;

        const Fine room = std::max<Fine>(free_room(bag), 0);
        Fine runs = feasible_runs(bag, recipe, std::min(desired, ability.capacity / steps_per_second), room);
        if (runs > 0) runs = std::min(runs, desired_rate(recipe, discounted(quotes, bag, ability, room)));
        for (const auto [compound, count] : recipe.outputs) bag.amounts[compound] += runs * count;
        for (const auto [compound, count] : recipe.inputs) {
            bag.amounts[compound] -= runs * count;
            bag.demands[compound] +=
                times(desired * count, saturation(ability.capacity * count * capacity_demand_multiplier));
        }
    }
}

}  // namespace retick::compounds
