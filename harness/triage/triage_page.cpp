#include "harness/triage/triage_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/io/quoting.hpp"
#include "harness/report/page.hpp"
#include "harness/run/timings.hpp"
#include "harness/triage/triage.hpp"

namespace retick {
namespace {

/// A larger replay is only named.
constexpr std::uint64_t embedded_bytes_max = std::uint64_t{4} << 20;

struct OtherStatus {
    Finding::Status status;
    std::string_view about;
};

constexpr std::array other_statuses{
    OtherStatus{Finding::Status::unfinished, "Cut short, with no crash here"},
    OtherStatus{Finding::Status::old_rules, "Recorded under other rules, and different today"},
    OtherStatus{Finding::Status::damaged, "Damaged, or no replay that this program runs"},
    OtherStatus{Finding::Status::clean, "Every tick matches; only a note can tell what was wrong"},
};

std::string notes_of(const Finding& finding) {
    std::string rows;
    for (const Note& note : finding.notes) {
        rows += fmt::format(R"(<li>{} <span class="hint">{}, {}</span></li>)", note_html(note),
                            xml_text(finding.path.string()), tick_and_time(note.tick));
    }
    return rows;
}

std::string file_row(const Finding& finding, std::string_view more = {}) {
    return fmt::format(R"(<li><code>{}</code> <span class="hint">{}</span>{}</li>)", xml_text(finding.path.string()),
                       xml_text(finding.message), more);
}

std::string link_to(const Path& path) {
    try {
        return " " + download_link(read_file(path, embedded_bytes_max), path.filename().string());
    } catch (const InputError&) {
        return {};
    }
}

std::string folding_section(std::string_view kind, bool is_open, std::size_t count, std::string_view status,
                            std::string_view title, std::string_view body) {
    return fmt::format(R"(<details class="{}"{}><summary><span class="status">{}</span><div class="headline">)"
                       "<h2>{}</h2><span>{}</span></div></summary>{}</details>\n",
                       kind, is_open ? " open" : "", count, status, xml_text(title), body);
}

std::string group_section(const FaultGroup& group, std::string_view options) {
    const Finding& shortest = group.shortest();
    std::string notes;
    std::string files;
    for (const Finding* report : group.reports) {
        notes += notes_of(*report);
        files += file_row(*report);
    }
    const std::string still = group.still.empty() ? ""
                                                  : fmt::format(R"(<figure class="still">{}</figure>)",
                                                                image_element(group.still, "The shortest report"));
    const std::string body =
        fmt::format(R"(<div class="group"><section><dl><dt>shortest</dt><dd><code>{}</code>, {}{}</dd>{}{}</dl>)"
                    R"(<ul class="notes">{}</ul><details><summary>{}</summary><ul class="files">{}</ul></details>)"
                    "</section>{}</div>",
                    xml_text(shortest.path.string()), counted(shortest.length(), "tick"), link_to(shortest.path),
                    text_row("shows", shortest.message), command_row("repeat", group.repeat_command(options)), notes,
                    counted(std::ssize(group.reports), "report"), files, still);
    return folding_section("fault", true, group.reports.size(), name_of(shortest.status), shortest.group, body);
}

std::string other_section(std::span<const Finding> findings, const OtherStatus& other) {
    std::vector<const Finding*> reports;
    for (const Finding& finding : findings) {
        if (finding.status == other.status) reports.push_back(&finding);
    }
    if (reports.empty()) return {};
    std::ranges::stable_sort(reports, {}, [](const Finding* report) { return report->notes.empty(); });
    std::string rows;
    for (const Finding* report : reports) {
        std::string notes;
        for (const Note& note : report->notes)
            notes +=
                fmt::format(R"(<li>{} <span class="hint">{}</span></li>)", note_html(note), tick_and_time(note.tick));
        if (const Bytes picture = picture_in(*report); !picture.empty())
            notes += fmt::format("<li>{}</li>", image_element(picture, "The screen at the note"));
        rows += file_row(*report, notes.empty() ? "" : fmt::format(R"(<ul class="notes">{}</ul>)", notes));
    }
    return folding_section(other.status == Finding::Status::clean ? "pass" : "other", !reports.front()->notes.empty(),
                           reports.size(), name_of(other.status), other.about,
                           fmt::format(R"(<ul class="files">{}</ul>)", rows));
}

}  // namespace

std::string triage_totals(std::span<const Finding> findings, std::span<const FaultGroup> groups) {
    const auto faulty = std::ranges::count_if(findings, [](const Finding& finding) { return !finding.group.empty(); });
    std::string line = counted(std::ssize(findings), "report") + ": ";
    line += groups.empty() ? "no fault" : fmt::format("{} with {}", faulty, counted(std::ssize(groups), "fault"));
    for (const OtherStatus& other : other_statuses) {
        if (const auto count = std::ranges::count(findings, other.status, &Finding::status); count > 0)
            line += fmt::format(", {} {}", count, name_of(other.status));
    }
    return line;
}

std::string triage_page(std::span<const Finding> findings, std::span<const FaultGroup> groups,
                        std::string_view options) {
    const std::string totals = triage_totals(findings, groups);
    std::string body = fmt::format("<h1>{}</h1>\n", totals);
    for (const FaultGroup& group : groups) body += group_section(group, options);
    for (const OtherStatus& other : other_statuses) body += other_section(findings, other);
    return whole_page(totals, body, {"replays.css"});
}

}  // namespace retick
