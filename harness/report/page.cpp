#include "harness/report/page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/quoting.hpp"
#include "harness/run/build_info.hpp"
#include "sim/engine/data/embedded.hpp"

namespace retick {

/// The files of harness/report/page.
std::span<const EmbeddedFile> report_page_files();

namespace {

std::string_view page_file(std::string_view name) {
    const EmbeddedFile& file = *std::ranges::find(report_page_files(), name, &EmbeddedFile::name);
    return {reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size()};
}

}  // namespace

std::string whole_page(std::string_view title, std::string_view body, std::initializer_list<std::string_view> files) {
    std::string style(page_file("report.css"));
    std::string script(page_file("report.js"));
    for (const std::string_view name : files) (name.ends_with(".css") ? style : script) += page_file(name);
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>Retick: {}</title>\n<style>\n{}</style>\n{}<footer>{}</footer>\n<script>\n{}</script>\n</html>\n",
        xml_text(title), style, body, xml_text(build_description()), script);
}

std::string base64(std::span<const std::byte> bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
        std::uint32_t bits = 0;
        for (std::size_t index = 0; index < count; ++index)
            bits |= std::to_integer<std::uint32_t>(bytes[at + index]) << (16 - 8 * index);
        for (std::size_t digit = 0; digit < 4; ++digit)
            text += digit <= count ? digits[bits >> (18 - 6 * digit) & 63] : '=';
    }
    return text;
}

std::string text_row(std::string_view label, std::string_view text) {
    return fmt::format("<dt>{}</dt><dd>{}</dd>", xml_text(label), xml_text(text));
}

std::string command_row(std::string_view label, std::string_view command) {
    return fmt::format(R"(<dt>{}</dt><dd><code>{}</code> <button class="copy">Copy</button></dd>)", xml_text(label),
                       xml_text(command));
}

std::string image_element(std::span<const std::byte> file, std::string_view description) {
    const bool is_jpeg = !file.empty() && file.front() == std::byte{0xff};
    return fmt::format(R"(<img alt="{}" src="data:image/{};base64,{}">)", xml_text(description),
                       is_jpeg ? "jpeg" : "png", base64(file));
}

std::string download_link(std::span<const std::byte> file, std::string_view name) {
    constexpr std::size_t kilobyte = 1000;
    return fmt::format(R"(<a download="{}" href="data:application/octet-stream;base64,{}">Download ({} kB)</a>)",
                       xml_text(name), base64(file), divide_up(file.size(), kilobyte));
}

std::string note_html(const Note& note) {
    const std::string author = note.author.empty() ? "" : fmt::format("<b><bdi>{}</bdi>:</b> ", xml_text(note.author));
    return fmt::format(R"({}<q dir="auto">{}</q>)", author, xml_text(note.text));
}

}  // namespace retick
