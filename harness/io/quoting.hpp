#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace retick {

// Users' text must stay text wherever it goes.

/// One word of a POSIX shell command.
std::string shell_word(std::string_view text);

/// The same for a path, which a program must not take for an option.
std::string path_word(std::string_view path);

/// The text with the replacement character for whatever XML cannot hold, however it is escaped.
std::string xml_letters(std::string_view text);

/// Those letters, escaped as text or an attribute of XML or HTML.
std::string xml_text(std::string_view text);

/// One cell of CSV. One that a spreadsheet would take for a formula gets an apostrophe before it.
std::string csv_cell(std::string_view text);

/// A hash as users see it: 16 lower-case hex digits.
std::string hex(std::uint64_t hash);

/// All of `text` as a number without a sign, in base 10 or 16.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);

/// A count as a user may write it: `5` or `5.0`.
std::optional<std::uint64_t> parse_count(std::string_view text);

/// "1 tick", "2 ticks".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace retick
