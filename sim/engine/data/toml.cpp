#include "sim/engine/data/toml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include <toml++/toml.h>

#include "sim/engine/data/toml_limits.hpp"
#include "sim/engine/data/toml_spelling.hpp"

namespace retick {
namespace {

bool continues_letter(char byte) {
    return (byte & 0xc0) == 0x80;
}

class Converter {
public:
    Converter(std::string_view text, Origin origin, bool spells_floats)
        : text_(text), origin_(std::move(origin)), spells_floats_(spells_floats) {
        std::size_t letters = 0;
        for (const char byte : text) {
            if (continues_letter(byte)) {
                continuations_.push_back(letters);
                continue;
            }
            ++letters;
            if (byte == '\n') line_starts_.push_back(letters);
        }
    }

    Value convert(const toml::node& node, int depth) const {
        const Origin origin = origin_.at_line(static_cast<int>(node.source().begin.line));
        check_nesting(depth, origin);
        Value value;
        if (const toml::table* table = node.as_table()) {
            value = Value::table();
            for (const auto& [key, entry] : *table) value.set(key.str(), convert(entry, depth + 1));
        } else if (const toml::array* array = node.as_array()) {
            std::vector<Value> items;
            items.reserve(array->size());
            for (const toml::node& item : *array) items.push_back(convert(item, depth + 1));
            value = Value::list(std::move(items));
        } else if (node.is_string()) {
            value = node.as_string()->get();
        } else if (node.is_boolean()) {
            value = node.as_boolean()->get();
        } else if (node.is_integer()) {
            value = node.as_integer()->get();
        } else if (node.is_floating_point()) {
            value = number_at(node.source().begin, origin);
        } else {
            throw InputError("dates and times mean nothing here; put text in quotes", origin);
        }
        value.from(origin);
        return value;
    }

private:
    /// Reads the number again from its text, so that it never passes through floating point.
    Value number_at(toml::source_position position, const Origin& origin) const {
        const std::size_t letters = line_starts_.at(position.line - 1) + position.column - 1;
        const std::string_view rest =
            text_.substr(letters + (std::ranges::upper_bound(continuations_, letters) - continuations_.begin()));
        std::string text(rest.substr(0, rest.find_first_of(" \t\r\n,]}#")));
        std::erase(text, '_');
        if (spells_floats_) return text.substr(text.starts_with('+') ? 1 : 0);
        const std::optional<Decimal> number = Decimal::parse(text);
        if (!number) throw InputError(fmt::format("{} is not a usable number; keep it under 1e19", text), origin);
        return *number;
    }

    std::string_view text_;
    Origin origin_;
    bool spells_floats_;
    // toml++ counts in letters. These hold the number of letters before each line, and before each byte that does not
    // begin one, so that a place is found without walking along its line.
    std::vector<std::size_t> line_starts_{0};
    std::vector<std::size_t> continuations_;
};

Value converted_toml(std::string_view text, const Origin& origin, bool spells_floats) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    check_toml_limits(text, origin);
    try {
        const Converter converter(text, origin, spells_floats);
        Value document = converter.convert(toml::parse(text), 0);
        document.from(origin);
        return document;
    } catch (const toml::parse_error& error) {
        throw InputError(fmt::format("this is not valid TOML: {}", error.description()),
                         origin.at_line(static_cast<int>(error.source().begin.line)));
    }
}

}  // namespace

Value parse_toml(std::string_view text, const Origin& origin) {
    return converted_toml(text, origin, false);
}

Value parse_toml_spelling_floats(std::string_view text, const Origin& origin) {
    return converted_toml(text, origin, true);
}

}  // namespace retick
