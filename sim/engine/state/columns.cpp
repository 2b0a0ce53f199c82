#include "sim/engine/state/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/engine/data/text.hpp"
#include "sim/engine/error.hpp"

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

void check_column_names(const std::string& field, const std::vector<Column>& columns) {
    for (const Column& column : columns) {
        const std::string& name = column.name;
        const bool has_control = std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; });
        if (has_control || ("." + name + ".").find("..") != std::string::npos) {
            throw InputError(fmt::format("{} has a column named {}; a name is words with single dots between them",
                                         field, toml_string(name)));
        }
        if (std::ranges::count(columns, name, &Column::name) > 1) {
            throw InputError(fmt::format("{} has two columns named {}; rename one{}", field, toml_string(name),
                                         name == "id" ? ", as a table has an id of its own" : ""));
        }
    }
}

}  // namespace retick
