#include <gtest/gtest.h>

#include "harness/import/import.hpp"
#include "sim/space/model.hpp"

namespace retick {
namespace {

TEST(DracoImport, GivesTheVoxelsOfThePlainMesh) {
    const auto voxels_of = [](const char* file) {
        return terrain::decode_model(import_file("voxels", file, Value::table({{"height", 8}})));
    };
    // The second file, as draco_encoder compresses it.
    const terrain::Model compressed = voxels_of("harness/import/testing/draco.gltf");
    EXPECT_EQ(compressed.voxel_count(), 448);
    EXPECT_EQ(compressed, voxels_of("tests/cases/import/data/sealed-cavity.obj"));
}

}  // namespace
}  // namespace retick
