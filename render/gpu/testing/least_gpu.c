// A Vulkan driver for tests: lavapipe, dressed as a discrete GPU that offers only what Vulkan guarantees.
//
// Shaders may use only its own memory, which the host cannot map. Its watchdog refuses a command buffer of much work.
// With LEAST_GPU_SUBMISSIONS=N in the environment, it is lost after so many submissions.

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { host_memory, own_memory, memory_types };
// An indirect dispatch counts as `most_groups`: a band of 200,000 pixels, in groups of 64, with its ragged edges.
enum { most_groups = 4096, watchdog_groups = 8 * most_groups };

static PFN_vkGetDeviceProcAddr real_GetDeviceProcAddr;
static PFN_vkGetPhysicalDeviceProperties real_GetPhysicalDeviceProperties;
static PFN_vkGetPhysicalDeviceProperties2 real_GetPhysicalDeviceProperties2;
static PFN_vkGetBufferMemoryRequirements real_GetBufferMemoryRequirements;
static PFN_vkCreateBuffer real_CreateBuffer;
static PFN_vkAllocateMemory real_AllocateMemory;
static PFN_vkCmdDispatch real_CmdDispatch;
static PFN_vkCmdDispatchIndirect real_CmdDispatchIndirect;
static PFN_vkEndCommandBuffer real_EndCommandBuffer;
static PFN_vkQueueSubmit real_QueueSubmit;

// Retick gives each buffer its memory before it makes the next, and records one command buffer at a time.
static int last_buffer_is_for_shaders;
static long groups_recorded;
static long submissions;

// The table "Required Limits" of Vulkan's specification.
static void dress(VkPhysicalDeviceProperties* properties) {
    VkPhysicalDeviceLimits* limits = &properties->limits;
    strcpy(properties->deviceName, "Least GPU");
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    limits->maxTexelBufferElements = 65536;
    limits->maxUniformBufferRange = 16384;
    limits->maxStorageBufferRange = 1 << 27;
    limits->maxPushConstantsSize = 128;
    limits->maxMemoryAllocationCount = 4096;
    limits->maxBoundDescriptorSets = 4;
    limits->maxPerStageDescriptorUniformBuffers = 12;
    limits->maxPerStageDescriptorStorageBuffers = 4;
    limits->maxPerStageDescriptorSampledImages = 16;
    limits->maxComputeSharedMemorySize = 16384;
    limits->maxComputeWorkGroupInvocations = 128;
    for (int axis = 0; axis < 3; ++axis) {
        limits->maxComputeWorkGroupCount[axis] = 65535;
        limits->maxComputeWorkGroupSize[axis] = axis < 2 ? 128 : 64;
    }
    limits->minTexelBufferOffsetAlignment = 256;
    limits->minUniformBufferOffsetAlignment = 256;
    limits->minStorageBufferOffsetAlignment = 256;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
    real_GetPhysicalDeviceProperties(device, properties);
    dress(properties);
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
    real_GetPhysicalDeviceProperties2(device, properties);
    dress(&properties->properties);
}

static void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
    (void)device;
    *memory = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = memory_types,
        .memoryTypes = {[host_memory] = {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 0},
                        [own_memory] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 1}},
        .memoryHeapCount = 2,
        .memoryHeaps = {{1 << 30, 0}, {1 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

static VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks* allocator,
                             VkBuffer* buffer) {
    const VkBufferUsageFlags transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    last_buffer_is_for_shaders = (info->usage & ~transfers) != 0;
    return real_CreateBuffer(device, info, allocator, buffer);
}

static void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* needs) {
    real_GetBufferMemoryRequirements(device, buffer, needs);
    needs->memoryTypeBits = (1 << memory_types) - 1;
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                               const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
    if (last_buffer_is_for_shaders != (info->memoryTypeIndex == own_memory)) return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkMemoryAllocateInfo plain = *info;
    plain.memoryTypeIndex = 0;
    return real_AllocateMemory(device, &plain, allocator, memory);
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    groups_recorded += (long)x * y * z;
    real_CmdDispatch(commands, x, y, z);
}

static void CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
    groups_recorded += most_groups;
    real_CmdDispatchIndirect(commands, buffer, offset);
}

static VkResult EndCommandBuffer(VkCommandBuffer commands) {
    const long groups = groups_recorded;
    groups_recorded = 0;
    return groups > watchdog_groups ? VK_ERROR_DEVICE_LOST : real_EndCommandBuffer(commands);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
    const char* lasts = getenv("LEAST_GPU_SUBMISSIONS");
    if (lasts != NULL && ++submissions > atol(lasts)) return VK_ERROR_DEVICE_LOST;
    return real_QueueSubmit(queue, count, batches, fence);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name);

static PFN_vkVoidFunction ours_or(PFN_vkVoidFunction real, const char* name) {
#define STAND_IN(function)                           \
    if (real && strcmp(name, "vk" #function) == 0) { \
        real_##function = (PFN_vk##function)real;    \
        return (PFN_vkVoidFunction)function;         \
    }
    STAND_IN(GetDeviceProcAddr)
    STAND_IN(GetPhysicalDeviceProperties)
    STAND_IN(GetPhysicalDeviceProperties2)
    STAND_IN(GetBufferMemoryRequirements)
    STAND_IN(CreateBuffer)
    STAND_IN(AllocateMemory)
    STAND_IN(CmdDispatch)
    STAND_IN(CmdDispatchIndirect)
    STAND_IN(EndCommandBuffer)
    STAND_IN(QueueSubmit)
    const int is_memory = strcmp(name, "vkGetPhysicalDeviceMemoryProperties") == 0;
    return is_memory ? (PFN_vkVoidFunction)GetPhysicalDeviceMemoryProperties : real;
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
    return ours_or(real_GetDeviceProcAddr(device, name), name);
}

static void* from_lavapipe(const char* name) {
    return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name);
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
    return ((VkResult(*)(uint32_t*))from_lavapipe(__func__))(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
    return ours_or(((PFN_vkGetInstanceProcAddr)from_lavapipe(__func__))(instance, name), name);
}
