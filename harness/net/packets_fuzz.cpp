#include <cstddef>
#include <cstdint>

#include "harness/net/packets.hpp"

namespace retick {
namespace {

constexpr std::uint64_t memory_max = std::uint64_t{64} << 20;

/// What was understood is written and read again, and must then stay as it is.
template <class Decode>
void read_with(ByteSpan bytes, Decode decode) {
    Bytes once;
    try {
        once = packet::encode(decode(bytes, Allowance(memory_max)));
    } catch (const InputError&) {
        return;
    }
    RETICK_ASSERT(packet::encode(decode(once, Allowance())) == once, "a packet changed on its way");
}

}  // namespace
}  // namespace retick

/// Whatever either side reads, it understands it or reports an error.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    const ByteSpan bytes = std::as_bytes(std::span(data, size));
    read_with(bytes, [](ByteSpan each, Allowance /*allowance*/) { return packet::decode_from_guest(each); });
    read_with(bytes, packet::decode_from_host);
    return 0;
}
