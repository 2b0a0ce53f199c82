#include <gtest/gtest.h>

#include <cstdlib>

#include "render/accelerators.hpp"
#include "render/presenters/hex.hpp"
#include "sim/systems/hex/testing/worlds.hpp"

namespace retick::render {
namespace {

RunOptions on_device(std::string device = "") {
    return {.threads = 1, .accelerators = vulkan_accelerators(built_in_systems(), std::move(device))};
}

TEST(HexBackend, GivesTheHashOfTheCpuOnEveryTick) {
    const char* wanted_ticks = std::getenv("RETICK_HEX_TICKS");
    const int ticks = wanted_ticks != nullptr ? std::stoi(wanted_ticks) : 500;
    const std::string config = hex::plane_config(16, 12, "hex.damping = 0.1");
    Sandbox cpu(config);
    Sandbox gpu(config, on_device());
    // A chain that takes many rounds to merge.
    std::vector<std::string> chain;
    for (int link = 0; link < 13; ++link) {
        chain.push_back("{do = 'hex.place', type = 'mist', at = [" + std::to_string(link * 5 % 13) + ", 0]}");
    }
    cpu.build(chain);
    gpu.build(chain);
    for (int tick = 1; tick <= ticks; ++tick) {
        cpu.input(hex::busy_commands(tick));
        gpu.input(hex::busy_commands(tick));
        ASSERT_EQ(gpu.state_hash(), cpu.state_hash()) << "tick " << tick;
    }
    EXPECT_EQ(gpu.counter("hex.bodies_passed"), 0) << "the CPU did the work";
    EXPECT_GT(gpu.counter("hex.merges"), ticks / 8);
    EXPECT_GT(gpu.counter("hex.pairs"), ticks * 30);
}

TEST(HexBackend, OpensTheDeviceOnlyWhenASystemAsks) {
    Sandbox without("systems = []\n world.size = [8, 8, 8]", on_device("no such device"));
    without.build();
    EXPECT_NO_THROW(without.run(1));
    Sandbox with(hex::plane_config(8, 8), on_device("no such device"));
    with.build();
    EXPECT_THROW(with.run(1), EnvironmentError);
}

TEST(HexPresenter, KeepsEverythingOnTheBoardWithTheAirAbove) {
    Sandbox box(hex::plane_config(16, 12));
    box.build({"{do = 'hex.place', type = 'moss', at = [15, 11]}", "{do = 'hex.place', type = 'mist', at = [15, 11]}",
               "{do = 'hex.spell', at = [0, 0], radius = 3}"});
    Scene scene(box.view().world().size);
    HexPresenter().present(box.view(), scene);
    ASSERT_GT(scene.instances.size(), 40U);
    for (const Instance& instance : std::span(scene.instances).subspan(1))
        EXPECT_TRUE(box.view().world().bounds().contains(instance.position.cell()));
    EXPECT_EQ(scene.instances[1].position.x, scene.instances[2].position.x);
    EXPECT_LT(scene.instances[1].position.z, scene.instances[2].position.z);
}

}  // namespace
}  // namespace retick::render
