#include "harness/report/plots.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/quoting.hpp"

namespace retick {
namespace {

/// Places ticks from 0 to 100 along a run.
struct Axis {
    double first = 0;
    double last = 0;

    double operator()(double tick) const { return last > first ? 100 * (tick - first) / (last - first) : 0; }
};

std::vector<double> numbers(const Json& list) {
    std::vector<double> all;
    for (const Json& item : list.items()) all.push_back(item.number());
    return all;
}

std::string timeline(const Axis& axis, std::optional<std::int64_t> bad_tick) {
    const double good = bad_tick ? axis(static_cast<double>(*bad_tick)) : 100;
    const std::string mark = bad_tick ? fmt::format("<b>first bad tick {}</b>", *bad_tick) : "";
    return fmt::format(
        R"(<div class="timeline{}"><i style="width:{:.2f}%"></i></div><div class="ends"><span>tick {}</span>{}<span>{}</span></div>)",
        bad_tick ? " bad" : "", good, axis.first, mark, axis.last);
}

std::string plot(std::string_view title, const Axis& axis, std::span<const double> ticks,
                 std::span<const double> values, std::optional<std::int64_t> bad_tick) {
    if (values.empty() || values.size() != ticks.size()) return {};
    const auto [low, high] = std::ranges::minmax(values);
    std::string points;
    for (std::size_t index = 0; index < values.size(); ++index) {
        points += fmt::format("{:.2f},{:.2f} ", axis(ticks[index]),
                              high > low ? 95 - 90 * Axis{low, high}(values[index]) / 100 : 50);
    }
    const std::string mark =
        bad_tick ? fmt::format(R"(<path d="M{:.2f} 0v100"/>)", axis(static_cast<double>(*bad_tick))) : "";
    const std::string range = high > low ? fmt::format("{:.6g} to {:.6g}", low, high) : fmt::format("{:.6g}", low);
    return fmt::format(
        R"(<figure class="plot"><figcaption>{} <span>{}</span></figcaption>)"
        R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points="{}"/>{}</svg></figure>)",
        xml_text(title), range, points, mark);
}

}  // namespace

std::string timeline_and_plots(const CheckResult& result) {
    const Json& series = result.series;
    if (series.is_null()) return {};
    const Axis axis{series["first_tick"].number(), series["last_tick"].number()};
    const std::vector<double> ticks = numbers(series["ticks"]);
    const Json probes = series["probes"];
    std::string plots;
    for (const std::string& name : probes.keys())
        plots += plot(name, axis, ticks, numbers(probes[name]), result.first_bad_tick);
    plots += plot("longest tick, µs", axis, ticks, numbers(series["longest_tick_us"]), result.first_bad_tick);
    return fmt::format(R"({}<div class="plots">{}</div>)", timeline(axis, result.first_bad_tick), plots);
}

}  // namespace retick
