#include "harness/import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

#include "harness/import/mesh.hpp"
#include "harness/import/vdb.hpp"
#include "harness/import/vox.hpp"
#include "harness/io/names.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

terrain::Model read_mesh_model(const Path& file, const Value& arguments, const Warn& warn) {
    std::set<std::string> told;
    const mesh::Context context{.load = [&](const Path& name) -> std::optional<Bytes> {
                                    const Path path = find_path(file.parent_path(), name);
                                    std::error_code absent;
                                    if (!std::filesystem::is_regular_file(path, absent)) return std::nullopt;
                                    return read_file(path);
                                },
                                .warn =
                                    [&](const std::string& message) {
                                        if (told.insert(message).second) warn(message);
                                    }};
    const Bytes bytes = read_file(file);
    mesh::Mesh mesh = extension_of(file) == ".obj"
                          ? mesh::read_obj(bytes, file.filename().replace_extension(".mtl"), context)
                          : mesh::read_gltf(bytes, context);
    if (!arguments.has("height")) throw InputError("a mesh has no size in voxels of its own; give it a height");
    if (arguments["up"] != Value("z")) mesh::turn_y_up_to_z(mesh);
    return mesh::voxelise(std::move(mesh), arguments["height"].int32(), warn);
}

struct ModelReader {
    /// In lower case.
    std::string_view extension;
    terrain::Model (*read)(const Path& file, const Value& arguments, const Warn& warn);
    /// The keys of `import` that it heeds, of those that only some readers do.
    std::array<std::string_view, 3> keys{};
};

constexpr std::array model_readers{
    ModelReader{".vox", [](const Path& file, const Value&, const Warn&) { return read_vox(read_file(file)); }},
    ModelReader{".gltf", read_mesh_model, {"height", "up"}},
    ModelReader{".glb", read_mesh_model, {"height", "up"}},
    ModelReader{".obj", read_mesh_model, {"height", "up"}},
    ModelReader{".vdb",
                [](const Path& file, const Value& arguments, const Warn&) { return read_vdb(file, arguments); },
                {"up", "grid", "threshold"}},
    ModelReader{voxels_extension,
                [](const Path& file, const Value&, const Warn&) { return terrain::decode_model(read_file(file)); }},
};

void warn_of_idle_keys(const ModelReader& reader, const Value& arguments, const Warn& warn) {
    // A stored model keeps the keys by which it was once made.
    if (reader.extension == voxels_extension) return;
    for (const std::string_view key : {"height", "up", "grid", "threshold"}) {
        if (!arguments.has(key) || std::ranges::count(reader.keys, key) > 0) continue;
        warn(fmt::format("the key {} does nothing for a {} file; remove it", key, reader.extension));
    }
}

terrain::Model read_model(const Path& file, const Value& arguments, const Warn& warn) {
    const std::string extension = extension_of(file);
    std::vector<std::string> known;
    for (const ModelReader& reader : model_readers) {
        known.emplace_back(reader.extension);
        if (reader.extension != extension) continue;
        require_file_within(file);
        warn_of_idle_keys(reader, arguments, warn);
        return reader.read(file, arguments, warn);
    }
    throw InputError(
        fmt::format("this kind of file cannot be imported; use one whose name ends in {}", join(known, " or ")));
}

}  // namespace

Bytes import_file(std::string_view format, const Path& file, const Value& arguments, const Warn& warn) {
    if (format == "text") {
        const std::string text = read_text(file);
        const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
        return {bytes.begin(), bytes.end()};
    }
    RETICK_ASSERT(format == "voxels", fmt::format("no importer makes the format \"{}\"", format));
    try {
        return terrain::encode_model(read_model(file, arguments, warn));
    } catch (const InputError& error) {
        // A mesh names other files, and the fault may be in one of those.
        throw InputError(error.what(), error.origin().file().empty() ? Origin(file.string()) : error.origin());
    }
}

std::string_view extension_of_import(const Bytes& content) {
    try {
        terrain::decode_model(content);
        return voxels_extension;
    } catch (const InputError&) {
        return ".txt";
    }
}

}  // namespace retick
