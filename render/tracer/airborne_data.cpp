#include "render/tracer/airborne_data.hpp"

#include <algorithm>

#include "render/lens.hpp"

namespace retick::render {
namespace {

constexpr Fixed most_density = Fixed::whole(8);
/// A larger mist is drawn with coarser cells.
constexpr std::int64_t most_cells = 1 << 20;

Rgb as_rgb(Int3 raw) {
    return {{raw.x}, {raw.y}, {raw.z}};
}

Vec3 as_vector(Int3 raw) {
    return {{raw.x}, {raw.y}, {raw.z}};
}

/// A mist's puffs, summed into cells, within a margin of empty ones.
class DenseMist {
public:
    struct Cell {
        Rgb scattering;  ///< Colour times density.
        Fixed density;
    };

    explicit DenseMist(const Mist& mist) {
        Box puffs;
        for (const Mist::Puff& puff : mist.puffs) puffs = puffs.joined({puff.cell, puff.cell});
        int halvings = 0;
        const auto coarse = [&](Int3 cell) { return Int3{cell.x >> halvings, cell.y >> halvings, cell.z >> halvings}; };
        while (Box{coarse(puffs.low), coarse(puffs.high)}.volume() > most_cells) ++halvings;
        bounds_ = Box{coarse(puffs.low), coarse(puffs.high)}.grown(2);
        cell_size_ = mist.cell_size << halvings;
        cells_.resize(bounds_.volume());
        for (const Mist::Puff& puff : mist.puffs) {
            Cell& cell = cells_[index_of(coarse(puff.cell))];
            const Fixed density = std::clamp(puff.density / (1 << 2 * halvings), Fixed{}, most_density - cell.density);
            cell = {cell.scattering + puff.colour * density, cell.density + density};
        }
    }

    const Box& bounds() const { return bounds_; }
    int cell_size() const { return cell_size_; }
    const Cell& at(Int3 cell) const { return cells_[index_of(cell)]; }

    /// The share of light that reaches a cell from a direction. Light that is scattered many times gets through too.
    Fixed clarity_towards(Int3 cell, Vec3 direction) const {
        constexpr int steps = 6;
        Fixed depth = at(cell).density / 2;
        Vec3 place = Vec3::centre_of(cell);
        for (int stride = 1; stride <= steps; ++stride) {
            place += direction * stride;
            if (bounds_.contains(place.cell())) depth += at(place.cell()).density * stride;
        }
        return Fixed::whole(1) / (Fixed::whole(1) + depth * Fixed::ratio(3, 4));
    }

private:
    std::size_t index_of(Int3 cell) const {
        const Int3 within = cell - bounds_.low;
        return (static_cast<std::size_t>(within.x) * bounds_.size().y + within.y) * bounds_.size().z + within.z;
    }

    Box bounds_;
    int cell_size_ = 1;
    std::vector<Cell> cells_;
};

Rgb light_in(const DenseMist& mist, Int3 cell, const shader::FrameData& frame, std::span<const shader::LampRow> lamps) {
    const Vec3 to_sun = as_vector(frame.to_sun) / (1 << (direction_bits - Fixed::fraction_bits));
    const Fixed from_above = mist.clarity_towards(cell, {.z = Fixed::whole(1)});
    Rgb light = as_rgb(frame.skylight) * (Fixed::ratio(2, 5) + from_above * Fixed::ratio(3, 5));
    if (to_sun.z.raw > 0)
        light = light + as_rgb(frame.sunlight) * (mist.clarity_towards(cell, to_sun) * Fixed::ratio(3, 4));
    const Vec3 centre = Vec3::centre_of(cell) * mist.cell_size();
    for (const shader::LampRow& lamp : lamps) {
        const Vec3 way = as_vector(lamp.position) - centre;
        const std::int64_t radius_squared = std::int64_t{lamp.radius} * lamp.radius;
        light = light + as_rgb(lamp.light) * Fixed::ratio(radius_squared / 9, radius_squared + wide_dot(way, way));
    }
    return light;
}

std::uint16_t as_short(Fixed value) {
    return static_cast<std::uint16_t>(
        std::clamp(value.raw >> (Fixed::fraction_bits - shader::mist_bits), 0, UINT16_MAX));
}

shader::Bunch bunch_of(const Spray& spray, int index, int count) {
    constexpr std::int64_t age_period = 1 << 30;
    return {.position = shader::raw(spray.position),
            .spread = spray.spread.raw,
            .velocity = shader::raw(spray.velocity),
            .scatter = spray.scatter.raw,
            .colour = shader::raw(spray.colour),
            .size = spray.size.raw,
            .gravity = spray.gravity.raw,
            .life = spray.life_ticks,
            .age = static_cast<int>(spray.age_ticks % age_period),
            .seed = static_cast<int>(spray.seed + static_cast<std::uint32_t>(index)),
            .count = count,
            .glows = spray.glows ? 1 : 0,
            .repeats = spray.repeats ? 1 : 0};
}

}  // namespace

LitMists lit_mists(std::span<const Mist> mists, const shader::FrameData& frame,
                   std::span<const shader::LampRow> lamps) {
    LitMists lit;
    for (const Mist& mist : mists) {
        if (mist.puffs.empty()) continue;
        const DenseMist dense(mist);
        const Box& bounds = dense.bounds();
        lit.passes.push_back(
            {{bounds.low, dense.cell_size(), bounds.size(), static_cast<int>(lit.cells.size())}, mist.billow.raw});
        lit.bounds =
            lit.bounds.joined({bounds.low * dense.cell_size(), (bounds.high + Int3{1, 1, 1}) * dense.cell_size()});
        bounds.for_each([&](Int3 at) {
            const DenseMist::Cell& cell = dense.at(at);
            const Rgb light = as_short(cell.density) == 0 ? Rgb{} : cell.scattering * light_in(dense, at, frame, lamps);
            const MistCell packed{as_short(light.red), as_short(light.green), as_short(light.blue),
                                  as_short(cell.density)};
            if (!lit.cells.empty()) lit.cells.back()[1] = packed;
            lit.cells.push_back({packed});
        });
    }
    return lit;
}

std::vector<shader::Bunch> bunches_of(std::span<const Spray> sprays) {
    std::int64_t wanted = 0;
    for (const Spray& spray : sprays) wanted += divide_up(std::max(spray.count, 0), shader::bunch_size);
    std::vector<shader::Bunch> bunches;
    std::int64_t seen = 0;
    for (const Spray& spray : sprays) {
        for (int first = 0; first < spray.count; first += shader::bunch_size) {
            if (std::ssize(bunches) * wanted < ++seen * shader::most_bunches &&
                std::ssize(bunches) < shader::most_bunches)
                bunches.push_back(bunch_of(spray, first, spray.count - first));
        }
    }
    return bunches;
}

}  // namespace retick::render
