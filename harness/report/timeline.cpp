#include "harness/report/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "harness/io/quoting.hpp"

namespace retick {
namespace {

struct Incident {
    std::int64_t tick = 0;
    std::string text;
};

/// In order of tick.
std::vector<Incident> incidents_of(const CheckResult& result) {
    std::vector<Incident> incidents;
    if (result.first_difference) {
        incidents.push_back({*result.first_difference,
                             result.updated ? "the hashes changed from here" : "the hashes differ from here"});
    }
    for (const Json& failure : result.failed_expectations.items())
        incidents.push_back({failure["tick"].integer(), failure["message"].text()});
    for (const Json& frame : result.differing_frames.items()) {
        incidents.push_back(
            {frame["tick"].integer(), fmt::format("frame {}: {}", frame["camera"].text(), frame["how"].text())});
    }
    const bool has_own_tick = result.cause == Cause::crash || result.cause == Cause::timeout ||
                              result.cause == Cause::flaky || result.cause == Cause::probe;
    if (has_own_tick && result.first_bad_tick) incidents.push_back({*result.first_bad_tick, result.message});
    std::ranges::stable_sort(incidents, {}, &Incident::tick);
    return incidents;
}

std::string tick_bar(const CheckResult& result, const std::vector<Incident>& incidents) {
    const std::int64_t first = result.series["first_tick"].integer();
    const std::int64_t last = result.series["last_tick"].integer();
    const auto place = [&](std::int64_t tick) {
        return PercentAxis{static_cast<double>(first), static_cast<double>(last)}(
            static_cast<double>(std::clamp(tick, first, std::max(first, last))));
    };
    const std::int64_t first_not_compared = first + result.ticks_compared;
    double good = first_not_compared > last ? 100 : place(first_not_compared - 1);
    std::string marks;
    std::string caption;
    if (!incidents.empty()) {
        good = std::min(good, place(incidents.front().tick));
        caption = fmt::format("<b>first {} tick {}</b>", result.updated ? "changed" : "bad", incidents.front().tick);
    }
    std::set<std::int64_t> ticks;
    for (const Incident& incident : incidents) {
        if (!ticks.insert(incident.tick).second) continue;
        marks += fmt::format(R"(<b style="left:{:.3f}%" title="tick {}"></b>)", place(incident.tick), incident.tick);
    }
    return fmt::format(R"(<div class="timeline"><i style="width:{:.3f}%"></i>{}</div>)"
                       R"(<div class="ends"><span>tick {}</span>{}<span>{}</span></div>)",
                       good, marks, first, caption, last);
}

}  // namespace

std::string timeline_of(const CheckResult& result) {
    const std::vector<Incident> incidents = incidents_of(result);
    std::string html = result.series.is_null() ? "" : tick_bar(result, incidents);
    if (incidents.empty()) return html;
    html += R"(<dl class="incidents">)";
    for (const Incident& incident : incidents)
        html += fmt::format("<dt>tick {}</dt><dd>{}</dd>", incident.tick, xml_text(incident.text));
    return html + "</dl>";
}

}  // namespace retick
