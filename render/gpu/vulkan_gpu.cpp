#include <algorithm>
#include <cstring>
#include <functional>
#include <future>
#include <map>

#include "render/gpu/choose_device.hpp"
#include "render/gpu/gpu.hpp"
#include "render/gpu/known_answer.hpp"
#include "render/gpu/vulkan_instance.hpp"
#include "sim/engine/error.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick {
namespace {

/// A desktop resets a GPU on which one submission runs for about 2 s. The tracer's kernels each take one band of at
/// most 200,000 pixels, which is milliseconds of work.
constexpr std::size_t commands_per_submission = 8;
/// What is written goes to the device in pieces of at most so many bytes.
constexpr std::size_t staging_bytes = std::size_t{1} << 22;
constexpr auto compute = vk::ShaderStageFlagBits::eCompute;
constexpr auto texel_type = vk::DescriptorType::eUniformTexelBuffer;
using Usage = vk::BufferUsageFlagBits;
using Memory = vk::MemoryPropertyFlagBits;

bool validation_wanted() {
    const char* value = std::getenv("RETICK_VALIDATE");
    return value != nullptr && std::string_view(value) == "1";
}

/// Runs `work`, and turns Vulkan's failures into ours.
template <class Work>
auto translating_errors(std::string_view device, Work&& work) {
    try {
        return work();
    } catch (const vk::SystemError& error) {
        throw device_failure(error.code().value(), error.what(), device);
    }
}

GpuLimits limits_of(const vk::raii::PhysicalDevice& device, const GpuLimits& at_most) {
    // Pages begin at a multiple of the largest alignment that a device may ask for, and their addresses fit an int.
    constexpr std::size_t alignment = 256 / Gpu::word_bytes;
    constexpr std::size_t largest_page = std::size_t{1} << 29;
    const vk::PhysicalDeviceProperties properties = device.getProperties();
    std::size_t allocation_bytes = std::size_t{1} << 30;
    if (properties.apiVersion >= VK_API_VERSION_1_1) {
        allocation_bytes =
            device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceMaintenance3Properties>()
                .get<vk::PhysicalDeviceMaintenance3Properties>()
                .maxMemoryAllocationSize;
    }
    const std::size_t page_words =
        std::min({properties.limits.maxStorageBufferRange / Gpu::word_bytes, at_most.page_words, largest_page});
    return {page_words / alignment * alignment,
            std::min<std::size_t>(properties.limits.maxTexelBufferElements, at_most.texels),
            std::min(allocation_bytes / Gpu::word_bytes, at_most.allocation_words)};
}

bool has_view(BufferKind kind) {
    return kind == BufferKind::viewed || kind == BufferKind::paged;
}

struct Buffer {
    vk::raii::DeviceMemory memory = nullptr;
    vk::raii::Buffer buffer = nullptr;
    std::size_t words = 0;
    void* mapped = nullptr;
    vk::raii::BufferView view = nullptr;
};

class VulkanGpu final : public Gpu {
public:
    VulkanGpu(std::string_view wanted, std::span<const BufferKind> bindings, const GpuLimits& at_most)
        : instance_(validation_wanted()),
          info_(choose_device(instance_.devices(), wanted, gpu_variables())),
          chosen_(instance_.candidate(info_)),
          limits_(limits_of(chosen_.device, at_most)),
          kinds_(bindings.begin(), bindings.end()),
          buffers_(bindings.size()) {
        create_device();
        create_descriptors();
        staging_ = make_buffer(staging_bytes / word_bytes, {}, true);
        for (std::size_t binding = 0; binding < kinds_.size(); ++binding) reserve(static_cast<int>(binding), 4);
        RETICK_ASSERT(kinds_.at(known_answer_binding) != BufferKind::uniform, "the device's test needs this buffer");
        require_known_answer(*this);
        // Callers fill a buffer when it grows, so the test must leave it as small as the others.
        buffers_[known_answer_binding].words = 0;
        reserve(known_answer_binding, 4);
    }

    const DeviceInfo& info() const override { return info_; }
    const GpuLimits& limits() const override { return limits_; }

