#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/subject/subject.hpp"

namespace retick {

struct SubjectOptions {
    /// 0 leaves it to the command line.
    int threads = 0;
    /// Without the faults and the backend that the command line asks for.
    bool plain = false;
    /// Whether what the subject has to say reaches the user.
    bool notices = false;
    Variation variation = Variation::none;
};

/// Makes the subjects of one kind, and reads and writes what they run. The command line chooses the factory, and gives
/// it the options that are for every subject. It outlives its subjects. Bad input is an InputError throughout.
class SubjectFactory {
public:
    SubjectFactory() = default;
    SubjectFactory(const SubjectFactory&) = delete;
    SubjectFactory& operator=(const SubjectFactory&) = delete;
    virtual ~SubjectFactory() = default;

    /// A scenario file, or all of a replay, as a resolved scenario that needs no file. An incomplete replay ends with
    /// the tick that it never finished. `ticks` ends it at another tick.
    virtual Scenario load(const Path& path, std::optional<std::int64_t> ticks = std::nullopt) const = 0;
    /// The same, with Scenario::written if another build could fill in other values.
    virtual Scenario load_as_written(const Path& path, std::optional<std::int64_t> ticks) const {
        return load(path, ticks);
    }
    /// The resolved scenario of a document, which may have come from another build.
    virtual Scenario parse(Value document, const Assets& assets, const std::optional<Start>& start) const = 0;
    /// Checks a scenario that has been changed, and fills in its defaults.
    virtual void resolve(Scenario& scenario) const = 0;
    /// Writes a file that loads to the same run. `comment` heads it.
    virtual void save(const Scenario& scenario, const Path& path, std::string_view comment = {}) const = 0;

    /// `scenario` is resolved.
    virtual std::unique_ptr<Subject> open(Scenario scenario, const SubjectOptions& options = {}) const = 0;
    /// One that reads the replay's inputs as it goes, and can load its keyframes.
    virtual std::unique_ptr<Subject> open(const Replay& replay, const SubjectOptions& options = {}) const = 0;
    /// The versions that have moved since a replay was recorded, such as "water rules 1 -> 2".
    virtual std::vector<std::string> moved_rules(const Replay& replay) const = 0;

    /// Who runs the subjects, for people: `retick 0.1.0, GNU 12.2.0, x86_64`.
    virtual std::string build() const = 0;
    /// A line of the shell that starts another process with the same factory, to be the peer of a hunt.
    virtual std::string peer_command() const = 0;
};

}  // namespace retick
