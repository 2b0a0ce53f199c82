#pragma once

#include <optional>
#include <string>

#include "harness/run/session.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

/// Makes subjects of the voxel world, in this process.
class WorldFactory final : public SubjectFactory {
public:
    /// The systems outlive this. `device` is where it draws.
    explicit WorldFactory(const SystemList& systems, SessionOptions options = {}, std::string device = {});

    Scenario load(const Path& path, std::optional<std::int64_t> ticks = std::nullopt) const override;
    Scenario load_as_written(const Path& path, std::optional<std::int64_t> ticks) const override;
    Scenario parse(Value document, const Assets& assets, const std::optional<Start>& start) const override;
    void resolve(Scenario& scenario) const override;
    void save(const Scenario& scenario, const Path& path, std::string_view comment = {}) const override;
    std::unique_ptr<Subject> open(Scenario scenario, const SubjectOptions& options = {}) const override;
    std::unique_ptr<Subject> open(const Replay& replay, const SubjectOptions& options = {}) const override;
    std::vector<std::string> moved_rules(const Replay& replay) const override;
    std::string build() const override;
    std::string peer_command() const override;

private:
    std::unique_ptr<Subject> open(Source source, const SubjectOptions& options) const;

    const SystemList* systems_;
    SessionOptions options_;
    std::string device_;
};

}  // namespace retick
