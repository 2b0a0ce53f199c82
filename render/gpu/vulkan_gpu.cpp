#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

#include "render/gpu/gpu.hpp"
#include "render/gpu/known_answer.hpp"
#include "render/gpu/vulkan_instance.hpp"
#include "sim/engine/error.hpp"

namespace retick {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint32_t);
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
auto translating_errors(Work&& work) {
    try {
        return work();
    } catch (const vk::SystemError& error) {
        throw EnvironmentError(
            fmt::format("the Vulkan device failed ({}); try another with --device, or check hashes "
                        "alone with --no-frames",
                        error.what()));
    }
}

/// 0 for a buffer that is not read as texels.
std::size_t texel_words(BufferKind kind) {
    if (kind == BufferKind::fourfold_texels) return 4;
    return kind == BufferKind::single_texels ? 1 : 0;
}

struct Buffer {
    vk::raii::DeviceMemory memory = nullptr;
    vk::raii::Buffer buffer = nullptr;
    std::size_t words = 0;
    void* mapped = nullptr;
    vk::raii::BufferView texels = nullptr;
};

class VulkanGpu final : public Gpu {
public:
    VulkanGpu(std::string_view wanted, std::span<const BufferKind> bindings)
        : instance_(validation_wanted()),
          info_(choose_device(instance_.devices(), wanted)),
          chosen_(instance_.candidate(info_)),
          most_words_(chosen_.device.getProperties().limits.maxStorageBufferRange / word_bytes),
          most_texels_(chosen_.device.getProperties().limits.maxTexelBufferElements),
          kinds_(bindings.begin(), bindings.end()),
          buffers_(bindings.size()) {
        create_device();
        create_descriptors();
        for (std::size_t binding = 0; binding < kinds_.size(); ++binding) reserve(static_cast<int>(binding), 4);
        RETICK_ASSERT(kinds_.at(known_answer_binding) != BufferKind::uniform, "the device's test needs this buffer");
        require_known_answer(*this);
        // Callers fill a buffer when it grows, so the test must leave it as small as the others.
        buffers_[known_answer_binding].words = 0;
        reserve(known_answer_binding, 4);
    }

    const DeviceInfo& info() const override { return info_; }
    std::size_t most_buffer_words() const override { return most_words_; }
    bool texels_fit() const override {
        for (std::size_t binding = 0; binding < kinds_.size(); ++binding) {
            const std::size_t width = texel_words(kinds_[binding]);
            if (width != 0 && buffers_[binding].words / width > most_texels_) return false;
        }
        return true;
    }

