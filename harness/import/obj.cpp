#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>

#include "harness/import/mesh.hpp"
#include "harness/import/mtl.hpp"
#include "harness/import/polygon.hpp"
#include "harness/import/statements.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::mesh {
namespace {

/// The index from 0 for a number that counts from 1, or if negative back from the last of `count` so far.
std::int64_t index_named(std::string_view word, std::size_t count) {
    std::int32_t number = 0;
    const char* last = word.data() + word.size();
    const auto [end, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), last, number);
    if (error != std::errc() || end != last) throw InputError(fmt::format("\"{}\" is not an index", excerpt(word)));
    return number < 0 ? static_cast<std::int64_t>(count) + number : std::int64_t{number} - 1;
}

/// Takes the whole file in before it makes any triangle, as a face may name a vertex or a material that comes later.
class ObjReader {
public:
    ObjReader(const Path& own_library, const Context& context) : context_(&context), libraries_(own_library, context) {}

    Mesh read(std::span<const std::byte> bytes) && {
        for_each_statement(bytes, "this mesh", [&](const Statement& statement) { take(statement); });
        if (has_free_forms_) context_->warn("its free-form surfaces are left out; export them as polygons");
        for (const std::string& names : library_names_) libraries_.add(names);
        for (const Polygon& polygon : polygons_) add(polygon);
        return std::move(mesh_);
    }

private:
    struct Place {
        Position position{};
        std::optional<Position> colour;
    };
    struct Corner {
        std::int64_t place = 0;
        /// -1 if it has none.
        std::int64_t uv = -1;
    };
    struct Polygon {
        std::vector<Corner> corners;
        /// Its entry in `materials_`.
        const std::string* material = nullptr;
    };

    void take(const Statement& statement) {
        if (statement.keyword == "v") {
            // A fourth number by itself is a weight, which only curves heed.
            const std::vector<double> numbers = numbers_of(statement, 3);
            Place& place = places_.emplace_back(Place{{numbers[0], numbers[1], numbers[2]}, std::nullopt});
            if (numbers.size() < 6) return;
            place.colour = Position{numbers[3], numbers[4], numbers[5]};
            if (std::ranges::max(*place.colour) >= 2) colour_max_ = 255;  // as scanners write them
        } else if (statement.keyword == "vt") {
            take_uv(statement);
        } else if (statement.keyword == "f" || statement.keyword == "fo") {
            take_face(statement);
        } else if (statement.keyword == "usemtl") {
            material_ = &materials_.try_emplace(std::string(statement.rest)).first->first;
        } else if (statement.keyword == "mtllib") {
            if (std::ranges::count(library_names_, statement.rest) == 0) library_names_.emplace_back(statement.rest);
        } else if (statement.keyword == "surf") {
            has_free_forms_ = true;
        }
    }

    /// Exporters print a NaN for a corner that was never unwrapped. It counts as 0.
    void take_uv(const Statement& statement) {
        const auto is_nan = [](std::string_view word) {
            return lower_case(word.substr(word.starts_with('-') ? 1 : 0)).starts_with("nan");
        };
        if (std::ranges::any_of(statement.words(), is_nan)) {
            uvs_.push_back({0, 0});
            return;
        }
        const std::vector<double> numbers = numbers_of(statement, 1);
        uvs_.push_back({numbers[0], numbers.size() > 1 ? numbers[1] : 0});
    }

    void take_face(const Statement& statement) {
        Polygon polygon{.material = material_};
        for (std::string_view word : statement.words()) {
            const std::string_view place = word.substr(0, word.find('/'));
            Corner& corner = polygon.corners.emplace_back(Corner{.place = index_named(place, places_.size())});
            if (corner.place < 0) throw InputError(fmt::format("there is no vertex {}", place));
            word.remove_prefix(std::min(place.size() + 1, word.size()));
            const std::string_view uv = word.substr(0, word.find('/'));
            if (uv.empty() || uv == "0") continue;
            corner.uv = index_named(uv, uvs_.size());
            if (corner.uv < 0 && !uvs_.empty()) throw InputError(fmt::format("there is no texture vertex {}", uv));
        }
        if (polygon.corners.size() >= 3) polygons_.push_back(std::move(polygon));
    }

    template <class T>
    static const T& element(const std::vector<T>& all, std::int64_t index, std::string_view kind) {
        if (index < std::ssize(all)) return all[index];
        throw InputError(
            fmt::format("this mesh cannot be read: a face has {} {}, and there are {}", kind, index + 1, all.size()));
    }

    const Material* material_of(const Polygon& polygon) {
        if (polygon.material == nullptr) return nullptr;
        std::optional<const Material*>& found = materials_.at(*polygon.material);
        if (!found) found = libraries_.find(*polygon.material);
        return *found;
    }

