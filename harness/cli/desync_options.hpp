#pragma once

#include "harness/cli/command.hpp"
#include "harness/desync/synctest.hpp"

// What bisect, synctest, fuzz and shrink have in common.

namespace retick {

inline constexpr CliOption evidence_option{"--out", "DIR", "Where a failure's files go (default: retick-out)"};
inline constexpr CliOption no_frames_option{"--no-frames", "", "Render nothing"};
inline constexpr CliOption last_tick_option{"--ticks", "N", "End at tick N"};

inline EvidenceOptions evidence_options(const Invocation& invocation) {
    return {invocation.arguments.text(evidence_option.name).value_or("retick-out"),
            !invocation.arguments.has(no_frames_option.name), invocation.device};
}

/// The value of an option that takes a time.
inline std::optional<double> seconds_of(const Arguments& arguments, std::string_view option) {
    constexpr std::int64_t milliseconds = 1000;
    const std::optional<Decimal> seconds = arguments.number(option, "0.001", ticks_max);
    return seconds ? std::optional(static_cast<double>(seconds->scaled(milliseconds)) / milliseconds) : std::nullopt;
}

/// SOURCE up to `--ticks`, without the tick that an incomplete replay never finished.
inline Scenario scenario_to_compare(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::optional<std::int64_t> ticks = arguments.integer(last_tick_option.name, 0, ticks_max);
    const Source source = Source::open(*arguments.text(source_option.name), *invocation.systems, {.ticks = ticks});
    Scenario scenario = source.whole_scenario();
    if (!ticks) scenario.end_at(std::max(source.first_tick(), source.last_whole_tick()));
    return scenario;
}

/// For faults that another process was given, and has answered for.
inline void mark_faults_fired(const Invocation& invocation) {
    for (const Fault& fault : invocation.session.faults) fault.mark_fired();
}

}  // namespace retick
