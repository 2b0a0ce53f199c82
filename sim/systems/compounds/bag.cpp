#include "sim/systems/compounds/bag.hpp"

#include <algorithm>

namespace retick::compounds {
namespace {

constexpr Fine initial_price = 10 * one;
constexpr Fine initial_demand = one;
/// A bag that stayed full could take in nothing that its processes need.
constexpr int free_room_divisor = 5;

}  // namespace

Bag Bag::fresh(int compound_count) {
    Bag bag;
    std::fill_n(bag.prices.begin(), compound_count, initial_price);
    std::fill_n(bag.demands.begin(), compound_count, initial_demand);
    return bag;
}

Fine Economy::overflow(const Bag& bag, int compound) const {
    return std::max<Fine>(times(bag.amounts[compound], compounds_[compound].volume) - storage_->reserved[compound], 0);
}

Fine Economy::reserved_room(const Bag& bag, int compound) const {
    return std::max<Fine>(storage_->reserved[compound] - times(bag.amounts[compound], compounds_[compound].volume), 0);
}

Fine Economy::free_room(const Bag& bag) const {
    Fine room = storage_->general;
    for (int compound = 0; compound < compound_count(); ++compound) room -= overflow(bag, compound);
    return room;
}

Amounts Economy::eject(Bag& bag) const {
    Amounts ejected{};
    const auto take = [&](int compound, Fine amount) {
        bag.amounts[compound] -= amount;
        ejected[compound] += amount;
    };
    // What is left at 0 has nothing more to give.
    Amounts worth{};
    for (int compound = 0; compound < compound_count(); ++compound) {
        if (bag.amounts[compound] <= 0) continue;
        worth[compound] = times(price(bag, compound), storage_->priorities[compound]);
        if (worth[compound] <= 0) take(compound, bag.amounts[compound]);
    }
    for (Fine excess = storage_->general / free_room_divisor - free_room(bag); excess > 0;) {
        int cheapest = -1;
        for (int compound = 0; compound < compound_count(); ++compound) {
            if (worth[compound] > 0 && (cheapest < 0 || worth[compound] < worth[cheapest])) cheapest = compound;
        }
        if (cheapest < 0) break;
        const Fine freed = std::min(excess, overflow(bag, cheapest));
        take(cheapest, std::min(over(freed, compounds_[cheapest].volume), bag.amounts[cheapest]));
        excess -= freed;
        worth[cheapest] = 0;
    }
    return ejected;
}

}  // namespace retick::compounds
