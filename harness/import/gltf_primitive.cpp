#include "harness/import/gltf_primitive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "harness/import/draco.hpp"
#include "harness/import/gltf_accessor.hpp"
#include "harness/import/vectors.hpp"

namespace retick::mesh {
namespace {

/// The modes before these are points and lines.
constexpr std::size_t mode_triangles = 4;
constexpr std::size_t mode_strip = 5;
constexpr std::size_t mode_fan = 6;

class PrimitiveReader {
public:
    PrimitiveReader(GltfFile& file, const Property& primitive, const Pose& pose)
        : file_(&file),
          primitive_(primitive),
          attributes_(primitive["attributes"]),
          compression_(primitive.extension("KHR_draco_mesh_compression")),
          pose_(&pose) {}

    PosedPrimitive read(GltfMaterials& materials) && {
        const std::size_t mode = primitive_["mode"].count_or(mode_triangles);
        if (mode > mode_fan) primitive_["mode"].refuse("must be from 0 to 6");
        if (mode < mode_triangles || !attributes_["POSITION"]) return {};
        if (compression_) decompress();
        const Elements positions = morphed("POSITION", {"VEC3"});
        for (std::size_t index = 0; index < positions.size(); ++index)
            result_.vertices.push_back({.position = {positions[index][0], positions[index][1], positions[index][2]}});
        assemble(draco_ ? mode_triangles : mode);
        paint(materials.read(primitive_["material"]));
        if (!pose_->joints.empty() && attributes_["JOINTS_0"]) skin();
        return std::move(result_);
    }

private:
    void decompress() {
        draco_ = decode_draco(file_->view(compression_["bufferView"]), file_->context());
        // A file may hold the plain data too.
        if (draco_ || attributes_["POSITION"].among("accessors")["bufferView"]) return;
        throw InputError(
            "this mesh requires KHR_draco_mesh_compression, and this retick was built without Draco; install "
            "libdraco-dev and build it again");
    }

    Elements attribute(const std::string& name, std::initializer_list<std::string_view> types, Integers integers) {
        const Elements* decompressed = nullptr;
        if (const Property id = compression_["attributes"][name]; draco_ && id) {
            if (!draco_->attributes.contains(id.count())) id.refuse("is not in its Draco data");
            decompressed = &draco_->attributes.at(id.count());
        }
        Elements elements = read_accessor(*file_, attributes_[name], types, integers, decompressed);
        if (name != "POSITION") require_count(attributes_[name], elements, result_.vertices.size());
        return elements;
    }

    static void require_count(const Property& attribute, const Elements& elements, std::size_t vertices) {
        if (elements.size() != vertices)
            attribute.refuse(fmt::format("has {} elements for {} vertices", elements.size(), vertices));
    }

    /// An attribute, plus its displacement in each morph target times that target's weight.
    Elements morphed(const std::string& name, std::initializer_list<std::string_view> types,
                     Integers integers = Integers::as_declared) {
        Elements elements = attribute(name, types, integers);
        for (std::size_t target = 0; target < pose_->weights.size(); ++target) {
            const double weight = pose_->weights[target];
            const Property accessor = primitive_["targets"].at(target)[name];
            if (weight == 0 || !accessor) continue;
            const Elements moves = read_accessor(*file_, accessor, types, integers);
            require_count(accessor, moves, elements.size());
            for (std::size_t index = 0; index < elements.size(); ++index) {
                for (std::size_t part = 0; part < std::min(elements.width, moves.width); ++part)
                    elements[index][part] += weight * moves[index][part];
            }
        }
        return elements;
    }

    std::vector<std::uint32_t> indices() {
        std::vector<std::uint32_t> all;
        const Property accessor = primitive_["indices"];
        if (!accessor && !draco_) {
            all.resize(result_.vertices.size());
            std::iota(all.begin(), all.end(), 0);
            return all;
        }
        const Elements given =
            draco_ ? draco_->indices : read_accessor(*file_, accessor, {"SCALAR"}, Integers::indices);
        for (const double index : given.numbers) {
            if (all.emplace_back(static_cast<std::uint32_t>(index)) >= result_.vertices.size())
                accessor.refuse(fmt::format("has {}, and there are {} vertices", all.back(), result_.vertices.size()));
        }
        return all;
    }

