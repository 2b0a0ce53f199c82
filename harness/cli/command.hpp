#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/io/json.hpp"
#include "harness/io/ranges.hpp"
#include "harness/outside/game_process.hpp"
#include "harness/run/exit_code.hpp"
#include "harness/run/session.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

/// An option such as `--ticks`, or a positional argument such as `SOURCE`.
struct CliOption {
    enum class Count : std::uint8_t { optional, required, any, some };

    std::string_view name;
    /// What stands for its value in the help. An option without one is a flag.
    std::string_view value;
    std::string_view about;
    Count count = Count::optional;
};

/// What was given on the command line. Each getter throws InputError for a malformed value, and names the option.
class Arguments {
public:
    void add(std::string_view name, std::vector<std::string> values) { values_.emplace(name, std::move(values)); }
    void replace(std::string_view name, std::string value) { values_[std::string(name)] = {std::move(value)}; }

    bool has(std::string_view name) const { return values_.contains(name); }
    /// Of all that were given.
    std::vector<std::string> names() const;
    std::vector<std::string> texts(std::string_view name) const;
    std::optional<std::string> text(std::string_view name) const;
    std::optional<std::int64_t> integer(std::string_view name, std::int64_t min, std::int64_t max) const;
    std::optional<Decimal> number(std::string_view name, Decimal min, Decimal max) const;
    /// A list of `count` numbers between separators, such as `1,2,3` or `640x360`; `none` when it was not given.
    Value numbers(std::string_view name, char separator, std::size_t count) const;
    Shard shard() const;

private:
    std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

/// All that a command gets.
struct Invocation {
    Arguments arguments;
    Console console;
    const SystemList* systems = nullptr;
    /// From `--threads` and `--fault`. It prints the systems' notices as warnings.
    SessionOptions session;
    std::string device;
    /// The options for every command that bear on a result, as words for a command line that repeats it.
    std::string repeated_options;

    /// From `--program`. With it, the command runs that outside game in place of the world.
    std::optional<GameProgram> program;

    /// `--program` and its time limit, as words for a command line; empty without it.
    std::string program_words() const;
    /// Makes what the command tests, with the options above.
    std::unique_ptr<const SubjectFactory> subjects() const;
};

/// What a command found. An error is thrown instead.
struct Outcome {
    /// Printed with `--json`.
    Json json;
    ExitCode exit_code = ExitCode::success;
};

struct CliCommand {
    std::string_view name;
    std::string_view about;
    std::vector<CliOption> options;
    /// Lines for the end of its help.
    std::string_view examples;
    Outcome (*run)(const Invocation&) = nullptr;
    /// Left out of the help, because only another retick calls it.
    bool hidden = false;
    /// Whether it runs once for each scenario of a matrix that its first argument names. Otherwise it asks for one.
    bool takes_each_of_a_matrix = false;
};

/// Those that every command takes.
inline constexpr std::array common_options{
    CliOption{"--json", "", "Print one JSON object on standard output"},
    CliOption{"--quiet", "", "Print only failures and errors"},
    CliOption{"--threads", "N", "Simulate on N threads (default: one for each core)"},
    CliOption{"--device", "NAME|INDEX", "The Vulkan device (default: a GPU if there is one)"},
    CliOption{"--backend", "cpu|vulkan", "Where systems that have both run (default: cpu)"},
    CliOption{"--fault", "TICK:SYSTEM:FIELD:PLACE", "Change one value just after that system's turn",
              CliOption::Count::any},
    // It may come twice, as when a peer's command gets the options of this one.
    CliOption{"--program", "'COMMAND'", "A line of the shell that starts the outside game", CliOption::Count::any},
    CliOption{"--program-timeout", "S", "How long that game may be silent (default: --timeout or 20; 0 for ever)"},
};

inline constexpr CliOption source_option{"SOURCE", "", "A scenario (.toml) or a replay (.rtk)",
                                         CliOption::Count::required};
inline constexpr CliOption replay_option{"REPLAY", "", "A replay (.rtk)", CliOption::Count::required};
inline constexpr CliOption fps_option{"--fps", "N", "The rate at which a film plays its frames (default: 60)"};
inline constexpr CliOption shard_option{"--shard", "I/N", "Do only the I-th of N parts of the work, counted from 1"};
inline constexpr CliOption keyframes_option{"--keyframes", "TICKS",
                                            "Store the state every so many ticks (default: 600; 0 for only the first)"};

/// From `keyframes_option`.
RecordOptions record_options(const Arguments& arguments, RecordOptions defaults = {});

/// The path that `--out` gives. Throws InputError unless it has this extension and is not the file named by `input`.
Path output_path(const Arguments& arguments, std::string_view extension, std::string_view input);

/// For a command in which `--fault` could do no good, so that it is refused before anything is written.
void refuse_faults(const Invocation& invocation, std::string_view reason);

/// The error for a `--fault` that never fired, unless the command ends in an error of its own.
std::optional<InputError> idle_fault(const Invocation& invocation, ExitCode exit_code);

}  // namespace retick
