#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "render/device_info.hpp"

namespace retick {

/// How shaders see a buffer of 32-bit words. The last two are storage that can also be read as unsigned texels, of one
/// word or of four, at the buffer's binding plus the number of buffers.
enum class BufferKind : std::uint8_t { uniform, storage, single_texels, fourfold_texels };

/// A compute shader, with the values of its specialisation constants in order of id.
struct Kernel {
    std::span<const unsigned char> spirv;  ///< Embedded: its address names it in the cache of pipelines.
    std::vector<std::uint32_t> constants;
};

/// A Vulkan device with one set of buffers, which every kernel sees and which are named by their bindings. Commands
/// queue up in order, each seeing the results of those before it, and run when `read` asks for a result.
/// Failures throw EnvironmentError.
class Gpu {
public:
    /// The size of the push constants that every device offers.
    static constexpr std::size_t most_argument_bytes = 128;

    Gpu() = default;
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    virtual ~Gpu() = default;

    virtual const DeviceInfo& info() const = 0;
    virtual std::size_t most_buffer_words() const = 0;
    /// False when a buffer has grown beyond the texels that the device can address.
    virtual bool texels_fit() const = 0;

    /// Makes a buffer hold at least `words`. Returns true if it had to grow, which loses what it held.
    virtual bool reserve(int binding, std::size_t words) = 0;
    virtual void write(int binding, std::size_t first_word, std::span<const std::byte> bytes) = 0;
    virtual void clear(int binding, std::size_t words) = 0;
    virtual void dispatch(const Kernel& kernel, std::span<const std::byte> arguments, int groups_x, int groups_y) = 0;
    /// Takes the numbers of groups from three words of a buffer.
    virtual void dispatch_indirect(const Kernel& kernel, std::span<const std::byte> arguments, int binding,
                                   std::size_t first_word) = 0;
    /// Runs the queue, and returns the start of a buffer. The words last until the next `read`.
    virtual std::span<const std::uint32_t> read(int binding, std::size_t words) = 0;
};

/// Opens the device that `choose_device` picks, and tests it: see known_answer.hpp. Binding 1 is not uniform. With
/// RETICK_VALIDATE=1 in the environment the validation layer is on, and anything that it says is an EnvironmentError.
std::unique_ptr<Gpu> open_gpu(std::string_view wanted, std::span<const BufferKind> bindings);

/// The device with `wanted` as its index, or in its name or driver in any letter case; of several, or with nothing
/// wanted, the most powerful kind. Throws EnvironmentError when there is none.
const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, std::string_view wanted);

template <class Value>
std::span<const std::byte> bytes_of(const Value& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace retick
