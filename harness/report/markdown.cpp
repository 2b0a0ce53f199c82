#include "harness/report/markdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/io/quoting.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// How many of each are spelt out. The rest are counted.
constexpr std::size_t table_rows_max = 48;
constexpr std::size_t scenario_rows_max = 12;
constexpr std::size_t probe_rows_max = 5;
constexpr std::size_t failure_rows_max = 2;
constexpr std::size_t listed_max = 12;
constexpr std::size_t cell_bytes_max = 200;

bool is_word_letter(char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// The letters of a scenario's name in a matrix, none of which ends a code span or a table's cell.
bool is_name_letter(char letter) {
    return is_word_letter(letter) || std::string_view("@=,.+-_:").find(letter) != std::string_view::npos;
}

/// Whether GitHub would make a link or a picture of a word of those letters. `pond@water.damping=0` is an address to
/// it.
bool is_taken_over(std::string_view word) {
    const std::size_t at = word.find('@');
    if (at != word.npos && word.find('.', at) < word.find_first_of("=,", at)) return true;
    const std::size_t colon = word.find(':');
    const bool may_be_emoji = colon != word.rfind(':') && (colon == 0 || !is_word_letter(word[colon - 1]));
    const std::string lower = lower_case(std::string(word));
    return may_be_emoji || lower.find("www.") != lower.npos || lower.starts_with("gh-");
}

/// One line that shows as it is, in a table too, and that links to nothing and mentions nobody.
std::string markdown_text(std::string_view given) {
    const std::string text = xml_letters(given.substr(0, cell_bytes_max)) + (given.size() > cell_bytes_max ? "…" : "");
    std::string escaped;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        const char before = at > 0 ? text[at - 1] : ' ';
        const char after = at + 1 < text.size() ? text[at + 1] : ' ';
        std::size_t end = at;
        while (!is_name_letter(before) && end < text.size() && is_name_letter(text[end])) ++end;
        if (const std::string word = text.substr(at, end - at); is_taken_over(word)) {
            escaped += '`' + word + '`';  // unlike an unseen letter, this leaves a name that can be copied
            at = end - 1;
        } else if (letter == '<' || letter == '&') {
            escaped += letter == '<' ? "&lt;" : "&amp;";
        } else if (letter == '\n' || letter == '\t') {
            escaped += ' ';
        } else if (std::string_view("\\`*[]|~$").find(letter) != std::string_view::npos ||
                   (letter == '_' && !(is_word_letter(before) && is_word_letter(after)))) {
            escaped += {'\\', letter};
        } else {
            escaped += letter;
            const bool may_link =
                ((letter == '@' || letter == '#') && !is_word_letter(before) && is_word_letter(after)) ||
                (letter == ':' && after == '/');
            if (may_link) escaped += "&#8203;";
        }
    }
    return escaped;
}

std::string code_block(const std::string& text) {
    std::string fence = "```";
    while (text.find(fence) != std::string::npos) fence += '`';
    return fmt::format("{0}sh\n{1}\n{0}\n", fence, text);
}

std::string some_of(std::vector<std::string> texts) {
    const std::size_t count = texts.size();
    texts.resize(std::min(count, listed_max));
    return join(texts) + (count > listed_max ? fmt::format(" and {} more", count - listed_max) : "");
}

/// Whether it has something to tell. Noting versions and digests is no news.
bool is_news(const CheckResult& result) {
    if (result.status() != "pass" || !result.changes.empty()) return true;
    return result.updated && !result.updated->empty() && result.updated->front() != nothing_but_notes;
}

/// Whether accepting new goldens would not mend it.
bool is_broken(const CheckResult& result) {
    return result.status() != "pass" && !result.can_be_accepted();
}

double largest_share(const CheckResult& result) {
    double share = 0;
    for (const ProbeChange& change : result.changes) share = std::max(share, change.share);
    for (const Json& frame : result.differing_frames.items()) {
        // A tenth of the pixels is less news than a tenth of the pond.
        share = std::max(share, frame["share"].is_null() ? 0 : frame["share"].number() / 10);
    }
    return share;
}

