#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/toml.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

std::string repeated(std::string_view part, int count) {
    std::string text;
    for (; count > 0; --count) text += part;
    return text;
}

/// `file:line: message`.
std::string located_error(const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.origin().to_string() + ": " + error.what();
    }
    return "no error";
}

std::string parse_error(const std::string& text) {
    return located_error([&] { parse_toml(text, Origin("a.toml")); });
}

Value check(std::string_view text) {
    const std::vector<Parameter> parameters{
        Parameter::point("at", "the middle").in_form(1),
        Parameter::number("radius", 0, "2.5", "m", "the size").in_form(1),
        Parameter::box("box", "the place").in_form(2),
        Parameter::integer("count", 1, 9, "", "how many").otherwise(3),
        Parameter::choice("mood", {"Calm", "storm"}, "").optional(),
        Parameter::colour("tint", "").optional(),
        Parameter::numbers("wind", 2, -1, 1, "m/s", "").optional(),
    };
    return Checker{{8, 8, 8}}.check(parse_toml(text, Origin("a.toml")), parameters, "blow");
}

std::string check_error(const std::string& text) {
    return located_error([&] { check(text); });
}

TEST(Toml, ValuesKnowTheirLines) {
    const Value root = parse_toml("\xef\xbb\xbf# note\r\na = 1\r\n[[b]]\r\nc = [\n 1,\n 2.5]\n", Origin("a.toml"));
    EXPECT_EQ(root["a"].origin().to_string(), "a.toml:2");
    EXPECT_EQ(root["b"].items()[0].origin().line(), 3);
    EXPECT_EQ(root["b"].items()[0]["c"].items()[1].origin().line(), 6);
}

TEST(Toml, DecimalsNeverPassThroughFloatingPoint) {
    const auto again = [](std::string_view text) { return parse_toml(text).to_string(); };
    EXPECT_EQ(again("a = 9007199254740993.1"), "{a = 9007199254740993.1}");
    EXPECT_EQ(again("\xef\xbb\xbf"
                    "a=\t-1_000.5e-3#x\r\nb=+5.0\r\n"),
              "{a = -1.0005, b = 5}");
    EXPECT_EQ(again("'é€😀' = ['ü', 0.1,[0.2],{b=0.3, 'ß' = {c = 0.4}}]"),
              R"({"é€😀" = ["ü", 0.1, [0.2], {b = 0.3, "ß" = {c = 0.4}}]})");
    EXPECT_EQ(again("a = ['''\né''', 0.7]"), R"({a = ["é", 0.7]})");
    EXPECT_EQ(again("a = ['" + repeated("é", 100) + "', 0.25]"), "{a = [\"" + repeated("é", 100) + "\", 0.25]}");
}

TEST(Toml, ReadsBackWhatAValuePrints) {
    Value value = Value::table({{"a b", "quote\" slash\\ line\n\x7f é"}, {"", true}, {"dots", repeated(".", 5000)}});
    value.set("weights", Value::list(std::vector<Value>(3000, Decimal("-0.125"))));
    EXPECT_TRUE(toml_value(value.to_string()) == value);
}

TEST(Toml, RefusesWithTheLine) {
    EXPECT_THAT(parse_error("a = 1\nb = \n"), HasSubstr("a.toml:2: this is not valid TOML"));
    EXPECT_THAT(parse_error("a = 1\na = 2"), HasSubstr("a.toml:2"));
    EXPECT_THAT(parse_error("\n\na = nan"), HasSubstr("a.toml:3: nan is not a usable number"));
    EXPECT_THAT(parse_error("a = 1979-05-27"), HasSubstr("dates and times"));
    EXPECT_THAT(parse_error("a = " + repeated("[", 40) + repeated("]", 40)), HasSubstr("levels deep"));
}

TEST(Toml, FindsAFractionAfterLettersOfSeveralBytes) {
    const Value document = parse_toml("# \u00e9\nb = ['\u00e9\u6c34\U0001f30a', 1.25, '\u00e9', 2.5]\na = 0.75");
    EXPECT_EQ(document["a"].to_string(), "0.75");
    EXPECT_EQ(document["b"].items()[1].to_string(), "1.25");
    EXPECT_EQ(document["b"].items()[3].to_string(), "2.5");
}

