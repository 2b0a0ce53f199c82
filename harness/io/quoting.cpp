#include "harness/io/quoting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "harness/io/encoding.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

std::string replaced(std::string_view text, char letter, std::string_view with) {
    std::string result;
    for (const char& next : text) result += next == letter ? with : std::string_view(&next, 1);
    return result;
}

}  // namespace

std::string shell_word(std::string_view text) {
    const bool plain =
        lower_case(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-+=:,./@%") == std::string::npos;
    return plain && !text.empty() ? std::string(text) : "'" + replaced(text, '\'', "'\\''") + "'";
}

std::string path_word(std::string_view path) {
    return shell_word((path.starts_with('-') ? "./" : "") + std::string(path));
}

std::string xml_letters(std::string_view text) {
    std::string escaped;
    for (const char letter : repaired_utf8(text)) {
        if (static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t') {
            escaped += "\ufffd";
        } else {
            escaped += letter;
        }
        if (escaped.ends_with("\uffff") || escaped.ends_with("\ufffe"))
            escaped.replace(escaped.size() - 3, 3, "\ufffd");
    }
    return escaped;
}

std::string xml_text(std::string_view text) {
    std::string escaped;
    for (const char letter : xml_letters(text)) {
        const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        escaped += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
    }
    return escaped;
}

std::string csv_cell(std::string_view text) {
    const std::string cell = (text.find_first_of("=+-@\t\r") == 0 ? "'" : "") + std::string(text);
    return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + replaced(cell, '"', "\"\"") + '"';
}

std::string hex(std::uint64_t hash) {
    return fmt::format("{:016x}", hash);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
    return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
    const std::size_t point = std::min(text.find('.'), text.size());
    if (text.find_first_not_of('0', point + 1) != std::string_view::npos) return std::nullopt;
    return parse_unsigned(text.substr(0, point));
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace retick
