#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <numbers>

#include "harness/import/import.hpp"
#include "sim/space/model.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

/// It holds "density", a fog of 16 x 8 x 24 voxels that is 1 in a tile of 8³ and 0.25 elsewhere, and "surface", the
/// level set of a sphere with a radius of 10 voxels.
const Path shapes = "harness/import/testing/shapes.vdb";

terrain::Model read(const Path& file, const Value& arguments = {}) {
    return terrain::decode_model(import_file("voxels", file, arguments));
}

std::string error_in(const Path& file, const Value& arguments = {}) {
    try {
        read(file, arguments);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

TEST(VdbImport, TakesTheActiveVoxelsOfAFog) {
    EXPECT_EQ(read(shapes).voxel_count(), 16 * 8 * 24);
    EXPECT_EQ(read(shapes, Value::table({{"up", "y"}})).size, (Int3{16, 24, 8}));
    EXPECT_EQ(read(shapes, Value::table({{"threshold", Decimal("0.5")}})).voxel_count(), 8 * 8 * 8);
}

TEST(VdbImport, FillsALevelSet) {
    const terrain::Model ball = read(shapes, Value::table({{"grid", "surface"}}));
    EXPECT_NEAR(static_cast<double>(ball.voxel_count()) / (4 * std::numbers::pi * 1000 / 3), 1, 0.01);
}

TEST(VdbImport, RefusesALevelThatALevelSetDoesNotStore) {
    const auto at = [](int level) { return Value::table({{"grid", "surface"}, {"threshold", level}}); };
    EXPECT_NEAR(static_cast<double>(read(shapes, at(1)).voxel_count()) / (4 * std::numbers::pi * 1331 / 3), 1, 0.02);
    EXPECT_THAT(error_in(shapes, at(5)), HasSubstr("no level at or above its background value"));
    EXPECT_THAT(error_in(shapes, at(-5)), HasSubstr("no level below its background value"));
}

TEST(VdbImport, RefusesWhatItCannotUse) {
    EXPECT_THAT(error_in(shapes, Value::table({{"grid", "surfase"}})), HasSubstr("\"surface\""));
    EXPECT_THAT(error_in(shapes, Value::table({{"threshold", 2}})), HasSubstr("change the key threshold"));
    const TemporaryFolder folder;
    const Bytes whole = read_file(shapes);
    for (std::size_t size = 0; size < whole.size(); size += whole.size() / 20 + 1) {
        write_file(folder / "a.vdb", std::span(whole).first(size));
        EXPECT_THAT(error_in(folder / "a.vdb"), HasSubstr("cut off")) << size;
    }
    write_file(folder / "a.vdb", "This is text, and no volume at all.");
    EXPECT_THAT(error_in(folder / "a.vdb"), HasSubstr("cannot be read"));
}

TEST(VdbImport, TheSampleHasItsKnownCount) {
    const char* samples = std::getenv("RETICK_SAMPLES");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    if (samples == nullptr) GTEST_SKIP() << "RETICK_SAMPLES is not set";
    const terrain::Model sphere = read(Path(samples) / "sphere.vdb");
    EXPECT_EQ(sphere.voxel_count(), 9047);
    EXPECT_EQ(sphere.size, (Int3{25, 25, 25}));
}

}  // namespace
}  // namespace retick
