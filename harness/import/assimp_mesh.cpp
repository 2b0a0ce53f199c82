#include <assimp/GltfMaterial.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>
#include <stb_image.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cmath>
#include <cstring>
#include <exception>
#include <map>
#include <memory>
#include <span>

#include "harness/import/mesh.hpp"
#include "harness/io/encoding.hpp"
#include "harness/io/names.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::mesh {
namespace {

constexpr std::int64_t unit = std::int64_t{1} << fraction_bits;
constexpr std::int64_t coordinate_max = std::int64_t{1} << 29;
constexpr int byte_channel_max = 255;

[[noreturn]] void refuse_number() {
    throw InputError(fmt::format(
        "this mesh has a value that is not a number, or is beyond {}; mend it or scale it down", coordinate_max));
}

/// The one place where a file's floats become integers. It is exact but for the last rounding.
std::int64_t fixed_of(float value) {
    if (!std::isfinite(value) || std::abs(value) >= static_cast<float>(coordinate_max)) refuse_number();
    return std::llround(std::ldexp(value, fraction_bits));
}

/// The rows of an affine transform.
using Matrix = std::array<std::array<std::int64_t, 4>, 3>;
constexpr Matrix identity{{{unit, 0, 0, 0}, {0, unit, 0, 0}, {0, 0, unit, 0}}};

/// A number with twice the fraction bits, back in range.
std::int64_t narrowed(Int128 product) {
    const auto value = divide_rounded<Int128>(product, unit);
    if (value <= -coordinate_max * unit || value >= coordinate_max * unit) refuse_number();
    return static_cast<std::int64_t>(value);
}

/// `weight` is `unit` for a point and 0 for a direction.
Point transformed(const Matrix& matrix, const Point& point, std::int64_t weight = unit) {
    Point result{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto& row = matrix[axis];
        result[axis] = narrowed(Int128{row[0]} * point[0] + Int128{row[1]} * point[1] + Int128{row[2]} * point[2] +
                                Int128{row[3]} * weight);
    }
    return result;
}

Matrix composed(const Matrix& parent, const aiMatrix4x4& child) {
    Matrix both{};
    for (unsigned column = 0; column < 4; ++column) {
        const Point own{fixed_of(child[0][column]), fixed_of(child[1][column]), fixed_of(child[2][column])};
        const Point moved = transformed(parent, own, column == 3 ? unit : 0);
        for (std::size_t row = 0; row < 3; ++row) both[row][column] = moved[row];
    }
    return both;
}

/// The sRGB value of a share of light. Each test compares ((s + 0.055) / 1.055)^12 with light^5, which needs no `pow`.
std::uint8_t srgb_of(std::int64_t light) {
    constexpr int bits = 60;
    constexpr std::int64_t linear_part_end = unit * 31'308 / 10'000'000;
    if (light <= linear_part_end)
        return static_cast<std::uint8_t>(multiply_divide(light, std::int64_t{1292} * byte_channel_max, 100 * unit));
    const auto power = [](std::int64_t base, int exponent) {
        std::int64_t result = base;
        for (int count = 1; count < exponent; ++count) result = multiply_shift(result, base, bits);
        return result;
    };
    const std::int64_t wanted = power(light << (bits - fraction_bits), 5);
    int value = 0;
    for (int bit = (byte_channel_max + 1) / 2; bit > 0; bit /= 2) {
        // Half a step below the candidate, so that the result is the nearest.
        const std::int64_t base =
            multiply_divide(std::int64_t{1} << bits, (value + bit) * 1000 - 500 + 55 * byte_channel_max,
                            std::int64_t{1055} * byte_channel_max);
        if (power(base, 12) <= wanted) value += bit;
    }
    return static_cast<std::uint8_t>(value);
}

class SceneReader {
public:
    SceneReader(const aiScene& scene, const Path& file, const Warn& warn)
        : scene_(&scene), folder_(file.parent_path()), is_obj_(extension_of(file) == ".obj"), warn_(&warn) {}

