#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/desync/hunt.hpp"
#include "harness/io/console.hpp"
#include "harness/io/json.hpp"

namespace retick {

/// The lines under a failure's headline, each with its label.
using Details = std::vector<std::pair<std::string, std::string>>;

void print_failure(const Console& console, std::string_view name, std::string_view headline, const Details& details);

/// `differs from tick 412 (6.87 s), after water`
std::string headline_of(const Desync& desync);
Details details_of(const Desync& desync, std::string_view our_name, std::string_view their_name);
/// Sets `tick`, `system`, `field`, `at`, `column`, `ours`, `theirs`, `fields`, `cells` and `notes`.
void add_desync(Json& object, const std::optional<Desync>& desync);

struct EvidenceOptions {
    Path folder;
    bool frame = true;
    std::string device;
};

/// The files that show a desync.
struct Evidence {
    std::optional<std::string> replay;
    std::optional<std::string> frame;

    void add_to(Details& details) const;
    void add_to(Json& object) const;
};

/// Writes a replay of the tick that differs, and a frame with the place marked. A diagnosis is worth having without
/// either, so one that cannot be made only adds a note to the desync.
Evidence leave_evidence(Reference& ours, Desync& desync, const EvidenceOptions& options);

/// `retick`, or the name of the program that embeds it, for commands that people will paste.
std::string program_name();

}  // namespace retick
