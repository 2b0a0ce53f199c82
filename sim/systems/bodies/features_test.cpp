#include <gmock/gmock.h>

#include "sim/systems/bodies/testing/plain_features.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

TEST(BodiesFeatures, AreThoseOfThePlainVersionInRaggedBodiesOfSeveralMaterials) {
    Sandbox box = yard();
    box.build();
    const auto& rules = box.view().shared<Rules>();
    const std::array names{"wood", "glass", "explosive"};
    for (int trial = 0; trial < 24; ++trial) {
        std::vector<Cell> cells;
        std::vector<CellLoad> forces;
        Stresses stresses;
        Box{{-2, 3, 1}, {2 + trial % 5, 5 + trial % 3, 6}}.for_each([&](Int3 at) {
            const Random random = Random(trial, "features").at(at);
            if (random.with(0).below(8) < trial % 4) return;
            const char* name = names[random.with(1).below(1 + trial % 3)];
            cells.push_back(Cell::of(at, {box.view().shared<Materials>().named(name).id}));
            const auto part = [&](int key) { return Real::ratio(random.with(key).between(-100, 100), 5000); };
            forces.push_back(random.with(2).below(6) == 0
                                 ? CellLoad{{part(3), part(4), part(5)}, {part(6), part(7), part(8)}}
                                 : CellLoad{});
            stresses.cells.push_back(random.with(9).between(Fixed{}, Fixed::whole(1 + trial)));
            if (trial % 2 == 1) stresses.blast.push_back(stresses.cells.back() / 3);
        });
        std::ranges::stable_sort(cells, {}, &Cell::at);
        stresses.peak = std::ranges::max(stresses.cells);
        const Shape shape(cells, 4 + trial, rules);
        const BalancedLoads loads(shape, rules, forces);
        ASSERT_EQ(stress_features(shape, rules, loads), plain_stress_features(shape, rules, loads)) << trial;
        ASSERT_EQ(fracture_features(shape, rules, stresses), plain_fracture_features(shape, rules, stresses)) << trial;
    }
}

}  // namespace
}  // namespace retick::bodies
