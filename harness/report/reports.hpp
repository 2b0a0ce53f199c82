#pragma once

#include <optional>
#include <span>
#include <string>

#include "harness/golden/result.hpp"
#include "harness/io/console.hpp"
#include "harness/io/files.hpp"

namespace retick {

/// The files in which `check` and `merge` give their verdict. None says that a run passed unless it exits with 0. An
/// alarm is why a run fails whatever its scenarios did, such as a missing shard; it is empty when there is none.
struct Reports {
    /// Gets `report.html`.
    std::optional<Path> out;
    /// Whether `out` also gets `junit.xml` and `result.json`.
    bool merged = false;
    std::optional<Path> junit;
    std::optional<Path> summary;
    Console console;
    /// For the summary: the command that accepts every change, if one is known.
    std::string accept;

    Path page() const { return out.value() / "report.html"; }

    /// Throws unless the files that the user named could be written, so that no run is wasted.
    void require_writable() const;
    void write(std::span<const CheckResult> results, const std::string& alarm) const;
    void write_result(const Json& result) const;
    /// Makes those that are there say only the alarm. A file that is no report of ours is left, as it may be an input.
    void withdraw(const std::string& alarm) const;
};

}  // namespace retick
