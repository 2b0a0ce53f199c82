#include <cstddef>
#include <cstdint>
#include <string_view>

#include "harness/golden/golden.hpp"

/// Any text is refused, or is a golden that survives being written and read again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    std::string written;
    try {
        written = Golden::parse({reinterpret_cast<const char*>(data), size}, {}).to_string();
    } catch (const InputError&) {
        return 0;
    }
    RETICK_ASSERT(Golden::parse(written, {}).to_string() == written, "a golden changed on its way through a file");
    return 0;
}