    bool reserve(int binding, std::size_t words) override {
        Buffer& buffer = buffers_[binding];
        if (words <= buffer.words) return false;
        const BufferKind kind = kinds_[binding];
        const std::size_t range_words = chosen_.device.getProperties().limits.maxStorageBufferRange / word_bytes;
        const std::size_t most_words =
            std::min(kind == BufferKind::paged ? SIZE_MAX : range_words, limits_.allocation_words);
        if (words > most_words)
            throw device_failure(VK_ERROR_OUT_OF_DEVICE_MEMORY, "a buffer is larger than it allows", info_.name);
        const vk::BufferUsageFlags storage =
            Usage::eStorageBuffer | Usage::eIndirectBuffer | Usage::eUniformTexelBuffer;
        // Two buffers of a large world may not fit at once, and a view must not outlive its buffer.
        buffer.view = nullptr;
        buffer = {};
        buffer = kind == BufferKind::uniform ? make_buffer(words, Usage::eUniformBuffer, false)
                                             : make_buffer(std::min(words + words / 4, most_words), storage, false);
        translating_errors(info_.name, [&] { bind(static_cast<std::uint32_t>(binding)); });
        return true;
    }

    void write(int binding, std::size_t first_word, std::span<const std::byte> bytes) override {
        for (std::size_t done = 0; done < bytes.size();) {
            if (staged_bytes_ == staging_bytes) run_queue();
            const std::size_t count = std::min(bytes.size() - done, staging_bytes - staged_bytes_);
            // Writes to one buffer in a row are one command, so they must not overlap.
            if (queued_.empty() || queued_.back().written_binding != binding)
                queued_.push_back({.written_binding = binding});
            queued_.back().regions.push_back({staged_bytes_, first_word * word_bytes + done, count});
            std::memcpy(static_cast<std::byte*>(staging_.mapped) + staged_bytes_, bytes.data() + done, count);
            staged_bytes_ += count;
            done += count;
        }
    }

    void clear(int binding, std::size_t first_word, std::size_t words) override {
        if (words == 0) return;
        queue([=, this](vk::raii::CommandBuffer& commands) {
            commands.fillBuffer(*buffers_[binding].buffer, first_word * word_bytes, words * word_bytes, 0);
        });
    }

    void dispatch(const Kernel& kernel, std::span<const std::byte> arguments, int groups_x, int groups_y) override {
        queue_kernel(kernel, arguments,
                     [=](vk::raii::CommandBuffer& commands) { commands.dispatch(groups_x, groups_y, 1); });
    }

    void dispatch_indirect(const Kernel& kernel, std::span<const std::byte> arguments, int binding,
                           std::size_t first_word) override {
        queue_kernel(kernel, arguments, [=, this](vk::raii::CommandBuffer& commands) {
            commands.dispatchIndirect(*buffers_[binding].buffer, first_word * word_bytes);
        });
    }

    std::span<const std::uint32_t> read(int binding, std::size_t first_word, std::size_t words) override {
        if (returned_.words < words) returned_ = make_buffer(words + words / 4, {}, true);
        if (words > 0) {
            queue([=, this](vk::raii::CommandBuffer& commands) {
                commands.copyBuffer(*buffers_[binding].buffer, *returned_.buffer,
                                    vk::BufferCopy{first_word * word_bytes, 0, words * word_bytes});
            });
        }
        run_queue();
        return {static_cast<const std::uint32_t*>(returned_.mapped), words};
    }

private:
    using Recording = std::function<void(vk::raii::CommandBuffer&)>;

    /// Either copies from the staging buffer, or anything else. Commands are recorded only when they are to run, as a
    /// buffer that grows would invalidate a recording.
    struct Command {
        int written_binding = -1;
        std::vector<vk::BufferCopy> regions;
        Recording record;
    };

