#include <gtest/gtest.h>

#include <cmath>

#include "sim/systems/compounds/testing/pond.hpp"
#include "sim/systems/compounds/testing/reference.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::compounds {
namespace {

/// A bag of 100 for three compounds of volume 1, of which the second is useful.
struct Market : testing::Test {
    Market() {
        storage.general = 100 * one;
        storage.priorities.fill(one);
        storage.is_useful[1] = true;
    }
    Bag after(int steps, const std::vector<Ability>& abilities) const {
        Bag copy = bag;
        for (int step = 0; step < steps; ++step) economy.process(copy, abilities);
        return copy;
    }
    static Process process_of(Terms inputs, Terms outputs) {
        Process process;
        process.inputs = std::move(inputs);
        process.outputs = std::move(outputs);
        return process;
    }

    std::vector<Compound> kinds = std::vector<Compound>(3);
    Storage storage;
    Economy economy{kinds, storage};
    Bag bag = Bag::fresh(3);
    Process a_to_b = process_of({{0, 1}}, {{1, 1}});
};

TEST_F(Market, PricesFollowTheFormula) {
    bag.amounts = {3 * one, 9 * one};
    const Bag next = after(1, {});
    EXPECT_NEAR(real(economy.price(next, 0)), 0.2 * 0.5 + 8, 1e-8);
    EXPECT_NEAR(real(economy.price(next, 1)), 0.2 * std::sqrt(0.1) + 8 + 100, 1e-8);
    EXPECT_GT(economy.price(after(60, {}), 0), 0);
    EXPECT_EQ(economy.price(after(63, {}), 0), 0);
}

TEST_F(Market, AnOutputDropsOutWhereItsPriceReachesZero) {
    const Process split = process_of({{0, 1}}, {{1, 2}, {2, 1}});
    Economy::Quotes quotes{{{2 * one, one}, {10 * one, one}, {9 * one, one}}};
    EXPECT_NEAR(real(desired_rate(split, quotes)), (20 + 9 - 2) / (4.0 + 1 + 1), 1e-9);
    quotes[2].price = one;
    EXPECT_NEAR(real(desired_rate(split, quotes)), (20 - 2) / (4.0 + 1), 1e-9);
    quotes[0].price = 30 * one;
    EXPECT_EQ(desired_rate(split, quotes), 0);
    EXPECT_EQ(desired_rate(split, {}), 0);
}

TEST_F(Market, DoubledCountsAtHalfTheRateAreTheSameProcess) {
    const Process doubled = process_of({{0, 2}}, {{1, 2}});
    bag.amounts[0] = 90 * one;
    // Capacity limits the first, and prices the last.
    for (const Fine capacity : {one / 100, one, 100 * one}) {
        const Bag single = after(40, {{&a_to_b, 2 * capacity}});
        const Bag twice = after(40, {{&doubled, capacity}});
        EXPECT_GT(single.amounts[1], 0);
        EXPECT_NEAR(real(single.amounts[1]), real(twice.amounts[1]), 1e-6);
        EXPECT_NEAR(real(single.prices[0]), real(twice.prices[0]), 1e-6);
        EXPECT_NEAR(real(single.demands[0]), real(twice.demands[0]), 1e-5);
    }
}

TEST_F(Market, AProcessOfCapacityZeroChangesNothing) {
    const Process other = process_of({{2, 1}}, {{1, 1}});
    bag.amounts = {20 * one, 0, 20 * one};
    const Bag alone = after(30, {{&a_to_b, one}});
    EXPECT_TRUE(same_bytes(alone, after(30, {{&other, 0}, {&a_to_b, one}})));
    EXPECT_FALSE(same_bytes(alone, after(30, {{&other, one / 100}, {&a_to_b, one}})));
}

TEST_F(Market, AProcessFillsItsVacuoleAndTheCytoplasmButNoMore) {
    const Process swell = process_of({{0, 1}}, {{1, 10}});
    storage.general = 20 * one;
    storage.reserved[1] = 30 * one;
    bag.amounts[0] = 15 * one;
    const Bag full = after(600, {{&swell, one / 10}});
    EXPECT_GT(full.amounts[1], 33 * one);
    EXPECT_GE(economy.free_room(full), 0);
}

TEST_F(Market, TheCheapestIsEjectedFirst) {
    bag.amounts = {10 * one, 50 * one, 35 * one};
    bag.prices = {one, one, 2 * one};
    Bag copy = bag;
    EXPECT_EQ(economy.eject(copy), (Amounts{10 * one, 0, 5 * one}));
    storage.priorities[0] = 3 * one;
    copy = bag;
    EXPECT_EQ(economy.eject(copy), (Amounts{0, 0, 15 * one}));
}

TEST_F(Market, AReservedVacuoleHoldsOnlyItsCompound) {
    storage.reserved[0] = 100 * one;
    bag.amounts = {100 * one, 0, 90 * one};
    bag.prices[0] = one;
    EXPECT_EQ(economy.eject(bag), (Amounts{0, 0, 10 * one}));
}

TEST_F(Market, WhatIsWorthlessIsDumpedThoughThereIsRoom) {
    bag.amounts = {one, one, one};
    bag.prices[2] = 0;
    EXPECT_EQ(economy.eject(bag), (Amounts{0, 0, one}));
}

TEST_F(Market, AgreesWithDoublePrecision) {
    const Sandbox box(pond_config(1));
    const Rules& rules = box.view().shared<Rules>();
    double worst = 0;
    const auto compare = [&](Fine actual, double wanted) {
        const double error = std::abs(real(actual) - wanted) / (1 + std::abs(wanted));
        EXPECT_LT(error, 1e-5) << real(actual) << " for " << wanted;
        worst = std::max(worst, error);
    };
    for (int trial = 0; trial < 200; ++trial) {
        const Random random = Random(1, "market").with(trial);
        const Species& species = rules.species[trial % rules.species.size()];
        Storage room = species.storage;
        room.reserved = {};
        room.general = random.with(-1).between(40, 300) * one;
        std::vector<Ability> abilities = species.abilities;
        for (Ability& ability : abilities) ability.capacity *= random.with(-2).between(1, 30);
        Bag actual = Bag::fresh(rules.compound_count());
        for (int index = 0; index < rules.compound_count(); ++index) {
            actual.amounts[index] = random.with(index).below(20 * one);
        }
        ReferenceBag wanted(actual, rules.compounds.size());
        for (int step = 0; step < 20; ++step) {
            Economy(rules.compounds, room).process(actual, abilities);
            wanted.process(rules.compounds, room, abilities);
            for (int index = 0; index < rules.compound_count(); ++index) {
                compare(actual.amounts[index], wanted.amounts[index]);
                compare(actual.prices[index], wanted.prices[index]);
                compare(actual.demands[index], wanted.demands[index]);
            }
            ASSERT_FALSE(HasFailure()) << "in step " << step << " of trial " << trial;
        }
    }
    RecordProperty("worst_error_billionths", static_cast<int>(worst * 1e9));
}

}  // namespace
}  // namespace retick::compounds
