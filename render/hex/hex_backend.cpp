#include "render/hex/hex_backend.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "render/gpu/gpu.hpp"
#include "render/tracer/shaders.hpp"

namespace retick {
namespace {

#include "render/hex/interface.glsl"

constexpr std::size_t word_bytes = sizeof(std::uint32_t);

struct Arguments {
    hex::Constants constants;
    int source_half;
};

// A shader rounds the size of a record that holds an Int2 up to eight bytes.
static_assert(sizeof(hex::Object) % 8 == 0 && sizeof(hex::Body) % 8 == 0 && sizeof(hex::Spell) % 8 == 0 &&
              sizeof(hex::Constants) % 8 == 0);

/// Takes the bodies up and brings them back on every tick, as the state's hash needs them all. So the device holds
/// nothing that a restore or a fault could make stale.
class VulkanBackend final : public hex::Backend {
public:
    explicit VulkanBackend(std::string_view device)
        : gpu_(open_gpu(device, std::vector(binding_count, BufferKind::storage))),
          spirv_(std::ranges::find(shader_files(), "hex.spv", &EmbeddedFile::name)->bytes) {}

    void run_passes(const hex::PassInputs& inputs, std::span<hex::Body> bodies) override {
        const std::size_t half_words = bodies.size_bytes() / word_bytes;
        gpu_->reserve(binding_bodies, 2 * half_words);
        gpu_->reserve(binding_cells, 1 + inputs.cells.size());
        gpu_->write(binding_bodies, half_words, std::as_bytes(bodies));
        upload(binding_rules, std::as_bytes(inputs.types), std::as_bytes(inputs.reactions));
        upload(binding_spells, std::as_bytes(inputs.spells));
        gpu_->clear(binding_cells, 1, inputs.cells.size());

        const auto run = [&](std::uint32_t pass, int source_half) {
            gpu_->dispatch({spirv_, {pass}}, bytes_of(Arguments{inputs.constants, source_half}),
                           divide_up(inputs.constants.body_count, group_size), 1);
        };
        run(pass_index, 1);
        run(pass_react, 1);
        run(pass_move, 0);
        // Two rounds settle any pair, and end in the half where they began.
        for (bool unsettled = true; unsettled; unsettled = gpu_->read(binding_cells, 0, 1)[0] != 0) {
            run(pass_merge, 1);
            gpu_->clear(binding_cells, 0, 1);
            run(pass_merge, 0);
        }
        run(pass_settle, 1);
        std::memcpy(static_cast<void*>(bodies.data()), gpu_->read(binding_bodies, 0, half_words).data(),
                    bodies.size_bytes());
    }

private:
    void upload(int binding, std::span<const std::byte> first, std::span<const std::byte> second = {}) {
        gpu_->reserve(binding, (first.size() + second.size()) / word_bytes);
        gpu_->write(binding, 0, first);
        gpu_->write(binding, first.size() / word_bytes, second);
    }

    std::unique_ptr<Gpu> gpu_;
    std::span<const unsigned char> spirv_;
};

}  // namespace

std::shared_ptr<hex::Backend> make_hex_backend(std::string_view device) {
    return std::make_shared<VulkanBackend>(device);
}

}  // namespace retick
