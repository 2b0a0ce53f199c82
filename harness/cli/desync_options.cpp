#include "harness/cli/desync_options.hpp"

#include <fmt/core.h>

#include "harness/io/quoting.hpp"

namespace retick {

EvidenceOptions evidence_options(const Invocation& invocation) {
    return {invocation.arguments.text(evidence_option.name).value_or("retick-out"),
            !invocation.arguments.has(no_frames_option.name)};
}

SynctestOptions synctest_options(const Invocation& invocation, const SubjectFactory& factory, double patience_s) {
    SynctestOptions options{connect_to_peers(factory, invocation.repeated_options, patience_s)};
    options.handicap = words_for(invocation.arguments, {"--fault"});
    if (invocation.session.run.accelerators) options.handicap += words_for(invocation.arguments, {"--backend"});
    options.handicap.erase(0, 1);
    for (const Fault& fault : invocation.session.faults) options.fault_ticks.insert(fault.tick());
    return options;
}

std::optional<double> seconds_of(const Arguments& arguments, std::string_view option) {
    constexpr std::int64_t milliseconds = 1000;
    const std::optional<Decimal> seconds = arguments.number(option, "0.001", ticks_max);
    return seconds ? std::optional(static_cast<double>(seconds->scaled(milliseconds)) / milliseconds) : std::nullopt;
}

std::optional<std::int64_t> last_tick_to_compare(const Invocation& invocation) {
    const std::optional<std::int64_t> ticks = invocation.arguments.integer(last_tick_option.name, 0, ticks_max);
    const Path source = invocation.arguments.text(source_option.name).value();
    if (ticks || !is_replay(source)) return ticks;
    const Replay replay(source);
    if (replay.complete()) return std::nullopt;
    replay.require_sound_end();
    invocation.console.warn(incomplete_notice(replay), Origin(source.string()));
    return std::max(replay.first_tick(), replay.last_tick());
}

Scenario to_pass_on(Scenario scenario, const Console& console) {
    for (const std::string& notice : embedding_notices(scenario)) console.warn(notice, scenario.origin);
    return scenario;
}

std::string words_for(const Arguments& arguments, std::initializer_list<std::string_view> options) {
    std::string words;
    for (const std::string_view option : options) {
        for (const std::string& value : arguments.texts(option)) {
            // A value that begins like an option must be joined to its own.
            words += fmt::format(" {}{}{}", option, value.starts_with('-') ? "=" : " ", shell_word(value));
        }
    }
    return words;
}

std::string repeated_options_with(const Invocation& invocation, const std::function<bool(const Fault&)>& fires) {
    std::string words =
        words_for(invocation.arguments, {"--threads", "--device", "--backend"}) + invocation.program_words();
    for (const Fault& fault : invocation.session.faults) {
        if (fires(fault)) words += " --fault " + shell_word(fault.to_string());
    }
    return words;
}

void mark_faults_fired(const Invocation& invocation) {
    for (const Fault& fault : invocation.session.faults) fault.mark_fired();
}

}  // namespace retick
