#include "sim/systems/terrain/crag.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "sim/engine/math/noise.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/space/flood_fill.hpp"

namespace retick::terrain {
namespace {

constexpr Fixed percent(int count) {
    return Fixed::ratio(count, 100);
}

// Levels, as shares of the crag's height.
constexpr Fixed scree_level = percent(16);
constexpr Fixed bench_level = percent(40);
constexpr Fixed cap_level = percent(80);
/// Each bed juts or recedes by itself, which makes the ledges. The bench and the cap rock begin on a bed.
constexpr int bed_count = 15;

// Distances inward from the outline, as shares of the crag's radius.
constexpr Fixed foot_setback = percent(16);
constexpr Fixed bench_width = percent(20);
constexpr Fixed ledge_width = percent(3);
/// What the flanks and the back lose over the whole height, where the face stays upright.
constexpr Fixed flank_lean = percent(42);
constexpr Fixed block_width = percent(20);

constexpr int displacement_max = 256;
constexpr int ledge_reach = 2;
/// The 3D noise is worked out at every so many voxels of height, and is linear between.
constexpr int noise_stride = 8;

struct Facing {
    const char* name;
    int x;
    int y;
};
constexpr std::array facings{Facing{"south", 0, -1}, Facing{"north", 0, 1}, Facing{"east", 1, 0},
                             Facing{"west", -1, 0}};

/// The same for all the columns of one block: the cell of the nearest of some scattered points.
Random block_at(Random random, Fixed x, Fixed y) {
    Random nearest = random;
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    const Int3 home{x.floor(), y.floor(), 0};
    Box{home - Int3{1, 1, 0}, home + Int3{1, 1, 0}}.for_each([&](Int3 cell) {
        const Random block = random.at(cell);
        const Vec3 offset = Vec3::corner_of(cell) + Vec3{block.with(0).share() - x, block.with(1).share() - y, {}};
        if (wide_dot(offset, offset) >= least) return;
        least = wide_dot(offset, offset);
        nearest = block;
    });
    return nearest;
}

/// The crag's density is how far a voxel lies inside an outline, less a setback that depends on its height, plus noise.
class Density {
public:
    Density(const Value& arguments, const Plan& plan) : plan_(&plan), box_(arguments["crag"].box()), outline_(box_) {
        // A crag at the edge of the land is the part of a larger one that reaches in.
        for (const auto axis : {&Int3::x, &Int3::y}) {
            const int more = box_.size().*axis / 2;
            if (box_.low.*axis <= plan.box.low.*axis) outline_.low.*axis -= more;
            if (box_.high.*axis >= plan.box.high.*axis) outline_.high.*axis += more;
        }
        radius_ = std::max(Fixed::ratio(std::min(outline_.size().x, outline_.size().y), 2), Fixed::whole(4));
        undercut_ = arguments.has("undercut") ? arguments["undercut"].fixed() : radius_ * percent(42);
        roughness_ = arguments.has("roughness") ? arguments["roughness"].fixed() : radius_ * percent(9);
        for (const Facing& facing : facings) {
            if (arguments["facing"] == Value(facing.name)) facing_ = facing;
        }
        for (int z = 0; z <= box_.high.z; ++z) height_shares_.push_back(Fixed::ratio(z - box_.low.z, box_.size().z));
        for (int bed = 0; bed < bed_count; ++bed) {
            bed_juts_[bed] = plan.random.with(13).with(bed).between(-one, one);
            terraces_[bed] = Fixed::ratio(bed / 3 * 3, bed_count);
        }
    }

