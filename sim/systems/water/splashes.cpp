#include "sim/systems/water/splashes.hpp"

#include <algorithm>

#include "sim/space/ground.hpp"
#include "sim/space/requests.hpp"
#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {
namespace {

/// In m/s: a thing that is slower only makes a wave.
constexpr int splash_speed_least = 1;
/// In m/s. No blast throws water faster, as it would turn to mist.
constexpr int blast_speed_max = 8;
/// In m/s. At this speed a quarter of the water that a blast reaches flies, and at far more a half.
constexpr int tearing_speed = 3;
/// Less than this is not worth a drop.
constexpr std::int32_t splash_amount_least = voxel_units / 256;
constexpr int blast_heights_max = 8;

/// Takes each drop from the pool of the span that holds it, as far as there is water, and starts it on the surface.
void take_from_pools(Tick& tick, std::span<const Drop> wanted) {
    const Reservoirs reservoirs(tick);
    const auto volumes = tick.write(volume);
    std::vector<Drop> thrown;
    for (Drop drop : wanted) {
        const Int3 place = reservoirs.place_of(drop.column() + Int3{0, 0, drop.position.z.floor()});
        const Reservoir source = reservoirs.at(place);
        drop.amount = std::min(drop.amount, source.held / 2);
        if (drop.amount < splash_amount_least || source.pool().surface >= source.span.top()) continue;
        volumes.set(place.x, place.y, source.held - drop.amount, place.z);
        drop.position.z = {source.pool().surface - drop.amount};
        thrown.push_back(drop);
    }
    launch(tick, thrown);
}

/// What a blast does to the water.
class Burst {
public:
    Burst(Tick& tick, const space::Blast& blast)
        : tick_(&tick),
          blast_(&blast),
          reservoirs_(tick),
          ground_(tick),
          random_(tick.random("water.blast")),
          fastest_(std::min(tick.world().voxels_per_tick(blast_speed_max), Fixed::whole(speed_max))),
          tearing_(tick.world().voxels_per_tick(tearing_speed)) {
        // An impulse on a voxel of water, which has 1,000 kg to the cubic metre, as voxels a tick.
        const Int128 side = tick.world().voxel.scaled(1'000'000);
        const Int128 cubic_metre = Int128{1'000'000'000} * 1'000'000'000;
        const Int128 speed = Int128{blast.power.billionths()} * cubic_metre / (side * side * side) * Fixed::unit /
                             (side * ticks_per_second * 1'000'000);
        unit_speed_ = static_cast<std::int64_t>(std::clamp<Int128>(speed, 0, Int128{1} << 46));
    }

    void strike() {
        const Box reach = space::Aabb{blast_->at, blast_->at}.grown(blast_->radius + Fixed{1}).cells();
        reservoirs_.for_each(reach, [&](Int3 place, const Reservoir& reservoir) {
            if (reservoir.held > 0) strike_pool(place, reservoir);
        });
        const std::array velocities{tick_->write(velocity_x), tick_->write(velocity_y)};
        for (const auto& [face, axis, gain] : kicks_) {
            constexpr std::int64_t limit = speed_max << velocity_bits;
            const std::int64_t sum = std::int64_t{velocities[axis].at(face.x, face.y, face.z)} + gain;
            velocities[axis].set(face.x, face.y, static_cast<std::int32_t>(std::clamp(sum, -limit, limit)), face.z);
        }
        take_from_pools(*tick_, thrown_);
    }

private:
    struct Kick {
        /// Its column and layer.
        Int3 face;
        int axis = 0;
        std::int32_t gain = 0;
    };

    /// In voxels a tick; 0 beyond the radius.
    Fixed speed_at(Vec3 point) const {
        const std::int64_t square = wide_dot(point - blast_->at, point - blast_->at) >> voxel_bits;
        if (square > std::int64_t{blast_->radius.raw} * blast_->radius.raw >> voxel_bits) return {};
        const std::int64_t speed = unit_speed_ * Fixed::unit / std::max<std::int64_t>(square, Fixed::unit);
        return Fixed::from_raw(std::min<std::int64_t>(speed, fastest_.raw));
    }

    /// A charge that lies in the ground is not shielded by that.
    bool is_shielded(Vec3 point) const {
        const std::optional<space::GroundHit> hit = ground_.raycast({point, blast_->at});
        return hit && hit->normal != Vec3{} && length(hit->point - blast_->at) > Fixed::whole(2);
    }

    void strike_pool(Int3 place, const Reservoir& reservoir) {
        const Pool pool = reservoir.pool();
        const std::int32_t low = std::max(pool.bottom, (blast_->at.z - blast_->radius).raw);
        const std::int32_t high = std::min(pool.surface, (blast_->at.z + blast_->radius).raw);
        if (low >= high) return;
        Vec3 point = Vec3::centre_of(place);
        const int heights = std::min(divide_up(high - low, voxel_units), blast_heights_max);
        Fixed speed;
        for (int index = 0; index < heights; ++index) {
            point.z = Fixed::from_raw(low + std::int64_t{high - low} * (2 * index + 1) / (2 * heights));
            speed += speed_at(point) / heights;
        }
        point.z = {std::clamp(blast_->at.z.raw, low + (high - low) / 2, high - 1)};
        if (speed == Fixed{} || is_shielded(point)) return;

        // Water cannot give way downwards, so all of the push goes outwards.
        const Vec3 away = normalised({point.x - blast_->at.x, point.y - blast_->at.y, {}});
        const Fixed reached = Fixed::ratio(high - low, pool.depth());
        kick_faces(place, reservoir, away * (speed * reached));
        // Only water that the blast reaches at the surface can fly.
        if (high < pool.surface) return;
        const Fixed flying = speed / (speed + tearing_ + Fixed{1});
        const Fixed rise = random_.at(place).between(Fixed::ratio(1, 3), Fixed::ratio(3, 4));
        thrown_.push_back({point, away * (speed / 3) + Vec3{.z = speed * rise}, (Fixed{high - low} * flying / 2).raw});
    }

    /// Each face gets half from either side.
    void kick_faces(Int3 place, const Reservoir& own, Vec3 velocity) {
        for (const int axis : {0, 1}) {
            for (const int side : {-1, 1}) {
                const Int3 column = place + Int3{1 - axis, axis, 0} * side;
                reservoirs_.for_each({column, column}, [&](Int3 next, const Reservoir& other) {
                    if (own.pool().between(other.span.bottom(), other.span.top()) == 0) return;
                    kicks_.push_back({{std::min(place.x, next.x), std::min(place.y, next.y), place.z + next.z},
                                      axis,
                                      velocity[axis].raw * (1 << (velocity_bits - voxel_bits - 1))});
                });
            }
        }
    }

    Tick* tick_;
    const space::Blast* blast_;
    Reservoirs reservoirs_;
    space::Ground ground_;
    Random random_;
    /// In voxels a tick.
    Fixed fastest_;
    Fixed tearing_;
    /// At a distance of one voxel, in 1/65536 voxel a tick.
    std::int64_t unit_speed_ = 0;
    std::vector<Kick> kicks_;
    std::vector<Drop> thrown_;
};

}  // namespace

void Splashes::add(const space::Occupant& thing, std::int32_t level, std::int64_t gain) {
    const Fixed speed = std::min(-thing.velocity.z, Fixed::whole(speed_max));
    if (gain <= 0 || speed < tick_->world().voxels_per_tick(splash_speed_least)) return;
    const Box rim = thing.bounds.cells().grown(1);
    const Int3 size = rim.size();
    // A quarter of the water that gives way flies, from the columns around the thing.
    const auto amount =
        static_cast<std::int32_t>(std::min<std::int64_t>(gain / (8 * (size.x + size.y - 2)), voxel_units));
    const Random random = tick_->random("water.splash");
    const auto throw_from = [&](int x, int y) {
        Vec3 start = Vec3::centre_of({x, y, 0});
        const Vec3 away = normalised({start.x - thing.bounds.middle().x, start.y - thing.bounds.middle().y, {}});
        start.z = {level - 1};
        const Fixed rise = random.at(x, y).between(Fixed::ratio(2, 5), Fixed::ratio(4, 5));
        wanted_.push_back({start, away * (speed / 4) + Vec3{.z = speed * rise}, amount});
    };
    for (int y = rim.low.y; y <= rim.high.y; ++y) {
        const bool is_side = y != rim.low.y && y != rim.high.y;
        for (int x = rim.low.x; x <= rim.high.x; x += is_side ? size.x - 1 : 1) throw_from(x, y);
    }
}

void Splashes::throw_up() {
    take_from_pools(*tick_, wanted_);
    wanted_.clear();
}

void hear_blasts(Setup& setup, const Survey& survey) {
    setup.on<space::Blast>([survey](Tick& tick, const space::Blast& blast) {
        const Box reach = space::Aabb{blast.at, blast.at}.grown(blast.radius + Fixed{1}).cells();
        if (!WetTiles(tick).meet(reach)) return;
        survey.update(tick);
        Burst(tick, blast).strike();
    });
}

}  // namespace retick::water
