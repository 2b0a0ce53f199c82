#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/engine/data/value.hpp"
#include "sim/engine/state/field.hpp"

namespace retick {

class Migration;
struct SystemType;

/// The rules version of each system that was on when something was recorded.
using RulesVersions = std::map<std::string, int, std::less<>>;

/// All that a system has changed since its first release, so that what users stored still opens. It declares them in
/// `static void migrations(Migrations& add)`: see docs/migration.md.
class Migrations {
public:
    /// Gives a key's new value for its old one.
    using Convert = std::function<Value(const Value&)>;
    /// Tells the user of something in their files, at the place of a value.
    using Warn = std::function<void(const Value& at, std::string message)>;
    /// See `rewrite_data`.
    using DataRewrite = std::function<void(Value& data, const Warn& warn)>;

    /// What `state` declares.
    struct Step {
        /// The rules version that it starts from.
        int from_version = 0;
        /// Takes a state to the version after.
        std::function<void(Migration&)> apply;
    };
    /// What `recorded` declares.
    struct RecordedStep {
        /// The rules version that it starts from.
        int from_version = 0;
        /// Takes what a replay embeds to the version after.
        std::function<void(Value& settings, Value& data)> apply;
    };
    /// What `reference` declares.
    struct Reference {
        /// Today's name of the field that holds the ids.
        std::string field;
        /// Its column of ids.
        std::string column;
        /// Today's name of the table whose rows they name.
        std::string table;
    };
    /// A name that is renamed or retired.
    struct Key {
        /// What can have such a name.
        enum class Of : std::uint8_t { setting, data, command, probe, argument };

        /// What has this one.
        Of of = Of::setting;
        /// The old name, or for data its path.
        std::string path;
        /// Empty for a key that is retired.
        std::string new_name;
        /// Optional: gives the new value.
        Convert convert;
        /// Why a retired key has gone, for the warning.
        std::string reason;
        /// The command or probe that an argument belongs to.
        std::string owner;
    };

    /// Takes a state from one rules version to the next. A state that is several versions old goes through each step in
    /// turn. The step from 0 is run alone, for a state that was stored before this system existed.
    void state(int from_version, std::function<void(Migration&)> apply);
    /// Says that a column of today's holds ids of a table's rows, so that it follows a row that is given another id.
    void reference(const FieldName& field, std::string column, const FieldName& table);

    /// A scenario names no rules version, so a setting whose unit or meaning changes needs a new name and a `convert`.
    void rename_setting(std::string from, std::string to, Convert convert = {});
    /// A scenario that gives it opens with a warning, which ends in `reason`.
    void retire_setting(std::string name, std::string reason);
    /// `path` leads to a table or key of the data, and `*` in it stands for every entry: "species.*.speed". `to` takes
    /// the place of its last part.
    void rename_data(std::string path, std::string to, Convert convert = {});
    /// Like `retire_setting`, with a path as in `rename_data`.
    void retire_data(std::string path, std::string reason);
    /// For scenarios, and for the inputs of replays.
    void rename_command(std::string from, std::string to);
    /// For scenarios, and for the probes that replays hold.
    void rename_probe(std::string from, std::string to);
    /// A key of the command or probe `owner`, which goes by the name that the declarations before this one leave it.
    void rename_argument(std::string owner, std::string from, std::string to, Convert convert = {});
    /// Like `retire_setting`, for a key of a command or probe.
    void retire_argument(std::string owner, std::string name, std::string reason);

    /// For a change of the data that is more than one of names. Whenever this system is on, `rewrite` gets all the
    /// data, with the built-in data under the user's. It must know an old form when it sees one, and leave today's
    /// alone.
    void rewrite_data(DataRewrite rewrite);
    /// Takes what a replay embeds from one rules version to the next: this system's settings, and all the data that was
    /// in use. Keys have today's names. It is for a replay that would otherwise come to mean something else.
    void recorded(int from_version, std::function<void(Value& settings, Value& data)> apply);

    /// In order of version.
    const std::vector<Step>& steps() const { return steps_; }
    /// In order of version.
    const std::vector<RecordedStep>& recorded_steps() const { return recorded_steps_; }
    /// In the order declared.
    const std::vector<Reference>& references() const { return references_; }
    /// In the order declared, which is the order in which they apply.
    const std::vector<Key>& keys() const { return keys_; }
    /// In the order declared.
    const std::vector<DataRewrite>& data_rewrites() const { return data_rewrites_; }

private:
    std::vector<Step> steps_;
    std::vector<RecordedStep> recorded_steps_;
    std::vector<Reference> references_;
    std::vector<Key> keys_;
    std::vector<DataRewrite> data_rewrites_;
};

/// What a system declares. Asserts that each step begins below its rules version.
Migrations migrations_of(const SystemType& type);

}  // namespace retick
