#include "harness/import/statements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "harness/io/encoding.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::mesh {
namespace {

/// With the zero bytes and the end-of-file mark of DOS that pad some files.
constexpr std::string_view blanks{" \t\r\f\v\0\x1a", 7};

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string text_in(std::span<const std::byte> bytes) {
    try {
        return decode_text(bytes, {});
    } catch (const InputError&) {
        // The formats name no encoding, and exporters write names and comments in the machine's own code page.
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    return trimmed(line);
}

}  // namespace

std::vector<std::string_view> Statement::words() const {
    std::vector<std::string_view> all;
    for (std::string_view text = rest.substr(0, rest.find('#')); !text.empty();) all.push_back(take_word(text));
    return all;
}

void for_each_statement(std::span<const std::byte> bytes, std::string_view what,
                        const std::function<void(const Statement&)>& visit) {
    const std::string text = text_in(bytes);
    std::string_view left = text;
    for (int number = 1; !left.empty(); ++number) {
        std::string line(take_line(left));
        if (line.empty() || line.starts_with('#')) continue;
        const int first_number = number;
        for (; line.ends_with('\\'); ++number) {
            line.back() = ' ';
            line += take_line(left);
        }
        Statement statement{.rest = line};
        statement.keyword = lower_case(take_word(statement.rest));
        try {
            visit(statement);
        } catch (const InputError& error) {
            if (!error.origin().file().empty()) throw;
            throw InputError(fmt::format("{} cannot be read: in line {}, {}", what, first_number, error.what()));
        }
    }
}

std::string_view take_word(std::string_view& text) {
    text = trimmed(text);
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text = trimmed(text.substr(word.size()));
    return word;
}

std::string_view without_comment(std::string_view name) {
    return trimmed(name.substr(0, std::min(name.find(" #"), name.find("\t#"))));
}

std::optional<double> number_in(std::string_view word) {
    std::string plain(word.substr(word.starts_with('+') ? 1 : 0));
    std::ranges::replace(plain, ',', '.');  // from an exporter that follows its user's locale
    double value = 0;
    const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    if (error != std::errc() || end != plain.data() + plain.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::vector<double> numbers_of(const Statement& statement, std::size_t least) {
    std::vector<double> numbers;
    for (const std::string_view word : statement.words()) {
        const std::optional<double> number = number_in(word);
        if (!number) throw InputError(fmt::format("\"{}\" is not a number", excerpt(word)));
        numbers.push_back(*number);
    }
    if (numbers.size() < least)
        throw InputError(fmt::format("{} has {} of its {} numbers", statement.keyword, numbers.size(), least));
    return numbers;
}

Path path_named(std::string_view name) {
    const bool is_quoted = name.size() > 1 && name.starts_with('"') && name.ends_with('"');
    std::string path(is_quoted ? name.substr(1, name.size() - 2) : name);
    std::ranges::replace(path, '\\', '/');
    return path;
}

}  // namespace retick::mesh