    Mesh read() && {
        std::vector<std::pair<const aiNode*, Matrix>> nodes{
            {scene_->mRootNode, composed(identity, scene_->mRootNode->mTransformation)}};
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            const auto [node, matrix] = nodes[index];
            joints_.emplace(node->mName.C_Str(), matrix);
            for (const aiNode* child : std::span(node->mChildren, node->mNumChildren)) {
                nodes.emplace_back(child, composed(matrix, child->mTransformation));
            }
        }
        for (const auto& [node, matrix] : nodes) {
            for (const unsigned index : std::span(node->mMeshes, node->mNumMeshes))
                add(*scene_->mMeshes[index], matrix);
        }
        return std::move(mesh_);
    }

private:
    /// glTF gives shares of light, and OBJ by custom the values that a screen shows.
    Rgba colour_of(const aiColor4D& colour) const {
        Rgba rgba{};
        for (unsigned index = 0; index < rgba.size(); ++index) {
            const std::int64_t share = std::clamp<std::int64_t>(fixed_of(colour[index]), 0, unit);
            rgba[index] = is_obj_ || index == 3
                              ? static_cast<std::uint8_t>(multiply_divide(share, byte_channel_max, unit))
                              : srgb_of(share);
        }
        return rgba;
    }

    Texture decode_texture(std::string name) const {
        Bytes bytes;
        if (const aiTexture* embedded = scene_->GetEmbeddedTexture(name.c_str())) {
            const auto* first = reinterpret_cast<const std::byte*>(embedded->pcData);
            bytes.assign(first, first + embedded->mWidth);
        } else {
            std::ranges::replace(name, '\\', '/');
            bytes = read_file(find_path(folder_, name));
        }
        Texture texture;
        const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
            stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                                  &texture.width, &texture.height, nullptr, STBI_rgb_alpha),
            stbi_image_free);
        if (!pixels || texture.width == 0 || texture.height == 0) throw InputError("it is not a PNG or JPEG image");
        texture.texels.resize(static_cast<std::size_t>(texture.width) * texture.height);
        std::memcpy(texture.texels.data(), pixels.get(), texture.texels.size() * sizeof(Rgba));
        return texture;
    }

    int texture_named(const std::string& name) {
        const auto [entry, is_new] = textures_.try_emplace(name, -1);
        if (!is_new) return entry->second;
        try {
            mesh_.textures.push_back(decode_texture(name));
            entry->second = static_cast<int>(mesh_.textures.size()) - 1;
        } catch (const InputError& error) {
            (*warn_)(fmt::format("the texture {} is left out: {}", excerpt(name), error.what()));
        }
        return entry->second;
    }

    Surface surface_of(const aiMesh& source) {
        const aiMaterial& material = *scene_->mMaterials[source.mMaterialIndex];
        Surface surface;
        aiString text;
        if (source.HasTextureCoords(0) && material.GetTexture(aiTextureType_DIFFUSE, 0, &text) == AI_SUCCESS) {
            surface.texture = texture_named(text.C_Str());
        }
        surface.has_holes = material.Get(AI_MATKEY_GLTF_ALPHAMODE, text) == AI_SUCCESS && text == aiString("MASK");
        // Assimp makes up a material for faces that have none, and a grey for an OBJ material with only a texture.
        const bool is_made_up = is_obj_ ? material.GetName() == aiString(AI_DEFAULT_MATERIAL_NAME)
                                        : source.mMaterialIndex == scene_->mNumMaterials - 1;
        aiColor4D colour;
        const bool has_colour = !is_made_up && !(is_obj_ && surface.texture >= 0) &&
                                material.Get(AI_MATKEY_COLOR_DIFFUSE, colour) == AI_SUCCESS;
        if (has_colour) surface.colour = colour_of(colour);
        surface.is_painted = has_colour || surface.texture >= 0 || source.HasVertexColors(0);
        return surface;
    }

    /// A vertex of a skin goes where its joints put it in the file's pose, and any other where its node does.
    std::vector<Point> positions_of(const aiMesh& source, const Matrix& matrix) const {
        std::vector<Point> points;
        for (const aiVector3D& at : std::span(source.mVertices, source.mNumVertices)) {
            points.push_back({fixed_of(at.x), fixed_of(at.y), fixed_of(at.z)});
        }
        std::vector<std::array<Int128, 3>> sums(points.size());
        std::vector<Int128> weights(points.size());
        for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
            const auto joint = joints_.find(bone->mName.C_Str());
            if (joint == joints_.end()) continue;
            const Matrix pose = composed(joint->second, bone->mOffsetMatrix);
            for (const aiVertexWeight& pull : std::span(bone->mWeights, bone->mNumWeights)) {
                const Point moved = transformed(pose, points[pull.mVertexId]);
                const std::int64_t weight = std::clamp<std::int64_t>(fixed_of(pull.mWeight), 0, unit);
                for (std::size_t axis = 0; axis < 3; ++axis) sums[pull.mVertexId][axis] += Int128{moved[axis]} * weight;
                weights[pull.mVertexId] += weight;
            }
        }
        for (std::size_t index = 0; index < points.size(); ++index) {
            const auto mean = [&](std::size_t axis) {
                return static_cast<std::int64_t>(divide_rounded(sums[index][axis], weights[index]));
            };
            points[index] = weights[index] > 0 ? Point{mean(0), mean(1), mean(2)} : transformed(matrix, points[index]);
        }
        return points;
    }

    void add(const aiMesh& source, const Matrix& matrix) {
        const auto first = static_cast<std::uint32_t>(mesh_.vertices.size());
        const std::vector<Point> positions = positions_of(source, matrix);
        for (std::size_t index = 0; index < positions.size(); ++index) {
            Vertex& vertex = mesh_.vertices.emplace_back(Vertex{.position = positions[index]});
            if (source.HasVertexColors(0)) vertex.colour = colour_of(source.mColors[0][index]);
            if (source.HasTextureCoords(0)) {
                vertex.uv = {fixed_of(source.mTextureCoords[0][index].x), fixed_of(source.mTextureCoords[0][index].y)};
            }
        }
        const auto surface = static_cast<std::uint32_t>(mesh_.surfaces.size());
        mesh_.surfaces.push_back(surface_of(source));
        for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
            if (face.mNumIndices != 3) continue;
            mesh_.triangles.push_back(
                {{first + face.mIndices[0], first + face.mIndices[1], first + face.mIndices[2]}, surface});
        }
    }

    const aiScene* scene_;
    Path folder_;
    bool is_obj_;
    const Warn* warn_;
    std::map<std::string, Matrix> joints_;
    std::map<std::string, int> textures_;
    Mesh mesh_;
};

