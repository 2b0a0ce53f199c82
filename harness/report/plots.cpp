#include "harness/report/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "harness/io/quoting.hpp"
#include "harness/report/timeline.hpp"

namespace retick {
namespace {

struct PlotPoint {
    double tick = 0;
    double value = 0;
};

using Curve = std::vector<PlotPoint>;

struct BrokenBound {
    PlotPoint at;
    double bound = 0;
};

struct Plot {
    std::string title;
    Curve after;
    /// Both are empty unless the probe changed. The curve goes through the golden's samples.
    Curve before;
    Curve samples;
    std::vector<BrokenBound> broken;
};

std::string change_cell(const ProbeChange::Sample& sample) {
    const double change = sample.after - sample.before;
    std::string text = std::abs(change) < 1000 ? fmt::format("{:+.3g}", change) : fmt::format("{:+.0f}", change);
    if (sample.before == 0) return text;
    const double percent = 100 * change / std::abs(sample.before);
    if (std::abs(percent) < 0.05) return text + " <span>(under 0.1 %)</span>";
    return fmt::format("{} <span>({:+.1f} %)</span>", text, percent);
}

std::string change_row(std::string_view probe, const ProbeChange::Sample& sample, std::string_view note) {
    const auto [before, after] = sample.rounded();
    return fmt::format(R"(<tr><th scope="row">{}</th><td data-label="tick">{}</td><td data-label="before">{}</td>)"
                       R"(<td data-label="after">{}</td><td data-label="change">{}</td><td class="note">{}</td></tr>)",
                       xml_text(probe), sample.tick, before, after, change_cell(sample), xml_text(note));
}

Curve curve_of(const Json& ticks, const Json& values) {
    const std::vector<Json> when = ticks.items();
    const std::vector<Json> what = values.items();
    Curve curve;
    for (std::size_t index = 0; index < std::min(when.size(), what.size()); ++index) {
        if (!what[index].is_null()) curve.push_back({when[index].number(), what[index].number()});
    }
    return curve;
}

/// By the probe's name.
std::map<std::string, std::vector<BrokenBound>> broken_bounds(const CheckResult& result) {
    std::map<std::string, std::vector<BrokenBound>> broken;
    for (const Json& failure : result.failed_expectations.items()) {
        const double value = failure["value"].number();
        const bool is_low = !failure["min"].is_null() && value < failure["min"].number();
        const Json bound = failure[is_low ? "min" : "max"];
        broken[failure["probe"].text()].push_back(
            {{failure["tick"].number(), value}, bound.is_null() ? value : bound.number()});
    }
    return broken;
}

/// The golden has few samples, but until the hashes part it is known to have gone as this run did.
Curve curve_before(Curve samples, const Curve& after, const ProbeChange& change, std::optional<std::int64_t> parting) {
    if (!parting || change.redefined || change.first_tick < *parting) return samples;
    const auto is_shared = [&](const PlotPoint& point) { return point.tick < static_cast<double>(*parting); };
    std::erase_if(samples, is_shared);
    samples.insert(samples.begin(), after.begin(), std::ranges::find_if_not(after, is_shared));
    return samples;
}

std::vector<Plot> probe_plots(const CheckResult& result) {
    const Json ticks = result.series["ticks"];
    const Json probes = result.series["probes"];
    const Json peaks = result.series["peaks"];
    const Json golden_ticks = result.series["golden"]["ticks"];
    const Json golden_probes = result.series["golden"]["probes"];
    std::map<std::string, std::vector<BrokenBound>> broken = broken_bounds(result);

    std::vector<Plot> plots;
    for (const std::string& name : probes.keys()) {
        Plot plot{.title = name, .after = curve_of(ticks, probes[name]), .broken = broken[name]};
        for (const Json& peak : peaks[name].items())
            plot.after.push_back({peak["tick"].number(), peak["value"].number()});
        // The curve passes through every value that the page states.
        for (const BrokenBound& failure : plot.broken) plot.after.push_back(failure.at);
        const auto change = std::ranges::find(result.changes, name, &ProbeChange::probe);
        if (change != result.changes.end()) {
            for (const ProbeChange::Sample& sample : {change->shown, change->largest})
                plot.after.push_back({static_cast<double>(sample.tick), sample.after});
        }
        std::ranges::stable_sort(plot.after, {}, &PlotPoint::tick);
        if (change != result.changes.end()) {
            plot.samples = curve_of(golden_ticks, golden_probes[name]);
            // The golden may cover other ticks.
            std::erase_if(plot.samples, [&](const PlotPoint& point) {
                return point.tick < plot.after.front().tick || point.tick > plot.after.back().tick;
            });
            plot.before = curve_before(plot.samples, plot.after, *change, result.first_difference);
        }
        plots.push_back(std::move(plot));
    }
    std::ranges::stable_sort(plots, {},
                             [](const Plot& plot) { return std::pair(plot.broken.empty(), plot.before.empty()); });
    return plots;
}

/// A plot's square of 100 by 100, with all that it shows in view.
class PlotArea {
public:
    PlotArea(const Plot& plot, PercentAxis ticks) : ticks_(ticks) {
        std::vector<double> values;
        for (const PlotPoint& point : plot.after) values.push_back(point.value);
        for (const PlotPoint& point : plot.before) values.push_back(point.value);
        for (const BrokenBound& failure : plot.broken) values.push_back(failure.bound);
        values_ = {std::ranges::min(values), std::ranges::max(values)};
    }