    std::uint32_t surface_for(const Material* material, bool has_uv, bool has_colours) {
        const auto [entry, is_new] = surfaces_.try_emplace({material, has_uv, has_colours}, mesh_.surfaces.size());
        if (is_new) {
            mesh_.surfaces.push_back(material != nullptr ? libraries_.surface_of(*material, has_uv)
                                                         : Surface{.is_painted = has_colours});
        }
        return entry->second;
    }

    std::uint32_t vertex_for(const Corner& corner, const TextureMap* map) {
        const Place& place = places_[corner.place];
        Vertex vertex{.position = place.position};
        for (std::size_t channel = 0; place.colour && channel < 3; ++channel)
            vertex.colour[channel] = share_of((*place.colour)[channel] / colour_max_);
        if (map != nullptr) {
            const std::array<double, 2>& uv = element(uvs_, corner.uv, "texture vertex");
            // In single precision, which is glTF's and a GPU's, so that all agree on which texel a border belongs to.
            const auto mapped = [&](std::size_t axis) {
                return map->offset[axis] + map->scale[axis] * static_cast<float>(std::clamp(uv[axis], -1e30, 1e30));
            };
            vertex.uv = uv_of(mapped(0), mapped(1));
        }
        const auto [entry, is_new] = vertices_.try_emplace({corner.place, vertex.uv}, mesh_.vertices.size());
        if (is_new) mesh_.vertices.push_back(vertex);
        return entry->second;
    }

    /// A polygon that is the back of an earlier one is cut as that one was, so that the two enclose nothing.
    std::vector<std::array<std::size_t, 3>> cut(const std::vector<Position>& outline) {
        const std::size_t count = outline.size();
        if (count == 3) return triangulate(outline);
        std::vector<Position> sorted = outline;
        std::ranges::sort(sorted);
        const auto [first, second] =
            first_edges_.try_emplace(std::move(sorted), std::pair(outline[0], outline[1])).first->second;
        const auto start = static_cast<std::size_t>(std::ranges::find(outline, first) - outline.begin());
        const bool is_back = outline[(start + 1) % count] != second;
        const auto own_index = [&](std::size_t index) { return (start + (is_back ? count - index : index)) % count; };
        std::vector<Position> as_first;
        for (std::size_t index = 0; index < count; ++index) as_first.push_back(outline[own_index(index)]);
        std::vector<std::array<std::size_t, 3>> cuts = triangulate(as_first);
        for (std::array<std::size_t, 3>& corners : cuts) {
            std::ranges::transform(corners, corners.begin(), own_index);
            if (is_back) std::ranges::reverse(corners);
        }
        return cuts;
    }

    void add(const Polygon& polygon) {
        std::vector<Position> outline;
        bool has_uv = !uvs_.empty();
        bool has_colours = false;
        for (const Corner& corner : polygon.corners) {
            const Place& place = element(places_, corner.place, "vertex");
            outline.push_back(place.position);
            has_uv = has_uv && corner.uv >= 0;
            has_colours = has_colours || place.colour.has_value();
        }
        const Material* material = material_of(polygon);
        const std::uint32_t surface = surface_for(material, has_uv, has_colours);
        const TextureMap* map = mesh_.surfaces[surface].texture ? &*material->map : nullptr;
        std::vector<std::uint32_t> vertices;
        for (const Corner& corner : polygon.corners) vertices.push_back(vertex_for(corner, map));
        for (const auto& [a, b, c] : cut(outline))
            mesh_.triangles.push_back({{vertices[a], vertices[b], vertices[c]}, surface});
        context_->require_room_for(std::max(mesh_.vertices.size(), mesh_.triangles.size()));
    }

    const Context* context_;
    MaterialLibraries libraries_;

    std::vector<Place> places_;
    std::vector<std::array<double, 2>> uvs_;
    std::vector<Polygon> polygons_;
    std::vector<std::string> library_names_;
    /// By name, with what the libraries have for it once a face has asked.
    std::map<std::string, std::optional<const Material*>> materials_;
    const std::string* material_ = nullptr;
    double colour_max_ = 1;
    bool has_free_forms_ = false;

    std::map<std::tuple<const Material*, bool, bool>, std::uint32_t> surfaces_;
    std::map<std::pair<std::int64_t, Uv>, std::uint32_t> vertices_;
    /// For each set of corners, the first two of the first polygon that had it.
    std::map<std::vector<Position>, std::pair<Position, Position>> first_edges_;
    Mesh mesh_;
};

}  // namespace

Mesh read_obj(std::span<const std::byte> bytes, const Path& own_library, const Context& context) {
    return ObjReader(own_library, context).read(bytes);
}

}  // namespace retick::mesh
