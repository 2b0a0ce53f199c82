#include "harness/import/polygon.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "harness/import/vectors.hpp"

namespace retick::mesh {
namespace {

using Cuts = std::vector<std::array<std::size_t, 3>>;

/// A few seconds' work. Ear clipping takes from the square to the cube of the number of concave corners.
constexpr std::int64_t ear_tests_max = 500'000'000;

/// A polygon as it looks from its front.
class Outline {
public:
    explicit Outline(std::span<const Position> corners) : corners_(corners) {
        for (std::size_t index = 1; index + 1 < corners.size(); ++index) {
            const Position part = normal_of(corners[0], corners[index], corners[index + 1]);
            for (std::size_t axis = 0; axis < 3; ++axis) normal_[axis] += part[axis];
        }
    }

    /// Positive if the way through three corners bends to the left.
    double bend(std::size_t a, std::size_t b, std::size_t c) const {
        return dot(normal_, normal_of(corners_[a], corners_[b], corners_[c]));
    }

    bool is_concave_at(std::size_t corner) const {
        const std::size_t count = corners_.size();
        return bend((corner + count - 1) % count, corner, (corner + 1) % count) <= 0;
    }

    /// A corner in the place of one of the triangle's is outside: that is where a seam leads to a hole.
    bool is_within(std::size_t corner, std::size_t a, std::size_t b, std::size_t c) const {
        const Position& at = corners_[corner];
        if (at == corners_[a] || at == corners_[b] || at == corners_[c]) return false;
        return bend(a, b, corner) >= 0 && bend(b, c, corner) >= 0 && bend(c, a, corner) >= 0;
    }

private:
    std::span<const Position> corners_;
    Position normal_{};
};

Cuts cut_quad(const Outline& outline) {
    const auto faces_forwards = [&](std::size_t from) {
        return outline.bend(from, from + 1, from + 2) >= 0 && outline.bend(from, from + 2, (from + 3) % 4) >= 0;
    };
    if (faces_forwards(0) || !faces_forwards(1)) return {{0, 1, 2}, {0, 2, 3}};
    return {{1, 2, 3}, {1, 3, 0}};
}

Cuts clip_ears(const Outline& outline, std::size_t count) {
    std::vector<std::size_t> next(count);
    std::list<std::size_t> concave;
    for (std::size_t corner = 0; corner < count; ++corner) {
        next[corner] = (corner + 1) % count;
        if (outline.is_concave_at(corner)) concave.push_back(corner);
    }
    Cuts cuts;
    std::size_t before = count - 1;
    std::size_t misses = 0;
    std::int64_t tests = 0;
    while (cuts.size() + 2 < count) {
        const std::size_t tip = next[before];
        const std::size_t after = next[tip];
        tests += std::ssize(concave) + 1;
        if (tests > ear_tests_max)
            throw InputError(fmt::format("a face of {} corners is too intricate; export the mesh as triangles", count));
        const bool is_ear =
            outline.bend(before, tip, after) > 0 && std::ranges::none_of(concave, [&](std::size_t other) {
                return outline.is_within(other, before, tip, after);
            });
        // An outline that crosses itself or has no area may have no ear. Any cut then keeps the surface closed.
        if (is_ear || misses + cuts.size() >= count) {
            cuts.push_back({before, tip, after});
            next[before] = after;
            concave.remove(tip);
            misses = 0;
        } else {
            before = tip;
            ++misses;
        }
    }
    return cuts;
}

}  // namespace

std::vector<std::array<std::size_t, 3>> triangulate(std::span<const Position> corners) {
    if (corners.size() == 3) return {{0, 1, 2}};
    const Outline outline(corners);
    return corners.size() == 4 ? cut_quad(outline) : clip_ears(outline, corners.size());
}

}  // namespace retick::mesh