/// Gives Assimp a mesh and the files that it names as we read any other: within the limit, found in any letter case,
/// and text as plain UTF-8. By itself it takes a byte-order mark for part of an OBJ's first line, and skips that.
class MeshFiles final : public Assimp::IOSystem {
public:
    /// Assimp makes any exception a broken mesh, so the first is kept in `error`.
    explicit MeshFiles(std::exception_ptr& error) : error_(&error) {}

    bool Exists(const char* name) const override { return content_of(name) != nullptr; }
    char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
        const Bytes* content = content_of(name);
        if (content == nullptr) return nullptr;
        return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(content->data()), content->size());
    }
    void Close(Assimp::IOStream* stream) override { delete stream; }

private:
    static Bytes read_plain(const Path& path) {
        Bytes bytes = read_file(path);
        const std::string extension = extension_of(path);
        if (extension != ".obj" && extension != ".mtl" && extension != ".gltf") return bytes;
        try {
            const std::string text = decode_text(bytes, {});
            const std::span<const std::byte> plain = std::as_bytes(std::span(text));
            return {plain.begin(), plain.end()};
        } catch (const InputError&) {
            return bytes;  // old exporters write names and comments in the machine's own code page
        }
    }

    const Bytes* content_of(const char* name) const {
        try {
            const Path path = find_path({}, name);
            std::error_code absent;
            if (!std::filesystem::exists(path, absent) || std::filesystem::is_directory(path)) return nullptr;
            if (!contents_.contains(path)) contents_.emplace(path, read_plain(path));
            return &contents_.at(path);
        } catch (...) {
            if (!*error_) *error_ = std::current_exception();
            return nullptr;
        }
    }

    std::exception_ptr* error_;
    mutable std::map<Path, Bytes> contents_;
};

}  // namespace

Mesh read_mesh(const Path& file, const Warn& warn) {
    std::exception_ptr error;
    Assimp::Importer importer;
    importer.SetIOHandler(new MeshFiles(error));  // it takes ownership
    // No step that moves a vertex, because Assimp would do that in floating point.
    const aiScene* scene = importer.ReadFile(file.string(), aiProcess_Triangulate | aiProcess_ValidateDataStructure);
    if (error) std::rethrow_exception(error);
    if (scene == nullptr || scene->mRootNode == nullptr) {
        throw InputError(
            fmt::format("this mesh cannot be read ({}); export it again from its source", importer.GetErrorString()));
    }
    return SceneReader(*scene, file, warn).read();
}

}  // namespace retick::mesh
