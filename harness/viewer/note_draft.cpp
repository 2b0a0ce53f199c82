#include "harness/viewer/note_draft.hpp"

#include <algorithm>

#include "harness/io/encoding.hpp"

namespace retick::viewer {

void NoteDraft::type(std::string_view letters) {
    const std::string sound = repaired_utf8(letters);
    text.insert(cursor, sound);
    cursor += sound.size();
}

void NoteDraft::edit(std::string_view key) {
    const auto is_within_letter = [&](std::size_t at) { return at < text.size() && (text[at] & 0xc0) == 0x80; };
    std::size_t before = cursor - std::min<std::size_t>(cursor, 1);
    while (is_within_letter(before)) --before;
    std::size_t after = std::min(cursor + 1, text.size());
    while (is_within_letter(after)) ++after;

    if (key == "Backspace") text.erase(before, cursor - before);
    if (key == "Delete") text.erase(cursor, after - cursor);
    if (key == "Backspace" || key == "Left") cursor = before;
    if (key == "Right") cursor = after;
    if (key == "Home") cursor = 0;
    if (key == "End") cursor = text.size();
}

}  // namespace retick::viewer
