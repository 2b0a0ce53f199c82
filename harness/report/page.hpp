#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "harness/replay/records.hpp"

// What all HTML pages have in common.

namespace retick {

/// A page that needs no other file. `title` is text and `body` is HTML. `files` name those of harness/report/page that
/// it needs besides report.css and report.js.
std::string whole_page(std::string_view title, std::string_view body, std::initializer_list<std::string_view> files);

std::string base64(std::span<const std::byte> bytes);

/// A row of a `<dl>`.
std::string text_row(std::string_view label, std::string_view text);
/// The same for a line of the shell, with a button that copies it.
std::string command_row(std::string_view label, std::string_view command);

/// An `<img>` of a PNG or a JPEG.
std::string image_element(std::span<const std::byte> file, std::string_view description);
/// A link that saves these bytes as a file of that name.
std::string download_link(std::span<const std::byte> file, std::string_view name);

/// A note's author and text, as HTML.
std::string note_html(const Note& note);

}  // namespace retick
