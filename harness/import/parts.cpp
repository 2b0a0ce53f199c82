// The stages, each of which needs the one before:
//   1. Triangles with the same corners become one face, which knows how often it is given for each side.
//   2. Faces with an edge that no other face shares are peeled off, again and again. That takes sheets and fins whole.
//   3. What is left falls into connected groups. A group is closed if an even number of faces meet at each of its
//   edges.

#include "harness/import/parts.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace retick::mesh {
namespace {

/// Welded vertices, in the order of their triangle.
using Corners3 = std::array<std::uint32_t, 3>;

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
std::vector<std::uint32_t> weld(std::span<const Point> points) {
    std::map<Point, std::uint32_t> first_at;
    std::vector<std::uint32_t> welded;
    for (const Point& point : points)
        welded.push_back(first_at.try_emplace(point, static_cast<std::uint32_t>(welded.size())).first->second);
    return welded;
}

Corners3 in_order(Corners3 corners) {
    std::ranges::sort(corners);
    return corners;
}

bool run_alike(Corners3 a, Corners3 b) {
    std::ranges::rotate(a, std::ranges::min_element(a));
    std::ranges::rotate(b, std::ranges::min_element(b));
    return a == b;
}

struct Face {
    /// As its first triangle has them.
    Corners3 corners{};
    /// The triangles that face as the first does, and those that face the other way.
    std::vector<std::uint32_t> fronts;
    std::vector<std::uint32_t> backs;
    /// From each corner to the next, as indices of edges.
    std::array<std::uint32_t, 3> edges{};
    bool is_peeled = false;

    bool is_two_sided() const { return fronts.size() == backs.size(); }
};

/// How many of a face's triangles bound a part: those of its front, or if negative of its back.
using CopiesOf = int (*)(const Face&);

int surplus(const Face& face) {
    return static_cast<int>(std::ssize(face.fronts) - std::ssize(face.backs));
}

int pairs(const Face& face) {
    return face.is_two_sided() ? static_cast<int>(face.fronts.size()) : 0;
}

int once(const Face& face) {
    return surplus(face) < 0 ? -1 : 1;
}

class PartFinder {
public:
    PartFinder(std::span<const Triangle> triangles, std::span<const Point> points) : points_(points) {
        const std::vector<std::uint32_t> welded = weld(points);
        for (const Triangle& triangle : triangles) {
            const auto& [a, b, c] = triangle.vertices;
            triangles_.push_back({welded[a], welded[b], welded[c]});
        }
        parts_.roles.resize(triangles.size());
    }

    Parts find() && {
        gather_faces();
        if (match_diagonals()) gather_faces();
        for (const std::vector<std::uint32_t>& around : faces_at_edge_) {
            if (around.size() == 1 && !faces_[around[0]].is_two_sided()) ++parts_.open_edges;
        }
        peel();
        for (const auto& [lowest, group] : groups()) close(group);
        absorb_creases();
        return std::move(parts_);
    }

private:
    void gather_faces() {
        faces_.clear();
        face_with_.clear();
        faces_at_edge_.clear();
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> edge_between;
        for (std::uint32_t index = 0; index < triangles_.size(); ++index) {
            const Corners3& corners = triangles_[index];
            if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
            const auto [known, is_new] = face_with_.try_emplace(in_order(corners), faces_.size());
            if (is_new) faces_.push_back({.corners = corners});
            Face& face = faces_[known->second];
            (run_alike(corners, face.corners) ? face.fronts : face.backs).push_back(index);
            for (std::size_t corner = 0; is_new && corner < 3; ++corner) {
                const auto [edge, is_new_edge] = edge_between.try_emplace(
                    std::minmax(corners[corner], corners[(corner + 1) % 3]), faces_at_edge_.size());
                if (is_new_edge) faces_at_edge_.emplace_back();
                face.edges[corner] = edge->second;
                faces_at_edge_[edge->second].push_back(known->second);
            }
        }
        balances_.assign(faces_at_edge_.size(), 0);
    }

