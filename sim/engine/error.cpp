#include "sim/engine/error.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace retick {

std::string Origin::to_string() const {
    return file_ && line_ > 0 ? fmt::format("{}:{}", *file_, line_) : file();
}

void fail_assertion(std::string_view message, const char* file, int line) {
    fmt::print(stderr, "retick: bug at {}:{}: {}\n", file, line, message);  // hazard-ok: the last words of a crash
    std::abort();
}

}  // namespace retick
