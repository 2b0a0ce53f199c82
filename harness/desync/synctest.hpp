#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <variant>

#include "harness/desync/first_write.hpp"
#include "harness/desync/modes.hpp"
#include "harness/desync/report.hpp"
#include "harness/subject/factory.hpp"

namespace retick {

struct SynctestOptions {
    /// Starts a fresh process for a mode; for none, one that runs plainly. See Connect for `quiet`.
    std::function<std::unique_ptr<Channel>(const Mode* mode, bool quiet)> connect;
    /// What the modes are given and the plain run is not, such as `--backend vulkan`. Empty for nothing.
    std::string handicap;
    /// When the faults among it fire.
    std::set<std::int64_t> fault_ticks;
};

/// An entry for SynctestOptions::connect that starts the factory's peer. `words` go to the modes alone.
std::function<std::unique_ptr<Channel>(const Mode*, bool)> connect_to_peers(const SubjectFactory& factory,
                                                                            std::string words, double patience_s);

struct ModeResult {
    const Mode* mode = nullptr;
    std::optional<Desync> desync;
    /// `crash` or `timeout`, and the message, when the mode's process was lost.
    std::optional<std::pair<std::string, std::string>> loss;
    /// Whether the desync is between two plain runs. No mode can then be judged, and `mode` is `repeat`.
    bool plain_differs = false;
    std::string suspect;

    bool passed() const { return !desync && !loss; }
    /// `desync`, `crash` or `timeout`.
    std::string cause() const { return loss ? loss->first : "desync"; }
    std::string headline() const;
    /// What messages call the two sides.
    SideNames sides() const;
    Details details() const;
};

/// One plain run, against which each mode is run in a process of its own and compared after every turn.
class ModeTester {
public:
    /// No subject may have run in this process before, as it could have left a trace in a static.
    ModeTester(const SubjectFactory& factory, Scenario scenario, SynctestOptions options);

    const Subject& plain() const { return plain_.subject(); }
    /// The subject has no obstacle to the mode. Before a mode is blamed, the plain run is made to repeat itself.
    ModeResult test(const Mode& mode);

private:
    std::optional<ModeResult> compare(const Mode& mode, const Brief& brief);
    /// The states of the plain run at a moment, or where a second plain run differs from it by then.
    std::variant<TickStates, Desync> repeat_plainly(const Moment& moment);
    Rerun rerun_of(const Mode* mode, const Brief& brief) const;
    ModeResult not_repeated(Desync desync);
    std::string suspect_of(const Mode& mode, const Desync& desync);

    Reference plain_;
    SynctestOptions options_;
    Brief brief_;
    std::set<std::int64_t> join_ticks_;
    /// The tick from which the handicap alone is known to make a difference.
    std::optional<std::int64_t> handicap_tick_;
};

}  // namespace retick