    Point normal(const Corners3& corners) const {
        return normal_of(points_[corners[0]], points_[corners[1]], points_[corners[2]]);
    }

    static Int128 agreement(const Point& a, const Point& b) {
        return Int128{a[0]} * b[0] + Int128{a[1]} * b[1] + Int128{a[2]} * b[2];
    }

    /// The triangle with these corners, if there is just one and it is as it was given.
    std::optional<std::uint32_t> lone_triangle(const Corners3& corners) const {
        const auto known = face_with_.find(in_order(corners));
        if (known == face_with_.end()) return std::nullopt;
        const Face& face = faces_[known->second];
        if (face.fronts.size() != 1 || !face.backs.empty() || !run_alike(triangles_[face.fronts[0]], corners))
            return std::nullopt;
        return face.fronts[0];
    }

    /// The two sides of a flat quad may be cut along different diagonals. This cuts the back as the front is cut.
    bool match_diagonals() {
        bool has_changed = false;
        for (std::uint32_t edge = 0; edge < faces_at_edge_.size(); ++edge) {
            if (faces_at_edge_[edge].size() != 2) continue;
            // The quad is a, b, c, d, and the edge is its diagonal from c to a.
            const Face& first = faces_[faces_at_edge_[edge][0]];
            const Corners3& second = faces_[faces_at_edge_[edge][1]].corners;
            const auto side = static_cast<std::size_t>(std::ranges::find(first.edges, edge) - first.edges.begin());
            const std::uint32_t c = first.corners[side];
            const std::uint32_t a = first.corners[(side + 1) % 3];
            const std::uint32_t b = first.corners[(side + 2) % 3];
            const std::uint32_t d = second[0] ^ second[1] ^ second[2] ^ a ^ c;
            const auto one_back = lone_triangle({a, d, b});
            if (!one_back) continue;
            const auto other_back = lone_triangle({b, d, c});
            if (!other_back || !lone_triangle({a, b, c}) || !lone_triangle({a, c, d})) continue;
            const Point up = normal({a, b, c});
            // Rounding to the grid can lift one corner of a flat quad by a step or two.
            const bool is_flat = std::abs(dot(up, minus(points_[d], points_[a]))) <=
                                 2 * (std::abs(up[0]) + std::abs(up[1]) + std::abs(up[2]));
            if (!is_flat || agreement(up, normal({a, c, d})) <= 0) continue;
            triangles_[*one_back] = {c, b, a};
            triangles_[*other_back] = {d, c, a};
            has_changed = true;
        }
        return has_changed;
    }

    void peel() {
        std::vector<std::size_t> counts;
        std::vector<std::size_t> loose;
        for (const std::vector<std::uint32_t>& around : faces_at_edge_) {
            if (around.size() == 1) loose.push_back(counts.size());
            counts.push_back(around.size());
        }
        while (!loose.empty()) {
            const std::size_t edge = loose.back();
            loose.pop_back();
            for (const std::uint32_t index : faces_at_edge_[edge]) {
                if (std::exchange(faces_[index].is_peeled, true)) continue;
                for (const std::uint32_t other : faces_[index].edges) {
                    if (--counts[other] == 1) loose.push_back(other);
                }
            }
        }
    }

    using Group = std::vector<const Face*>;

    std::map<std::uint32_t, Group> groups() const {
        Groups joined(points_.size());
        for (const Face& face : faces_) {
            if (face.is_peeled) continue;
            joined.join(face.corners[0], face.corners[1]);
            joined.join(face.corners[0], face.corners[2]);
        }
        std::map<std::uint32_t, Group> all;
        for (const Face& face : faces_) {
            if (!face.is_peeled) all[joined.find(face.corners[0])].push_back(&face);
        }
        return all;
    }