TEST(Toml, RefusesKeysDeepEnoughToOverflowTheStack) {
    EXPECT_THAT(parse_error("\n" + repeated("a.", 100'000) + "a = 1"), HasSubstr("a.toml:2: nested over"));
    EXPECT_THAT(parse_error("b = '''a'''' # '\n" + repeated(R"(',#'."\"=".)", 100'000) + "a = 1"),
                HasSubstr("a.toml:2: nested over"));
    const std::string level = repeated("a.", 1990) + "a = [\n{";
    EXPECT_THAT(parse_error(repeated(level, 120) + repeated("}]", 120)), HasSubstr("nested over"));
    EXPECT_EQ(parse_error("a = \"\"\"\n\"" + repeated(".", 50) + "\"\"\" # " + repeated(".", 50)), "no error");
}

TEST(Value, MergesTablesAndReplacesTheRest) {
    Value value = toml_value("{a = {b = 1, c = [1, 2]}, d = 1}");
    value.merge(toml_value("{a = {c = [3], e = 'x'}}"));
    EXPECT_EQ(value.to_string(), R"({a = {b = 1, c = [3], e = "x"}, d = 1})");
    EXPECT_EQ(error_of([&] { value["d"].text(); }), "expected text in quotes, found 1");
    EXPECT_EQ(error_of([] { Value(1LL << 31).int32(); }), "2147483648 is too large");
}

TEST(Checker, GivesOneCanonicalForm) {
    const Value checked = check("box = [[5, 0, 7.0], [1, 2, 3]]\n mood = 'CALM'\n tint = '#AABBCC'");
    EXPECT_EQ(checked.to_string(), R"({box = [[1, 0, 3], [5, 2, 7]], count = 3, mood = "Calm", tint = "#aabbcc"})");
}

TEST(Checker, NamesTheLineTheKeyAndTheMend) {
    const std::string sphere = "at = [1, 1, 1]\nradius = 1\n";
    EXPECT_EQ(check_error(sphere + "cuont = 1"), R"(a.toml:3: blow: unknown key "cuont"; did you mean "count"?)");
    EXPECT_EQ(check_error(sphere + "count = 10"), "a.toml:3: blow: count: 10 is out of range; use 1 to 9");
    EXPECT_EQ(check_error(sphere + "count = 1.5"), "a.toml:3: blow: count: expected a whole number, found 1.5");
    EXPECT_EQ(check_error(sphere + "wind = [0,\n2]"), "a.toml:4: blow: wind: 2 is out of range; use -1 to 1 m/s");
    EXPECT_THAT(check_error(sphere + "wind = [0]"), HasSubstr("expected a list of 2 numbers"));
    EXPECT_THAT(check_error(sphere + "mood = 'strom'"), HasSubstr(R"(did you mean "storm"?)"));
    EXPECT_THAT(check_error(sphere + "tint = '#-12345'"), HasSubstr("expected a colour"));
    EXPECT_THAT(check_error(sphere + "box = 1"), HasSubstr("give either at and radius, or box"));
    EXPECT_THAT(check_error(""), HasSubstr("give either"));
    EXPECT_THAT(check_error("at = [1, 1, 1]"), HasSubstr(R"(the key "radius" is missing (the size))"));
    EXPECT_THAT(check_error("box = [[0, 0, 0], [8, 0, 0]]"), HasSubstr("to [7, 7, 7]; move it or raise world.size"));
}

TEST(Checker, TurnsAFileIntoAnAssetOnce) {
    Assets assets;
    int loads = 0;
    const Checker checker{{}, &assets, [&](auto&&...) { return Bytes(++loads); }};
    const std::vector parameters{Parameter::file("file", "text", "")};
    const Value checked = checker.check(toml_value("{file = 'a.txt'}"), parameters, "");
    EXPECT_EQ(checked["file"].text(), asset_name(Bytes(1)));
    EXPECT_TRUE(checker.check(checked, parameters, "") == checked);
    EXPECT_EQ(loads, 1);
    EXPECT_THAT(error_of([&] { Checker().check(checked, parameters, ""); }), HasSubstr("not among the stored files"));
}

}  // namespace
}  // namespace retick
