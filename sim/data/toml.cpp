#include "sim/data/toml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include <toml++/toml.h>

#include "sim/data/embedded.hpp"

namespace retick {
namespace {

constexpr int nesting_max = 32;
/// toml++ recurses once for each part of a dotted key, and does not limit them itself.
constexpr int dots_in_line_max = 2000;

bool continues_letter(char byte) {
    return (byte & 0xc0) == 0x80;
}

class Converter {
public:
    Converter(std::string_view text, Origin origin) : origin_(std::move(origin)) {
        for (std::size_t start = 0; start <= text.size();) {
            const std::size_t end = std::min(text.find('\n', start), text.size());
            lines_.push_back(text.substr(start, end - start));
            check_key_length(lines_.back());
            start = end + 1;
        }
    }

    Value convert(const toml::node& node, int depth) const {
        const Origin origin = origin_.at_line(static_cast<int>(node.source().begin.line));
        if (depth > nesting_max) throw InputError(fmt::format("nested over {} levels deep", nesting_max), origin);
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
    /// A key stays on one line, so the dots of a line bound its parts.
    void check_key_length(std::string_view line) const {
        if (std::ranges::count(line, '.') <= dots_in_line_max) return;
        throw InputError(fmt::format("this line has over {} dots; break it into shorter lines", dots_in_line_max),
                         origin_.at_line(static_cast<int>(lines_.size())));
    }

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
