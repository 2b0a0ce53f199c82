#include "harness/import/mesh.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace retick::mesh {
namespace {

/// Sets that can be joined. Each is known by its lowest member.
class Groups {
public:
    explicit Groups(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::uint32_t find(std::uint32_t member) {
        while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
        return member;
    }
    void join(std::uint32_t a, std::uint32_t b) {
        const std::uint32_t first = find(a);
        const std::uint32_t second = find(b);
        parents_[std::max(first, second)] = std::min(first, second);
    }

private:
    std::vector<std::uint32_t> parents_;
};

/// For each vertex, the first one in the same place.
std::vector<std::uint32_t> weld(const std::vector<Vertex>& vertices) {
    std::map<Point, std::uint32_t> first_at;
    std::vector<std::uint32_t> welded;
    for (const Vertex& vertex : vertices) {
        welded.push_back(
            first_at.try_emplace(vertex.position, static_cast<std::uint32_t>(welded.size())).first->second);
    }
    return welded;
}

}  // namespace

void turn_y_up_to_z(Mesh& mesh) {
    for (Vertex& vertex : mesh.vertices)
        vertex.position = {vertex.position[0], -vertex.position[2], vertex.position[1]};
}

Parts find_parts(const Mesh& mesh) {
    const std::vector<std::uint32_t> welded = weld(mesh.vertices);
    Groups groups(welded.size());
    // How many more faces run along each edge one way than the other.
    std::map<std::pair<std::uint32_t, std::uint32_t>, int> balances;
    for (const Triangle& triangle : mesh.triangles) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const std::uint32_t from = welded[triangle.vertices[corner]];
            const std::uint32_t to = welded[triangle.vertices[(corner + 1) % 3]];
            groups.join(from, to);
            if (from != to) balances[std::minmax(from, to)] += from < to ? 1 : -1;
        }
    }
    Parts parts;
    std::vector<bool> is_open(welded.size());
    for (const auto& [edge, balance] : balances) {
        if (balance % 2 == 0) continue;
        is_open[groups.find(edge.first)] = true;
        ++parts.open_edges;
    }
    for (const auto& [edge, balance] : balances) {
        if (balance != 0 && !is_open[groups.find(edge.first)]) parts.is_oriented = false;
    }
    for (const Triangle& triangle : mesh.triangles) {
        const std::uint32_t group = groups.find(welded[triangle.vertices[0]]);
        parts.of_triangle.push_back(is_open[group] ? Parts::open : group);
    }
    return parts;
}

}  // namespace retick::mesh
