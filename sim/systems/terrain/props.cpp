#include "sim/systems/terrain/props.hpp"

#include <algorithm>
#include <ranges>

#include "sim/engine/math/noise.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/systems/terrain/commands.hpp"
#include "sim/systems/terrain/editor.hpp"
#include "sim/systems/terrain/survey.hpp"

namespace retick::terrain {
namespace {

/// However coarse the voxels, a part holds the centre of one.
constexpr Fixed half_size_min = Fixed::ratio(3, 5);
/// The width in voxels of a patch of moss, and of a shade of a palette.
constexpr int patch_width = 6;
constexpr int degrees_per_turn = 360;

/// How far a part can reach from its middle.
Vec3 reach_of(const PropPart& part) {
    return part.half_size * (one + part.roughness);
}

/// 1 on the surface of a shape that just fits the cube from -1 to 1, and less inside it.
Fixed gauge(PropPart::Shape shape, Vec3 at) {
    switch (shape) {
        case PropPart::Shape::ellipsoid: return length(at);
        case PropPart::Shape::column: return std::max(length({at.x, at.y, {}}), abs(at.z));
        case PropPart::Shape::beam: return std::max(length({{}, at.y, at.z}), abs(at.x));
        case PropPart::Shape::box: break;
    }
    return std::max({abs(at.x), abs(at.y), abs(at.z)});
}

void place_prop(Tick& tick, const Value& arguments, const Scenery& scenery) {
    Int3 foot = arguments[arguments.has("at") ? "at" : "on"].point();
    if (arguments.has("on")) foot.z = surface_height(tick, foot.x, foot.y);
    PropCopy copy(scenery.props[arguments["kind"].text()], seeded(tick, arguments, "terrain.prop").at(foot.x, foot.y));
    if (arguments.has("turn")) copy.turn((arguments["turn"].number() / degrees_per_turn).fixed());
    std::vector<Patch> patches;
    copy.append_to(patches, foot, tick.world().bounds());
    if (!Editor(tick, Cause::tool).apply(patches)) tick.decline("the prop is already there, or lies outside the world");
}

}  // namespace

PropCopy::PropCopy(const Prop& prop, Random random)
    : parts_(prop.parts), random_(random), turns_(random.with(0).share()) {
    const Fixed scale = one + random.with(1).between(-prop.variety, prop.variety);
    const auto scaled = [&](Fixed half_size) { return std::max(half_size * scale, half_size_min); };
    for (PropPart& part : parts_) {
        part.centre = part.centre * scale;
        part.half_size = {scaled(part.half_size.x), scaled(part.half_size.y), scaled(part.half_size.z)};
    }
}

int PropCopy::radius() const {
    Fixed radius;
    for (const PropPart& part : parts_) {
        const Vec3 reach = reach_of(part);
        radius = std::max(radius, length({abs(part.centre.x) + reach.x, abs(part.centre.y) + reach.y, {}}));
    }
    return radius.floor();
}

bool PropCopy::contains(const PropPart& part, Vec3 place) const {
    const Vec3 offset = place - part.centre;
    const Vec3 reach = reach_of(part);
    if (abs(offset.x) > reach.x || abs(offset.y) > reach.y || abs(offset.z) > reach.z) return false;
    const Vec3 within{offset.x / part.half_size.x, offset.y / part.half_size.y, offset.z / part.half_size.z};
    const Fixed out = gauge(part.shape, within);
    // Lumps are at most 2 either way.
    if (abs(out - one) > part.roughness * 2) return out < one;
    // Noise that depends only on the direction leaves no crumbs in the air.
    const Fixed lumps = fractal_noise(random_.with(2), normalised(within), {2, Fixed::ratio(3, 4)}) * 2;
    return out <= one + part.roughness * lumps;
}

Voxel PropCopy::voxel_at(Vec3 place) const {
    for (const PropPart& part : std::views::reverse(parts_)) {
        if (!contains(part, place)) continue;
        const Fixed patchiness = gradient_noise(random_.with(3), place / patch_width);
        const Fixed height_share = (place.z - part.centre.z) / part.half_size.z;
        const bool is_overgrown = part.top != air && height_share + patchiness * 2 > Fixed::ratio(4, 5) &&
                                  !contains(part, place + Vec3{{}, {}, one});
        if (is_overgrown) return {part.top};
        const Fixed speckle = random_.at(place.cell()).share();
        return {part.material, part.palette.at(speckle / 2 + (one + height_share) / 4 + patchiness / 2)};
    }
    return {};
}

void PropCopy::append_to(std::vector<Patch>& patches, Int3 foot, const Box& within) const {
    Box reach = Box{foot, foot}.grown(radius());
    reach.low.z = reach.high.z = foot.z;
    for (const PropPart& part : parts_) {
        reach.low.z = std::min(reach.low.z, foot.z + (part.centre.z - reach_of(part).z).floor());
        reach.high.z = std::max(reach.high.z, foot.z + (part.centre.z + reach_of(part).z).floor());
    }
    const Fixed along = cos(turns_);
    const Fixed across = sin(turns_);
    reach.clipped(within).for_each([&](Int3 cell) {
        const Int3 offset = cell - foot;
        const Voxel voxel = voxel_at(
            {along * offset.x + across * offset.y, along * offset.y - across * offset.x, Vec3::centre_of(offset).z});
        if (voxel.material != air) append_voxel(patches, cell, voxel);
    });
}

Command prop_command(const Scenery& scenery) {
    return {.name = "prop",
            .about = "Places a prop, such as a boulder or a log",
            .parameters = {scenery.props.parameter("kind", "an entry of the data table props"),
                           Parameter::column("on", "the column on whose ground it stands").in_form(1),
                           Parameter::point("at", "the voxel in which it stands").in_form(2),
                           Parameter::number("turn", -degrees_per_turn, degrees_per_turn, "degrees",
                                             "anticlockwise from east; by default the seed picks")
                               .optional(),
                           seed_parameter("its size and its lumps")},
            .apply = [&scenery](Tick& tick, const Value& arguments) { place_prop(tick, arguments, scenery); }};
}

}  // namespace retick::terrain
