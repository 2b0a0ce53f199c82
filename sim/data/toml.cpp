#include "sim/data/toml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include <toml++/toml.h>

#include "sim/data/embedded.hpp"

namespace retick {
namespace {

constexpr int nesting_max = 32;

[[noreturn]] void refuse_nesting(const Origin& origin) {
    throw InputError(fmt::format("nested over {} levels deep", nesting_max), origin);
}

/// Where the string that opens at `start` ends, just past its closing quotes.
std::size_t string_end(std::string_view text, std::size_t start) {
    const char quote = text[start];
    const std::string triple(3, quote);
    const std::string_view closing(triple.data(), text.substr(start).starts_with(triple) ? 3 : 1);
    std::size_t at = start + closing.size();
    while (at < text.size() && !text.substr(at).starts_with(closing)) at += quote == '"' && text[at] == '\\' ? 2 : 1;
    // A multi-line string may end in quotes of its own.
    return std::min(closing.size() == 1 ? at + 1 : text.find_first_not_of(quote, at), text.size());
}

/// toml++ recurses once for each part of a dotted key, and does not limit them itself. Outside strings and comments,
/// only a key has more than one dot between two separators.
void check_key_depths(std::string_view text, const Origin& origin) {
    int dots = 0;
    for (std::size_t at = 0; at < text.size();) {
        const char letter = text[at];
        if (letter == '=' || letter == ',' || letter == '\n') dots = 0;
        if (letter == '.' && ++dots > nesting_max) {
            refuse_nesting(origin.at_line(1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'))));
        }
        if (letter == '"' || letter == '\'') {
            at = string_end(text, at);
        } else {
            at = letter == '#' ? text.find('\n', at) : at + 1;
        }
    }
}

bool continues_letter(char byte) {
    return (byte & 0xc0) == 0x80;
}

class Converter {
public:
    Converter(std::string_view text, Origin origin) : origin_(std::move(origin)) {
        for (std::size_t start = 0; start <= text.size();) {
            const std::size_t end = std::min(text.find('\n', start), text.size());
            lines_.push_back(text.substr(start, end - start));
            start = end + 1;
        }
    }

    Value convert(const toml::node& node, int depth) const {
        const Origin origin = origin_.at_line(static_cast<int>(node.source().begin.line));
        if (depth > nesting_max) refuse_nesting(origin);
        Value value;
        if (const toml::table* table = node.as_table()) {
            value = Value::table();
            for (const auto& [key, entry] : *table) value.set(key.str(), convert(entry, depth + 1));
        } else if (const toml::array* array = node.as_array()) {
            value = Value::list();
            for (const toml::node& item : *array) value.append(convert(item, depth + 1));
        } else if (node.is_string()) {
            value = node.as_string()->get();
        } else if (node.is_boolean()) {
            value = node.as_boolean()->get();
        } else if (node.is_integer()) {
            value = node.as_integer()->get();
        } else if (node.is_floating_point()) {
            value = decimal_at(node.source().begin, origin);
        } else {
            throw InputError("dates and times mean nothing here; put text in quotes", origin);
        }
        value.from(origin);
        return value;
    }

private:
    /// Reads the number again from its text, so that it never passes through floating point.
    Decimal decimal_at(toml::source_position position, const Origin& origin) const {
        std::string_view rest = lines_.at(position.line - 1);
        for (toml::source_index column = 1; column < position.column && !rest.empty(); ++column) {
            rest.remove_prefix(std::find_if_not(rest.begin() + 1, rest.end(), continues_letter) - rest.begin());
        }
        std::string text(rest.substr(0, rest.find_first_of(" \t\r,]}#")));
        std::erase(text, '_');
        const std::optional<Decimal> number = Decimal::parse(text);
        if (!number) throw InputError(fmt::format("{} is not a usable number; keep it under 1e19", text), origin);
        return *number;
    }

    Origin origin_;
    std::vector<std::string_view> lines_;
};

}  // namespace

Value parse_toml(std::string_view text, const Origin& origin) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    check_key_depths(text, origin);
    try {
        const Converter converter(text, origin);
        return converter.convert(toml::parse(text), 0).from(origin);
    } catch (const toml::parse_error& error) {
        throw InputError(fmt::format("this is not valid TOML: {}", error.description()),
                         origin.at_line(static_cast<int>(error.source().begin.line)));
    }
}

const Value& built_in_data() {
    static const Value data = [] {
        Value merged = Value::table();
        for (const EmbeddedFile& file : built_in_data_files()) {
            const std::string_view text(reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size());
            merged.merge(parse_toml(text, Origin(fmt::format("built-in {}", file.name))));
        }
        return merged;
    }();
    return data;
}

}  // namespace retick
