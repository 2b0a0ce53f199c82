#include "harness/report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "harness/io/quoting.hpp"
#include "harness/report/summary.hpp"

namespace retick {
namespace {

double wall_s(const CheckResult& result) {
    return result.timings.is_null() ? 0 : result.timings["wall_s"].number();
}

void set_attribute(pugi::xml_node node, const char* name, std::string_view text) {
    node.append_attribute(name) = xml_letters(text).c_str();
}

void add_test_case(pugi::xml_node suite, const CheckResult& result) {
    pugi::xml_node test = suite.append_child("testcase");
    set_attribute(test, "classname", "retick");
    set_attribute(test, "name", result.name);
    set_attribute(test, "file", result.path);
    set_attribute(test, "time", fmt::format("{:.3f}", wall_s(result)));
    if (result.status() == "pass") return;
    const pugi::xml_node problem = test.append_child(result.status() == "fail" ? "failure" : "error");
    set_attribute(problem, "type", result.cause ? name_of(*result.cause) : "error");
    set_attribute(problem, "message", result.message);
    problem.text().set(xml_letters(result.message + detail_lines(account_of(result))).c_str());
}

}  // namespace

std::string junit_xml(std::span<const CheckResult> results, const std::string& alarm) {
    std::vector<CheckResult> cases(results.begin(), results.end());
    if (!alarm.empty())
        cases.emplace_back(CheckResult{.name = "the whole run"}).fail_with_error(ExitCode::environment, alarm);

    pugi::xml_document document;
    const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
    set_attribute(declaration, "version", "1.0");
    set_attribute(declaration, "encoding", "UTF-8");
    pugi::xml_node suites = document.append_child("testsuites");
    const pugi::xml_node suite = suites.append_child("testsuite");
    double total_s = 0;
    for (const CheckResult& result : cases) {
        add_test_case(suite, result);
        total_s += wall_s(result);
    }
    for (const pugi::xml_node node : {suites, suite}) {
        set_attribute(node, "name", "retick");
        set_attribute(node, "tests", std::to_string(cases.size()));
        set_attribute(node, "failures", std::to_string(std::ranges::count(cases, "fail", &CheckResult::status)));
        set_attribute(node, "errors", std::to_string(std::ranges::count(cases, "error", &CheckResult::status)));
        set_attribute(node, "time", fmt::format("{:.3f}", total_s));
    }
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

}  // namespace retick
