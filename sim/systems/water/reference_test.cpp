// Pressure and drops have one implementation, which the plain rule shares. These hold it to references that share
// nothing with it: written apart, in doubles, and by other methods.

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/testing/scenes.hpp"
#include "sim/systems/water/trickles.hpp"

namespace retick::water {
namespace {

double real_of(Fixed number) {
    return number.raw / 65536.0;
}

/// The heads of the columns that are not fixed, so that each is the mean of its neighbours: by Gauss and Seidel.
void relax(std::map<Int3, double>& heads, const std::function<bool(Int3)>& is_fixed) {
    for (double change = 1; change > 1e-6;) {
        change = 0;
        for (auto& [at, head] : heads) {
            double sum = 0;
            int count = 0;
            for (const Int3 step : {Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}}) {
                const auto next = heads.find(at + step);
                sum += next != heads.end() ? next->second : 0;
                count += next != heads.end() ? 1 : 0;
            }
            if (is_fixed(at) || count == 0) continue;
            change = std::max(change, std::abs(sum / count - head));
            head = sum / count;
        }
    }
}

TEST(WaterReference, ThePressureAmongPillarsSolvesLaplacesEquation) {
    for (int seed = 0; seed < 3; ++seed) {
        Sandbox box(water_config({44, 8, 16}));
        std::vector<std::string> commands{fill({{16, 0, 2}, {27, 7, 15}})};
        // On every other column, so that they close nothing off.
        for (int pillar = 0; pillar < 5; ++pillar) {
            const Random random = Random(seed, "pillars").with(pillar);
            const Int3 foot{17 + 2 * pillar, random.below(5), 0};
            commands.push_back(fill({foot, foot + Int3{0, random.with(1).below(4), 1}}));
        }
        commands.push_back(pour({{0, 0, 0}, {43, 7, 3}}));
        commands.emplace_back("{do = 'pour', box = [[0, 0, 4], [15, 7, 4]], level = 4.25}");
        box.build(commands);
        box.run(6);

        const Pools pools(box.view());
        const auto is_mouth = [](Int3 at) { return at.x == 15 || at.x == 28; };
        std::map<Int3, double> heads;
        Box{{15, 0, 0}, {28, 7, 0}}.for_each([&](Int3 at) {
            const Pool pool = pools.at(at.x, at.y, 0);
            if (pool.bottom == 0) heads[at] = pool.surface / 65536.0;
        });
        relax(heads, is_mouth);
        EXPECT_GT((heads[{16, 0, 0}] - heads[{27, 0, 0}]), 0.15);
        for (const auto& [at, head] : heads) {
            if (is_mouth(at)) continue;
            EXPECT_NEAR(2 + box.view().read(pressure).at(at.x, at.y) / 65536.0, head, 0.005) << at.x << " " << at.y;
        }
    }
}

TEST(WaterReference, DropsFlyOnParabolasAndLandWhereTheyEnd) {
    constexpr double pull = 9.81 / 3600 / 0.05;
    for (int seed = 0; seed < 40; ++seed) {
        const Random random(seed, "throws");
        const auto speed = [&](int key) { return random.with(key).between(Fixed::ratio(-3, 2), Fixed::ratio(3, 2)); };
        const Drop thrown{Vec3::centre_of({150, 150, 2 + random.below(30)}), {speed(0), speed(1), speed(2)}, 1000};
        Sandbox box(water_config({300, 300, 8}));
        box.build();
        const ChunkId tile = box.view().read(volume).layout().tile_of(150, 150);
        Blob<Drop>::Writer(*box.state().find(drops)).set(tile, {&thrown, 1});
        const auto place_at = [&](int axis, double ticks) {
            return real_of(thrown.position[axis]) + real_of(thrown.velocity[axis]) * ticks -
                   (axis == 2 ? pull * ticks * ticks / 2 : 0);
        };
        const double rise = real_of(thrown.velocity.z);
        const double flight = (rise + std::sqrt(rise * rise + 2 * pull * real_of(thrown.position.z))) / pull;
        for (int tick = 1; tick < flight - 0.05; ++tick) {
            box.run(1);
            const std::vector<std::uint32_t> tiles = box.view().read(drops).ids();
            ASSERT_EQ(tiles.size(), 1U) << "seed " << seed << ", tick " << tick;
            for (int axis = 0; axis < 3; ++axis)
                ASSERT_NEAR(real_of(box.view().read(drops).get(tiles[0])[0].position[axis]), place_at(axis, tick),
                            0.05);
        }
        box.run(2);
        const Int3 end{static_cast<int>(place_at(0, flight)), static_cast<int>(place_at(1, flight)), 0};
        int landed = 0;
        Box{end, end}.grown(2).for_each([&](Int3 at) { landed += box.view().read(volume).at(at.x, at.y, at.z); });
        EXPECT_EQ(landed, thrown.amount) << "seed " << seed;
    }
}

TEST(WaterReference, ATrickleKeepsItsMassItsCentreAndItsMomentum) {
    const Vec3 middle = Vec3::centre_of({3, 3, 9});
    std::vector<Drop> flying{{middle, {.z = Fixed::whole(-1)}, 300}};
    const Drop above{middle + Vec3::of(Int3{0, 0, 1}), {}, 100};
    const Drop far_above{middle + Vec3::of(Int3{0, 0, 5}), {}, 100};
    const Drop large{middle, {}, voxel_units};
    add_trickles(flying, std::array{above, far_above, large});
    ASSERT_EQ(flying.size(), 3U);
    EXPECT_EQ(flying[0].amount, 400);
    EXPECT_EQ(real_of(flying[0].position.z), 9.75);
    EXPECT_EQ(real_of(flying[0].velocity.z), -0.75);
}

}  // namespace
}  // namespace retick::water
