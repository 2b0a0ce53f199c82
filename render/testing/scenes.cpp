#include "render/testing/scenes.hpp"

#include <cmath>

#include "render/lens.hpp"
#include "render/scene/water_patch.hpp"

namespace retick::render {
namespace {

int ground_height(Int3 size, int x, int y) {
    const auto wave = [&](int across, int along) {
        return sin(Fixed::ratio(across * x, 16 * std::int64_t{size.x}) +
                   Fixed::ratio(along * y, 16 * std::int64_t{size.y}));
    };
    const Fixed hills = wave(15, 3) * wave(-5, 13) / 5 + wave(41, 29) / 28 + wave(-67, 83) / 70;
    return ((Fixed::ratio(28, 100) + hills) * size.z).round();
}

std::optional<Paint> ground_paint(int height, int shore, int z) {
    if (z >= height) return std::nullopt;
    if (z < height - 4) return Paint::of(z / 5 % 2 == 0 ? 0x8d8b86 : 0x7b7873);
    if (height <= shore + 1) return Paint::of(0xd2bc8a);
    return Paint::of(z == height - 1 ? 0x5d8f3c : 0x73523a);
}

std::optional<Paint> tree_paint(Int3 from_foot) {
    constexpr int crown_height = 12;
    constexpr int crown_radius = 6;
    const Int3 off = from_foot - Int3{0, 0, crown_height};
    if (off.x * off.x + off.y * off.y + off.z * off.z < crown_radius * crown_radius &&
        Random(0, "leaves").at(off).below(3) != 0) {
        return Paint::of(0xd0782a);
    }
    if (off.x == 0 && off.y == 0 && off.z < 0) return Paint::of(0x5a4030);
    return std::nullopt;
}

}  // namespace

Tracer& shared_tracer() {
    // Never destroyed: the validation layer's own statics may be gone by then.
    static auto* const tracer = new Tracer;
    return *tracer;
}

Vec3 point(double x, double y, double z) {
    const auto fixed = [](double value) { return Fixed::from_raw(std::llround(value * Fixed::unit)); };
    return {fixed(x), fixed(y), fixed(z)};
}

double real(Fixed value) {
    return static_cast<double>(value.raw) / Fixed::unit;
}

std::unique_ptr<Scene> lake_scene(Int3 size) {
    constexpr int plot = 32;
    const int shore = size.z / 4;
    std::vector<int> heights;
    Box::of_size({size.x, size.y, 1}).for_each([&](Int3 at) { heights.push_back(ground_height(size, at.x, at.y)); });
    const auto height_at = [&](Int3 at) {
        return heights[std::min(at.x, size.x - 1) * size.y + std::min(at.y, size.y - 1)];
    };

    auto scene = std::make_unique<Scene>(size);
    scene->terrain.paint([&](Int3 at) {
        Int3 foot{at.x / plot * plot + plot / 2, at.y / plot * plot + plot / 2, 0};
        foot.z = height_at(foot);
        const std::optional<Paint> ground = ground_paint(height_at(at), shore, at.z);
        return ground || foot.z < shore + 3 ? ground : tree_paint(at - foot);
    });
    flood(*scene, Fixed::whole(shore) + Fixed::ratio(1, 3));
    return scene;
}

void flood(Scene& scene, Fixed level) {
    const WaterPatch patch = WaterPatch::level(level);
    scene.water = scene.make_volume(scene.terrain.size());
    scene.water->bricks().for_each([&](Int3 at) {
        const int floor = at.z * brick_side;
        if (floor > patch.highest_cell()) return;
        Brick brick;
        const int record = brick.add_record(patch.record(floor));
        for (int place = 0; place < brick_cells; ++place) {
            const int z = floor + place % brick_side;
            if (z <= patch.highest_cell())
                brick.set(place, z < patch.lowest_cell() ? CellKind::filled : CellKind::partial, record);
        }
        scene.water->set_brick(at, brick);
    });
}

void scatter_instances(Scene& scene, int count) {
    const Int3 size{11, 6, 9};
    const auto model = scene.make_volume(size);
    model->paint([](Int3 at) {
        return at.z < 3 || at.x < 3 ? std::optional(Paint::of(at.y < 3 ? 0xc8402f : 0xe8e2d0)) : std::nullopt;
    });
    for (int index = 0; index < count; ++index) {
        const Random random = Random(1, "instances").with(index);
        Instance instance{.model = model,
                          .position = random_point(random, Box::of_size(scene.terrain.size()).grown(4)),
                          .pivot = Vec3::corner_of(size) / 2,
                          .scale = random.with(3).between(Fixed::ratio(1, 20), Fixed::ratio(6, 10))};
        turn_randomly(instance, random.with(4));
        scene.instances.push_back(instance);
    }
}

void turn_randomly(Instance& instance, Random random) {
    const Box around = Box::between({-8, -8, -8}, {7, 7, 7});
    instance.x_axis = normalised(random_point(random.with(0), around));
    instance.y_axis = normalised(cross(instance.x_axis, random_point(random.with(1), around)));
    instance.z_axis = cross(instance.x_axis, instance.y_axis);
}

Vec3 random_point(Random random, const Box& box) {
    const auto part = [&](int axis, int low, int high) {
        return Fixed{random.with(axis).between(low * Fixed::unit, (high + 1) * Fixed::unit - 1)};
    };
    return {part(0, box.low.x, box.high.x), part(1, box.low.y, box.high.y), part(2, box.low.z, box.high.z)};
}

shader::CastRay ray_towards(Vec3 origin, Vec3 target) {
    const Vec3 way = target - origin;
    return {.origin = shader::raw(origin), .direction = unit_direction(way.x.raw, way.y.raw, way.z.raw)};
}

std::vector<shader::CastRay> camera_rays(const Camera& camera) {
    const Lens lens(camera);
    std::vector<shader::CastRay> rays;
    Box::of_size({camera.height / 2, camera.width, 2}).for_each([&](Int3 at) {
        const std::int64_t across = lens.half_height * (2 * at.y + 1 - camera.width) / camera.height;
        const std::int64_t above = lens.half_height * (camera.height - 2 * (2 * at.x + at.z) - 1) / camera.height;
        const auto part = [&](std::int32_t Int3::*axis) {
            return lens.forward.*axis + multiply_shift(across, lens.right.*axis, direction_bits) +
                   multiply_shift(above, lens.up.*axis, direction_bits);
        };
        rays.push_back({.origin = shader::raw(camera.eye),
                        .direction = unit_direction(part(&Int3::x), part(&Int3::y), part(&Int3::z))});
    });
    return rays;
}

}  // namespace retick::render