    bool reserve(int binding, std::size_t words) override {
        RETICK_ASSERT(words <= most_words_, "the buffer is larger than the device allows");
        Buffer& buffer = buffers_[binding];
        if (words <= buffer.words) return false;
        const bool uniform = kinds_[binding] == BufferKind::uniform;
        const vk::BufferUsageFlags usage =
            uniform ? Usage::eUniformBuffer
                    : Usage::eStorageBuffer | Usage::eIndirectBuffer | Usage::eUniformTexelBuffer;
        buffer.texels = nullptr;  // a view must not outlive its buffer
        buffer = make_buffer(uniform ? words : with_room_to_grow(words), usage, false);
        const vk::DescriptorBufferInfo whole{*buffer.buffer, 0, VK_WHOLE_SIZE};
        device_.updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = *set_,
                                                            .dstBinding = static_cast<std::uint32_t>(binding),
                                                            .descriptorCount = 1,
                                                            .descriptorType = descriptor_type(binding),
                                                            .pBufferInfo = &whole},
                                     {});
        if (texel_words(kinds_[binding]) != 0) translating_errors([&] { bind_texels(binding); });
        return true;
    }

    void write(int binding, std::size_t first_word, std::span<const std::byte> bytes) override {
        if (bytes.empty()) return;
        // Writes to one buffer in a row are one command, so they must not overlap.
        if (queued_.empty() || queued_.back().written_binding != binding)
            queued_.push_back({.written_binding = binding});
        queued_.back().regions.push_back({staged_.size(), first_word * word_bytes, bytes.size()});
        staged_.insert(staged_.end(), bytes.begin(), bytes.end());
    }

    void clear(int binding, std::size_t words) override {
        queue([=, this] { commands_.fillBuffer(*buffers_[binding].buffer, 0, words * word_bytes, 0); });
    }

    void dispatch(const Kernel& kernel, std::span<const std::byte> arguments, int groups_x, int groups_y) override {
        queue_kernel(kernel, arguments, [=, this] { commands_.dispatch(groups_x, groups_y, 1); });
    }

    void dispatch_indirect(const Kernel& kernel, std::span<const std::byte> arguments, int binding,
                           std::size_t first_word) override {
        queue_kernel(kernel, arguments,
                     [=, this] { commands_.dispatchIndirect(*buffers_[binding].buffer, first_word * word_bytes); });
    }

    std::span<const std::uint32_t> read(int binding, std::size_t words) override {
        const std::size_t needed = std::max(words, staged_.size() / word_bytes);
        if (transfer_.words < needed) transfer_ = make_buffer(needed + needed / 4, {}, true);
        std::ranges::copy(std::exchange(staged_, {}), static_cast<std::byte*>(transfer_.mapped));
        queue([=, this] {
            commands_.copyBuffer(*buffers_[binding].buffer, *transfer_.buffer,
                                 vk::BufferCopy{0, 0, words * word_bytes});
        });
        translating_errors([&] { run(std::exchange(queued_, {})); });
        instance_.raise_complaints();
        return {static_cast<const std::uint32_t*>(transfer_.mapped), words};
    }

