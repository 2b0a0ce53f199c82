#pragma once

#include <span>
#include <string>
#include <string_view>

namespace retick {

/// Lowers the ASCII letters, in any locale.
std::string lower_case(std::string_view text);

/// The parts, with the separator between each two.
std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

/// The text, cut short enough to quote in a message.
std::string excerpt(std::string_view text);

/// The mend for an unknown name: `did you mean "x"?` when one is near, or else the list of known names.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

/// Text as a TOML string, in quotes.
std::string toml_string(std::string_view text);

/// Text as a TOML key: bare where it may be.
std::string toml_key(std::string_view text);

}  // namespace retick