    /// Makes a part of a group, with so many copies of each face, and returns 0; or returns how many edges are open.
    std::size_t try_part(const Group& group, CopiesOf copies_of) {
        Part part;
        bool tells_its_outside = true;
        for (const Face* face : group) {
            const int copies = copies_of(*face);
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const bool ascends = face->corners[corner] < face->corners[(corner + 1) % 3];
                balances_[face->edges[corner]] += ascends ? copies : -copies;
            }
            part.volume += agreement(normal(face->corners), points_[face->corners[0]]) * copies;
            if (copies != 0 && face->is_two_sided()) tells_its_outside = false;
        }
        std::size_t open_edges = 0;
        for (const Face* face : group) {
            for (const std::uint32_t edge : face->edges) {
                const int balance = std::exchange(balances_[edge], 0);
                if (balance % 2 != 0) ++open_edges;
                if (balance != 0) part.is_oriented = false;
            }
        }
        if (open_edges > 0) return open_edges;
        if (!part.is_oriented || !tells_its_outside) part.volume = 0;
        for (const Face* face : group) enlist(*face, copies_of(*face));
        parts_.closed.push_back(part);
        return 0;
    }

    /// Into the part that comes next. A face that does not bound it stays with any part that has it.
    void enlist(const Face& face, int copies) {
        if (copies == 0 && parts_.roles[face.fronts[0]].part != Parts::open) return;
        const auto part = static_cast<std::uint32_t>(parts_.closed.size());
        for (const std::uint32_t index : face.fronts) parts_.roles[index] = {part, std::nullopt};
        for (const std::uint32_t index : face.backs) parts_.roles[index] = {part, std::nullopt};
        for (const std::uint32_t index : std::span(copies < 0 ? face.backs : face.fronts).first(std::abs(copies)))
            parts_.roles[index].boundary = triangles_[index];
    }

    /// Rounding to the grid can fold a crease of a closed surface into a tiny two-sided fin, which is no sheet.
    void absorb_creases() {
        std::vector<std::uint32_t> part_at(points_.size(), Parts::open);
        for (const Parts::Role& role : parts_.roles) {
            if (!role.boundary) continue;
            for (const std::uint32_t vertex : *role.boundary) part_at[vertex] = role.part;
        }
        for (const Face& face : faces_) {
            if (!face.is_peeled || !face.is_two_sided()) continue;
            const auto& [a, b, c] = face.corners;
            const Point along = minus(points_[b], points_[a]);
            const Point across = minus(points_[c], points_[a]);
            if (std::max(dot(along, along), dot(across, across)) > steps * steps) continue;
            const std::uint32_t part = std::min({part_at[a], part_at[b], part_at[c]});
            for (const std::uint32_t index : face.fronts) parts_.roles[index].part = part;
            for (const std::uint32_t index : face.backs) parts_.roles[index].part = part;
        }
    }

    void close(const Group& group) {
        const auto two_sided = static_cast<std::size_t>(std::ranges::count_if(group, &Face::is_two_sided));
        const bool has_one_sided = two_sided < group.size();
        // Where solids touch, their faces cancel. Two-sided faces may also enclose a space by themselves.
        const bool is_closed = try_part(group, has_one_sided ? surplus : pairs) == 0;
        if (is_closed && has_one_sided && two_sided > 0) try_part(group, pairs);
        // Or only some faces of a surface are two-sided, or are given twice.
        if (!is_closed) parts_.open_edges += try_part(group, once);
    }

    std::span<const Point> points_;
    std::vector<Corners3> triangles_;
    std::vector<Face> faces_;
    std::map<Corners3, std::uint32_t> face_with_;
    std::vector<std::vector<std::uint32_t>> faces_at_edge_;
    /// How many more faces run along each edge one way than the other. All 0 between uses.
    std::vector<int> balances_;
    Parts parts_;
};

}  // namespace

Parts find_parts(std::span<const Triangle> triangles, std::span<const Point> points) {
    return PartFinder(triangles, points).find();
}

}  // namespace retick::mesh