std::string relative_change(const ProbeChange::Sample& sample) {
    if (sample.before == 0) return "from 0";
    const double percent = 100 * (sample.after - sample.before) / std::abs(sample.before);
    if (std::abs(percent) < 0.1) return "under 0.1 %";
    return fmt::format("{:+.{}f} %", percent, std::abs(percent) < 10 ? 1 : 0);
}

using TableRows = std::vector<std::string>;

void add_note_row(TableRows& rows, std::string_view what, std::string_view note) {
    rows.push_back(fmt::format("| | {} | | | | {} |", what, note));
}

void add_probe_rows(TableRows& rows, const CheckResult& result) {
    std::vector<ProbeChange> changes = result.changes;
    std::ranges::stable_sort(changes, std::greater(), &ProbeChange::share);
    for (const ProbeChange& change : std::span(changes).first(std::min(changes.size(), probe_rows_max))) {
        std::vector<std::string> notes{relative_change(change.shown)};
        if (change.min || change.max) notes.push_back(change.bounds_note());
        if (change.peaked()) {
            const auto [before, after] = change.largest.rounded();
            notes.push_back(fmt::format("{} -> {} at tick {}", before, after, change.largest.tick));
        }
        if (change.redefined) notes.emplace_back("its keys changed");
        const auto [before, after] = change.shown.rounded();
        rows.push_back(fmt::format("| | {} | {} | {} | {} | {} |", markdown_text(change.probe), change.shown.tick,
                                   before, after, join(notes, "; ")));
    }
    if (changes.size() > probe_rows_max)
        add_note_row(rows, "other probes", fmt::format("{} moved less", changes.size() - probe_rows_max));
    // A run that was lost took its samples with it.
    const bool was_lost = result.cause == Cause::crash || result.cause == Cause::timeout || result.status() == "error";
    if (changes.empty() && result.first_difference && !was_lost)
        add_note_row(rows, "probes", result.probes_compared > 0 ? "all read as before" : "none to compare");
}

TableRows rows_of(const CheckResult& result) {
    const std::string verdict = result.status() != "pass"                    ? result.message
                                : result.updated && !result.updated->empty() ? result.updated->front()
                                                                             : "it passes";
    TableRows rows{fmt::format("| **{}** | | | | | {} |", markdown_text(result.name), markdown_text(verdict))};
    const std::vector<Json> failures = result.failed_expectations.items();
    for (const Json& failure : std::span(failures).first(std::min(failures.size(), failure_rows_max)))
        add_note_row(rows, "**expectation failed**", markdown_text(failure["message"].text()));
    if (failures.size() > failure_rows_max)
        add_note_row(rows, "other expectations", fmt::format("{} failed", failures.size() - failure_rows_max));
    add_probe_rows(rows, result);
    const std::vector<Json> frames = result.differing_frames.items();
    if (frames.empty()) return rows;
    const Json& most = *std::ranges::max_element(
        frames, {}, [](const Json& frame) { return frame["share"].is_null() ? 1 : frame["share"].number(); });
    rows.push_back(fmt::format("| | frame {} | {} | | | {}{} |", markdown_text(most["camera"].text()),
                               most["tick"].integer(), markdown_text(most["how"].text()),
                               frames.size() > 1 ? fmt::format("; the most of {}", frames.size()) : ""));
    return rows;
}

std::string table_of(std::span<const CheckResult* const> news) {
    TableRows rows;
    std::vector<std::string> left_out;
    for (std::size_t index = 0; index < news.size(); ++index) {
        const TableRows own = left_out.empty() && index < scenario_rows_max ? rows_of(*news[index]) : TableRows();
        if (own.empty() || rows.size() + own.size() > table_rows_max) {
            left_out.push_back(markdown_text(news[index]->name));
        } else {
            rows.insert(rows.end(), own.begin(), own.end());
        }
    }
    return fmt::format("| Scenario | What | Tick | Before | After | Change |\n|---|---|--:|--:|--:|---|\n{}\n\n{}",
                       join(rows, "\n"), left_out.empty() ? "" : fmt::format("Not shown: {}.\n\n", some_of(left_out)));
}

