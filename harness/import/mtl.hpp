#pragma once

#include <map>
#include <string>

#include "harness/import/mesh.hpp"

namespace retick::mesh {

/// The statement `map_Kd`.
struct TextureMap {
    std::string file;
    /// Of the library that names it.
    Path folder;
    /// The image is read at offset + scale × uv.
    std::array<double, 2> offset{};
    std::array<double, 2> scale{1, 1};
    /// Each of its values becomes base + gain × value.
    std::array<double, 2> base_and_gain{0, 1};
    Wrap wrap = Wrap::repeat;
};

struct Material {
    std::optional<Colour> diffuse;
    std::optional<TextureMap> map;
};

/// The materials of an OBJ file. Whatever is missing is named in a warning.
class MaterialLibraries {
public:
    MaterialLibraries(Path own_library, const Context& context)
        : own_library_(std::move(own_library)), context_(&context) {}

    /// Reads the files that follow `mtllib`. Of two with the same material, the first counts. Throws InputError.
    void add(std::string_view names);

    /// Null if no library has it.
    const Material* find(const std::string& name) const;

    /// For faces with or without texture coordinates.
    Surface surface_of(const Material& material, bool has_uv);

private:
    bool read(const Path& file);
    std::shared_ptr<const Texture> load_texture(const TextureMap& map) const;

    Path own_library_;
    const Context* context_;
    bool lacks_a_library_ = false;
    /// Whether each file that was asked for exists.
    std::map<Path, bool> libraries_;
    std::map<std::string, Material> materials_;
    std::map<std::pair<Path, std::array<double, 2>>, std::shared_ptr<const Texture>> textures_;
};

}  // namespace retick::mesh