    void assemble(std::size_t mode) {
        const std::vector<std::uint32_t> order = indices();
        if (mode == mode_triangles && order.size() % 3 != 0)
            file_->context().warn(primitive_.path() + " ends in part of a triangle, which is left out");
        for (std::size_t first = 0; first + 2 < order.size(); first += mode == mode_triangles ? 3 : 1) {
            // Every other triangle of a strip runs the other way round.
            const std::size_t odd = mode == mode_strip ? first % 2 : 0;
            result_.triangles.push_back(
                {order[mode == mode_fan ? 0 : first], order[first + 1 + odd], order[first + 2 - odd]});
        }
    }

    void paint(const GltfMaterial& material) {
        result_.surface = material.surface;
        if (attributes_["COLOR_0"]) {
            result_.surface.is_painted = true;
            const Elements colours = morphed("COLOR_0", {"VEC3", "VEC4"}, Integers::shares);
            for (std::size_t index = 0; index < colours.size(); ++index)
                std::ranges::transform(colours[index], result_.vertices[index].colour.begin(), share_of);
        }
        if (!material.surface.texture) return;
        const std::string set = fmt::format("TEXCOORD_{}", material.uv_set);
        if (!attributes_[set]) {
            file_->context().warn(fmt::format("{} has no {}, so its texture is left out", primitive_.path(), set));
            result_.surface.texture = nullptr;
            return;
        }
        const Elements uvs = morphed(set, {"VEC2"});
        for (std::size_t index = 0; index < uvs.size(); ++index) {
            const std::array<double, 3> uv{uvs[index][0], uvs[index][1], 1};
            result_.vertices[index].uv = uv_of(dot(material.uv_transform[0], uv), dot(material.uv_transform[1], uv));
        }
    }

    /// Each vertex goes to the weighted mean of where its joints put it. Weights need not add up to 1, as bytes seldom
    /// do.
    void skin() {
        struct Pull {
            Position sum{};
            double weight = 0;
            /// The weight of the joints that mirror.
            double mirrored = 0;
        };
        std::vector<Pull> pulls(result_.vertices.size());
        for (std::size_t set = 0; attributes_[fmt::format("JOINTS_{}", set)]; ++set) {
            const std::string name = fmt::format("JOINTS_{}", set);
            const Elements joints = attribute(name, {"VEC4"}, Integers::as_declared);
            const Elements weights = attribute(fmt::format("WEIGHTS_{}", set), {"VEC4"}, Integers::shares);
            for (std::size_t index = 0; index < weights.numbers.size(); ++index) {
                const double weight = weights.numbers[index];
                if (weight <= 0) continue;
                const Affine& joint = joint_at(joints.numbers[index], name);
                const Position moved = joint.point(result_.vertices[index / 4].position);
                Pull& pull = pulls[index / 4];
                for (std::size_t axis = 0; axis < 3; ++axis) pull.sum[axis] += weight * moved[axis];
                pull.weight += weight;
                if (joint.is_mirror()) pull.mirrored += weight;
            }
        }
        for (std::size_t index = 0; index < pulls.size(); ++index) {
            const Pull& pull = pulls[index];
            if (pull.weight == 0) continue;
            result_.vertices[index].position = {pull.sum[0] / pull.weight, pull.sum[1] / pull.weight,
                                                pull.sum[2] / pull.weight};
        }
        for (std::array<std::uint32_t, 3>& corners : result_.triangles) {
            if (2 * pulls[corners[0]].mirrored > pulls[corners[0]].weight) std::swap(corners[1], corners[2]);
        }
        result_.is_skinned = true;
    }

    const Affine& joint_at(double index, const std::string& attribute_name) const {
        const std::size_t count = pose_->joints.size();
        if (!(index >= 0 && index < static_cast<double>(count)))
            attributes_[attribute_name].refuse(fmt::format("has {}, and its skin has {} joints", index, count));
        return pose_->joints[static_cast<std::size_t>(index)];
    }

    GltfFile* file_;
    Property primitive_;
    Property attributes_;
    Property compression_;
    const Pose* pose_;
    std::optional<DracoMesh> draco_;
    PosedPrimitive result_;
};

}  // namespace

PosedPrimitive read_primitive(GltfFile& file, GltfMaterials& materials, const Property& primitive, const Pose& pose) {
    return PrimitiveReader(file, primitive, pose).read(materials);
}

}  // namespace retick::mesh
