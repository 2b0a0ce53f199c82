#include "harness/io/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <bit>

namespace retick {
namespace {

/// Without a byte-order mark, UTF-16 shows by the zero beside its first ASCII letter.
const char* utf16_encoding(std::string_view text) {
    if (text.size() < 2) return nullptr;
    if (text.starts_with("\xff\xfe") || (text[0] != 0 && text[1] == 0)) return "UTF-16LE";
    if (text.starts_with("\xfe\xff") || (text[0] == 0 && text[1] != 0)) return "UTF-16BE";
    return nullptr;
}

std::string from_utf16(std::string text, const char* encoding, const Origin& origin) {
    std::string converted(text.size() * 2, '\0');
    char* input = text.data();
    char* output = converted.data();
    std::size_t input_left = text.size();
    std::size_t output_left = converted.size();
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (std::bit_cast<std::intptr_t>(converter) == -1)
        throw InputError("this file is UTF-16; save it as UTF-8", origin);
    iconv(converter, &input, &input_left, &output, &output_left);
    iconv_close(converter);
    if (input_left != 0) throw InputError("this file looks like UTF-16 but is broken; save it as UTF-8", origin);
    converted.resize(converted.size() - output_left);
    return converted;
}

}  // namespace

std::size_t utf8_sequence_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || text.size() < length) return 0;
    char32_t code = lead & (0x7f >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if ((byte & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte & 0x3f);
    }
    const char32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least && code <= 0x10ffff && !surrogate ? length : 0;
}

std::string decode_text(std::span<const std::byte> bytes, const Origin& origin) {
    std::string_view rest(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    std::string converted;
    if (const char* encoding = utf16_encoding(rest)) rest = converted = from_utf16(std::string(rest), encoding, origin);
    if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);

    std::string text;
    text.reserve(rest.size());
    const auto needs_a_look = [](unsigned char byte) { return byte == '\r' || byte >= 0x80; };
    while (!rest.empty()) {
        const std::size_t plain = std::ranges::find_if(rest, needs_a_look) - rest.begin();
        const std::size_t length = plain > 0 ? plain : utf8_sequence_length(rest);
        if (length == 0) {
            throw InputError("this is not UTF-8 text; save the file as UTF-8",
                             origin.at_line(static_cast<int>(std::ranges::count(text, '\n')) + 1));
        }
        if (!rest.starts_with("\r\n")) text += rest[0] == '\r' ? "\n" : rest.substr(0, length);
        rest.remove_prefix(length);
    }
    return text;
}

}  // namespace retick