/// What has moved since the goldens were made, the commonest first, and what differs though nothing has.
std::string causes_of(std::span<const CheckResult* const> news) {
    std::map<std::string, std::int64_t> counts;
    std::map<std::string, std::int64_t> unexplained;
    for (const CheckResult* result : news) {
        for (const std::string& reason : result->moved) ++counts[reason];
        if (!result->moved.empty() || !result->first_difference || !result->fields) continue;
        for (const std::string& field : *result->fields) ++unexplained[field];
    }
    const auto commonest = [](const std::map<std::string, std::int64_t>& tally) {
        std::vector<std::pair<std::string, std::int64_t>> sorted(tally.begin(), tally.end());
        std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
        std::vector<std::string> texts;
        for (const auto& [text, count] : sorted)
            texts.push_back(fmt::format("{} ({})", markdown_text(text), counted(count, "scenario")));
        return some_of(texts);
    };
    std::string text = counts.empty() ? "" : fmt::format("Moved: {}.\n\n", commonest(counts));
    if (!unexplained.empty())
        text += fmt::format("With no change of scenario, data or rules version, these differ first: {}.\n\n",
                            commonest(unexplained));
    return text;
}

/// So that a check without frames is not taken for one with them.
std::string extent_of(std::span<const CheckResult> results) {
    std::int64_t probes = 0;
    std::int64_t frames = 0;
    for (const CheckResult& result : results) {
        probes += result.probes_compared;
        frames += result.frames_compared;
    }
    return fmt::format("Beside the hashes, {} and {} were compared.", counted(probes, "probe"),
                       counted(frames, "frame"));
}

}  // namespace

std::string markdown_summary(std::span<const CheckResult> results, const std::string& alarm,
                             const std::string& accept) {
    std::vector<const CheckResult*> news;
    for (const CheckResult& result : results) {
        if (is_news(result)) news.push_back(&result);
    }
    std::ranges::stable_sort(news, std::greater(), [](const CheckResult* result) {
        return std::pair(is_broken(*result), largest_share(*result));
    });
    const auto broken = std::ranges::count_if(results, is_broken);
    const auto failed =
        std::ranges::count_if(results, [](const CheckResult& result) { return result.status() != "pass"; });
    const std::string all = counted(std::ssize(results), "scenario");

    std::string text = fmt::format("{}\n### Retick: ", summary_opening);
    if (!alarm.empty()) {
        text += fmt::format("the check failed\n\n**Error:** {}\n\n", markdown_text(alarm));
    } else if (news.empty()) {
        text += fmt::format("no change in {}\n\n{}\n", all, extent_of(results));
    } else {
        text += fmt::format("{} of {} changed{}\n\n", news.size(), all,
                            broken > 0 ? fmt::format(", and {} cannot be accepted", broken) : "");
    }
    if (news.empty()) return text;
    text += causes_of(news) + table_of(news) + extent_of(results) + "\n\n";
    const auto updated = std::ranges::count_if(
        news, [](const CheckResult* result) { return result->updated && !result->updated->empty(); });
    if (updated > 0) text += fmt::format("New goldens were accepted for {}.\n\n", counted(updated, "scenario"));
    if (broken > 0) {
        std::vector<std::string> names;
        for (const CheckResult* result : std::span(news).first(broken)) names.push_back(markdown_text(result->name));
        text += fmt::format("**New goldens will not mend** {}.\n", some_of(names));
    } else if (alarm.empty() && failed > 0) {
        text += "No expectation failed.";
        text += accept.empty() ? "\n" : " If these changes are meant, accept them:\n\n" + code_block(accept);
    }
    return text;
}

}  // namespace retick
