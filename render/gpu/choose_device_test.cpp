#include "render/gpu/choose_device.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "render/gpu/gpu.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

/// A node whose three NVIDIA cards Vulkan lists in another order than the bus, with a card of AMD's that two drivers
/// serve.
std::vector<DeviceInfo> made_up_node() {
    return {{0, "llvmpipe", "cpu", "", "", 0x10005},
            {1, "A100", "discrete", "", "", 0x10de, "cc00", "0000:c1:00.0"},
            {2, "A100", "discrete", "", "", 0x10de, "aa001122", "0000:07:00.0"},
            {3, "A100", "discrete", "", "", 0x10de, "bb00", "0000:46:00.0"},
            {4, "Radeon", "discrete", "radv", "", 0x1002, "dd00", "0000:01:00.0"},
            {5, "Radeon", "discrete", "amdvlk", "", 0x1002, "dd00", "0000:01:00.0"}};
}

DeviceInfo in_job(std::span<const DeviceInfo> devices, GpuVariables variables, std::string_view wanted = {}) {
    variables.emplace("SLURM_JOB_ID", "7");
    return choose_device(devices, wanted, variables);
}

TEST(ChooseDevice, AJobTakesTheGpuThatItWasGiven) {
    const std::vector<DeviceInfo> node = made_up_node();
    const std::vector<std::pair<std::string, int>> cases{
        {"0", 2},      {"1", 3}, {"2", 1},  {"1,0", 2},        {"GPU-AA00-1122", 2},
        {"GPU-bb", 3}, {"", 0},  {"-1", 0}, {"NoDevFiles", 0}, {"GPU-ee", 0}};
    for (const auto& [list, index] : cases)
        EXPECT_EQ(in_job(node, {{"CUDA_VISIBLE_DEVICES", list}}).index, index) << list;
    EXPECT_EQ(in_job(node, {{"ROCR_VISIBLE_DEVICES", "0"}}).index, 4);
    EXPECT_THAT(in_job(node, {{"CUDA_VISIBLE_DEVICES", "1"}}).why_chosen, HasSubstr("CUDA_VISIBLE_DEVICES=1"));
}

TEST(ChooseDevice, AJobThatSeesOnlyItsOwnGpuTakesItByAnyNumber) {
    const std::vector<DeviceInfo> node = made_up_node();
    for (const char* list : {"0", "3", "MIG-1234"})
        EXPECT_EQ(in_job(std::span(node).first(2), {{"CUDA_VISIBLE_DEVICES", list}}).index, 1) << list;
}

TEST(ChooseDevice, AJobWithoutAGpuTakesNoneUnlessItIsNamed) {
    const std::vector<DeviceInfo> node = made_up_node();
    EXPECT_EQ(in_job(node, {}).index, 0);
    EXPECT_THAT(in_job(node, {}).why_chosen, HasSubstr("Slurm"));
    EXPECT_THROW(in_job(std::span(node).subspan(1), {}), EnvironmentError);
    EXPECT_EQ(in_job(node, {}, "3").index, 3);
    EXPECT_EQ(in_job(node, {{"CUDA_VISIBLE_DEVICES", "1"}}, "a100").index, 3);
    EXPECT_EQ(choose_device(node, "").index, 1);
}

TEST(DeviceFailure, NamesTheDeviceAndWhatBecameOfIt) {
    EXPECT_THAT(device_failure(-4, "submit", "A100").what(), HasSubstr("\"A100\" was lost"));
    EXPECT_THAT(device_failure(-2, "allocate", "A100").what(), HasSubstr("out of memory"));
}

}  // namespace
}  // namespace retick
