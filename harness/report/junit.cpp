#include "harness/report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/quoting.hpp"
#include "harness/report/summary.hpp"

namespace retick {
namespace {

double wall_s(const CheckResult& result) {
    return result.timings.is_null() ? 0 : result.timings["wall_s"].number();
}

std::string test_case(const CheckResult& result) {
    const std::string opening = fmt::format(R"(    <testcase classname="retick" name="{}" file="{}" time="{:.3f}")",
                                            xml_text(result.name), xml_text(result.path), wall_s(result));
    if (result.status() == "pass") return opening + "/>\n";
    return fmt::format("{0}>\n      <{1} type=\"{2}\" message=\"{3}\">{4}</{1}>\n    </testcase>\n", opening,
                       result.status() == "fail" ? "failure" : "error", result.cause ? name_of(*result.cause) : "error",
                       xml_text(result.message), xml_text(result.message + detail_lines(result.details)));
}

}  // namespace

std::string junit_xml(std::span<const CheckResult> results) {
    std::string cases;
    double total_s = 0;
    for (const CheckResult& result : results) {
        cases += test_case(result);
        total_s += wall_s(result);
    }
    const std::string totals = fmt::format(R"(name="retick" tests="{}" failures="{}" errors="{}" time="{:.3f}")",
                                           results.size(), std::ranges::count(results, "fail", &CheckResult::status),
                                           std::ranges::count(results, "error", &CheckResult::status), total_s);
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}  "
        "</testsuite>\n</testsuites>\n",
        totals, cases);
}

}  // namespace retick
