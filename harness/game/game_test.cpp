#include <gtest/gtest.h>

#include <cfenv>
#include <limits>

#include "harness/game/floats.hpp"
#include "harness/game/verbs.hpp"
#include "sim/engine/state/hash.hpp"

namespace retick {
namespace {

TEST(FloatBits, EveryFloatSurvivesItsValueInAnyRoundingMode) {
    for (const int rounding : {FE_UPWARD, FE_TONEAREST}) {
        std::fesetround(rounding);
        for (std::uint64_t index = 0; index < 2000; ++index) {
            for (const FloatBits number : {FloatBits{mix(index), 8}, FloatBits{mix(index) >> 32, 4},
                                           FloatBits::of(static_cast<double>(index) / 10, 4), FloatBits{index, 8}})
                ASSERT_EQ(FloatBits::of(number.to_value(), number.bytes).bits, number.bits) << number.to_string();
        }
        EXPECT_EQ(FloatBits::of(Value(Decimal("0.3"))).bits, 0x3fd3333333333333);
        EXPECT_EQ(std::fegetround(), rounding);
    }
}

TEST(FloatBits, CountsUlpsThroughZeroAndNamesWhatHasNone) {
    const double least = std::numeric_limits<double>::denorm_min();
    EXPECT_EQ(ulps_between(FloatBits::of(1), FloatBits::of(2)), std::uint64_t{1} << 52);
    EXPECT_EQ(ulps_between(FloatBits::of(1, 4), FloatBits::of(2, 4)), 1U << 23);
    EXPECT_EQ(gap_between(FloatBits::of(-least), FloatBits::of(least)), "2 ulps apart");
    EXPECT_EQ(gap_between(FloatBits::of(0.0), FloatBits::of(-0.0)), "only the sign of zero differs");
    EXPECT_EQ(gap_between({0x7fc00000, 4}, {0xffc00000, 4}), "both are NaNs, of other bits");
    EXPECT_EQ((FloatBits{0xffc00000, 4}.to_string()), "nan(0xffc00000)");
}

#ifdef __x86_64__
TEST(FloatMode, SeesWhatIsSetInTheVectorUnitAlone) {
    const unsigned usual = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(usual | 0xe000);
    const std::string_view changed = float_mode();
    const std::string denormal = FloatBits{1, 4}.to_string();
    __builtin_ia32_ldmxcsr(usual);
    EXPECT_EQ(changed, "rounds toward zero and flushes denormals");
    EXPECT_EQ(denormal, "1e-45");
    EXPECT_EQ(float_mode(), "rounds to nearest and keeps denormals");
}
#endif

TEST(LooseHash, IsTheHashOfAStateWithTheSameChunks) {
    const std::vector<FieldInfo> fields{{"a.list", "a", "", Layout(FieldKind::array, {}, 1, 64), {{"value", 8}}},
                                        {"a.one", "a", "", Layout(FieldKind::global), {{"value", 8}}}};
    State state(fields);
    StateHash stored(state);
    LooseHash loose(fields);
    const std::vector<std::uint64_t> numbers(64, 0);
    const auto add = [&](std::size_t field, ChunkId chunk, std::size_t count) {
        const ByteSpan bytes = std::as_bytes(std::span(numbers).first(count));
        state[field].store(chunk, bytes);
        loose.add(field, chunk, bytes);
    };
    add(0, 0, 64);
    add(1, 0, 1);
    const StateSums shorter = stored.update();
    add(0, 1, 3);
    EXPECT_EQ(stored.update(), loose.sums());
    EXPECT_EQ(differing_region(shorter, loose.sums()), (Region{Region::Kind::elements, 64, 6}));
}

}  // namespace
}  // namespace retick
