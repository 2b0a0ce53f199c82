#include "sim/systems/animals/flock.hpp"

#include <algorithm>

#include "sim/systems/animals/geometry.hpp"

namespace retick::animals {
namespace {

/// A scattered flock gets wider cells, so that the grid's size follows the flock's and not the world's.
constexpr std::int64_t cells_per_mate_max = 8;

}  // namespace

void Company::Sum::add(Vec3 term) {
    x += term.x.raw;
    y += term.y.raw;
    z += term.z.raw;
}

Vec3 Company::Sum::over(std::int64_t count) const {
    const auto mean = [&](std::int64_t sum) { return Fixed::from_raw(divide_rounded(sum, count)); };
    return {mean(x), mean(y), mean(z)};
}

void Company::add(const Mate& other) {
    const Vec3 offset = other.position - self_.position;
    if (other.id == self_.id || !is_within(offset, species_->sight)) return;
    ++count_;
    velocities_.add(other.velocity);
    offsets_.add(offset);
    if (!is_within(offset, species_->spacing)) return;
    // Two in one place have no direction between them, so the older goes west and the younger east.
    const Vec3 towards = offset == Vec3{} ? Vec3{other.id > self_.id ? one : -one, {}, {}} : offset;
    push_ -= with_length(towards, one - share_of(length(offset), species_->spacing));
}

Vec3 Company::pull() const {
    if (count_ == 0) return {};
    const Vec3 mismatch = at_most(velocities_.over(count_) - self_.velocity, species_->speed) / species_->speed;
    return at_most(push_, one) * species_->separation + mismatch * species_->alignment +
           offsets_.over(count_) / species_->sight * species_->cohesion;
}

Flock::Flock(const Species& species, std::span<const Mate> mates)
    : species_(&species), mates_(mates.begin(), mates.end()) {
    Box bounds;
    for (const Mate& mate : mates) bounds = bounds.joined({mate.position.cell(), mate.position.cell()});
    corner_ = bounds.low;
    for (side_ = species.sight.floor() + 1; !mates.empty(); side_ *= 2) {
        cells_ = {divide_up(bounds.size().x, side_), divide_up(bounds.size().y, side_), 1};
        if (std::int64_t{cells_.x} * cells_.y <= cells_per_mate_max * std::ssize(mates)) break;
    }
    lists_.sort(cells_.x * cells_.y, mates.size(), [&](std::size_t mate) {
        const Int3 cell = cell_of(mates[mate].position);
        return cell.y * cells_.x + cell.x;
    });
}

Int3 Flock::cell_of(Vec3 place) const {
    const Int3 offset = place.cell() - corner_;
    return {offset.x / side_, offset.y / side_, 0};
}

Vec3 Flock::pull_on(const Mate& self, std::int64_t& looks) const {
    Company company(*species_, self);
    const Int3 own = cell_of(self.position);
    Box{own, own}.grown(1).clipped(Box::of_size(cells_)).for_each([&](Int3 cell) {
        const std::span<const std::uint32_t> list = lists_[cell.y * cells_.x + cell.x];
        const auto count = static_cast<std::uint32_t>(list.size());
        const std::uint32_t seen = std::min(count, crowd_max);
        // In a crowd each animal looks at another part of it.
        const std::uint32_t first = count > seen ? self.id % (count - seen + 1) : 0;
        for (const std::uint32_t other : list.subspan(first, seen)) company.add(mates_[other]);
        looks += seen;
    });
    return company.pull();
}

}  // namespace retick::animals
