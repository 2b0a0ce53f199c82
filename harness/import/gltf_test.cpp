#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "harness/import/mesh.hpp"

namespace retick::mesh {
namespace {

/// A cube that is skinned, morphed through a sparse accessor, coloured and textured, in one line of JSON.
constexpr const char* rich_gltf = "harness/import/mesh_corpus/rich.gltf";
constexpr const char* rich_glb = "harness/import/mesh_corpus/rich.glb";

class GltfImport : public testing::Test {
protected:
    /// The number of voxels, or the error.
    std::string outcome(std::span<const std::byte> bytes) {
        const Context context{.load = [](const Path&) { return std::nullopt; },
                              .warn = [&](const std::string& message) { warnings += message; },
                              .elements_max = 1000};
        try {
            return std::to_string(voxelise(read_gltf(bytes, context), 2, context.warn).voxel_count()) + " voxels";
        } catch (const InputError& error) {
            return error.what();
        }
    }

    /// With the first `from` in the JSON changed to `to`.
    std::string outcome_with(std::string_view from, std::string_view to) {
        std::string text = read_text(rich_gltf);
        text.replace(text.find(from), from.size(), to);
        return outcome(std::as_bytes(std::span(text)));
    }

    std::string warnings;
};

TEST_F(GltfImport, ReadsBothContainersAlike) {
    EXPECT_EQ(outcome(read_file(rich_gltf)), "16 voxels");
    EXPECT_EQ(outcome(read_file(rich_glb)), "16 voxels");
    EXPECT_EQ(warnings, "");
}

TEST_F(GltfImport, NamesThePropertyThatIsWrong) {
    const std::vector<std::array<const char*, 3>> faults{
        {R"("version":"2.0")", R"("version":"1.0")", "it is glTF 1.0"},
        {R"("scene":0)", R"("scene":0,"extensionsRequired":["A_b","C_d"])", "requires A_b and C_d"},
        {R"("scene":0)", R"("scene":3)", "scene is 3, and there are 1 scenes"},
        {R"("mesh":0)", R"("mesh":-1)", "nodes[0].mesh must be a whole number"},
        {R"("mesh":0)", R"("mesh":"0")", "nodes[0].mesh must be a number"},
        {R"("mesh":0)", R"("mesh":0,"scale":[1,1])", "nodes[0].scale must have 3 numbers"},
        {R"("mesh":0)", R"("mesh":0,"children":[0])", "cycle"},
        {R"("mesh":0)", R"("mesh":0,"children":[2])", "nodes[2] has two parents"},
        {R"("joints":[1,2])", R"("joints":[1])", "JOINTS_0 has 1, and its skin has 1 joints"},
        {R"("count":8)", R"("count":9)", "accessors[0] reaches past the end of its buffer view"},
        {R"("count":8)", R"("count":4000000000)", "over 1000 vertices"},
        {R"("count":8)", R"("count":7)", "elements for 7 vertices"},
        {R"("type":"VEC3")", R"("type":"VEC2")", "accessors[0].type is \"VEC2\" where VEC3 is needed"},
        {R"("componentType":5126)", R"("componentType":5124)", "is 5124, which is no type"},
        {R"("componentType":5123)", R"("componentType":5122)", "must be a type of unsigned integer"},
        {R"("byteLength":96)", R"("byteLength":96,"byteStride":4)", "byteStride is less than the 12 bytes"},
        {R"("byteLength":96)", R"("byteLength":96000)", "bufferViews[0] reaches past the end of its buffer"},
        {"octet-stream;base64,", "octet-stream;base64,!!!!", "buffers[0].uri is not valid base64"},
        {R"("data:application)", R"("two%20cubes.bin","extras":")", "two cubes.bin, which is missing"},
        {R"("mesh":0)", R"("mesh":0,,)", "JSON is broken in line 1"},
    };
    for (const auto& [from, to, message] : faults) EXPECT_THAT(outcome_with(from, to), testing::HasSubstr(message));
}

TEST_F(GltfImport, NamesATextureThatIsMissing) {
    EXPECT_EQ(outcome_with(R"("images":[{)", R"("images":[{"uri":"red%20fur.png",)"), "16 voxels");
    EXPECT_EQ(warnings, "the texture red fur.png is left out: there is no such file");
}

TEST_F(GltfImport, RefusesAFileCutOffAtAnyByte) {
    const Bytes whole = read_file(rich_glb);
    for (std::size_t size = 4; size < whole.size(); ++size)
        ASSERT_THAT(outcome(std::span(whole).first(size)), testing::HasSubstr("cut off")) << size;
}

TEST_F(GltfImport, GivesOneOutcomeForAnyDamage) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run tries the same
    for (int round = 0; round < 150; ++round) {
        Bytes bytes = read_file(rich_glb);
        // Another digit leaves the JSON valid, and so reaches what lies behind it.
        for (int changed = 0; changed < 2;) {
            std::byte& byte = bytes[random() % bytes.size()];
            if (byte > std::byte{'9'} || (byte < std::byte{'0'} && byte >= std::byte{' '})) continue;
            byte = static_cast<std::byte>('0' + random() % 10);
            ++changed;
        }
        const std::string first = outcome(bytes);
        EXPECT_EQ(outcome(bytes), first) << round;
    }
}

}  // namespace
}  // namespace retick::mesh
