#include <fmt/core.h>

#include "harness/run/condition.hpp"
#include "harness/testing/command_test.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

TEST(Conditions, EachRelationHoldsWhereItShould) {
    const std::vector<std::pair<std::string, std::string>> below_at_above{{"<", "100"},  {"<=", "110"}, {">", "001"},
                                                                          {">=", "011"}, {"==", "010"}, {"!=", "101"}};
    for (const auto& [relation, expected] : below_at_above) {
        const Condition condition = Condition::parse("a" + relation + "-1.5");
        std::string held;
        for (const Decimal value : {Decimal("-1.500000001"), Decimal("-1.5"), Decimal(0)})
            held += condition.holds_for(value) ? '1' : '0';
        EXPECT_EQ(held, expected) << relation;
    }
    EXPECT_EQ(Condition::parse(" east > west  >=  2e-3 ").to_string(), "east > west >= 0.002");
    for (const char* text : {"", "a", "a = 1", "a => 1", "a <", "< 1", "a < b", "a <<= 1", "a ! 1", "1"})
        EXPECT_THROW(Condition::parse(text), InputError) << text;
}

TEST(Conditions, ANumberWithMorePlacesThanAProbeHasIsNotRounded) {
    for (const char* text : {"a < 1e-12", "a <= +1e-12", "a > -1e-12", "a != 1e-12", "a < 0.0000000006", "a == 0e-12"})
        EXPECT_TRUE(Condition::parse(text).holds_for(Decimal(0))) << text;
    for (const char* text : {"a >= 1e-12", "a == 1e-12", "a <= -1e-12"})
        EXPECT_FALSE(Condition::parse(text).holds_for(Decimal(0))) << text;
    EXPECT_TRUE(Condition::parse("a > 0.6666666666").holds_for(Decimal("0.666666667")));
    EXPECT_EQ(Condition::parse("a<1e-12").to_string(), "a < 1e-12");
}

/// A puddle is poured in tick 23, and a tick later it is drained and stone takes its place.
class Find : public CommandTest {
protected:
    Find() {
        write("a.toml", small_flood() + "[[input]]\ntick = 23\ndo = 'pour'\nbox = [[60, 4, 0], [60, 4, 3]]\n" +
                            "[[input]]\ntick = 24\ndo = 'drain'\nbox = [[60, 4, 0], [60, 4, 15]]\n" +
                            "[[input]]\ntick = 24\ndo = 'fill'\nmaterial = 'stone'\nbox = [[60, 4, 0], [60, 4, 15]]\n");
        write("more.toml", "[[probe]]\nname = 'puddle'\nof = 'water.depth'\nat = [60, 4]\n");
        succeed("retick run a.toml --record a.rtk --keyframes 10");
    }
};

TEST_F(Find, AConditionThatHoldsForOneTickIsFoundWithAProbeThatTheSourceNeverHad) {
    for (const char* source : {"a.toml", "a.rtk"}) {
        const std::string line = fmt::format("retick find {} --probes-from more.toml --when 'Puddle>0.01'", source);
        EXPECT_EQ(json_of(line)["tick"].integer(), 23);
        EXPECT_EQ(json_of(line + " --from 23")["tick"].integer(), 23);
        EXPECT_TRUE(json_of(line + " --from 24", 1)["tick"].is_null());
        EXPECT_TRUE(json_of(line + " --ticks 22", 1)["tick"].is_null());
    }
}

TEST_F(Find, TheFirstAndLastTicksCountAndNeverIsAFailure) {
    EXPECT_EQ(json_of("retick find a.rtk --when 'volume > 0'")["tick"].integer(), 0);
    EXPECT_EQ(json_of("retick find a.toml --when 'water.volume > 0.5' --ticks 23")["tick"].integer(), 23);
    const Json never = json_of("retick find a.rtk --when 'ledger != 0'", 1);
    EXPECT_EQ(never["ticks_searched"].integer(), 41);
    EXPECT_THAT(expect_exit(2, "retick find a.rtk --when 'volum > 0'").err, HasSubstr("did you mean \"volume\""));
}

TEST_F(Find, AMisspeltNameIsNoReadingOfZero) {
    write("b.toml",
          "ticks = 9\nsystems = ['bodies']\nworld.size = [8, 8, 8]\nprobe = [{name = 'z', of = 'body.z', body = "
          "'crtae'}]\n");
    EXPECT_THAT(expect_exit(2, "retick find b.toml --when 'z < 1'").err, HasSubstr("b.toml:4: "));
}

TEST_F(Find, AReplayThatDiffersIsFollowedFromItsKeyframesAndDamageIsNoNever) {
    succeed("retick run a.toml --record bad.rtk --keyframes 10 --fault 13:water:water.volume:3,3");
    const Json json = json_of("retick find bad.rtk --when 'ledger != 0'");
    EXPECT_EQ(json["first_bad_tick"].integer(), 13);
    EXPECT_EQ(json["tick"].integer(), 20);

    const std::string whole = read("a.rtk");
    write("cut.rtk", whole.substr(0, whole.size() - 500));
    EXPECT_THAT(expect_exit(1, "retick find cut.rtk --when 'ledger != 0'").err, HasSubstr("incomplete"));
    write("zeros.rtk", read("cut.rtk") + std::string(500, '\0'));
    EXPECT_THAT(expect_exit(2, "retick find zeros.rtk --when 'ledger != 0'").err, HasSubstr("damaged"));
}

}  // namespace
}  // namespace retick
