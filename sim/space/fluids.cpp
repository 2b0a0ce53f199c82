#include "sim/space/fluids.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "sim/engine/state/state.hpp"
#include "sim/space/waterline.hpp"

namespace retick::space {
namespace {

using precise::Real;
using precise::Vector;

/// Beside that of water.
constexpr Real air_density = Real::ratio(12, 10'000);
/// Lighter things count as this, and heavier ones as its inverse, so that no product overflows.
constexpr Real density_least = Real::ratio(1, 1024);
/// The share of critical damping with which a thing bobs.
constexpr Real bobbing_damping = Real::ratio(2, 5);
/// The least share of its speed that a floating thing loses in a tick. By ρAv²/2 alone it would never come to rest.
constexpr Real drag_least = Real::ratio(1, 2 * ticks_per_second);
/// Wind that gives less than this share of a thing's weight is not felt, so that a breeze keeps nothing awake.
constexpr Real wind_least = Real::ratio(1, 50);
/// Buoyancy lessens the weight that counts for that, down to this share, as no friction holds what floats.
constexpr Real grounding_least = Real::ratio(1, 10);
/// In voxels: how far away the water can be on which a force depends. It is sounded just beside a thing, but that may
/// be within a neighbour, where the level is that of the water up to 64 columns further on.
constexpr int water_reach = 68;

bool has_same_lee(const Occupant& a, const Occupant& b) {
    return a.id == b.id && a.bounds == b.bounds && a.shape == b.shape && a.pose.origin == b.pose.origin &&
           a.pose.x == b.pose.x && a.pose.y == b.pose.y && a.pose.z == b.pose.z;
}

/// The sums over the blocks of a hull, as shares of its volume.
struct Displacement {
    Real share;
    /// Times the way from the centre of mass.
    Vector moment;
    /// What the share gains for each voxel that the thing sinks.
    Real waterplane;
};

/// Finds how much of a thing lies under a plane.
class Dipper {
public:
    /// A thing so light and thin that it would bob faster than ticks can follow counts as taller by `stretch`.
    Dipper(const Immersed& thing, const Waterline& line, Real stretch)
        : thing_(thing), line_(line), keel_(Real::of(thing.bounds.low.z)), shrink_(precise::one / stretch) {}

    Vector arm_of(const Vector& local) const { return thing_.axes * (local + thing_.to_hull); }
    Real depth_at(const Vector& arm) const {
        const Vector point = thing_.centre + arm;
        const Real height = point.z - keel_;
        return (line_.depth_of(point) + height) * shrink_ - height;
    }

    void add(std::span<const Hull::Block> blocks, Displacement& sum) const {
        const Vector& up = thing_.axes[2];
        for (const Hull::Block& block : blocks) {
            Vector arm = arm_of(block.centre);
            const Real depth = depth_at(arm);
            const Vector rises{up.x * block.size.x, up.y * block.size.y, up.z * block.size.z};
            Real share = depth > precise::zero ? block.share : precise::zero;
            if (abs(depth) * 2 < rough_length(rises)) {
                // An upright block of this height has the same spread of heights as the tilted one.
                const Real height = length(rises);
                const Real under = std::clamp(depth / height + precise::one / 2, precise::zero, precise::one);
                share = block.share * under;
                arm.z -= height * (precise::one - under) / 2;
                if (under > precise::zero && depth * 2 <= height) sum.waterplane += block.share / height * shrink_;
            }
            sum.share += share;
            sum.moment += arm * share;
        }
    }

private:
    const Immersed& thing_;
    const Waterline& line_;
    Real keel_;
    Real shrink_;
};

/// Av/2V, for a thing that moves through a fluid: times the ratio of their densities, it is the share of that velocity
/// which drag takes in a tick. The coefficient of drag is 1, which is about a cube's.
Real drag_rate(const Hull& hull, const Immersed& thing, const Vector& velocity) {
    return dot(hull.exposure, abs(transposed(thing.axes) * velocity)) / 2;
}

/// A wind in whole halves of a metre a second.
Vec3 steps_of(Vec3 wind) {
    return {Fixed::whole((wind.x * 2).round()), Fixed::whole((wind.y * 2).round()), {}};
}

}  // namespace

Fluids::Fluids(const View& view)
    : ground_(view),
      media_(view),
      has_water_(view.find_shared<MediumProvider<WaterMedium>>() != nullptr),
      gravity_(Real::of(view.world().gravity / view.world().voxel) / (ticks_per_second * ticks_per_second)),
      voxel_(Real::of(view.world().voxel)),
      wind_(Vector::of(steps_of(media_.air().wind())) / voxel_ / (2 * ticks_per_second)),
      lee_(view, steps_of(media_.air().wind())) {}

Real Fluids::mass_of(std::int64_t grams) const {
    constexpr std::int64_t grams_per_cubic_metre = 1'000'000;
    // In litres and decimetres, which keep the most bits at the usual sizes.
    const Real side = voxel_ * 10;
    return Real::ratio(std::min(grams, grams_per_cubic_metre * 100'000), 1000) / side / side / side;
}

void Fluids::weigh(Immersed& thing, const Hull& hull, std::int64_t mass_g, Fixed density) const {
    thing.density = mass_of(mass_g) / hull.volume;
    if (density.raw > 0) thing.fullness = smaller(thing.density / Real::of(density), precise::one);
}

bool Fluids::may_act_on(const Aabb& bounds, Real mass) const {
    if (has_water_ && media_.water().may_reach(bounds.cells().grown(1))) return true;
    if (wind_ == Vector{}) return false;
    const Vector size = Vector::of(bounds.size());
    const Real area = capped_product(size.x + size.y, size.z);
    // Twice the outline of the bounds, as a thing that is full of holes may show more than that when it is turned.
    return capped_product(area, dot(wind_, wind_) * air_density) >= capped_product(mass, gravity_ * wind_least);
}

FluidForces Fluids::on(const Hull& hull, const Immersed& thing) const {
    Immersed bounded = thing;
    bounded.density = std::clamp(thing.density, density_least, precise::one / density_least);
    FluidForces forces;
    if (has_water_ && media_.water().may_reach(thing.bounds.cells().grown(1))) add_water(hull, bounded, forces);
    if (wind_ != Vector{} && forces.immersion < precise::one) add_wind(hull, bounded, forces);
    return forces;
}

FluidForces Fluids::on(const Aabb& bounds, Vec3 velocity, std::int64_t mass_g, Fixed density) const {
    if (is_calm() || mass_g <= 0 || !may_act_on(bounds, mass_of(mass_g))) return {};
    const Hull hull = Hull::of_box(Vector::of(bounds.size()));
    Immersed thing{.bounds = bounds, .centre = Vector::of(bounds.middle()), .velocity = Vector::of(velocity)};
    weigh(thing, hull, mass_g, density);
    return on(hull, thing);
}

Vector Fluids::wind_at(Vec3 point) const {
    return lee_.contains(point) ? Vector{} : wind_;
}

void Fluids::add_water(const Hull& hull, const Immersed& thing, FluidForces& forces) const {
    const std::optional<Waterline> line = Waterline::around(media_.water(), ground_.bounds(), thing.bounds);
    if (!line) return;
    const Real lightness = thing.fullness / thing.density;
    const Real stretch = gravity_ * lightness * 2 / Real::of(thing.bounds.size().z);
    const Dipper dipper(thing, *line, larger(stretch, precise::one));
    Displacement displaced;
    dipper.add(hull.blocks, displaced);
    if (displaced.share == precise::zero) return;
    forces.immersion = smaller(displaced.share, precise::one);
    const auto is_awash = [&](const Vector& corner) { return dipper.depth_at(dipper.arm_of(corner)) > precise::zero; };
    if (std::ranges::none_of(hull.rim, is_awash)) dipper.add(hull.hollows, displaced);

    forces.lift = displaced.share * lightness;
    forces.arm = displaced.moment / displaced.share;
    forces.current = line->current;
    // The pressure's gradient, which is at right angles to the surface.
    forces.acceleration = (Vector::along(2) - line->slope) * (forces.lift * gravity_);
    forces.torque = cross(forces.arm, forces.acceleration);

    // No rate is above 1, at which the thing takes the water's velocity within the tick.
    const Real wetness = forces.immersion / thing.density * sqrt(thing.fullness);
    const auto rate_for = [&](Real rate) {
        return larger(capped_product(rate, wetness), drag_least * smaller(forces.lift, precise::one));
    };
    const Real stiffness = capped_product(displaced.waterplane, lightness * gravity_);
    // A force that holds for a whole tick lags by half of one, and the last term makes up for that.
    const Real bobbing = sqrt(stiffness) * bobbing_damping * 2 + stiffness / 2;
    const Vector slip = thing.velocity - line->current;
    const Real drag = smaller(rate_for(drag_rate(hull, thing, slip)), precise::one);
    forces.acceleration -= Vector{slip.x * drag, slip.y * drag, slip.z * smaller(drag + bobbing, precise::one)};
    const Vector rim_velocity = thing.spin * (length(Vector::of(thing.bounds.size())) / 8);
    forces.spin_loss = smaller(rate_for(drag_rate(hull, thing, rim_velocity)) + bobbing, precise::one);
}

void Fluids::add_wind(const Hull& hull, const Immersed& thing, FluidForces& forces) const {
    const Real airiness = air_density / thing.density * sqrt(thing.fullness) * (precise::one - forces.immersion);
    const Real grounding = larger(precise::one - forces.lift, grounding_least);
    if (drag_rate(hull, thing, wind_) * airiness * length(wind_) < gravity_ * wind_least * grounding) return;
    const Vec3 middle = thing.bounds.middle();
    if (wind_at({middle.x, middle.y, (middle.z + thing.bounds.high.z) / 2}) == Vector{}) return;
    const Vector slip = wind_ - thing.velocity;
    forces.acceleration += slip * smaller(drag_rate(hull, thing, slip) * airiness, precise::one / 2);
}

void FluidWatch::update(const View& view, const Fluids& fluids) {
    is_everywhere_ = wind_ != fluids.wind();
    wind_ = fluids.wind();
    tiles_.clear();
    if (const auto* water = view.find_shared<MediumProvider<WaterMedium>>()) {
        for (const FieldName& name : water->fields) note(view, name, 0);
    }
    note_windbreaks(fluids.windbreaks(), Lee::reach(view.world()));
    if (fluids.wind() == Vector{}) return;
    note(view, terrain::material, Lee::reach(view.world()));
    note(view, terrain::ramp, Lee::reach(view.world()));
}

void FluidWatch::note(const View& view, const FieldName& name, int reach) {
    const Field* field = view.state().find(name);
    // Blobs hold water in flight, which bears nothing.
    if (field == nullptr || field->layout().kind() == FieldKind::blob) return;
    const Layout& layout = field->layout();
    for (const ChunkId chunk : field->changed_since(cursors_[name.name])) {
        is_everywhere_ = is_everywhere_ || !layout.is_grid();
        if (is_everywhere_) return;
        const Box cells = layout.cells(chunk);
        const Int3 last = (cells.high + Int3{1, 1, 1}) * layout.cell_size() - Int3{1, 1, 1};
        note(Box{cells.low * layout.cell_size(), last}.grown(reach));
    }
}

void FluidWatch::note(const Box& voxels) {
    for (int x = std::max(voxels.low.x, 0) / tile_side; x <= voxels.high.x / tile_side; ++x) {
        for (int y = std::max(voxels.low.y, 0) / tile_side; y <= voxels.high.y / tile_side; ++y) tiles_.emplace(x, y);
    }
}

void FluidWatch::note_windbreaks(std::vector<Occupant> now, int reach) {
    const auto note_lacking = [&](const std::vector<Occupant>& some, const std::vector<Occupant>& others) {
        for (const Occupant& thing : some) {
            const auto other = std::ranges::lower_bound(others, thing.id, {}, &Occupant::id);
            if (other == others.end() || !has_same_lee(thing, *other)) note(thing.bounds.cells().grown(reach));
        }
    };
    note_lacking(now, windbreaks_);
    note_lacking(windbreaks_, now);
    windbreaks_ = std::move(now);
}

bool FluidWatch::touches(const Box& voxels) const {
    if (is_everywhere_) return true;
    const Box near = voxels.grown(water_reach);
    for (int x = std::max(near.low.x, 0) / tile_side; x <= near.high.x / tile_side; ++x) {
        const auto next = tiles_.lower_bound({x, std::max(near.low.y, 0) / tile_side});
        if (next != tiles_.end() && next->first == x && next->second <= near.high.y / tile_side) return true;
    }
    return false;
}

}  // namespace retick::space
