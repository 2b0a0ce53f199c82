#include <cstddef>
#include <cstdint>
#include <string_view>

#include "harness/golden/golden.hpp"
#include "harness/golden/probe_samples.hpp"

namespace {

template <class File>
void try_as(std::string_view text) {
    std::string written;
    try {
        written = File::parse(text, {}).to_string();
    } catch (const retick::InputError&) {
        return;
    }
    RETICK_ASSERT(File::parse(written, {}).to_string() == written, "a golden changed on its way through a file");
}

}  // namespace

/// Any text is refused, or is a golden that survives being written and read again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace retick;
    const std::string_view text(reinterpret_cast<const char*>(data), size);
    try_as<Golden>(text);
    try_as<ProbeSamples>(text);
    return 0;
}
