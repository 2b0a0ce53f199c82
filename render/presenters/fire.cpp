#include "render/presenters/fire.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "render/presenters/fire_char.hpp"
#include "render/scene/motion_scale.hpp"
#include "sim/engine/math/noise.hpp"
#include "sim/engine/math/one.hpp"
#include "sim/systems/fire/fire.hpp"
#include "sim/systems/sky/fields.hpp"

namespace retick::render {
namespace {

/// Embers, and then the three tiers of flame from its tips to its core. The finish is the brightness.
enum class Tier : std::uint8_t { none, dull_ember, ember, tip, body, core };
constexpr std::array tier_paints = {Paint{},
                                    Paint::of(0xc02808, 6),
                                    Paint::of(0xff5010, 16),
                                    Paint::of(0xff4a0c, 20),
                                    Paint::of(0xff8418, 36),
                                    Paint::of(0xffc050, 56)};

/// Below this a voxel only glows.
constexpr int least_flame = 48;
/// The tallest flame has this height, but no more voxels than the most, and enough for its tiers to show.
constexpr int tallest_flame_cm = 65;
constexpr int tallest_flame_most = 13;
constexpr int tallest_flame_least = 4;
/// Flames within one cube of this side make one lamp and one source of sparks.
constexpr int blaze_side = 24;

/// The cells of a frame's flames. Where two meet, the hotter shows.
class FlameCells {
public:
    explicit FlameCells(Int3 world_size) : bounds_(Box::of_size(world_size)) {}

    void heat(Int3 cell, Tier tier) {
        if (!bounds_.contains(cell)) return;
        Tier& held = bricks_[brick_holding(cell)][place_in_brick(cell)];
        held = std::max(held, tier);
    }

    bool empty() const { return bricks_.empty(); }

    void paint(Volume& volume) const {
        for (const auto& [at, tiers] : bricks_) {
            Brick brick;
            for (int place = 0; place < brick_cells; ++place) {
                if (tiers[place] != Tier::none)
                    brick.set(place, tier_paints.at(static_cast<std::size_t>(tiers[place])));
            }
            volume.set_brick(at, brick);
        }
    }

private:
    Box bounds_;
    std::map<Int3, std::array<Tier, brick_cells>> bricks_;
};

/// Shapes the flame of each burning voxel at one tick. Neighbours share a noise that rises, so they form tongues.
class Flicker {
public:
    explicit Flicker(const View& view)
        : random_(view.lasting_random("flames")),
          tick_(view.number()),
          rise_(Fixed::ratio(tick_ % rise_period_ticks, 14)),
          tallest_(std::clamp(view.world().voxels(Decimal::ratio(tallest_flame_cm, 100)).round(), tallest_flame_least,
                              tallest_flame_most)) {
        const Vec3 wind = view.read(sky::weather).wind;
        lean_ = wind / (length(wind) + Fixed::whole(5));
    }

    Tier ember(Int3 voxel) const {
        constexpr int pulse_ticks = 24;
        const Random own = random_.at(voxel);
        return own.with((tick_ + own.below(pulse_ticks)) / pulse_ticks).below(3) == 0 ? Tier::ember : Tier::dull_ember;
    }

    void add_flame(Int3 voxel, int flame, FlameCells& cells) const {
        const Vec3 place = Vec3::centre_of(voxel) / 4;
        const Fixed swell = gradient_noise(random_, Vec3{place.x, place.y, place.z / 2 - rise_}) * Fixed::ratio(3, 2);
        const Fixed own = random_.at(voxel).with(tick_ / 4).share();
        const Fixed vigour = std::clamp(Fixed::ratio(22, 100) + swell + own / 4, Fixed{}, one);
        const int height = (vigour * Fixed::ratio(flame * tallest_, fire::full_flame)).round();
        for (int level = 1; level <= height; ++level) {
            const int left = (height - level) * tallest_flame_most / tallest_;
            const Tier tier = left >= 6 && 3 * level <= height ? Tier::core : left >= 3 ? Tier::body : Tier::tip;
            const Fixed waver = sin(Fixed::ratio(voxel.z + level + voxel.x / 4, 11) - rise_ / 2) * level / 8;
            const Vec3 offset = lean_ * level + Vec3{waver, -waver / 2, Fixed::whole(level)};
            cells.heat((Vec3::centre_of(voxel) + offset).cell(), tier);
        }
    }

private:
    static constexpr int rise_period_ticks = 1 << 18;

    Random random_;
    std::int64_t tick_;
    Fixed rise_;
    int tallest_;
    Vec3 lean_;
};

/// The flames of one part of the world.
struct Blaze {
    std::int64_t flame = 0;
    std::array<std::int64_t, 3> moment{};

