#include "sim/systems/bodies/rows.hpp"

#include <gmock/gmock.h>

namespace retick::bodies {
namespace {

template <bool both_move>
void compare_with_plain_rows() {
    int draws = 0;
    for (int trial = 0; trial < 400; ++trial) {
        // The first trials reach the limits, and later ones are ever smaller.
        const auto draw = [&](Real most) {
            const std::int64_t size = most.raw >> (trial / 20);
            return Real{static_cast<std::int64_t>(Random(1, "rows").with(++draws).bits() % (2 * size + 1)) - size};
        };
        const auto vector = [&](Real most) { return Vector{draw(most), draw(most), draw(most)}; };
        const Real share = both_move ? abs(draw(one - Real{1})) : one;
        const std::array shares{share, one - share};
        Motion first{vector(one * 48), vector(one)};
        Motion second = both_move ? Motion{vector(one * 48), vector(one)} : Motion{};
        VelocityPair<both_move> velocities(first, second);
        std::array motions{first, second};
        const Real turn_most = Real::whole(1 << 14);
        Row row{vector(one * 4),
                {vector(one), vector(one)},
                {vector(turn_most), vector(turn_most)},
                abs(draw(one)),
                draw(one)};
        ASSERT_EQ(velocities.wanted(row), impulse_wanted(row, first, second));
        const Real push = draw(friction_limit * 2);
        velocities.give(row, push);
        give(row, push, shares, first, second);

        row.linear = {};
        ASSERT_EQ(velocities.template wanted<true>(row), impulse_wanted(row, first, second));
        const Real twist = draw(friction_limit * 2);
        velocities.template give<true>(row, twist);
        give(row, twist, shares, first, second);

        // With one linear impulse, sharing it out at the end rounds no differently.
        velocities.hand_back(motions[0], motions[1], share);
        ASSERT_TRUE(same_bytes(motions, std::array{first, second})) << trial;
    }
}

TEST(BodiesRows, ARowIsWithinRoundingOfThePlainProducts) {
    for (int trial = 0; trial < 200; ++trial) {
        int draws = 0;
        const auto draw = [&](int most) {
            return Real::ratio(Random(trial, "row").with(++draws).between(-9999, 9999), 9999) * most;
        };
        const auto vector = [&](int most) { return Vector{draw(most), draw(most), draw(most)}; };
        Mover body;
        const Vector across = vector(48);
        body.inverse_inertia = {
            {{{draw(96), across.z, across.y}, {across.z, draw(96), across.x}, {across.y, across.x, draw(96)}}}};
        Mover wall;
        wall.body.hold = Hold::fixed;
        const Vector direction = normalised(vector(1));
        const Vector arm = vector(1 + trial * 20);
        Row row;
        Pair(body, wall).make_at(row, direction, arm, {});
        EXPECT_LE(rough_length(row.angular[0] - cross(arm, direction)).raw, 3);
        EXPECT_LE(rough_length(row.turns[0] - body.inverse_inertia * row.angular[0]).raw, 9);
    }
}

TEST(BodiesRows, AMeshingGivesTheBitsOfThePlainRows) {
    compare_with_plain_rows<true>();
    compare_with_plain_rows<false>();
}

}  // namespace
}  // namespace retick::bodies
