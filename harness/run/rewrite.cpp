#include "harness/run/rewrite.hpp"

#include <fmt/core.h>

#include "harness/replay/state_codec.hpp"

namespace retick {
namespace {

void load_first_state(Playback& playback, std::int64_t tick, State& state, StateHash& hash) {
    const Replay& replay = *playback.replay();
    const Keyframe keyframe = replay.keyframe_for(tick);
    if (keyframe.tick == tick) {
        replay.load(keyframe, state);
    } else {
        copy_state(playback.at(tick).state(), state);
    }
    if (hash.update() == replay.read_from(tick)->digest.sums) return;
    throw InputError(
        keyframe.tick == tick
            ? "this replay's hashes are of another version; make a new one with `retick rebase`, and trim that"
            : fmt::format("this build does not arrive at the recorded state of tick {}; begin at the "
                          "keyframe before it, tick {}",
                          tick, keyframe.tick),
        Origin(replay.path().string()));
}

/// Trimming is also how the sound part of a damaged replay is saved, so damage elsewhere must not stop it.
std::vector<Note> notes_within(const Replay& replay, TickRange ticks, const Console& console) {
    try {
        std::vector<Note> notes = replay.survey().notes;
        std::erase_if(notes, [&](const Note& note) { return !ticks.contains(note.tick); });
        return notes;
    } catch (const InputError& error) {
        console.warn("this replay is damaged, so its notes are left out", error.origin());
        return {};
    }
}

}  // namespace

void trim(Playback& playback, TickRange ticks, const Path& out, const Console& console) {
    const Replay& replay = *playback.replay();
    const bool keeps_crash = !replay.complete() && ticks.last == replay.last_tick() + 1;
    const std::int64_t last = ticks.last - (keeps_crash ? 1 : 0);
    replay.require_tick(ticks.first);
    replay.require_tick(last);
    State state(replay.header().fields);
    StateHash hash(state);
    load_first_state(playback, ticks.first, state, hash);

    ReplayHeader header = replay.header();
    header.built = header.built && ticks.first == 0;
    header.first_tick = ticks.first;
    Recorder recorder(out, header, replay.assets(), Publish::at_end);
    for (const Note& note : notes_within(replay, ticks, console)) recorder.note(note);
    const auto copy_keyframe = [&](const Keyframe& keyframe) {
        if (keyframe.tick != recorder.tick() || keyframe.tick == ticks.first) return;
        replay.load(keyframe, state);
        hash.update();
        recorder.keyframe(hash);
    };
    TickReader reader = replay.read_from(ticks.first);
    recorder.camera(reader->camera);
    recorder.end_tick(hash);
    for (Progress progress(console, "trim", ticks.count()); reader->tick < last && reader.next();) {
        copy_keyframe(reader.last_keyframe());
        recorder.camera(reader->camera);
        recorder.begin_tick(reader->inputs);
        recorder.copy_tick(reader->digest);
        progress.update(reader->tick - ticks.first);
    }
    try {
        copy_keyframe(replay.keyframe_for(last));
    } catch (const InputError& error) {
        console.warn(fmt::format("the keyframe of tick {} is damaged, and is left out", last), error.origin());
    }
    if (keeps_crash) {
        recorder.leave_unfinished(replay.unfinished_inputs());
    } else {
        recorder.finish();
    }
}

std::optional<std::int64_t> rebase(Session& session, const Path& out, RecordOptions options, const Console& console) {
    const Replay& replay = *session.source().replay();
    replay.require_tick(replay.first_tick());
    const std::vector<Note> notes = replay.survey().notes;
    options.publish = Publish::at_end;
    Recorder& recorder = session.record(out, options);
    for (const Note& note : notes) recorder.note(note);
    recorder.camera(replay.read_from(replay.first_tick())->camera);

    std::optional<std::int64_t> first_changed;
    Progress progress(console, "rebase", replay.last_tick() - replay.first_tick());
    while (session.next_tick() <= replay.last_tick()) {
        session.advance();
        require_whole(session.load_report(), replay, session.simulation());
        if (!first_changed && !session.matches_recording()) first_changed = recorder.tick();
        progress.update(recorder.tick() - replay.first_tick());
    }
    if (replay.complete()) {
        session.finish_recording();
    } else {
        recorder.leave_unfinished(replay.unfinished_inputs());
    }
    return first_changed;
}

}  // namespace retick
