#include "render/marks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "render/lens.hpp"

namespace retick {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr Colour magenta = {255, 0, 255};
constexpr Colour white = {255, 255, 255};
/// A mark that is smaller than twice this, in pixels, would be easy to miss.
constexpr int frame_radius = 9;

/// A point in the camera's frame, scaled so that it is in view where |across| and |above| are at most `ahead`.
struct Seen {
    std::int64_t across;
    std::int64_t above;
    std::int64_t ahead;
};

struct Pixel {
    int x;
    int y;
};

struct Line {
    Pixel from;
    Pixel to;
};

Seen seen_from(const Camera& camera, const Lens& lens, Int3 point) {
    const auto along = [&](Int3 axis, std::int64_t tangent) {
        const auto part = [&](std::int64_t whole, Fixed eye, std::int32_t share) {
            return multiply_divide(whole * Fixed::unit - eye.raw, share, tangent);
        };
        return part(point.x, camera.eye.x, axis.x) + part(point.y, camera.eye.y, axis.y) +
               part(point.z, camera.eye.z, axis.z);
    };
    return {along(lens.right, lens.half_height * camera.width / camera.height), along(lens.up, lens.half_height),
            along(lens.forward, std::int64_t{1} << direction_bits)};
}

/// Cuts a segment to what is in view. Returns false if nothing is.
bool clip_to_view(Seen& a, Seen& b) {
    constexpr std::int64_t nearest = Fixed::unit / 16;
    const auto margins = [](const Seen& p) {
        return std::array{p.ahead - nearest, p.ahead - p.across, p.ahead + p.across, p.ahead - p.above,
                          p.ahead + p.above};
    };
    for (std::size_t plane = 0; plane < margins(a).size(); ++plane) {
        const std::int64_t at_a = margins(a)[plane];
        const std::int64_t at_b = margins(b)[plane];
        if (at_a < 0 && at_b < 0) return false;
        if (at_a >= 0 && at_b >= 0) continue;
        const auto cut = [&](std::int64_t from, std::int64_t to) {
            return from + multiply_divide(to - from, at_a, at_a - at_b);
        };
        (at_a < 0 ? a : b) = Seen{cut(a.across, b.across), cut(a.above, b.above), cut(a.ahead, b.ahead)};
    }
    return true;
}

Pixel pixel_of(const Seen& point, const Camera& camera) {
    return {static_cast<int>((point.ahead + point.across) * camera.width / (2 * point.ahead)),
            static_cast<int>((point.ahead - point.above) * camera.height / (2 * point.ahead))};
}

std::vector<Line> visible_edges(const Camera& camera, const Box& box) {
    const Lens lens(camera);
    const auto corner = [&](int bits) {
        return seen_from(camera, lens,
                         {(bits & 1) != 0 ? box.high.x + 1 : box.low.x, (bits & 2) != 0 ? box.high.y + 1 : box.low.y,
                          (bits & 4) != 0 ? box.high.z + 1 : box.low.z});
    };
    std::vector<Line> lines;
    for (int bits = 0; bits < 8; ++bits) {
        for (const int axis : {1, 2, 4}) {
            Seen from = corner(bits);
            Seen to = corner(bits | axis);
            if ((bits & axis) == 0 && clip_to_view(from, to))
                lines.push_back({pixel_of(from, camera), pixel_of(to, camera)});
        }
    }
    return lines;
}

void frame_if_tiny(std::vector<Line>& lines) {
    const Pixel first = lines.front().from;
    Box bounds = Box::between({first.x, first.y}, {first.x, first.y});
    for (const Line& line : lines) {
        for (const Pixel end : {line.from, line.to})
            bounds = {lowest(bounds.low, {end.x, end.y}), highest(bounds.high, {end.x, end.y})};
    }
    if (std::max(bounds.size().x, bounds.size().y) >= 2 * frame_radius) return;
    const Box frame = bounds.grown(frame_radius);
    const std::array<Pixel, 4> corners = {{{frame.low.x, frame.low.y},
                                           {frame.high.x, frame.low.y},
                                           {frame.high.x, frame.high.y},
                                           {frame.low.x, frame.high.y}}};
    for (std::size_t side = 0; side < corners.size(); ++side)
        lines.push_back({corners[side], corners[(side + 1) % corners.size()]});
}

/// Draws with a square pen two pixels wide, grown by `halo` on every side.
void draw_line(Image& image, const Line& line, int halo, const Colour& colour) {
    const Box canvas = Box::of_size({image.width, image.height, 1});
    const int steps = std::max({std::abs(line.to.x - line.from.x), std::abs(line.to.y - line.from.y), 1});
    for (int step = 0; step <= steps; ++step) {
        const int x = line.from.x + divide_rounded((line.to.x - line.from.x) * step, steps);
        const int y = line.from.y + divide_rounded((line.to.y - line.from.y) * step, steps);
        Box{{x - 1, y - 1}, {x, y}}.grown(halo).clipped(canvas).for_each([&](Int3 at) {
            std::ranges::copy(colour,
                              &image.rgb[colour.size() * (static_cast<std::size_t>(at.y) * image.width + at.x)]);
        });
    }
}

}  // namespace

void draw_mark(Image& image, const Camera& camera, const Box& box) {
    if (box.empty()) return;
    std::vector<Line> lines = visible_edges(camera, box);
    if (lines.empty()) return;
    frame_if_tiny(lines);
    for (const Line& line : lines) draw_line(image, line, 1, white);
    for (const Line& line : lines) draw_line(image, line, 0, magenta);
}

}  // namespace retick
