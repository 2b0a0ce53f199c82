#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "render/device_info.hpp"
#include "sim/engine/error.hpp"

namespace retick {

/// How shaders see a buffer of 32-bit words, among N buffers.
enum class BufferKind : std::uint8_t {
    uniform,
    storage,
    viewed,  ///< Storage, and unsigned texels of four words too, at its binding plus N.
    paged,   ///< The same, but storage shows only its first page. The others are at 2N and on. One buffer may be so.
};

/// What a device offers, in words.
struct GpuLimits {
    std::size_t page_words = SIZE_MAX;        ///< Of a paged buffer. Every device has at least 2^25.
    std::size_t texels = SIZE_MAX;            ///< That a view shows.
    std::size_t allocation_words = SIZE_MAX;  ///< Of any buffer.
};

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
    static constexpr std::size_t word_bytes = sizeof(std::uint32_t);
    static constexpr std::size_t row_words = 4;
    static constexpr std::size_t pages = 3;

    Gpu() = default;
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    virtual ~Gpu() = default;

    virtual const DeviceInfo& info() const = 0;
    virtual const GpuLimits& limits() const = 0;

    /// Makes a buffer hold at least `words`. Returns true if it had to grow, which loses what it held.
    virtual bool reserve(int binding, std::size_t words) = 0;
    virtual void write(int binding, std::size_t first_word, std::span<const std::byte> bytes) = 0;
    virtual void clear(int binding, std::size_t first_word, std::size_t words) = 0;
    virtual void dispatch(const Kernel& kernel, std::span<const std::byte> arguments, int groups_x, int groups_y) = 0;
    /// Takes the numbers of groups from three words of a buffer.
    virtual void dispatch_indirect(const Kernel& kernel, std::span<const std::byte> arguments, int binding,
                                   std::size_t first_word) = 0;
    /// Runs the queue, and returns a part of a buffer. The words last until the next `read` or `write`.
    virtual std::span<const std::uint32_t> read(int binding, std::size_t first_word, std::size_t words) = 0;
};

/// Opens the device that `choose_device` picks, and tests it: see known_answer.hpp. Binding 1 is not uniform. With
/// RETICK_VALIDATE=1 in the environment the validation layer is on, and anything that it says is an EnvironmentError.
std::unique_ptr<Gpu> open_gpu(std::string_view wanted, std::span<const BufferKind> bindings,
                              const GpuLimits& at_most = {});

/// The error for a VkResult. `call` names what returned it.
EnvironmentError device_failure(int result, std::string_view call, std::string_view device);

template <class Value>
std::span<const std::byte> bytes_of(const Value& value) {
    return std::as_bytes(std::span(&value, 1));
}

}  // namespace retick
