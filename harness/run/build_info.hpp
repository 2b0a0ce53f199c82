#pragma once

#include <string>
#include <string_view>

namespace retick {

std::string_view program_version();

/// `retick 0.1.0, GCC 12.2.0, x86_64`
std::string build_description();

}  // namespace retick
