#include "render/presenters/compounds.hpp"

#include <algorithm>
#include <numeric>

#include "sim/space/ground.hpp"
#include "sim/systems/compounds/fields.hpp"
#include "sim/systems/compounds/habitat.hpp"

namespace retick::render {
namespace {

using compounds::Fine;
using compounds::Rules;

/// A microbe's model points east, with its tail behind its body.
constexpr Int3 model_size{56, 24, 12};
constexpr Int3 body_centre{38, 12, 0};
constexpr Int3 body_radii{17, 11, 7};
constexpr int organelle_radius = 4;
constexpr std::uint32_t remains_colour = 0x8a7458;
constexpr std::uint32_t dish_colour = 0x1c4452;
constexpr Fixed whole = Fixed::whole(1);

bool is_within(Int3 gap, Int3 radii) {
    const auto part = [](int along, int radius) { return 1000 * along * along / (radius * radius); };
    return part(gap.x, radii.x) + part(gap.y, radii.y) + part(gap.z, radii.z) < 1000;
}

/// Organelles stand out of the body's back, spread like the seeds of a sunflower.
Int3 organelle_centre(int index, int count) {
    constexpr Fixed golden_angle = Fixed::ratio(382, 1000);
    const Fixed out = sqrt(Fixed::ratio(2 * index + 1, 2 * std::int64_t{count})) * Fixed::ratio(3, 4);
    const Fixed angle = golden_angle * index;
    return body_centre + Int3{(cos(angle) * out * body_radii.x).round(), (sin(angle) * out * body_radii.y).round(),
                              (sqrt(whole - out * out) * body_radii.z).round() - 1};
}

bool is_on_tail(Int3 voxel) {
    constexpr int wavelength = 18;
    constexpr int amplitude = 3;
    const int middle = body_centre.y + (sin(Fixed::ratio(voxel.x, wavelength)) * amplitude).round();
    return voxel.x < body_centre.x && voxel.z < 2 && std::abs(voxel.y - middle) <= 1;
}

std::shared_ptr<Volume> make_microbe(const compounds::Species& species, const Scene& scene) {
    const auto count = static_cast<int>(species.organelle_colours.size());
    std::vector<Int3> centres(count);
    for (int index = 0; index < count; ++index) centres[index] = organelle_centre(index, count);
    auto volume = scene.make_volume(model_size);
    volume->paint([&](Int3 voxel) -> std::optional<Paint> {
        for (int index = 0; index < count; ++index) {
            if (is_within(voxel - centres[index], {organelle_radius, organelle_radius, organelle_radius})) {
                return Paint::of(species.organelle_colours[index]);
            }
        }
        const bool is_body = is_within(voxel - body_centre, body_radii) || (species.speed.raw > 0 && is_on_tail(voxel));
        return is_body ? std::optional(Paint::of(species.colour)) : std::nullopt;
    });
    return volume;
}

std::shared_ptr<Volume> make_remains(const Scene& scene) {
    auto volume = scene.make_volume(model_size);
    volume->paint([](Int3 voxel) {
        const bool is_hole = Random(0, "remains").at({voxel.x / 4, voxel.y / 4, 0}).below(3) == 0;
        return is_within(voxel - body_centre, body_radii) && !is_hole ? std::optional(Paint::of(remains_colour))
                                                                      : std::nullopt;
    });
    return volume;
}

/// The number of whole cells of height under the dish's top, which has at least one for the dish itself.
int level_of(const Scene& scene, int cell_size) {
    int ground = 0;
    scene.terrain.bricks().for_each([&](Int3 brick) {
        if (!scene.terrain.is_empty(brick)) ground = std::max(ground, (brick.z + 1) * brick_side);
    });
    return divide_up(ground, cell_size) + 1;
}

/// Each cell is as dense as all its clouds together, and has their mean colour.
Mist mist_of(const View& view, const Rules& rules, int level) {
    constexpr Fine amount_max = 1000 * compounds::one;
    constexpr Fixed cloud_density_max = Fixed::whole(8);
    // Any denser and a cloud would hide the microbes in it.
    constexpr Fixed density_max = Fixed::ratio(3, 2);
    const auto grid = view.read(compounds::clouds);
    Mist mist{.cell_size = rules.cell_size, .billow = Fixed::ratio(1, 3), .puffs = {}};
    Box::of_size({rules.width, rules.height, 1}).for_each([&](Int3 cell) {
        Fixed density;
        Rgb colour;
        for (int index = 0; index < rules.compound_count(); ++index) {
            const compounds::Compound& compound = rules.compounds[index];
            const Fine amount = std::clamp<Fine>(grid.at(cell.x, cell.y, index), 0, amount_max);
            const Fixed own =
                std::min(Fixed::from_raw(compounds::times(amount, compound.opacity.raw)), cloud_density_max);
            if (own.raw == 0) continue;
            density += own;
            colour = lerp(colour, Rgb::of(compound.colour), own / density);
        }
        if (density.raw == 0) return;
        mist.puffs.push_back({{cell.x, cell.y, level}, density_max * density / (density + density_max), colour});
    });
    return mist;
}

/// Lays a mist of the dish's cells on the world's water, in finer cells that follow its shores.
Mist afloat(const Mist& clouds, const compounds::Waters& waters) {
    Mist mist{.cell_size = std::max(1, clouds.cell_size / 4), .billow = clouds.billow, .puffs = {}};
    const int side = mist.cell_size;
    for (const Mist::Puff& puff : clouds.puffs) {
        const auto first = [&](int cell) { return divide_up(cell * clouds.cell_size, side); };
        Box{{first(puff.cell.x), first(puff.cell.y), 0}, {first(puff.cell.x + 1) - 1, first(puff.cell.y + 1) - 1, 0}}
            .for_each([&](Int3 cell) {
                const space::Pool pool = waters.deepest_pool({cell.x * side + side / 2, cell.y * side + side / 2, 0});
                if (pool.depth() <= 0) return;
                mist.puffs.push_back(
                    {{cell.x, cell.y, Fixed{pool.surface}.floor() / side}, puff.density / 2, puff.colour});
            });
    }
    return mist;
}

/// The height of the water that a place is in, or else of the ground under it. `side` is that of a cell.
Fixed surface_at(const compounds::Waters& waters, const space::Ground& ground, compounds::Place place, int side) {
    const space::Pool pool = waters.pool_at(place);
    if (pool.depth() > 0) return {pool.surface};
    const Vec3 point{place.at.x * side, place.at.y * side, place.height};
    return place.height.raw > 0 ? ground.height_below(point) : ground.height_at(point.x, point.y);
}

/// The length of a body, in cells. Its area follows the units of compounds that it is made of.
Fixed length_of(Fine units) {
    constexpr Fine units_max = 64 * compounds::one;
    return sqrt(Fixed::from_raw(compounds::times(std::clamp<Fine>(units, 0, units_max), Fixed::unit))) / 5;
}

}  // namespace

void CompoundsPresenter::present(const View& view, Scene& scene) {
    const auto& rules = view.shared<Rules>();
    if (!dish_) {
        dish_ = scene.make_volume({rules.width, rules.height, 1});
        dish_->paint([](Int3 /*cell*/) { return Paint::of(dish_colour); });
        remains_ = make_remains(scene);
        for (const compounds::Species& species : rules.species) species_.push_back(make_microbe(species, scene));
    }
    const int side = rules.cell_size;
    const int level = rules.is_dish ? level_of(scene, side) : 0;
    const compounds::Waters waters(view, rules);
    const space::Ground ground(view);
    if (rules.is_dish) {
        scene.instances.push_back(
            {.model = dish_, .position = Vec3::corner_of({0, 0, (level - 1) * side}), .scale = Fixed::whole(side)});
        scene.mists.push_back(mist_of(view, rules, level));
    } else {
        scene.mists.push_back(afloat(mist_of(view, rules, level), waters));
    }

    const auto draw = [&](const std::shared_ptr<Volume>& model, compounds::Place place, Fixed heading,
                          const compounds::Amounts& amounts) -> Instance& {
        const Fixed length = length_of(std::reduce(amounts.begin(), amounts.end())) * side;
        Vec3 position = Vec3{place.at.x, place.at.y, Fixed::whole(level)} * side;
        // Its back just breaks the surface.
        if (!rules.is_dish) position.z = surface_at(waters, ground, place, side) - length / 16;
        return scene.instances.emplace_back(
            Instance{.model = model,
                     .position = position,
                     .pivot = Vec3::corner_of(body_centre),
                     .x_axis = {cos(heading), sin(heading), {}},
                     .y_axis = {-sin(heading), cos(heading), {}},
                     .scale = std::max(length / (2 * body_radii.x), Fixed::ratio(1, 256))});
    };
    view.read(compounds::microbes).for_each([&](RowId id, const compounds::Microbe& microbe) {
        compounds::Amounts body{};
        add_body(microbe, rules, body);
        Instance& instance = draw(species_[species_index(microbe, rules)], place_of(microbe), microbe.heading, body);
        instance.velocity = Vec3{microbe.velocity.x, microbe.velocity.y, {}} * side;
        instance.id = id;
        // The sick are darker.
        instance.tint = Rgb::grey((whole + Fixed::from_raw(compounds::times(microbe.health, Fixed::unit))) / 2);
    });
    view.read(compounds::remains).for_each([&](RowId id, const compounds::Remains& left) {
        constexpr int shrinkage = 8;
        compounds::Amounts shrunk = left.amounts;
        for (Fine& amount : shrunk) amount /= shrinkage;
        draw(remains_, place_of(left), view.lasting_random("compounds.remains").with(id).share(), shrunk);
    });
}

}  // namespace retick::render
