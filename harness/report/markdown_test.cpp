#include "harness/report/markdown.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

namespace retick {
namespace {

CheckResult changed_by(std::string name, double share) {
    CheckResult result{.name = std::move(name), .first_difference = 1, .moved = {"water rules 1 -> 2"}};
    result.fail(Cause::simulation, "simulation differs from tick 1", 1);
    const ProbeChange::Sample sample{600, 10, 10 - 10 * share};
    for (int probe = 0; probe < 20; ++probe)
        result.changes.push_back({fmt::format("pond_{}", probe), sample, sample, 1, share});
    return result;
}

TEST(MarkdownSummary, StaysShortAndPutsTheGravestAndLargestFirst) {
    std::vector<CheckResult> results;
    for (int index = 0; index < 500; ++index) results.push_back(changed_by(fmt::format("s{}", index), 0.001));
    results[300] = changed_by("drained", 1);
    const std::string harmless = markdown_summary(results, {}, "retick check --update");
    EXPECT_THAT(harmless, testing::HasSubstr("```sh\nretick check --update\n```"));
    results[400].fail(Cause::crash, "crashed");

    const std::string text = markdown_summary(results, {}, "retick check --update");
    EXPECT_LT(std::ranges::count(text, '\n'), 100);
    EXPECT_LT(text.size(), 6000U);
    EXPECT_THAT(text, testing::HasSubstr("500 of 500 scenarios changed, and 1 cannot be accepted"));
    EXPECT_THAT(text, testing::HasSubstr("water rules 1 -> 2 (500 scenarios)"));
    EXPECT_THAT(text, testing::HasSubstr("| pond_0 | 600 | 10 | 0 | -100 % |"));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("--update")));
    EXPECT_LT(text.find("**s400**"), text.find("**drained**"));
    EXPECT_LT(text.find("**drained**"), text.find("**s0**"));
}

TEST(MarkdownSummary, KeepsANameAsText) {
    const std::vector results{changed_by("<b>|`x` [a](http://b) @all _i_\n# c", 1)};
    EXPECT_THAT(markdown_summary(results, {}, {}),
                testing::HasSubstr(R"(| **&lt;b>\|\`x\` \[a\](http:&#8203;//b) @&#8203;all \_i\_ # c** |)"));
}

TEST(MarkdownSummary, MakesNoLinkOrEmojiOfAName) {
    const auto shown = [](const char* name) { return markdown_summary(std::vector{changed_by(name, 1)}, {}, {}); };
    EXPECT_THAT(shown("pond@water.damping=0.2"), testing::HasSubstr("**`pond@water.damping=0.2`**"));
    EXPECT_THAT(shown("pond@seed=1,water.damping=0.2"), testing::HasSubstr("**pond@seed=1,water.damping=0.2**"));
    EXPECT_THAT(shown("a www.b.org|:tada: GH-1 c.toml:9: d"),
                testing::HasSubstr(R"(**a `www.b.org`\|`:tada:` `GH-1` c.toml:9: d**)"));
}

TEST(MarkdownSummary, SaysWhatWasAcceptedAndNothingOfTheProbesOfALostRun) {
    std::vector<CheckResult> results{{.name = "a", .first_difference = 1}, {.name = "b"}};
    results[0].fail(Cause::crash, "crashed");
    EXPECT_THAT(markdown_summary(results, {}, {}), testing::Not(testing::HasSubstr("| probes |")));
    EXPECT_THAT(markdown_summary(results, {}, {}), testing::Not(testing::HasSubstr("were accepted")));
    results[1].updated = std::vector<std::string>{"hashes added"};
    EXPECT_THAT(markdown_summary(results, {}, {}), testing::HasSubstr("New goldens were accepted for 1 scenario."));
}

TEST(ProbeChangeText, ShowsThreeDigitsOrAsManyAsDiffer) {
    const auto rounded = [](double before, double after) { return ProbeChange::Sample{0, before, after}.rounded(); };
    EXPECT_THAT(rounded(6.8213, 7.4), testing::Pair("6.82", "7.40"));
    EXPECT_THAT(rounded(1200, 1201), testing::Pair("1200", "1201"));
    EXPECT_THAT(rounded(0.5, 0.500002), testing::Pair("0.500000", "0.500002"));
    EXPECT_THAT(rounded(0, 0.000000001), testing::Pair("0.000000000", "0.000000001"));
}

}  // namespace
}  // namespace retick
