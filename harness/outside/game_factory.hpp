#pragma once

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/outside/game_subject.hpp"
#include "harness/scenario/load.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

/// Makes subjects of the outside game that `--program` starts. Each runs in a process of its own. Only the game knows
/// its inputs, probes and settings, so resolving a scenario starts it too.
class GameFactory final : public SubjectFactory {
public:
    explicit GameFactory(GameProgram program, std::vector<Fault> faults = {});
    ~GameFactory() override;

    Scenario load(const Path& path, std::optional<std::int64_t> ticks = std::nullopt) const override;
    Scenario load_with(const Path& path, const Overrides& overrides) const;
    Scenario load_as_written(const Path& path, std::optional<std::int64_t> ticks) const override;
    Scenario parse(Value document, const Assets& assets, const std::optional<Start>& start) const override;
    void resolve(Scenario& scenario) const override;
    void save(const Scenario& scenario, const Path& path, std::string_view comment = {}) const override;

    std::unique_ptr<Subject> open(Scenario scenario, const SubjectOptions& options = {}) const override;
    std::unique_ptr<Subject> open(const Replay& replay, const SubjectOptions& options = {}) const override;
    /// A scenario that was loaded from a replay, whose keyframes it can then take.
    std::unique_ptr<Subject> open_with(Scenario scenario, std::optional<Replay> replay,
                                       const SubjectOptions& options) const;

    std::vector<std::string> moved_rules(const Replay& replay) const override;
    std::string build() const override;
    std::string peer_command() const override;

    /// What the game declares with that seed and those settings.
    GameDescription describe(const Scenario& scenario) const;

private:
    Scenario load_file(const Path& path, const Overrides& overrides) const;
    Scenario parse_started(Value document, const std::string& name) const;
    /// With the lock held. Null unless the spare process was set up for this scenario.
    std::unique_ptr<GameProcess> take_spare(const Scenario& scenario) const;

    GameProgram program_;
    std::vector<Fault> faults_;

    // What was described last. Its process is kept for the next subject, so that a run starts the game once.
    mutable std::mutex mutex_;
    mutable std::optional<GameDescription> described_;
    mutable std::uint64_t described_seed_ = 0;
    mutable Value described_settings_;
    mutable std::unique_ptr<GameProcess> spare_;
    mutable pid_t spare_owner_ = 0;
};

}  // namespace retick
