#include <gmock/gmock.h>

#include "sim/systems/terrain/terrain.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

class Gauge final : public System {
public:
    static constexpr SystemInfo info{.name = "gauge", .always_on = true};

    explicit Gauge(Setup& setup) {
        setup.reading("material", [](const View&, Int3) { return Value(7); });
        setup.command({"gauge.spoil", "", {}, [](Tick& tick, const Value& /*keys*/) {
                           tick.send(terrain::Edit{.patches = {{Box::of_size({1, 1, 1}), {.material = 250}}}});
                       }});
    }
};

Sandbox with_gauge() {
    Sandbox box("world.size = [8, 8, 8]", {.threads = 1}, built_in_systems_and(system_type<Gauge>()));
    box.build();
    return box;
}

TEST(Names, ASecondReadingOfOneNameGetsItsSystemsBeforeIt) {
    const Sandbox box = with_gauge();
    std::vector<std::string> names;
    for (const auto& system : box.systems()) {
        for (const Reading& reading : system.readings) names.push_back(reading.name);
    }
    EXPECT_THAT(names, testing::IsSupersetOf({"material", "gauge.material"}));
}

TEST(Names, AnEditWithAMaterialThatNoDataDefinesIsTold) {
    EXPECT_THAT(with_gauge().input({"{do = 'gauge.spoil'}"}).at(0).message, testing::HasSubstr("material 250"));
}

}  // namespace
}  // namespace retick
