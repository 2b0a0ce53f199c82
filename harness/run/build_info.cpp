#include "harness/run/build_info.hpp"

#include <fmt/core.h>

namespace retick {

std::string_view program_version() {
    return RETICK_VERSION;
}

std::string build_description() {
    return fmt::format("retick {}, {}, {}", program_version(), RETICK_COMPILER, RETICK_PROCESSOR);
}

}  // namespace retick