    void add(Int3 voxel, int amount) {
        flame += amount;
        moment = {moment[0] + voxel.x * std::int64_t{amount}, moment[1] + voxel.y * std::int64_t{amount},
                  moment[2] + voxel.z * std::int64_t{amount}};
    }
    Vec3 centre() const {
        return {Fixed::ratio(moment[0], flame), Fixed::ratio(moment[1], flame), Fixed::ratio(moment[2], flame)};
    }
    /// The side of the square that its voxels would cover at full flame.
    Fixed width() const { return sqrt(Fixed::ratio(flame, fire::full_flame)); }
};

Lamp lamp_of(const Blaze& blaze, Random random, const Scene& scene) {
    constexpr Rgb firelight = Rgb::thousandths(1000, 360, 80);
    const Fixed flicker = one + gradient_noise(random, Fixed::ratio(scene.tick % (1 << 16), 7), Fixed::ratio(1, 2)) / 3;
    // The eye adapts to fire as well, so only a part of the exposure lifts it.
    const Fixed power = std::min(blaze.width() / 12, Fixed::ratio(3, 2)) * sqrt(scene.sky.exposure) * flicker;
    return {blaze.centre() + Vec3{.z = Fixed::whole(5)}, Fixed::whole(6) + std::min(blaze.width() / 3, Fixed::whole(8)),
            firelight * power};
}

void add_sprays(const View& view, const Blaze& blaze, Random random, Scene& scene) {
    const Vec3 wind = MotionScale(view.world()).velocity(view.read(sky::weather).wind);
    const Spray sparks{.position = blaze.centre() + Vec3{.z = Fixed::whole(4)},
                       .spread = std::min(blaze.width() / 2, Fixed::whole(blaze_side / 3)),
                       .velocity = wind / 4 + Vec3{.z = Fixed::ratio(50, 100)},
                       .scatter = Fixed::ratio(22, 100),
                       .gravity = Fixed::ratio(2, 1000),
                       .size = Fixed::ratio(16, 100),
                       .colour = Rgb::thousandths(5000, 1700, 300),
                       .glows = true,
                       .repeats = true,
                       .count = (blaze.width() * 3).round(),
                       .life_ticks = 130,
                       .age_ticks = scene.tick,
                       .seed = static_cast<std::uint32_t>(random.bits())};
    if (scene.look.shows(Effect::sparks)) scene.sprays.push_back(sparks);

    Spray cinders = sparks;
    cinders.velocity = wind / 6 + Vec3{.z = Fixed::ratio(35, 100)};
    cinders.gravity = Fixed::ratio(11, 1000);
    cinders.size = Fixed::ratio(30, 100);
    cinders.colour = Rgb::thousandths(60, 52, 48);
    cinders.glows = false;
    cinders.count = blaze.width().round();
    cinders.seed = ~sparks.seed;
    if (scene.look.shows(Effect::debris)) scene.sprays.push_back(cinders);
}

Mist mist_of(const Grid3<std::uint16_t>::Reader& plume, const char* name, Rgb colour) {
    constexpr Fixed half_hiding = Fixed::ratio(69, 100);
    Mist mist{.cell_size = fire::smoke_cell, .billow = one, .name = name};
    for (const ChunkId chunk : plume.field().stored_chunks()) {
        plume.layout().cells(chunk).for_each([&](Int3 cell) {
            const Fixed density = half_hiding * Fixed::ratio(plume.at(cell), fire::thick_smoke);
            if (density.raw > 0) mist.puffs.push_back({cell, density, colour});
        });
    }
    return mist;
}

/// How far a fireball has got, from 0 to 1.
Fixed progress_of(const View& view, const fire::Fireball& ball) {
    const std::uint32_t age = static_cast<std::uint32_t>(view.number()) - ball.born_at;
    return Fixed::ratio(std::min(age, fire::Fireball::life_ticks), fire::Fireball::life_ticks);
}

/// It bursts out in a few ticks, and then rises, cools from the outside in, and breaks up into tongues.
void add_fireball(const View& view, const fire::Fireball& ball, FlameCells& cells) {
    constexpr Fixed drawn_radius_max = Fixed::whole(24);
    const Fixed progress = progress_of(view, ball);
    const Fixed swell = std::min(Fixed::ratio(45, 100) + progress * 3, Fixed::ratio(9, 10));
    const Fixed radius = std::min(ball.radius, drawn_radius_max) * swell;
    const Vec3 middle = ball.at + Vec3{.z = radius * progress * Fixed::ratio(3, 2)};
    const Random random = view.lasting_random("fireball").with(ball.born_at).at(ball.at.cell());
    space::Aabb{middle, middle}.grown(radius * Fixed::ratio(5, 4)).cells().for_each([&](Int3 cell) {
        const Vec3 way = (Vec3::centre_of(cell) - middle) / radius;
        const Fixed depth = one - length(way);
        if (depth < Fixed::ratio(-1, 4)) return;
        const Fixed billow = gradient_noise(random, way * Fixed::ratio(5, 2) + Vec3::all(Fixed::whole(8)));
        const Fixed fuel = std::min(depth, Fixed::ratio(2, 5)) + billow * (Fixed::ratio(1, 3) + progress) -
                           progress * progress * Fixed::ratio(9, 10);
        if (fuel.raw <= 0) return;
        const Fixed glow = fuel + (Fixed::ratio(1, 4) - progress) / 2;
        cells.heat(cell, glow > Fixed::ratio(1, 4) ? Tier::core : glow > Fixed::ratio(1, 12) ? Tier::body : Tier::tip);
    });
}

/// White at first, and gone in a few ticks, after which the ball lights like any fire.
void add_flash(const View& view, const fire::Fireball& ball, Scene& scene) {
    const Fixed progress = progress_of(view, ball);
    const Fixed flash = std::max(one - progress * 6, Fixed{});
    const Rgb light = Rgb::thousandths(1000, 850, 600) * (flash * flash * 7) +
                      Rgb::thousandths(1000, 360, 80) * ((one - progress) * 2);
    if (scene.look.shows(Effect::firelight))
        scene.lamps.push_back(
            {ball.at + Vec3{.z = ball.radius / 2}, std::clamp(ball.radius, one * 2, one * 32), light});
    if (!scene.look.shows(Effect::sparks)) return;
    scene.sprays.push_back({.position = ball.at,
                            .spread = ball.radius / 4,
                            .velocity = {.z = ball.radius / 30},
                            .scatter = ball.radius / 12,
                            .gravity = Fixed::ratio(2, 100),
                            .size = Fixed::ratio(22, 100),
                            .colour = Rgb::thousandths(6000, 2600, 600),
                            .glows = true,
                            .count = std::min((ball.radius * 12).round(), 256),
                            .life_ticks = fire::Fireball::life_ticks,
                            .age_ticks = (progress * int{fire::Fireball::life_ticks}).round(),
                            .seed = ball.born_at + static_cast<std::uint32_t>(ball.at.x.raw)});
}

}  // namespace

void FirePresenter::present(const View& view, Scene& scene) {
    const Flicker flicker(view);
    FlameCells cells(view.world().size);
    std::map<Int3, Blaze> blazes;
    const bool embers = scene.look.shows(Effect::embers);
    const bool flames = scene.look.shows(Effect::flames);
    const auto add_voxel = [&](Int3 voxel, int flame) {
        blazes[{voxel.x / blaze_side, voxel.y / blaze_side, voxel.z / blaze_side}].add(voxel, flame);
        if (embers) cells.heat(voxel, flicker.ember(voxel));
        if (flames && flame >= least_flame) flicker.add_flame(voxel, flame, cells);
    };
    fire::Flames(view).for_each(add_voxel);
    const auto on_things = view.read(fire::thing_flame);
    for (const ChunkId leaf : on_things.field().stored_chunks())
        fire::for_each_flame_in(on_things, on_things.layout().cells(leaf), add_voxel);
    view.read(fire::fireballs).for_each([&](RowId /*id*/, const fire::Fireball& ball) {
        if (flames) add_fireball(view, ball, cells);
        add_flash(view, ball, scene);
    });
    present_char(view, scene);

    if (blazes.empty() && cells.empty()) {
        scene.flames.reset();
    } else {
        if (!scene.flames) scene.flames = scene.make_volume(view.world().size);
        scene.flames->clear();
        cells.paint(*scene.flames);
    }
    for (const auto& [at, blaze] : blazes) {
        const Random random = view.lasting_random("blaze").at(at);
        if (scene.look.shows(Effect::firelight)) scene.lamps.push_back(lamp_of(blaze, random, scene));
        add_sprays(view, blaze, random, scene);
    }
    if (!scene.look.shows(Effect::smoke)) return;
    scene.mists.push_back(mist_of(view.read(fire::smoke), "smoke", Rgb::thousandths(340, 325, 315)));
    if (Mist steam = mist_of(view.read(fire::steam), "steam", Rgb::grey(Fixed::ratio(97, 100))); !steam.puffs.empty())
        scene.mists.push_back(std::move(steam));
}

}  // namespace retick::render
