#include "harness/report/reports.hpp"

#include <fstream>

#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/report/html.hpp"
#include "harness/report/junit.hpp"
#include "harness/report/markdown.hpp"

namespace retick {
namespace {

constexpr std::string_view page_sign = "<title>Retick: ";
constexpr std::string_view junit_sign = R"(<testsuites name="retick")";
constexpr std::string_view result_sign = R"("missing_shards":)";

/// Whether a file opens as a kind of report does, and holds its sign.
bool is_report(const Path& path, std::string_view opening, std::string_view sign) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(path, absent)) return false;
    std::ifstream file(path);
    std::string line(opening.size(), 0);
    if (!file.read(line.data(), std::ssize(line)) || line != opening) return false;
    while (std::getline(file, line)) {
        if (line.find(sign) != std::string::npos) return true;
    }
    return false;
}

}  // namespace

void Reports::require_writable() const {
    std::error_code absent;
    for (const std::optional<Path>& path : {junit, summary}) {
        // Opening and closing a pipe would end its reader.
        if (path && !std::filesystem::is_other(*path, absent)) const AtomicFile trial(*path);
    }
}

void Reports::write(std::span<const CheckResult> results, const std::string& alarm) const {
    if (junit) write_file(*junit, junit_xml(results, alarm));
    if (summary) write_file(*summary, markdown_summary(results, alarm, accept));
    if (!out) return;
    if (merged) write_own_file(*out / "junit.xml", junit_xml(results, alarm), console);
    write_own_file(page(), html_report(*out, results, alarm), console);
}

void Reports::write_result(const Json& result) const {
    write_own_file(out.value() / "result.json", result.to_string() + "\n", console);
}

void Reports::withdraw(const std::string& alarm) const {
    if (out && is_report(page(), "<!DOCTYPE", page_sign)) write_own_file(page(), html_report(*out, {}, alarm), console);
    if (out && merged && is_report(*out / "junit.xml", "<?xml", junit_sign))
        write_own_file(*out / "junit.xml", junit_xml({}, alarm), console);
    if (out && merged && is_report(*out / "result.json", "{", result_sign))
        write_result(Json::object({{"passed", false}, {"missing_shards", Json()}, {"error", error_json(alarm, {})}}));
    if (summary && !descriptor_named_by(*summary) && is_report(*summary, summary_opening, "Retick: "))
        write_file(*summary, markdown_summary({}, alarm, {}), Link::follow);
    if (junit && !descriptor_named_by(*junit) && is_report(*junit, "<?xml", junit_sign))
        write_file(*junit, junit_xml({}, alarm), Link::follow);
}

}  // namespace retick