    std::vector<Crag::Span> spans(int x, int y, int bottom, int top) const {
        const Site site = site_at(x, y);
        std::vector<Crag::Span> found;
        // A setback only ever takes from the density.
        if (site.inside + std::ranges::max(site.juts) <= -roughness_) return found;
        int noise_z = -2 * noise_stride;
        std::array<Fixed, 2> noises;
        for (int z = bottom; z < top; ++z) {
            const Fixed height_share = height_shares_[z] - site.lift;
            if (height_share >= site.summit) break;
            Fixed density = profile(site, height_share);
            if (abs(density) < roughness_) {
                if (z >= noise_z + noise_stride) {
                    const bool is_next = z < noise_z + 2 * noise_stride;
                    noise_z = z - z % noise_stride;
                    noises = {is_next ? noises[1] : noise_at({x, y, noise_z}),
                              noise_at({x, y, noise_z + noise_stride})};
                }
                density += roughness_ * lerp(noises[0], noises[1], one / noise_stride * (z - noise_z));
            }
            if (density <= Fixed{}) continue;
            if (found.empty() || found.back().top != z) found.push_back({static_cast<std::int16_t>(z)});
            found.back().top = static_cast<std::int16_t>(z + 1);
        }
        return found;
    }

private:
    /// What does not change along a column.
    struct Site {
        /// In voxels from the outline.
        Fixed inside;
        /// 1 in the middle of the face, and 0 on the flanks and the back.
        Fixed frontness;
        Fixed lift;
        Fixed summit;
        /// Of each bed, in voxels.
        std::array<Fixed, bed_count> juts;
    };

    Site site_at(int x, int y) const {
        const Fixed east = Fixed::ratio(2 * x - outline_.low.x - outline_.high.x, outline_.size().x);
        const Fixed north = Fixed::ratio(2 * y - outline_.low.y - outline_.high.y, outline_.size().y);
        const auto noise_of = [&](int key, Fixed width) {
            return gradient_noise(plan_->random.with(key), Fixed::whole(x) / width, Fixed::whole(y) / width);
        };
        // Between an ellipse and the box, with buttresses and gullies.
        const Fixed radius =
            sqrt(length({east * east, north * north, {}})) + noise_of(10, radius_ * 2 / 3) * percent(16);
        const Fixed ahead = east * facing_.x + north * facing_.y;
        const Fixed aside = abs(east * facing_.y + north * facing_.x);
        Site site{.inside = (one - radius) * radius_,
                  .frontness = ease(ahead, -percent(20), percent(10)) * (one - ease(aside, percent(20), percent(75))),
                  .lift = bedding_lift(*plan_, x, y, box_.size().z),
                  .summit = percent(96) + noise_of(11, radius_ / 2) * percent(4)};
        const Fixed block_side = std::max(radius_ * block_width, Fixed::whole(2));
        const Random block =
            block_at(plan_->random.with(12), Fixed::whole(x) / block_side, Fixed::whole(y) / block_side);
        for (int bed = 0; bed < bed_count; ++bed) {
            const Fixed one_block = block.with((bed + block.below(3)) / 3).between(-one, one);
            site.juts[bed] = radius_ * ledge_width * (bed_juts_[bed] + one_block * 3 / 2);
        }
        return site;
    }

    /// The density before noise, at a share of the crag's height that is below the summit.
    Fixed profile(const Site& site, Fixed height_share) const {
        const Fixed level = std::max(height_share, Fixed{});
        const int bed = std::min((level * bed_count).floor(), bed_count - 1);
        Fixed setback = foot_setback * (level < scree_level ? sqrt(level / scree_level) : one) + level * percent(6) +
                        flank_lean * terraces_[bed] * (one - site.frontness);
        Fixed hollow;
        if (level >= bench_level) setback += bench_width * site.frontness;
        if (level >= cap_level) {
            setback += ease(level, site.summit - percent(8), site.summit + percent(4)) * percent(10) -
                       bench_width * site.frontness / 2;
        } else if (level >= bench_level && site.frontness != Fixed{}) {
            const Fixed share = (level - bench_level) / (cap_level - bench_level);
            // Deepest low down, and arching forward to the cap rock.
            hollow = undercut_ * site.frontness * ease(share, -one, percent(30)) *
                     (one - ease(share, percent(50), percent(140)));
        }
        return site.inside - radius_ * setback - hollow + site.juts[bed];
    }

    /// From -1 to 1, and drawn out upwards like weathered rock.
    Fixed noise_at(Int3 cell) const {
        const Vec3 place = Vec3::corner_of(cell) / std::max(radius_ * percent(30), one);
        return std::clamp(fractal_noise(plan_->random.with(14), {place.x, place.y, place.z / 2}, {3}) * 2, -one, one);
    }

