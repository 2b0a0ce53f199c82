#include "harness/run/notes.hpp"

#include <fmt/core.h>

#include "sim/engine/data/text.hpp"

namespace retick {

void copy_notes(const Replay& replay, TickRange ticks, Recorder& recorder) {
    for (const Note& note : replay.readable_notes()) {
        if (ticks.contains(note.tick)) recorder.note(note);
    }
}

std::vector<Note> warn_of_notes_outside(const Replay& replay, TickRange ticks, const Console& console) {
    std::vector<Note> left_out = replay.readable_notes();
    std::erase_if(left_out, [&](const Note& note) { return ticks.contains(note.tick); });
    for (const Note& note : left_out) {
        console.warn(fmt::format("the note at tick {} lies outside the range, and is left out: {}", note.tick,
                                 toml_string(excerpt(note.text))),
                     Origin(replay.path().string()));
    }
    return left_out;
}

std::string notes_as_comment(const Replay& replay) {
    std::string lines;
    for (const Note& note : replay.readable_notes())
        lines += fmt::format("\nTick {}: {}", note.tick, toml_string(note.text));
    return lines;
}

}  // namespace retick
