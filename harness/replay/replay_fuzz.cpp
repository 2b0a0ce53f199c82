#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "harness/replay/state_codec.hpp"
#include "harness/replay/testing/scribbles.hpp"

namespace retick {
namespace {

constexpr std::uint64_t memory_bytes = 64 << 20;

/// A mutation rarely keeps a checksum right, and would never get past it. This mends each one that it can reach.
Bytes with_checksums_mended(ByteSpan input) {
    Encoder out;
    out.raw(encode_preamble());
    Decoder in(input.subspan(std::min<std::size_t>(preamble_bytes, input.size())));
    try {
        while (!in.at_end()) {
            const auto kind = in.fixed<std::uint8_t>();
            encode_stored_block(out, out.bytes().size(), kind, in.sized());
            in.fixed<std::uint32_t>();
        }
    } catch (const InputError&) {
        out.raw(in.rest());
    }
    return out.take();
}

void read_as_replay(ByteSpan bytes) {
    static const int file = memfd_create("replay", 0);
    RETICK_ASSERT(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
                  "cannot store the input");
    read_everything(Replay("/proc/self/fd/" + std::to_string(file), Allowance(memory_bytes)));
}

/// False when the input is refused, which is no failure.
template <class Read>
bool accepts(Read read) {
    try {
        read();
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace
}  // namespace retick

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    const ByteSpan input = std::as_bytes(std::span(data, size));
    if (!accepts([&] { read_as_replay(input); })) accepts([&] { read_as_replay(with_checksums_mended(input)); });
    accepts([&] { decode_state(input, Allowance(memory_bytes)); });
    return 0;
}
