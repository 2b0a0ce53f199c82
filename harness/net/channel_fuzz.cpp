#include <cstddef>
#include <cstdint>

#include "harness/net/channel.hpp"

namespace retick {
namespace {

/// Runs a handshake in which the input takes the place of one packet: of the four of the handshake, or the one after.
void intrude(int turn, ByteSpan input) {
    // An empty token is not stretched, which keeps a run quick.
    static const TokenKey key("");
    Channel host(key);
    Channel guest{std::string()};
    Bytes packet = Channel::knock();
    for (int step = 0; step < turn; ++step) packet = (step % 2 == 0 ? host : guest).shake(packet);
    Channel& hearer = turn % 2 == 0 ? host : guest;
    if (hearer.is_open()) {
        RETICK_ASSERT(!hearer.decrypt(input), "a forged packet was taken");
        return;
    }
    try {
        hearer.shake(input);
    } catch (const Untrusted&) {   // NOLINT(bugprone-empty-catch): a refusal is the usual end
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    }
    RETICK_ASSERT(!hearer.is_open(), "a forged proof was taken");
}

}  // namespace
}  // namespace retick

/// At any point of a connection, foreign bytes are understood or refused, and never trusted.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    constexpr int turns = 5;
    if (size > 0) retick::intrude(data[0] % turns, std::as_bytes(std::span(data + 1, size - 1)));
    return 0;
}
