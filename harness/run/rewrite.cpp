#include "harness/run/rewrite.hpp"

#include <fmt/core.h>

#include "harness/io/self.hpp"
#include "harness/replay/named_assets.hpp"
#include "harness/replay/state_codec.hpp"
#include "harness/run/notes.hpp"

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
            ? fmt::format("this replay's hashes are of another version; make a new one with `{} rebase`, and trim that",
                          program_word())
            : fmt::format("this build does not arrive at the recorded state of tick {}; begin at the "
                          "keyframe before it, tick {}",
                          tick, keyframe.tick),
        Origin(replay.path().string()));
}

}  // namespace

void trim(Playback& playback, TickRange ticks, const Path& out, const Console& console,
          std::span<const Note> more_notes) {
    const Replay& replay = *playback.replay();
    const bool keeps_crash = !replay.complete() && !replay.has_damaged_end() && ticks.last == replay.last_tick() + 1;
    const std::int64_t last = ticks.last - (keeps_crash ? 1 : 0);
    replay.require_tick(ticks.first);
    replay.require_tick(last);
    State state(replay.header().fields);
    StateHash hash(state);
    load_first_state(playback, ticks.first, state, hash);

    ReplayHeader header = replay.header();
    header.built = header.built && ticks.first == 0;
    header.first_tick = ticks.first;
    header.saved = {};
    if (!header.built) header.scenario.take("build");
    const Assets assets = replay.assets();
    Recorder recorder(out, header, assets_named_by(header.scenario, assets), Publish::at_end);
    copy_notes(replay, ticks, recorder);
    for (const Note& note : more_notes) recorder.note(note);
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
        recorder.add_assets(assets_named_by(reader->inputs, assets));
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
        recorder.add_assets(assets_named_by(replay.unfinished_inputs(), assets));
        recorder.leave_unfinished(replay.unfinished_inputs());
    } else {
        recorder.finish();
    }
}

std::optional<std::int64_t> rebase(Session& session, const Path& out, RecordOptions options, const Console& console) {
    const Replay& replay = *session.source().replay();
    replay.require_tick(replay.first_tick());
    options.publish = Publish::at_end;
    Recorder& recorder = session.record(out, options);
    copy_notes(replay, {replay.first_tick(), replay.last_tick() + (replay.is_salvaged() ? 0 : 1)}, recorder);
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
        recorder.add_assets(assets_named_by(replay.unfinished_inputs(), session.simulation().config().assets));
        recorder.leave_unfinished(replay.unfinished_inputs());
    }
    return first_changed;
}

std::optional<std::int64_t> rebase(SubjectRun& run, const Path& out, std::int64_t keyframe_ticks) {
    const Replay& replay = *run.replay();
    replay.require_tick(replay.first_tick());
    Recorder& recorder = run.subject().record(out, keyframe_ticks);
    std::optional<std::int64_t> first_changed;
    try {
        copy_notes(replay, {replay.first_tick(), replay.last_tick() + (replay.is_salvaged() ? 0 : 1)}, recorder);
        while (run.next_tick() <= replay.last_tick()) {
            run.advance();
            if (!first_changed && !run.matches_recording()) first_changed = recorder.tick();
        }
    } catch (const std::runtime_error&) {
        recorder.discard();
        throw;
    }
    replay.complete() ? run.subject().finish_recording() : recorder.leave_unfinished(replay.unfinished_inputs());
    return first_changed;
}

}  // namespace retick