    double x(double tick) const { return ticks_(tick); }
    double y(double value) const { return values_.last > values_.first ? 94 - 0.88 * values_(value) : 50; }

    std::string line(std::string_view kind, const Curve& curve) const {
        if (curve.size() == 1) return dots(kind, curve);
        std::string points;
        for (const PlotPoint& point : curve) points += fmt::format("{:.2f},{:.2f} ", x(point.tick), y(point.value));
        return fmt::format(R"(<polyline class="{}" points="{}"/>)", kind, points);
    }

    std::string dots(std::string_view kind, const Curve& points) const {
        std::string path;
        for (const PlotPoint& point : points) path += fmt::format("M{:.2f} {:.2f}h0", x(point.tick), y(point.value));
        return fmt::format(R"(<path class="{}" d="{}"/>)", kind, path);
    }

private:
    PercentAxis ticks_;
    PercentAxis values_;
};

std::string range_text(const Curve& curve) {
    const auto [low, high] = std::ranges::minmax(curve, {}, &PlotPoint::value);
    const auto [least, greatest] = ProbeChange::Sample{.before = low.value, .after = high.value}.rounded();
    return high.value > low.value ? least + " to " + greatest : least;
}

std::string plot_html(const Plot& plot, const PercentAxis& ticks, std::optional<std::int64_t> first_difference) {
    if (plot.after.empty()) return {};
    const PlotArea area(plot, ticks);
    std::string shapes;
    std::string key;
    if (first_difference) {
        shapes +=
            fmt::format(R"(<path class="parting" d="M{:.2f} 0v100"/>)", area.x(static_cast<double>(*first_difference)));
    }
    if (!plot.before.empty()) {
        shapes += area.line("before", plot.before) + area.dots("samples", plot.samples);
        key += fmt::format(R"(<li class="before">before: {}</li>)", range_text(plot.before));
    }
    shapes += area.line("after", plot.after);
    key += fmt::format(R"(<li class="after">{}{}</li>)", plot.before.empty() ? "" : "after: ", range_text(plot.after));
    for (const BrokenBound& failure : plot.broken) {
        shapes += fmt::format(R"(<path class="bound" d="M0 {:.2f}h100"/>{})", area.y(failure.bound),
                              area.dots("broken", {failure.at}));
        key +=
            fmt::format(R"(<li class="bound">bound of {}, broken at tick {:.0f}</li>)", failure.bound, failure.at.tick);
    }
    return fmt::format(R"(<figure class="plot"><figcaption>{}</figcaption>)"
                       R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">{}</svg>)"
                       R"(<ul class="key">{}</ul></figure>)",
                       xml_text(plot.title), shapes, key);
}

}  // namespace

std::string changes_table(const CheckResult& result) {
    if (result.changes.empty()) {
        return result.first_difference && result.probes_compared > 0 ? "<p>Every probe reads as before.</p>" : "";
    }
    std::string rows;
    for (const ProbeChange& change : result.changes) {
        std::string note = change.bounds_note();
        if (change.redefined) note += note.empty() ? "its keys changed" : "; its keys changed";
        rows += change_row(change.probe, change.shown, note);
        if (change.peaked()) rows += change_row(change.probe, change.largest, "the largest difference on the way");
    }
    return fmt::format(R"(<table class="changes"><thead><tr><th>probe</th><th>tick</th><th>before</th><th>after</th>)"
                       R"(<th>change</th><td></td></tr></thead><tbody>{}</tbody></table>)",
                       rows);
}

std::string plots_of(const CheckResult& result) {
    const Json& series = result.series;
    if (series.is_null()) return {};
    const PercentAxis ticks{series["first_tick"].number(), series["last_tick"].number()};
    std::string html;
    for (const Plot& plot : probe_plots(result)) html += plot_html(plot, ticks, result.first_difference);
    Plot times{.title = "longest tick, µs", .after = curve_of(series["ticks"], series["longest_tick_us"])};
    // The first tick is not timed.
    std::erase_if(times.after, [&](const PlotPoint& point) { return point.tick == ticks.first; });
    return fmt::format(R"(<div class="plots">{}{}</div>)", html, plot_html(times, ticks, result.first_difference));
}

std::string probe_plots_of(const Json& series, const Json& failed_expectations) {
    CheckResult result;
    result.series = series;
    result.failed_expectations = failed_expectations;
    const PercentAxis ticks{series["first_tick"].number(), series["last_tick"].number()};
    std::string html;
    for (const Plot& plot : probe_plots(result)) html += plot_html(plot, ticks, std::nullopt);
    return html.empty() ? "" : fmt::format(R"(<div class="plots">{}</div>)", html);
}

}  // namespace retick
