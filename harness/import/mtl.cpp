#include "harness/import/mtl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/import/statements.hpp"
#include "harness/io/names.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::mesh {
namespace {

/// Of a material that gives neither a colour nor a texture.
constexpr Colour plain_grey{0.6F, 0.6F, 0.6F, 1};

/// Takes from one to `most` numbers, of which the first two go into `values`.
void take_numbers(std::string_view& text, std::string_view option, std::size_t most, std::array<double, 2>& values) {
    for (std::size_t index = 0; index < most; ++index) {
        std::string_view after = text;
        const std::optional<double> number = number_in(take_word(after));
        if (!number && index == 0) throw InputError(fmt::format("the option {} has no number", option));
        // The last word is the file's name, whatever it looks like.
        if (!number || after.empty()) return;
        if (index < values.size()) values[index] = *number;
        text = after;
    }
}

TextureMap parse_map(std::string_view text, const Path& folder) {
    constexpr std::array<std::string_view, 9> options_of_one_word{"-blendu",  "-blendv", "-bm",   "-boost",     "-cc",
                                                                  "-imfchan", "-texres", "-type", "-colorspace"};
    TextureMap map{.folder = folder};
    std::array<double, 2> turbulence{};
    while (true) {
        std::string_view after = text;
        const std::string option = lower_case(take_word(after));
        if (option == "-o") {
            take_numbers(after, option, 3, map.offset);
        } else if (option == "-s") {
            take_numbers(after, option, 3, map.scale);
        } else if (option == "-t") {
            take_numbers(after, option, 3, turbulence);
        } else if (option == "-mm") {
            take_numbers(after, option, 2, map.base_and_gain);
        } else if (option == "-clamp") {
            map.wrap = lower_case(take_word(after)) == "on" ? Wrap::clamp : Wrap::repeat;
        } else if (std::ranges::count(options_of_one_word, option) > 0) {
            take_word(after);
        } else {
            map.file = text;
            return map;
        }
        text = after;
    }
}

/// Green and blue are optional, and then equal red.
Colour parse_colour(const Statement& statement) {
    const std::vector<double> values = numbers_of(statement, 1);
    const auto channel = [&](std::size_t index) { return share_of(values[index < values.size() ? index : 0]); };
    return {channel(0), channel(1), channel(2), 1};
}

/// Blanks part the names, but exporters also write names that hold them. So a name runs on to its ".mtl".
std::vector<Path> libraries_in(std::string_view names) {
    std::vector<Path> files;
    const char* start = names.data();
    while (!names.empty()) {
        const std::string_view word = take_word(names);
        const Path file = path_named({start, word.data() + word.size()});
        if (extension_of(file) != ".mtl" && !names.empty()) continue;
        files.push_back(file);
        start = names.data();
    }
    return files;
}

}  // namespace

bool MaterialLibraries::read(const Path& file) {
    if (const auto known = libraries_.find(file); known != libraries_.end()) return known->second;
    const std::optional<Bytes> bytes = context_->load(file);
    libraries_[file] = bytes.has_value();
    if (!bytes) return false;
    std::map<std::string, Material> own;
    Material* material = nullptr;
    const std::string what = "the material library " + excerpt(file.string());
    for_each_statement(*bytes, what, [&](const Statement& statement) {
        if (statement.keyword == "newmtl") material = &own[std::string(statement.rest)];
        if (material == nullptr || statement.rest.empty()) return;
        if (statement.keyword == "map_kd") material->map = parse_map(statement.rest, file.parent_path());
        if (statement.keyword != "kd") return;
        if (statement.rest.starts_with("xyz") || statement.rest.starts_with("spectral")) {
            context_->warn(
                fmt::format("in {}, Kd {} is left out; give it as red, green and blue", what, excerpt(statement.rest)));
        } else {
            material->diffuse = parse_colour(statement);
        }
    });
    materials_.merge(own);
    return true;
}

void MaterialLibraries::add(std::string_view names) {
    if (names.empty() || read(path_named(names))) return;
    for (const Path& file : libraries_in(without_comment(names))) {
        if (read(file) || read(file.filename())) continue;
        // Names without the usual ending can only be told apart by the blanks.
        const std::string whole = file.string();
        bool has_all = true;
        for (std::string_view left = whole; has_all && !left.empty();) has_all = read(take_word(left));
        if (has_all) continue;
        lacks_a_library_ = true;
        context_->warn(
            fmt::format("the material library {} is missing, so {}", excerpt(whole),
                        read(own_library_) ? own_library_.string() + " stands in for it" : "its colours are left out"));
    }
}

const Material* MaterialLibraries::find(const std::string& name) const {
    if (const auto exact = materials_.find(name); exact != materials_.end()) return &exact->second;
    // "Material #25" is a name, so a "#" begins a comment only where that leaves one material.
    const auto is_meant = [&](const auto& entry) {
        return entry.first == without_comment(name) || folded(without_comment(entry.first)) == folded(name) ||
               folded(entry.first) == folded(name);
    };
    if (std::ranges::count_if(materials_, is_meant) == 1) return &std::ranges::find_if(materials_, is_meant)->second;
    // Exporters write these two for faces that have no material.
    if (!lacks_a_library_ && !name.empty() && name != "(null)" && name != "None")
        context_->warn(fmt::format("no material library has the material {}, so it has no colour", excerpt(name)));
    return nullptr;
}

std::shared_ptr<const Texture> MaterialLibraries::load_texture(const TextureMap& map) const {
    // Exporters also give a path from the mesh's folder, or from the root of the machine that they ran on.
    std::optional<Bytes> bytes;
    for (const Path& name : {path_named(map.file), path_named(without_comment(map.file))}) {
        for (const Path& file : {map.folder / name, name, map.folder / name.filename()}) {
            if (!bytes) bytes = context_->load(file);
        }
    }
    try {
        if (!bytes) throw InputError("there is no such file");
        Texture texture = decode_texture(*bytes);
        std::array<std::uint8_t, 256> adjusted{};
        for (int value = 0; value < std::ssize(adjusted); ++value) {
            const double level = map.base_and_gain[0] + map.base_and_gain[1] * value / 255;
            adjusted[value] = static_cast<std::uint8_t>(std::lround(double{share_of(level)} * 255));
        }
        for (Rgba& texel : texture.texels)
            texel = {adjusted[texel[0]], adjusted[texel[1]], adjusted[texel[2]], texel[3]};
        return std::make_shared<const Texture>(std::move(texture));
    } catch (const InputError& error) {
        context_->warn(fmt::format("the texture {} is left out: {}", excerpt(map.file), error.what()));
        return nullptr;
    }
}

Surface MaterialLibraries::surface_of(const Material& material, bool has_uv) {
    Surface surface{.is_painted = true, .colour = material.diffuse.value_or(plain_grey)};
    if (!material.map || material.map->file.empty()) return surface;
    const TextureMap& map = *material.map;
    const auto [texture, is_new] = textures_.try_emplace({map.folder / map.file, map.base_and_gain});
    if (is_new) texture->second = load_texture(map);
    if (!has_uv || !texture->second) return surface;
    surface.texture = texture->second;
    surface.wrap = {map.wrap, map.wrap};
    // Kd multiplies the texture, but some exporters write 0 to say that the texture takes its place.
    if (!material.diffuse || *material.diffuse == Colour{0, 0, 0, 1}) surface.colour = white;
    return surface;
}

}  // namespace retick::mesh