    const Plan* plan_;
    Box box_;
    Box outline_;
    Facing facing_ = facings.front();
    /// In voxels.
    Fixed radius_;
    Fixed undercut_;
    Fixed roughness_;
    /// For each z, how far up the crag it is.
    std::vector<Fixed> height_shares_;
    /// For each bed, how far all of it juts, from -1 to 1, and the level at which its terrace begins.
    std::array<Fixed, bed_count> bed_juts_;
    std::array<Fixed, bed_count> terraces_;
};

}  // namespace

std::vector<Parameter> Crag::parameters() {
    std::vector<std::string> sides;
    for (const Facing& facing : facings) sides.emplace_back(facing.name);
    const auto voxels = [](std::string name, std::string about) {
        return Parameter::number(std::move(name), 0, displacement_max, "voxels", std::move(about))
            .usually(0, 6)
            .optional();
    };
    return {Parameter::box("crag", "raises a crag within this box, from its foot to its summit").optional(),
            Parameter::choice("facing", sides, "the side of the crag that overhangs; by default south").optional(),
            voxels("undercut", "the depth of the hollow under the cap rock; by default what suits the crag"),
            voxels("roughness", "the most that noise moves the crag's faces; by default what suits the crag")};
}

Crag::Crag(Tick& tick, const Value& arguments, const Plan& plan, const Ground& ground) {
    if (arguments.has("crag")) box_ = arguments["crag"].box().clipped(plan.box);
    if (box_.empty()) return;
    const Density density(arguments, plan);
    columns_.resize(box_.volume() / box_.size().z);
    tick.parallel_for(box_.size().y, [&](std::size_t row) {
        const int y = box_.low.y + static_cast<int>(row);
        for (int x = box_.low.x; x <= box_.high.x; ++x) {
            columns_[index_of(x, y)] = density.spans(x, y, ground.at(x, y).top, box_.high.z + 1);
        }
    });
    drop_floating_rock(ground);
}

void Crag::drop_floating_rock(const Ground& ground) {
    std::vector<std::vector<Span>> unreached = std::exchange(columns_, std::vector<std::vector<Span>>(columns_.size()));
    std::vector<std::pair<Int3, Span>> reached;
    const auto reach = [&](Int3 column, Span from) {
        if (!covers(column.x, column.y)) return;
        std::vector<Span>& spans = unreached[index_of(column.x, column.y)];
        const auto touches = [&](Span span) { return span.bottom < from.top && span.top > from.bottom; };
        for (const Span span : spans) {
            if (touches(span)) reached.emplace_back(column, span);
        }
        std::erase_if(spans, touches);
    };
    Box{box_.low, {box_.high.x, box_.high.y, box_.low.z}}.for_each([&](Int3 column) {
        reach(column, {0, static_cast<std::int16_t>(ground.at(column.x, column.y).top + 1)});
    });
    space::flood_fill(reached, [&](const std::pair<Int3, Span>& node) {
        const auto& [column, span] = node;
        std::vector<Span>& kept = columns_[index_of(column.x, column.y)];
        kept.insert(std::ranges::upper_bound(kept, span.bottom, {}, &Span::bottom), span);
        for (const Facing& side : facings) reach(column + Int3{side.x, side.y, 0}, span);
        return true;
    });
}

std::span<const Crag::Span> Crag::at(int x, int y) const {
    return covers(x, y) ? std::span(columns_[index_of(x, y)]) : std::span<const Span>();
}

bool Crag::is_ledge(int x, int y, int top) const {
    // Soil stays where no side falls away. A wall on one side holds it as well as more of the ledge does.
    return std::ranges::all_of(facings, [&](const Facing& side) {
        const int near_x = std::clamp(x + side.x * ledge_reach, box_.low.x, box_.high.x);
        const int near_y = std::clamp(y + side.y * ledge_reach, box_.low.y, box_.high.y);
        return std::ranges::any_of(at(near_x, near_y),
                                   [&](Span span) { return span.bottom < top && span.top >= top - 1; });
    });
}

Fixed bedding_lift(const Plan& plan, int x, int y, int height) {
    const int wavelength = std::max(height * 3 / 4, 8);
    return fractal_noise(plan.random.with(15), Fixed::ratio(x, wavelength), Fixed::ratio(y, wavelength), {2}) *
           percent(8);
}

}  // namespace retick::terrain
