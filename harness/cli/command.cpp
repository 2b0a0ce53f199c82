#include "harness/cli/command.hpp"

#include <fmt/core.h>

#include "harness/cli/desync_options.hpp"
#include "harness/outside/game_factory.hpp"
#include "harness/run/world_subject.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {

std::vector<std::string> Arguments::names() const {
    std::vector<std::string> all;
    for (const auto& [name, values] : values_) all.push_back(name);
    return all;
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(std::string_view name) const {
    return has(name) ? std::optional(texts(name).back()) : std::nullopt;
}

std::optional<Decimal> Arguments::number(std::string_view name, Decimal min, Decimal max) const {
    if (!has(name)) return std::nullopt;
    const std::optional<Decimal> parsed = Decimal::parse(*text(name));
    if (!parsed || *parsed < min || *parsed > max) {
        throw InputError(fmt::format("{} takes a number from {} to {}, not \"{}\"", name, min.to_string(),
                                     max.to_string(), *text(name)));
    }
    return parsed;
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t min, std::int64_t max) const {
    const std::optional<Decimal> parsed = number(name, min, max);
    if (!parsed) return std::nullopt;
    if (!parsed->is_whole()) throw InputError(fmt::format("{} takes a whole number, not {}", name, *text(name)));
    return parsed->scaled(1);
}

Value Arguments::numbers(std::string_view name, char separator, std::size_t count) const {
    if (!has(name)) return {};
    std::string given = lower_case(*text(name));
    std::erase(given, ' ');
    const std::vector<std::string_view> parts = split(given, separator);
    Value list = Value::list();
    for (const std::string_view part : parts) {
        const std::optional<Decimal> parsed = Decimal::parse(part);
        if (!parsed || parts.size() != count) {
            throw InputError(fmt::format("{} takes {} numbers with \"{}\" between them, not \"{}\"", name, count,
                                         separator, *text(name)));
        }
        list.append(*parsed);
    }
    return list;
}

Shard Arguments::shard() const {
    return has(shard_option.name) ? Shard::parse(*text(shard_option.name)) : Shard();
}

std::string Invocation::program_words() const {
    return words_for(arguments, {"--program", "--program-timeout"});
}

std::unique_ptr<const SubjectFactory> Invocation::subjects() const {
    if (program) return std::make_unique<GameFactory>(*program, session.faults);
    return std::make_unique<WorldFactory>(*systems, session, device);
}

RecordOptions record_options(const Arguments& arguments, RecordOptions defaults) {
    defaults.keyframe_ticks = arguments.integer(keyframes_option.name, 0, ticks_max).value_or(defaults.keyframe_ticks);
    return defaults;
}

Path output_path(const Arguments& arguments, std::string_view extension, std::string_view input) {
    Path path = arguments.text("--out").value();
    if (lower_case(path.extension().string()) != extension) {
        throw InputError(fmt::format("--out names the file to write; end it in {}", extension), Origin(path.string()));
    }
    std::error_code absent;
    if (std::filesystem::equivalent(path, arguments.text(input).value(), absent)) {
        throw InputError("--out would replace the file that is being read; name a new one", Origin(path.string()));
    }
    return path;
}

void refuse_faults(const Invocation& invocation, std::string_view reason) {
    if (!invocation.session.faults.empty()) throw InputError(fmt::format("{}; leave out --fault", reason));
}

std::optional<InputError> idle_fault(const Invocation& invocation, ExitCode exit_code) {
    if (exit_code == ExitCode::bad_input || exit_code == ExitCode::environment) return std::nullopt;
    for (const Fault& fault : invocation.session.faults) {
        if (!fault.fired())
            return fault.never_fires("nothing that ran reached that tick with that system, field and place");
    }
    return std::nullopt;
}

}  // namespace retick
