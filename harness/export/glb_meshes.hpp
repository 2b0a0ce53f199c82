#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/export/glb_file.hpp"
#include "harness/export/surface.hpp"
#include "sim/engine/schedule/view.hpp"

namespace retick {

/// glTF has y up and z to the south.
constexpr surface::Point y_up(surface::Point point) {
    return {point.x, point.z, -point.y};
}

std::vector<double> numbers_of(render::Rgb colour);

/// Writes surfaces as glTF meshes, in metres, and the materials that they need.
class GlbMeshes {
public:
    /// Materials take their names from the view and their looks from the scene. The file outlives this.
    GlbMeshes(GlbFile& file, const View& view, const render::Scene& scene);

    /// One mesh of all the surfaces, with `pivot` at its origin and its colours multiplied by `tint`.
    std::int64_t add(const std::string& name, std::span<const surface::Surface* const> surfaces,
                     surface::Point pivot = {}, render::Rgb tint = render::Rgb::grey(Fixed::whole(1)));

private:
    /// How far a voxel's brightness strays under a coat, as a share.
    float grain_of(const surface::Coat& coat) const;
    std::int64_t texture_of(float grain);
    std::int64_t material_of(const surface::Coat& coat);
    Json described(const surface::Coat& coat);

    GlbFile* file_;
    float voxel_metres_;
    std::array<render::Finish, 256> finishes_;
    std::array<std::string, 256> names_;
    render::WaterLook water_;
    std::map<surface::Coat, std::int64_t> materials_;
    std::map<float, std::int64_t> textures_;
};

}  // namespace retick
