#include "sim/engine/data/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace retick {
namespace {

/// The fewest insertions, deletions and replacements between two names.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column <= b.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == b[column - 1] ? 0 : 1);
            diagonal = row[column];
            row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    for (char& letter : lowered) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lowered;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string joined;
    for (const std::string& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
    return joined;
}

std::string excerpt(std::string_view text) {
    std::size_t length = 60;
    if (text.size() <= length) return std::string(text);
    while (length > 0 && (text[length] & 0xc0) == 0x80) --length;  // not inside a UTF-8 sequence
    return std::string(text.substr(0, length)) + "...";
}

std::string suggestion(std::string_view unknown, std::span<const std::string> known) {
    if (known.empty()) return "there are none here";
    const std::string lowered = lower_case(excerpt(unknown));
    const auto distance = [&](const std::string& name) { return edit_distance(lowered, lower_case(name)); };
    const std::string& nearest = *std::ranges::min_element(known, {}, distance);
    if (distance(nearest) <= std::max<std::size_t>(2, lowered.size() / 3)) {
        return fmt::format("did you mean {}?", toml_string(nearest));
    }
    return fmt::format("the nearest is {}, of: {}", toml_string(nearest), join(known));
}

std::string toml_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (code < 0x20 || code == 0x7f) {
            quoted += fmt::format("\\u{:04x}", code);
            continue;
        }
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += letter;
    }
    return quoted + '"';
}

std::string toml_key(std::string_view text) {
    const bool bare = !text.empty() &&
                      lower_case(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    return bare ? std::string(text) : toml_string(text);
}

}  // namespace retick
