#include "harness/import/vox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "harness/import/vox_file.hpp"
#include "sim/engine/error.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick {
namespace {

using vox::Object;
using vox::Transform;

constexpr std::int32_t root_node = 0;
/// With vox::translation_max, this keeps positions within 29 bits.
constexpr std::size_t depth_max = 256;
/// Groups that share children can describe more instances than there are atoms.
constexpr std::size_t visits_max = std::size_t{1} << 20;

Int3 rotated(const Transform& transform, Int3 point) {
    const auto along = [&](Int3 row) { return row.x * point.x + row.y * point.y + row.z * point.z; };
    return {along(transform.rows[0]), along(transform.rows[1]), along(transform.rows[2])};
}

Transform compose(const Transform& parent, const Transform& child) {
    Transform both{parent.rows, rotated(parent, child.translation) + parent.translation};
    for (Int3& row : both.rows) row = child.rows[0] * row.x + child.rows[1] * row.y + child.rows[2] * row.z;
    return both;
}

struct Instance {
    const Object* object = nullptr;
    Transform transform;
};

/// Lists the visible objects of a scene graph, in the order of the file.
class SceneWalk {
public:
    explicit SceneWalk(const vox::File& file) : file_(&file) {}

    std::vector<Instance> instances() && {
        if (!file_->nodes.empty()) {
            visit(root_node, {});
        } else if (!file_->objects.empty()) {
            add(0, {});  // any others are later frames of an animation
        }
        return std::move(instances_);
    }

private:
    void visit(std::int32_t id, const Transform& parent) {  // NOLINT(misc-no-recursion): depth_max bounds it
        const vox::Node& node = find(id);
        if (node.hidden || (node.layer && file_->hidden_layers.contains(*node.layer))) return;
        const Transform transform = compose(parent, node.transform);
        if (node.object) add(*node.object, transform);
        path_.push_back(id);
        for (const std::int32_t child : node.children) visit(child, transform);
        path_.pop_back();
    }

    const vox::Node& find(std::int32_t id) {
        const auto found = file_->nodes.find(id);
        if (found == file_->nodes.end()) vox::refuse_damaged(fmt::format("its scene has no node {}", id));
        if (std::ranges::count(path_, id) > 0) vox::refuse_damaged(fmt::format("node {} contains itself", id));
        if (path_.size() == depth_max || ++visits_ > visits_max) {
            throw InputError(fmt::format("this scene is over {} nodes deep or has over {} in all; merge some objects",
                                         depth_max, visits_max));
        }
        return found->second;
    }

    void add(std::int32_t object, const Transform& transform) {
        if (object < 0 || object >= std::ssize(file_->objects)) {
            vox::refuse_damaged(fmt::format("its scene shows object {}, which it does not have", object));
        }
        instances_.push_back({&file_->objects[object], transform});
    }

    const vox::File* file_;
    std::vector<Instance> instances_;
    std::vector<std::int32_t> path_;
    std::size_t visits_ = 0;
};

void place(const Instance& instance, const vox::Palette& palette, std::vector<terrain::ModelVoxel>& voxels) {
    const Object& object = *instance.object;
    const Int3 pivot{object.size.x / 2, object.size.y / 2, object.size.z / 2};
    // The pivot is a corner between voxels, so along a reversed axis voxel 0 becomes voxel -1.
    const Int3 reversal = lowest(rotated(instance.transform, {1, 1, 1}), {});
    for (std::size_t at = 0; at < object.voxels.size(); at += Object::voxel_bytes) {
        const std::span<const std::byte> voxel = object.voxels.subspan(at, Object::voxel_bytes);
        const auto index = std::to_integer<std::size_t>(voxel.back());
        if (index == 0) continue;
        const Int3 turned = rotated(instance.transform, vox::position_of(voxel) - pivot) + reversal;
        voxels.push_back({turned + instance.transform.translation, terrain::painted | palette[index]});
    }
}

}  // namespace

terrain::Model read_vox(std::span<const std::byte> bytes, std::size_t voxels_max) {
    const vox::File file = vox::parse(bytes);
    const std::vector<Instance> instances = SceneWalk(file).instances();
    std::size_t count = 0;
    for (const Instance& instance : instances) count += instance.object->voxels.size() / Object::voxel_bytes;
    if (count > voxels_max) {
        throw InputError(fmt::format("this scene has {} voxels, and the limit is {}; split it into several files",
                                     count, voxels_max));
    }
    std::vector<terrain::ModelVoxel> voxels;
    voxels.reserve(count);
    for (const Instance& instance : instances) place(instance, file.palette, voxels);
    return terrain::make_model(std::move(voxels));
}

}  // namespace retick
