#pragma once

#include <span>

#include "sim/systems/compounds/rules.hpp"

namespace retick::compounds {

/// The compounds that something has in storage, and its market's memory of them.
struct Bag {
    /// In units of each compound.
    Amounts amounts{};
    /// Before inflation.
    Amounts prices{};
    /// What its processes have lately asked for of each compound.
    Amounts demands{};

    /// An empty one, with the initial prices and demands.
    static Bag fresh(int compound_count);

    static void columns(Columns<Bag>& add) {
        add("amount", &Bag::amounts);
        add("price", &Bag::prices);
        add("demand", &Bag::demands);
    }
};

/// The rules of one kind of bag: what fits in it, which of its processes run, and what it throws out.
class Economy {
public:
    /// Both must outlive it.
    Economy(std::span<const Compound> compounds, const Storage& storage) : compounds_(compounds), storage_(&storage) {}

    /// The general room that is left. It is negative in a bag that is overfull.
    Fine free_room(const Bag& bag) const;
    /// The room that is left in the vacuoles reserved for a compound.
    Fine reserved_room(const Bag& bag, int compound) const;
    /// With inflation, and 0 if it is below the minimum.
    Fine price(const Bag& bag, int compound) const;

    /// One step of the three phases: sets prices, runs each process in turn, and sets demands.
    void process(Bag& bag, std::span<const Ability> abilities) const;
    /// Takes out what is worthless, and then the cheapest until a fifth of the general room is free. Returns it.
    Amounts eject(Bag& bag) const;

    /// A price, and how much it falls for each unit more of supply.
    struct Quote {
        /// At the present supply.
        Fine price = 0;
        /// For each unit.
        Fine slope = 0;
    };
    /// By compound.
    using Quotes = std::array<Quote, compounds_max>;

private:
    int compound_count() const { return static_cast<int>(compounds_.size()); }
    /// The general room that a compound takes.
    Fine overflow(const Bag& bag, int compound) const;
    Fine inflated(Fine plain_price, Fine supply, int compound) const;
    Quotes update_prices(Bag& bag) const;
    Fine feasible_runs(const Bag& bag, const Process& process, Fine wanted, Fine room) const;
    Quotes discounted(Quotes quotes, const Bag& bag, const Ability& ability, Fine room) const;

    std::span<const Compound> compounds_;
    const Storage* storage_;
};

/// The number of runs at which a process's outputs are worth what its inputs are, if prices are linear in supply.
Fine desired_rate(const Process& process, const Economy::Quotes& quotes);

}  // namespace retick::compounds
