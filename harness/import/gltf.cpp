// The scene of a glTF: which nodes show, and where each puts its mesh.

#include <fmt/core.h>

#include <algorithm>

#include "harness/import/gltf_accessor.hpp"
#include "harness/import/gltf_primitive.hpp"
#include "harness/import/mesh.hpp"

namespace retick::mesh {
namespace {

constexpr std::array<double, 3> no_translation{0, 0, 0};
constexpr std::array<double, 4> no_rotation{0, 0, 0, 1};
constexpr std::array<double, 3> no_scale{1, 1, 1};

Affine own_transform(const Property& node) {
    if (node["matrix"]) return Affine::of_matrix(node["matrix"].numbers_or<16>({}));
    return Affine::of_parts(node["translation"].numbers_or(no_translation), node["rotation"].numbers_or(no_rotation),
                            node["scale"].numbers_or(no_scale));
}

class SceneReader {
public:
    SceneReader(std::span<const std::byte> bytes, const Context& context)
        : file_(bytes, context), materials_(file_), nodes_(file_.root()["nodes"]) {}

    Mesh read() && {
        std::vector<std::size_t> shown = place_nodes();
        const Property scene = file_.root()["scene"];
        if (scene || file_.root()["scenes"].size() > 0) {
            shown.clear();
            for (const Property& node : (scene ? scene.among("scenes") : file_.root()["scenes"].at(0))["nodes"].items())
                shown.push_back(node.index_in(nodes_));
        }
        std::vector<bool> is_drawn(nodes_.size());
        for (std::size_t next = 0; next < shown.size(); ++next) {
            const std::size_t index = shown[next];
            const Property node = nodes_.at(index);
            if (is_drawn[index] || !node.extension("KHR_node_visibility")["visible"].flag_or(true)) continue;
            is_drawn[index] = true;
            if (node["mesh"]) draw(node, to_world_[index]);
            for (const Property& child : node["children"].items()) shown.push_back(child.count());
        }
        return std::move(mesh_);
    }

private:
    /// Places all nodes, as a joint need not be in the scene, and returns those without a parent.
    std::vector<std::size_t> place_nodes() {
        std::vector<bool> has_parent(nodes_.size());
        for (const Property& node : nodes_.items()) {
            for (const Property& child : node["children"].items()) {
                if (has_parent[child.index_in(nodes_)]) nodes_.at(child.count()).refuse("has two parents");
                has_parent[child.count()] = true;
            }
            to_world_.push_back(own_transform(node));
        }
        std::vector<std::size_t> roots;
        for (std::size_t index = 0; index < has_parent.size(); ++index) {
            if (!has_parent[index]) roots.push_back(index);
        }
        std::vector<std::size_t> placed = roots;
        std::vector<bool> is_unreached = has_parent;
        for (std::size_t next = 0; next < placed.size(); ++next) {
            for (const Property& child : nodes_.at(placed[next])["children"].items()) {
                to_world_[child.count()] = to_world_[placed[next]] * to_world_[child.count()];
                is_unreached[child.count()] = false;
                placed.push_back(child.count());
            }
        }
        for (std::size_t index = 0; index < is_unreached.size(); ++index) {
            if (is_unreached[index]) nodes_.at(index).refuse("descends from a cycle of nodes");
        }
        return roots;
    }

    std::vector<Affine> joints_of(const Property& skin) {
        std::vector<Affine> joints;
        for (const Property& joint : skin["joints"].items()) joints.push_back(to_world_[joint.index_in(nodes_)]);
        const Property accessor = skin["inverseBindMatrices"];
        if (!accessor) return joints;
        const Elements matrices = read_accessor(file_, accessor, {"MAT4"});
        if (matrices.size() < joints.size()) accessor.refuse("has fewer matrices than the skin has joints");
        for (std::size_t index = 0; index < joints.size(); ++index)
            joints[index] = joints[index] * Affine::of_matrix(matrices[index]);
        return joints;
    }

    /// EXT_mesh_gpu_instancing: the transforms that come before the node's own.
    std::vector<Affine> instances_of(const Property& node) {
        const Property attributes = node.extension("EXT_mesh_gpu_instancing")["attributes"];
        std::optional<std::size_t> count;
        const auto read_all = [&](std::string_view name, std::string_view type, Integers integers) {
            if (!attributes[name]) return Elements{};
            Elements elements = read_accessor(file_, attributes[name], {type}, integers);
            if (count && *count != elements.size()) attributes.refuse("differ in their counts");
            count = elements.size();
            return elements;
        };
        const Elements translations = read_all("TRANSLATION", "VEC3", Integers::as_declared);
        const Elements rotations = read_all("ROTATION", "VEC4", Integers::shares);
        const Elements scales = read_all("SCALE", "VEC3", Integers::as_declared);
        std::vector<Affine> instances;
        for (std::size_t index = 0; index < count.value_or(1); ++index) {
            const auto own = [&](const Elements& elements, std::span<const double> fallback) {
                return elements.size() > 0 ? elements[index] : fallback;
            };
            instances.push_back(Affine::of_parts(own(translations, no_translation), own(rotations, no_rotation),
                                                 own(scales, no_scale)));
        }
        return instances;
    }

    void draw(const Property& node, const Affine& to_world) {
        const Property shape = node["mesh"].among("meshes");
        Pose pose;
        for (const Property& weight : (node["weights"] ? node : shape)["weights"].items())
            pose.weights.push_back(weight.number_or(0));
        if (node["skin"]) pose.joints = joints_of(node["skin"].among("skins"));
        const std::vector<Affine> instances = instances_of(node);
        for (const Property& primitive : shape["primitives"].items()) {
            const PosedPrimitive posed = read_primitive(file_, materials_, primitive, pose);
            file_.context().require_room_for(mesh_.vertices.size() + instances.size() * posed.vertices.size());
            file_.context().require_room_for(mesh_.triangles.size() + instances.size() * posed.triangles.size());
            mesh_.surfaces.push_back(posed.surface);
            // A skinned mesh is where its joints are, whatever its node's transform.
            for (const Affine& instance : instances) add(posed, posed.is_skinned ? instance : to_world * instance);
        }
    }

    void add(const PosedPrimitive& posed, const Affine& transform) {
        const auto first = static_cast<std::uint32_t>(mesh_.vertices.size());
        for (const Vertex& vertex : posed.vertices)
            mesh_.vertices.emplace_back(vertex).position = transform.point(vertex.position);
        const auto surface = static_cast<std::uint32_t>(mesh_.surfaces.size() - 1);
        const bool is_mirror = transform.is_mirror();
        for (const auto& [a, b, c] : posed.triangles)
            mesh_.triangles.push_back({{first + a, first + (is_mirror ? c : b), first + (is_mirror ? b : c)}, surface});
    }

    GltfFile file_;
    GltfMaterials materials_;
    Property nodes_;
    /// For each node.
    std::vector<Affine> to_world_;
    Mesh mesh_;
};

}  // namespace

Mesh read_gltf(std::span<const std::byte> bytes, const Context& context) {
    return SceneReader(bytes, context).read();
}

}  // namespace retick::mesh
