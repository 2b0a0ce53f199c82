#include "sim/engine/state/columns.hpp"

#include <cstring>

namespace retick {

std::int64_t Column::load(const std::byte* record) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, record + offset, bytes);
    const int unused = 64 - 8 * bytes;
    return is_signed ? static_cast<std::int64_t>(bits << unused) >> unused : static_cast<std::int64_t>(bits);
}

void Column::store(std::byte* record, std::int64_t value) const {
    std::memcpy(record + offset, &value, bytes);
}

}  // namespace retick
