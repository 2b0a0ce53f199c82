#include "harness/report/html.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/quoting.hpp"
#include "harness/report/plots.hpp"
#include "harness/report/summary.hpp"
#include "harness/run/build_info.hpp"
#include "harness/run/timings.hpp"
#include "sim/engine/data/embedded.hpp"

namespace retick {

/// The files of harness/report/page.
std::span<const EmbeddedFile> report_page_files();

namespace {

std::string_view page_file(std::string_view name) {
    const EmbeddedFile& file = *std::ranges::find(report_page_files(), name, &EmbeddedFile::name);
    return {reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size()};
}

std::string base64(std::span<const std::byte> bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
        std::uint32_t bits = 0;
        for (std::size_t index = 0; index < count; ++index)
            bits |= std::to_integer<std::uint32_t>(bytes[at + index]) << (16 - 8 * index);
        for (std::size_t digit = 0; digit < 4; ++digit)
            text += digit <= count ? digits[bits >> (18 - 6 * digit) & 63] : '=';
    }
    return text;
}

/// A frame's `expected`, `actual` or `difference`. It is looked for by name, as its folder may have been moved.
std::string image(const Path& folder, const Json& frame, std::string_view kind) {
    if (frame[kind].is_null()) return {};
    const Path path = folder / Path(frame[kind].text()).filename();
    if (!std::filesystem::exists(path)) return {};
    return fmt::format(R"(<img class="{0}" alt="{0}" src="data:image/png;base64,{1}">)", kind, base64(read_file(path)));
}

std::string comparison(const Path& folder, const Json& frame) {
    if (frame["expected"].is_null()) {
        return fmt::format(R"(<h3>{} has no golden</h3><div class="frames"><figure>{}</figure></div>)",
                           xml_text(frame["name"].text()), image(folder, frame, "actual"));
    }
    const std::string how =
        frame["pixels"].is_null() ? "has another size" : "differs in " + counted(frame["pixels"].integer(), "pixel");
    return fmt::format(
        R"(<h3>{} {}</h3><div class="frames"><figure class="compare"><div class="stack">{}{}</div>)"
        R"(<figcaption>expected <input type="range" min="0" max="100" value="50" aria-label="How much is expected"> actual )"
        R"(<button class="blink" aria-pressed="false">Blink</button></figcaption></figure>)"
        R"(<figure>{}<figcaption>difference, from red (slight) to yellow</figcaption></figure></div>)",
        xml_text(frame["name"].text()), how, image(folder, frame, "actual"), image(folder, frame, "expected"),
        image(folder, frame, "difference"));
}

std::string details(const CheckResult& result) {
    std::string rows;
    for (const ProbeChange& change : result.changes)
        rows += fmt::format("<dt>{}</dt><dd>{}</dd>", xml_text(change.probe), xml_text(change.describe()));
    for (const auto& [label, text] : result.details) {
        if (label == "frames" || label == "image") continue;  // shown as pictures
        const bool is_command = label == "repeat" || label == "accept";
        rows += fmt::format("<dt>{}</dt><dd><code>{}</code>{}</dd>", xml_text(label), xml_text(text),
                            is_command ? R"( <button class="copy">Copy</button>)" : "");
    }
    if (!result.timings.is_null())
        rows += fmt::format("<dt>time</dt><dd>{}</dd>", xml_text(timings_line(result.timings)));
    return fmt::format("<dl>{}</dl>", rows);
}

std::string section(const Path& out, const CheckResult& result) {
    const bool passed = result.status() == "pass";
    const std::string summary =
        passed ? counted(result.ticks_compared, "tick") + ", " + counted(result.frames_compared, "frame")
               : result.message;
    std::string frames;
    for (const Json& frame : result.differing_frames.items()) frames += comparison(out / result.name, frame);
    return fmt::format(
        R"(<details class="{0}"{1}><summary><span class="status">{0}</span><h2>{2}</h2>{3}</summary>{4}{5}{6}</details>)"
        "\n",
        result.status(), passed ? "" : " open", xml_text(result.name), xml_text(summary), details(result), frames,
        timeline_and_plots(result));
}

}  // namespace

std::string html_report(const Path& out, std::span<const CheckResult> results, const std::string& alarm) {
    std::string failures;
    std::string passes;
    for (const CheckResult& result : results) (result.status() == "pass" ? passes : failures) += section(out, result);
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>Retick: {0}</title>\n<style>\n{1}</style>\n<h1{2}>{0}</h1>\n{3}{4}"
        "<footer>{5}</footer>\n<script>\n{6}</script>\n</html>\n",
        xml_text(totals_line(results, alarm)), page_file("report.css"), alarm.empty() ? "" : R"( class="alarm")",
        failures, passes, xml_text(build_description()), page_file("report.js"));
}

}  // namespace retick
