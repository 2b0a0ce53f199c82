#include "harness/desync/bisect.hpp"

#include "harness/desync/first_write.hpp"

namespace retick {
namespace {

/// Finds by trial which of the settings in which the two sides may differ brings about a desync.
class SettingTrials {
public:
    SettingTrials(Reference& ours, const Connect& connect, const Brief& theirs, std::int64_t tick)
        : ours_(ours), connect_(connect), resolved_(Brief::resolved(ours.scenario())), theirs_(theirs), tick_(tick) {}

    /// Whether the peer agrees through the tick when it is given our values for these. Nothing when it cannot run so.
    std::optional<bool> agrees_with(std::span<const SettingDifference> settings) const {
        try {
            return !Hunt(ours_, connect_(true), with_our_values(theirs_, resolved_, settings)).run_until(tick_);
        } catch (const InputError&) {
            return std::nullopt;
        } catch (const PeerLost&) {
            return std::nullopt;
        }
    }

    /// The last of the shortest prefix with which the peer agrees. It agrees with all, and not with none.
    const SettingDifference& culprit_among(std::span<const SettingDifference> settings) const {
        std::size_t too_few = 0;
        std::size_t enough = settings.size();
        while (enough - too_few > 1) {
            const std::size_t middle = (too_few + enough) / 2;
            (agrees_with(settings.first(middle)).value_or(false) ? enough : too_few) = middle;
        }
        return settings[enough - 1];
    }

private:
    Reference& ours_;
    const Connect& connect_;
    Brief resolved_;
    const Brief& theirs_;
    std::int64_t tick_;
};

void blame_a_setting(BisectResult& result, const SettingTrials& trials, std::span<const SettingDifference> suspects) {
    const std::optional<bool> agrees = trials.agrees_with(suspects);
    if (agrees.value_or(false)) {
        result.cause = trials.culprit_among(suspects).name();
    } else if (!agrees) {
        result.desync->notes.emplace_back(
            "the other side cannot run with this side's defaults and data, so those may be the cause");
    } else if (!result.settings.empty()) {
        result.desync->notes.emplace_back("it differs even when it is given this side's values for those settings");
    }
}

}  // namespace

BisectResult bisect(Reference& ours, const Connect& connect_to_ours, const Connect& connect, const Brief& theirs,
                    const std::function<void(std::int64_t)>& on_progress) {
    std::optional<Hunt> hunt(std::in_place, ours, connect(false), theirs);
    BisectResult result{.their_build = hunt->peer().build, .notes = hunt->notes()};
    // Where it does not tell what it runs, all that it was left to fill in is under suspicion.
    const std::optional<Value> told = hunt->their_document();
    const std::vector<SettingDifference> suspects =
        differing_settings(Brief::resolved(ours.scenario()).document, told ? *told : theirs.document);
    if (told) result.settings = suspects;

    const std::optional<Moment> moment = hunt->run_until(ours.scenario().ticks, on_progress);
    result.ticks_compared = hunt->ticks_compared();
    if (!moment) return result;
    result.desync = hunt->explain(ours.states_at(*moment));
    hunt.reset();
    if (!suspects.empty()) blame_a_setting(result, SettingTrials(ours, connect, theirs, moment->tick), suspects);
    find_first_write(*result.desync, ours, {connect_to_ours, Brief::resolved(ours.scenario())}, {connect, theirs});
    return result;
}

}  // namespace retick
