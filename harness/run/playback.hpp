#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/run/session.hpp"
#include "harness/run/subject_run.hpp"

namespace retick {

/// The states of a source, for looking at. Unlike a session, it gives the keyframes of a replay as they were stored,
/// with their recorded hashes, even when today's systems have other fields or cannot run the replay at all.
class Playback {
public:
    /// Throws InputError.
    Playback(const Path& path, const SystemList& systems, SessionOptions options);

    /// Null for a scenario.
    const Replay* replay() const { return replay_ ? &*replay_ : nullptr; }
    /// Empty for the world.
    const std::string& game_name() const { return game_name_; }
    std::int64_t first_tick() const;
    /// The last whole one.
    std::int64_t last_tick() const;
    void require_tick(std::int64_t tick) const;
    /// An outside game has one of a single voxel.
    World world() const;
    /// Those of the states that simulating gives.
    std::vector<FieldInfo> fields();

    /// The state after a tick, valid until the next call. Throws InputError.
    const StateHash& at(std::int64_t tick);
    /// What holds the state that `at` gave last, migrated if it is an old keyframe. Null for a game, and when today's
    /// systems cannot run the replay, or would lose some of their values in that state.
    Simulation* simulation();
    /// Throws the InputError that says why there is none.
    Session& session();
    /// The same for the run of an outside game, which starts when it is first needed.
    SubjectRun& game();

private:
    bool is_todays() const;
    const StateHash& game_at(std::int64_t tick);

    std::optional<Replay> replay_;
    std::unique_ptr<const Source> source_;
    std::unique_ptr<Session> session_;
    std::exception_ptr refusal_;
    std::unique_ptr<State> stored_;
    std::optional<StateHash> stored_hash_;
    bool has_faults_;
    /// The keyframe that `at` gave last, if it gave it as stored.
    std::optional<Keyframe> shown_;
    /// Whether the session has loaded it.
    bool is_migrated_ = false;

    std::string game_name_;
    std::shared_ptr<const SubjectFactory> games_;
    std::vector<Fault> faults_;
    std::unique_ptr<SubjectRun> game_;
    /// A copy of its state.
    std::unique_ptr<State> played_;
    std::optional<StateHash> played_hash_;
};

}  // namespace retick
