#include "harness/io/encoding.hpp"

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

void require_icu(UErrorCode status) {
    if (U_FAILURE(status) != 0) throw EnvironmentError(fmt::format("ICU failed: {}", u_errorName(status)));
}

/// The encoding of Unicode that ICU finds likeliest. Its guesses at code pages are passed over, as a wrong one would
/// change names in silence.
std::string encoding_of(std::string_view text) {
    constexpr std::size_t sample_bytes = 256;
    /// What ICU gives to UTF-16 for any bytes at all, out of 100.
    constexpr int no_evidence = 10;
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    const std::string_view sample = text.substr(0, sample_bytes);
    ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
    int count = 0;
    const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    for (const UCharsetMatch* match : std::span(matches, count)) {
        std::string name = ucsdet_getName(match, &status);
        if (name.starts_with("UTF-") && ucsdet_getConfidence(match, &status) > no_evidence) return name;
    }
    return "UTF-8";
}

std::string with_plain_line_ends(std::string text) {
    std::size_t kept = std::min(text.find('\r'), text.size());
    for (std::size_t at = kept; at < text.size(); ++at) {
        if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
    text.resize(kept);
    return text;
}

}  // namespace

std::string decode_text(std::span<const std::byte> bytes, const Origin& origin) {
    if (bytes.empty()) return {};
    const std::string_view stored(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const std::string encoding = encoding_of(stored);
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
    const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    require_icu(status);

    // Two bytes of UTF-16 may become three.
    std::string text(stored.size() + (encoding == "UTF-8" ? 0 : stored.size() / 2), '\0');
    const char* read = stored.data();
    char* written = text.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &written, text.data() + text.size(), &read,
                   stored.data() + stored.size(), nullptr, nullptr, nullptr, nullptr, 1, 1, &status);
    if (U_FAILURE(status) != 0) {
        const std::string_view sound = stored.substr(0, read - stored.data());
        throw InputError(fmt::format("this is not {} text; save the file as UTF-8", encoding),
                         origin.at_line(static_cast<int>(std::ranges::count(sound, '\n')) + 1));
    }
    text.resize(written - text.data());
    if (constexpr std::string_view mark = "\ufeff"; text.starts_with(mark)) text.erase(0, mark.size());
    return with_plain_line_ends(std::move(text));
}

std::string repaired_utf8(std::string_view text) {
    std::string repaired;
    icu::UnicodeString::fromUTF8(text).toUTF8String(repaired);
    return repaired;
}

std::string folded(std::string_view name) {
    // A file's name need not be UTF-8, and two such must not fold alike.
    if (!is_utf8(name)) return lower_case(name);
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* decomposer = icu::Normalizer2::getNFDInstance(status);
    require_icu(status);
    std::string letters;
    decomposer->normalize(icu::UnicodeString::fromUTF8(name).foldCase(), status).toUTF8String(letters);
    return letters;
}

}  // namespace retick
