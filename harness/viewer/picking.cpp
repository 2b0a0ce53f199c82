#include "harness/viewer/picking.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "harness/run/inspection.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick::viewer {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr std::array point_axes{&Point::x, &Point::y, &Point::z};
constexpr std::array voxel_axes{&Int3::x, &Int3::y, &Int3::z};

/// Asks by name, so that it needs no system of bodies.
class BodyFinder {
public:
    explicit BodyFinder(const Simulation& simulation) : view_(simulation.view()) {
        for (const SystemEntry& entry : simulation.systems()) {
            const auto found = std::ranges::find(entry.readings, "body", &Reading::name);
            if (found != entry.readings.end()) reading_ = &*found;
        }
    }

    std::int64_t at(Int3 voxel) const {
        if (reading_ == nullptr) return 0;
        const Value body = reading_->read(view_, voxel);
        return body.has("id") ? body["id"].integer() : 0;
    }

private:
    View view_;
    const Reading* reading_ = nullptr;
};

/// The first voxel of the world along a ray, whatever it holds.
std::optional<Hit> entry_of(const Ray& ray, const World& world) {
    double enters = 0;
    double leaves = never;
    Int3 normal{0, 0, 1};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double from = ray.origin.*point_axes[axis];
        const double speed = ray.direction.*point_axes[axis];
        const double size = world.size.*voxel_axes[axis];
        if (speed == 0) {
            if (from < 0 || from >= size) return std::nullopt;
            continue;
        }
        const double near = ((speed > 0 ? 0 : size) - from) / speed;
        leaves = std::min(leaves, ((speed > 0 ? size : 0) - from) / speed);
        if (near <= enters) continue;
        enters = near;
        normal = {};
        normal.*voxel_axes[axis] = speed > 0 ? -1 : 1;
    }
    if (enters >= leaves) return std::nullopt;
    return Hit{(ray.origin + ray.direction * enters).voxel_in(world.bounds()), normal};
}

/// The step from a voxel to the next one along a ray.
Int3 step_from(Int3 voxel, const Ray& ray) {
    Int3 step;
    double soonest = never;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double speed = ray.direction.*point_axes[axis];
        if (speed == 0) continue;
        const double leaves = (voxel.*voxel_axes[axis] + (speed > 0 ? 1 : 0) - ray.origin.*point_axes[axis]) / speed;
        if (leaves >= soonest) continue;
        soonest = leaves;
        step = {};
        step.*voxel_axes[axis] = speed > 0 ? 1 : -1;
    }
    return step;
}

}  // namespace

std::optional<Hit> pick(const Simulation& simulation, const Ray& ray) {
    const View view = simulation.view();
    const auto materials = view.read(terrain::material);
    const BodyFinder bodies(simulation);
    std::optional<Hit> hit = entry_of(ray, view.world());
    while (hit && view.world().bounds().contains(hit->voxel)) {
        hit->body = bodies.at(hit->voxel);
        if (hit->body != 0 || materials.at(hit->voxel) != air) return hit;
        const Int3 step = step_from(hit->voxel, ray);
        if (hit->voxel.z + step.z < 0) return Hit{hit->voxel};
        hit = Hit{hit->voxel + step, step * -1};
    }
    return std::nullopt;
}

std::optional<Int3> find_body(const Simulation& simulation, std::int64_t id) {
    const Field* table = simulation.state().find("bodies.body");
    const std::vector<Record> rows = table != nullptr ? rows_of(*table, id) : std::vector<Record>();
    if (rows.empty()) return std::nullopt;
    const Value row = rows.front().to_value();
    const auto corner = [&](const std::string& name) {
        return Int3{row[name + ".x"].int32(), row[name + ".y"].int32(), row[name + ".z"].int32()};
    };
    const Box bounds{corner("bounds.low"), corner("bounds.high")};
    const Box world = simulation.view().world().bounds();
    const BodyFinder bodies(simulation);
    const Int3 middle = Point::centre_of(bounds).voxel_in(world);

    // The middle of a hollow body is not part of it, so a coarse lattice is tried too.
    constexpr int lattice_side = 5;
    std::vector<Int3> tries{middle};
    Box::of_size({lattice_side, lattice_side, lattice_side}).for_each([&](Int3 at) {
        const Int3 span = bounds.size();
        const Point offset{span.x * (at.x + 0.5), span.y * (at.y + 0.5), span.z * (at.z + 0.5)};
        tries.push_back((Point::corner_of(bounds.low) + offset * (1.0 / lattice_side)).voxel_in(world));
    });
    const auto found = std::ranges::find_if(tries, [&](Int3 voxel) { return bodies.at(voxel) == id; });
    return found != tries.end() ? *found : middle;
}

std::vector<Fact> facts_at(const Simulation& simulation, Int3 voxel) {
    std::vector<Fact> facts;
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Reading& reading : entry.readings) {
            const Value value = reading.read(simulation.view(), voxel);
            if (value.is_none()) continue;
            facts.push_back({reading.name, value.type() == Value::Type::text ? value.text() : value.to_string()});
        }
    }
    for (const Record& record : records_at(simulation.state(), voxel)) {
        if (!record.is_default()) facts.push_back({record.field->name, record.to_value().to_string()});
    }
    return facts;
}

}  // namespace retick::viewer