private:
    /// Either copies from the transfer buffer, or anything else. Commands are recorded only when they are to run, as a
    /// buffer that grows would invalidate a recording.
    struct Command {
        int written_binding = -1;
        std::vector<vk::BufferCopy> regions;
        std::function<void()> record;
    };

    void create_device() {
        const float priority = 1;  // Vulkan's type; no pixel depends on it.
        const vk::DeviceQueueCreateInfo queue{
            .queueFamilyIndex = chosen_.queue_family, .queueCount = 1, .pQueuePriorities = &priority};
        device_ = chosen_.device.createDevice({.queueCreateInfoCount = 1, .pQueueCreateInfos = &queue});
        queue_ = device_.getQueue(chosen_.queue_family, 0);
        command_pool_ = device_.createCommandPool({.queueFamilyIndex = chosen_.queue_family});
        commands_ =
            std::move(device_.allocateCommandBuffers({.commandPool = *command_pool_, .commandBufferCount = 1})[0]);
    }

    vk::DescriptorType descriptor_type(std::size_t binding) const {
        return kinds_[binding] == BufferKind::uniform ? vk::DescriptorType::eUniformBuffer
                                                      : vk::DescriptorType::eStorageBuffer;
    }

    void bind_texels(int binding) {
        Buffer& buffer = buffers_[binding];
        const std::size_t width = texel_words(kinds_[binding]);
        buffer.texels =
            device_.createBufferView({.buffer = *buffer.buffer,
                                      .format = width == 1 ? vk::Format::eR32Uint : vk::Format::eR32G32B32A32Uint,
                                      .range = std::min(buffer.words / width, most_texels_) * width * word_bytes});
        device_.updateDescriptorSets(
            vk::WriteDescriptorSet{.dstSet = *set_,
                                   .dstBinding = static_cast<std::uint32_t>(kinds_.size() + binding),
                                   .descriptorCount = 1,
                                   .descriptorType = texel_type,
                                   .pTexelBufferView = &*buffer.texels},
            {});
    }

    void create_descriptors() {
        const auto buffers = static_cast<std::uint32_t>(kinds_.size());
        std::vector<vk::DescriptorSetLayoutBinding> bindings;
        std::vector<vk::DescriptorPoolSize> sizes;
        for (std::uint32_t binding = 0; binding < buffers; ++binding) {
            bindings.push_back({binding, descriptor_type(binding), 1, compute});
            sizes.push_back({descriptor_type(binding), 1});
            if (texel_words(kinds_[binding]) == 0) continue;
            bindings.push_back({buffers + binding, texel_type, 1, compute});
            sizes.push_back({texel_type, 1});
        }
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

    std::size_t with_room_to_grow(std::size_t words) const { return std::min(words + words / 4, most_words_); }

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
        return translating_errors([&] {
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

    vk::Pipeline pipeline(const Kernel& kernel) {
        const PipelineKey key{kernel.spirv.data(), kernel.constants};
        if (!pipelines_.contains(key)) pipelines_.emplace(key, translating_errors([&] { return compile(kernel); }));
        return *pipelines_.at(key);
    }

    void queue(std::function<void()> record) { queued_.push_back({.record = std::move(record)}); }

    void queue_kernel(const Kernel& kernel, std::span<const std::byte> arguments, const std::function<void()>& launch) {
        std::array<std::byte, most_argument_bytes> padded{};
        RETICK_ASSERT(arguments.size() <= padded.size(), "too many push constants");
        std::ranges::copy(arguments, padded.begin());
        queue([this, launch, padded, compiled = pipeline(kernel)] {
            commands_.bindPipeline(vk::PipelineBindPoint::eCompute, compiled);
            commands_.pushConstants<std::byte>(*layout_, compute, 0, padded);
            launch();
        });
    }

    void run(const std::vector<Command>& commands) {
        using Access = vk::AccessFlagBits;
        using Stage = vk::PipelineStageFlagBits;
        const vk::MemoryBarrier everything{
            .srcAccessMask = Access::eMemoryWrite,
            .dstAccessMask = Access::eMemoryRead | Access::eMemoryWrite | Access::eHostRead};
        command_pool_.reset();
        commands_.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
        commands_.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout_, 0, *set_, {});
        for (const Command& command : commands) {
            if (command.record) {
                command.record();
            } else {
                commands_.copyBuffer(*transfer_.buffer, *buffers_[command.written_binding].buffer, command.regions);
            }
            commands_.pipelineBarrier(Stage::eAllCommands, Stage::eAllCommands | Stage::eHost, {}, everything, {}, {});
        }
        commands_.end();
        queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands_});
        queue_.waitIdle();
    }

    using PipelineKey = std::pair<const unsigned char*, std::vector<std::uint32_t>>;

    VulkanInstance instance_;
    const DeviceInfo& info_;
    const VulkanInstance::Candidate& chosen_;
    std::size_t most_words_;
    std::size_t most_texels_;
    std::vector<BufferKind> kinds_;

    vk::raii::Device device_ = nullptr;
    vk::raii::Queue queue_ = nullptr;
    vk::raii::DescriptorSetLayout set_layout_ = nullptr;
    vk::raii::PipelineLayout layout_ = nullptr;
    vk::raii::DescriptorPool descriptor_pool_ = nullptr;
    vk::raii::DescriptorSet set_ = nullptr;
    std::map<PipelineKey, vk::raii::Pipeline> pipelines_;
    std::vector<Buffer> buffers_;
    Buffer transfer_;
    vk::raii::CommandPool command_pool_ = nullptr;
    vk::raii::CommandBuffer commands_ = nullptr;

    std::vector<Command> queued_;
    std::vector<std::byte> staged_;
};

}  // namespace

std::vector<DeviceInfo> list_devices() {
    return VulkanInstance(false).devices();
}

std::unique_ptr<Gpu> open_gpu(std::string_view wanted, std::span<const BufferKind> bindings) {
    return translating_errors([&] { return std::make_unique<VulkanGpu>(wanted, bindings); });
}

}  // namespace retick
