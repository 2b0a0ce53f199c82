#include "harness/report/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/io/quoting.hpp"
#include "harness/report/page.hpp"
#include "harness/report/pictures.hpp"
#include "harness/report/plots.hpp"
#include "harness/report/summary.hpp"
#include "harness/report/timeline.hpp"
#include "harness/run/timings.hpp"

namespace retick {
namespace {

std::string detail_row(std::string_view label, std::string_view text) {
    return label == "repeat" || label == "accept" ? command_row(label, text) : text_row(label, text);
}

std::string details(const CheckResult& result) {
    // The timeline and the pictures tell these.
    constexpr std::array<std::string_view, 4> shown_elsewhere{"expect", "before", "frames", "image"};
    std::string rows;
    for (const auto& [label, text] : result.details) {
        if (std::ranges::count(shown_elsewhere, label) == 0) rows += detail_row(label, text);
    }
    for (std::size_t index = 1; result.updated && index < result.updated->size(); ++index)
        rows += detail_row("golden", (*result.updated)[index]);
    if (!result.timings.is_null()) rows += detail_row("time", timings_line(result.timings));
    return fmt::format("<dl>{}</dl>", rows);
}

/// In the order of the page.
enum class Standing : std::uint8_t { failed, updated, passed };

Standing standing_of(const CheckResult& result) {
    if (result.status() != "pass") return Standing::failed;
    const bool changed = result.updated && !result.updated->empty() && result.updated->front() != nothing_but_notes;
    return changed ? Standing::updated : Standing::passed;
}

std::string headline(const CheckResult& result) {
    if (result.status() != "pass") return result.message;
    if (result.updated) return result.updated->empty() ? "nothing to update" : result.updated->front();
    return counted(result.ticks_compared, "tick") + ", " + counted(result.frames_compared, "frame");
}

std::string section(const Path& out, const CheckResult& result) {
    const Standing standing = standing_of(result);
    return fmt::format(R"(<details class="{0}"{1}><summary><span class="status">{0}</span>)"
                       R"(<div class="headline"><h2>{2}</h2><span>{3}</span></div></summary>{4}{5}{6}{7}{8}</details>)"
                       "\n",
                       standing == Standing::updated ? "updated" : result.status(),
                       standing == Standing::passed ? "" : " open", xml_text(result.name), xml_text(headline(result)),
                       timeline_of(result), changes_table(result), details(result),
                       frame_comparisons(out / result.name, result), plots_of(result));
}

}  // namespace

std::string html_report(const Path& out, std::span<const CheckResult> results, const std::string& alarm) {
    std::string sections;
    for (const Standing standing : {Standing::failed, Standing::updated, Standing::passed}) {
        for (const CheckResult& result : results) {
            if (standing_of(result) == standing) sections += section(out, result);
        }
    }
    const std::string totals = totals_line(results, alarm);
    return whole_page(
        totals, fmt::format("<h1{}>{}</h1>\n{}", alarm.empty() ? "" : R"( class="alarm")", xml_text(totals), sections),
        {"frames.js"});
}

}  // namespace retick
