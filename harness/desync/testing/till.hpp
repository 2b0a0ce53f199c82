#pragma once

#include "harness/subject/factory.hpp"

namespace retick {

enum class TillBug : std::uint8_t { none, loses_a_coin_of_nine, counts_outside_its_state };

/// Makes shop tills: subjects of three plain integers, with the command `sell` and the probe `till.violations`.
class TillFactory final : public SubjectFactory {
public:
    explicit TillFactory(TillBug bug) : bug_(bug) {}

    /// Of a replay.
    Scenario load(const Path& path, std::optional<std::int64_t> ticks = std::nullopt) const override;
    Scenario parse(Value document, const Assets& assets, const std::optional<Start>& start) const override;
    void resolve(Scenario& /*scenario*/) const override {}
    void save(const Scenario& scenario, const Path& path, std::string_view comment = {}) const override;
    std::unique_ptr<Subject> open(Scenario scenario, const SubjectOptions& options = {}) const override;
    std::unique_ptr<Subject> open(const Replay& replay, const SubjectOptions& options = {}) const override;
    std::vector<std::string> moved_rules(const Replay& /*replay*/) const override { return {}; }
    std::string build() const override { return "a till"; }
    std::string peer_command() const override { return "false"; }

private:
    TillBug bug_;
};

}  // namespace retick