    void create_device() {
        const float priority = 1;  // Vulkan's type; no pixel depends on it.
        const vk::DeviceQueueCreateInfo queue{
            .queueFamilyIndex = chosen_.queue_family, .queueCount = 1, .pQueuePriorities = &priority};
        // Kernels read ahead of their conditions, and drop what they did not need. Every device has this feature.
        const vk::PhysicalDeviceFeatures features{.robustBufferAccess = VK_TRUE};
        device_ = chosen_.device.createDevice(
            {.queueCreateInfoCount = 1, .pQueueCreateInfos = &queue, .pEnabledFeatures = &features});
        queue_ = device_.getQueue(chosen_.queue_family, 0);
        command_pool_ = device_.createCommandPool({.queueFamilyIndex = chosen_.queue_family});
    }

    vk::DescriptorType descriptor_type(std::size_t binding) const {
        return kinds_[binding] == BufferKind::uniform ? vk::DescriptorType::eUniformBuffer
                                                      : vk::DescriptorType::eStorageBuffer;
    }

    /// Points the descriptors of a binding at its buffer.
    void bind(std::uint32_t binding) {
        Buffer& buffer = buffers_[binding];
        const auto buffers = static_cast<std::uint32_t>(kinds_.size());
        const bool is_paged = kinds_[binding] == BufferKind::paged;
        const std::size_t page_words = is_paged ? limits_.page_words : buffer.words;
        for (std::uint32_t page = 0; page < (is_paged ? pages : 1); ++page) {
            // A page beyond the end is never read, but must show something.
            const std::size_t first = page * page_words < buffer.words ? page * page_words : 0;
            const vk::DescriptorBufferInfo range{*buffer.buffer, first * word_bytes,
                                                 std::min(page_words, buffer.words - first) * word_bytes};
            device_.updateDescriptorSets(
                vk::WriteDescriptorSet{.dstSet = *set_,
                                       .dstBinding = page == 0 ? binding : 2 * buffers + page - 1,
                                       .descriptorCount = 1,
                                       .descriptorType = descriptor_type(binding),
                                       .pBufferInfo = &range},
                {});
        }
        if (!has_view(kinds_[binding])) return;
        const std::size_t texels = std::min(limits_.texels, buffer.words / row_words);
        buffer.view = device_.createBufferView({.buffer = *buffer.buffer,
                                                .format = vk::Format::eR32G32B32A32Uint,
                                                .range = texels * row_words * word_bytes});
        device_.updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = *set_,
                                                            .dstBinding = buffers + binding,
                                                            .descriptorCount = 1,
                                                            .descriptorType = texel_type,
                                                            .pTexelBufferView = &*buffer.view},
                                     {});
    }

    std::vector<vk::DescriptorSetLayoutBinding> layout_bindings() const {
        const auto buffers = static_cast<std::uint32_t>(kinds_.size());
        std::vector<vk::DescriptorSetLayoutBinding> bindings;
        for (std::uint32_t binding = 0; binding < buffers; ++binding) {
            bindings.push_back({binding, descriptor_type(binding), 1, compute});
            if (has_view(kinds_[binding])) bindings.push_back({buffers + binding, texel_type, 1, compute});
            for (std::uint32_t page = 1; page < pages && kinds_[binding] == BufferKind::paged; ++page)
                bindings.push_back({2 * buffers + page - 1, descriptor_type(binding), 1, compute});
        }
        const auto needed = std::ranges::count(bindings, vk::DescriptorType::eStorageBuffer,
                                               &vk::DescriptorSetLayoutBinding::descriptorType);
        const std::int64_t offered = chosen_.device.getProperties().limits.maxPerStageDescriptorStorageBuffers;
        if (needed > offered) {
            throw EnvironmentError(
                fmt::format("the Vulkan device \"{}\" gives a shader {} storage buffers, and this needs {}; try "
                            "another with --device",
                            info_.name, offered, needed));
        }
        return bindings;
    }

    void create_descriptors() {
        const std::vector<vk::DescriptorSetLayoutBinding> bindings = layout_bindings();
        std::vector<vk::DescriptorPoolSize> sizes;
        for (const vk::DescriptorSetLayoutBinding& binding : bindings) sizes.push_back({binding.descriptorType, 1});
        const auto count = static_cast<std::uint32_t>(bindings.size());
        set_layout_ = device_.createDescriptorSetLayout({.bindingCount = count, .pBindings = bindings.data()});
        descriptor_pool_ = device_.createDescriptorPool({.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
                                                         .maxSets = 1,
                                                         .poolSizeCount = count,
                                                         .pPoolSizes = sizes.data()});
        set_ = std::move(device_.allocateDescriptorSets(
            {.descriptorPool = *descriptor_pool_, .descriptorSetCount = 1, .pSetLayouts = &*set_layout_})[0]);
        const vk::PushConstantRange arguments{compute, 0, most_argument_bytes};
        layout_ = device_.createPipelineLayout({.setLayoutCount = 1,
                                                .pSetLayouts = &*set_layout_,
                                                .pushConstantRangeCount = 1,
                                                .pPushConstantRanges = &arguments});
    }

    /// The first allowed type of memory that has the `needed` properties, and if possible the `liked` ones.
    std::uint32_t memory_type(std::uint32_t allowed, vk::MemoryPropertyFlags needed,
                              vk::MemoryPropertyFlags liked) const {
        const vk::PhysicalDeviceMemoryProperties memory = chosen_.device.getMemoryProperties();
        for (const vk::MemoryPropertyFlags wanted : {needed | liked, needed}) {
            for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
                if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
                    return type;
            }
        }
        throw vk::OutOfDeviceMemoryError("no suitable type of memory");
    }

    Buffer make_buffer(std::size_t words, vk::BufferUsageFlags usage, bool on_host) const {
        return translating_errors(info_.name, [&] {
            Buffer made{.words = words};
            made.buffer = device_.createBuffer(
                {.size = words * word_bytes, .usage = usage | Usage::eTransferSrc | Usage::eTransferDst});
            const vk::MemoryRequirements needs = made.buffer.getMemoryRequirements();
            const std::uint32_t type =
                on_host ? memory_type(needs.memoryTypeBits, Memory::eHostVisible | Memory::eHostCoherent,
                                      Memory::eHostCached)
                        : memory_type(needs.memoryTypeBits, {}, Memory::eDeviceLocal);
            made.memory = device_.allocateMemory({.allocationSize = needs.size, .memoryTypeIndex = type});
            made.buffer.bindMemory(*made.memory, 0);
            if (on_host) made.mapped = made.memory.mapMemory(0, VK_WHOLE_SIZE);
            return made;
        });
    }

    vk::raii::Pipeline compile(const Kernel& kernel) const {
        const vk::raii::ShaderModule shader = device_.createShaderModule(
            {.codeSize = kernel.spirv.size(), .pCode = reinterpret_cast<const std::uint32_t*>(kernel.spirv.data())});
        const auto count = static_cast<std::uint32_t>(kernel.constants.size());
        std::vector<vk::SpecializationMapEntry> entries(count);
        for (std::uint32_t id = 0; id < count; ++id)
            entries[id] = vk::SpecializationMapEntry{id, static_cast<std::uint32_t>(id * word_bytes), word_bytes};
        const vk::SpecializationInfo constants{count, entries.data(), count * word_bytes, kernel.constants.data()};
        return device_.createComputePipeline(
            nullptr,
            {.stage = {.stage = compute, .module = *shader, .pName = "main", .pSpecializationInfo = &constants},
             .layout = *layout_});
    }

    /// Each is compiled on a thread of its own, while more commands are queued.
    std::shared_future<vk::raii::Pipeline> pipeline(const Kernel& kernel) {
        std::shared_future<vk::raii::Pipeline>& compiled = pipelines_[{kernel.spirv.data(), kernel.constants}];
        if (!compiled.valid()) compiled = std::async(std::launch::async, [this, kernel] { return compile(kernel); });
        return compiled;
    }

    void queue(Recording record) { queued_.push_back({.record = std::move(record)}); }

    void queue_kernel(const Kernel& kernel, std::span<const std::byte> arguments, const Recording& launch) {
        std::array<std::byte, most_argument_bytes> padded{};
        RETICK_ASSERT(arguments.size() <= padded.size(), "too many push constants");
        std::ranges::copy(arguments, padded.begin());
        queue([this, launch, padded, compiled = pipeline(kernel)](vk::raii::CommandBuffer& commands) {
            commands.bindPipeline(vk::PipelineBindPoint::eCompute, *compiled.get());
            commands.pushConstants<std::byte>(*layout_, compute, 0, padded);
            launch(commands);
        });
    }

    void record(std::span<const Command> batch, vk::raii::CommandBuffer& commands) const {
        using Access = vk::AccessFlagBits;
        using Stage = vk::PipelineStageFlagBits;
        const vk::MemoryBarrier everything{
            .srcAccessMask = Access::eMemoryWrite,
            .dstAccessMask = Access::eMemoryRead | Access::eMemoryWrite | Access::eHostRead};
        commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
        commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout_, 0, *set_, {});
        for (const Command& command : batch) {
            if (command.record) {
                command.record(commands);
            } else {
                commands.copyBuffer(*staging_.buffer, *buffers_[command.written_binding].buffer, command.regions);
            }
            commands.pipelineBarrier(Stage::eAllCommands, Stage::eAllCommands | Stage::eHost, {}, everything, {}, {});
        }
        commands.end();
    }

    /// Returns once all have run. If one is refused, those before it must still end before their buffers may go.
    void submit(std::span<const vk::raii::CommandBuffer> batches) {
        try {
            for (const vk::raii::CommandBuffer& batch : batches)
                queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*batch});
        } catch (const vk::SystemError&) {
            queue_.waitIdle();
            throw;
        }
        queue_.waitIdle();
    }

    /// All is recorded before anything is submitted, so that an error leaves nothing running.
    void run_queue() {
        const std::vector<Command> commands = std::exchange(queued_, {});
        const std::size_t batches = divide_up(commands.size(), commands_per_submission);
        staged_bytes_ = 0;
        translating_errors(info_.name, [&] {
            command_pool_.reset();
            for (std::size_t batch = 0; batch < batches; ++batch) {
                if (batch == command_buffers_.size()) {
                    command_buffers_.push_back(std::move(
                        device_.allocateCommandBuffers({.commandPool = *command_pool_, .commandBufferCount = 1})[0]));
                }
                const auto rest = std::span(commands).subspan(batch * commands_per_submission);
                record(rest.first(std::min(rest.size(), commands_per_submission)), command_buffers_[batch]);
            }
            submit(std::span(command_buffers_).first(batches));
        });
        instance_.raise_complaints();
    }

    using PipelineKey = std::pair<const unsigned char*, std::vector<std::uint32_t>>;

    VulkanInstance instance_;
    DeviceInfo info_;
    const VulkanInstance::Candidate& chosen_;
    GpuLimits limits_;
    std::vector<BufferKind> kinds_;

    vk::raii::Device device_ = nullptr;
    vk::raii::Queue queue_ = nullptr;
    vk::raii::DescriptorSetLayout set_layout_ = nullptr;
    vk::raii::PipelineLayout layout_ = nullptr;
    vk::raii::DescriptorPool descriptor_pool_ = nullptr;
    vk::raii::DescriptorSet set_ = nullptr;
    std::map<PipelineKey, std::shared_future<vk::raii::Pipeline>> pipelines_;
    std::vector<Buffer> buffers_;
    Buffer staging_;
    Buffer returned_;
    vk::raii::CommandPool command_pool_ = nullptr;
    std::vector<vk::raii::CommandBuffer> command_buffers_;

    std::vector<Command> queued_;
    std::size_t staged_bytes_ = 0;
};

}  // namespace

std::vector<DeviceInfo> list_devices() {
    return VulkanInstance(false).devices();
}

std::unique_ptr<Gpu> open_gpu(std::string_view wanted, std::span<const BufferKind> bindings, const GpuLimits& at_most) {
    return translating_errors({}, [&] { return std::make_unique<VulkanGpu>(wanted, bindings, at_most); });
}

}  // namespace retick
