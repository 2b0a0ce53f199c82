#include "harness/sound/ear.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "sim/engine/math/one.hpp"
#include "sim/space/materials.hpp"
#include "sim/space/media.hpp"
#include "sim/space/occupants.hpp"

namespace retick::sound {
namespace {

/// More than this in one tick are not told apart.
constexpr std::size_t cues_max = 6;
/// In m/s. A thing that loses less speed than this in one tick makes no sound; gravity takes 0.16.
constexpr Fixed least_blow = Fixed::ratio(1, 2);

/// From 0 to 1, and a half when `amount` equals `half`. The ear takes ratios, so large causes must not drown the rest.
Fixed saturated(std::int64_t amount, std::int64_t half) {
    return Fixed::ratio(amount, amount + half);
}

Fixed in_metres(const World& world, Fixed voxels) {
    return voxels * world.voxel.fixed();
}

/// A cue where it happens.
struct Happening {
    Cue cue;
    Vec3 at;
};

/// What is kept of a thing from one tick to the next.
struct Thing {
    space::Aabb bounds;
    Vec3 velocity;
    std::int64_t mass_g = 0;
    MaterialId material = air;
    bool is_wet = false;
};

/// A listener's place.
class Head {
public:
    Head(const World& world, const Camera& camera) : world_(world), at_(camera.eye) {
        const Vec3 ahead = camera.look_at - camera.eye;
        right_ = normalised({ahead.y, -ahead.x, {}});
    }

    /// The share of a sound's pressure that arrives from a place: it falls as 1/distance, and is half at 12 m.
    Fixed reach(Vec3 source) const {
        return one - saturated(in_metres(world_, length(source - at_)).raw, 12 * one.raw);
    }
    Fixed pan(Vec3 source) const { return dot(normalised(source - at_), right_); }

private:
    World world_;
    Vec3 at_;
    Vec3 right_;
};

/// Many small sources, whose powers add up.
class Chorus {
public:
    void add(const Head& head, Vec3 source, std::int64_t power) {
        const Fixed reach = head.reach(source);
        const std::int64_t arriving = multiply_shift(power, (reach * reach).raw, Fixed::fraction_bits);
        power_ += arriving;
        sideways_ += multiply_shift(arriving, head.pan(source).raw, Fixed::fraction_bits);
    }
    /// It is half as loud as it can be when so much power arrives.
    Level level(std::int64_t half_power) const {
        if (power_ == 0) return {};
        return {saturated(integer_sqrt(power_), integer_sqrt(half_power)), Fixed::ratio(sideways_, power_)};
    }

private:
    std::int64_t power_ = 0;
    std::int64_t sideways_ = 0;
};

std::array<Timbre, Materials::id_count> timbres_of(const Materials* materials) {
    constexpr auto known = std::to_array<std::pair<std::string_view, Timbre>>({{"soil", Timbre::soft},
                                                                               {"turf", Timbre::soft},
                                                                               {"sand", Timbre::soft},
                                                                               {"rubber", Timbre::soft},
                                                                               {"leaves", Timbre::soft},
                                                                               {"moss", Timbre::soft},
                                                                               {"wood", Timbre::wood},
                                                                               {"planks", Timbre::wood},
                                                                               {"bark", Timbre::wood},
                                                                               {"twig", Timbre::wood},
                                                                               {"charcoal", Timbre::wood},
                                                                               {"metal", Timbre::metal},
                                                                               {"glass", Timbre::glass}});
    std::array<Timbre, Materials::id_count> timbres{};
    if (materials == nullptr) return timbres;
    for (std::size_t id = 0; id < timbres.size(); ++id)
        timbres[id] = materials->is_solid(static_cast<MaterialId>(id)) ? Timbre::stone : Timbre::soft;
    for (const auto& [name, timbre] : known) {
        if (std::ranges::count(materials->names(), name) == 0) continue;
        const Materials::Set alike = materials->all_like(Value(std::string(name)));
        for (std::size_t id = 0; id < timbres.size(); ++id) timbres[id] = alike[id] ? timbre : timbres[id];
    }
    return timbres;
}

/// Pressure goes as the root of the energy, and half of full scale is 40 kg that lose 2 m/s.
Fixed loudness_of_blow(std::int64_t mass_g, Fixed metres_per_second) {
    return saturated(std::int64_t{integer_sqrt(mass_g)} * metres_per_second.raw, 200 * 2 * one.raw);
}

Level fire_level(const space::Media& media, const World& world, const Head& head) {
    Chorus chorus;
    // Each stands for a cube of 8 voxels a side. Its power is its width in cm, squared.
    const std::int64_t width_cm = (in_metres(world, Fixed::whole(8)) * 100).round();
    for (const Int3 voxel : media.fire().fires()) chorus.add(head, Vec3::centre_of(voxel), width_cm * width_cm);
    return chorus.level(20'000);
}

/// From a lattice of columns that shifts on each tick, so that a narrow stream is not missed for long.
Level water_level(const space::Media& media, const View& view, const Head& head) {
    const World& world = view.world();
    if (!media.water().may_reach(world.bounds())) return {};
    const int stride = divide_up(std::max(world.size.x, world.size.y), 48);
    const std::int64_t width_cm = (in_metres(world, Fixed::whole(stride)) * 100).round();
    const Random shift = view.random("ear");
    Chorus chorus;
    for (int x = shift.below(stride); x < world.size.x; x += stride) {
        for (int y = shift.with(x).below(stride); y < world.size.y; y += stride) {
            const space::Pool pool = media.water().top_pool(x, y);
            if (pool.depth() < one.raw / 16) continue;
            const Int3 voxel{x, y, std::min((pool.surface - 1) >> Fixed::fraction_bits, world.size.z - 1)};
            const Fixed speed = std::min(in_metres(world, length(media.water().velocity_at(voxel))) * ticks_per_second,
                                         Fixed::whole(10));
            chorus.add(head, Vec3::centre_of(voxel), (speed * speed * speed).raw * width_cm * width_cm / one.raw);
        }
    }
    return chorus.level(40'000);
}

Level rain_level(const space::Media& media, const World& world, Vec3 listener) {
    const Fixed loudness = saturated(media.air().rain().raw, 3 * one.raw);
    const bool is_indoors = world.bounds().contains(listener.cell()) && media.air().is_sheltered(listener.cell());
    return {is_indoors ? loudness / 3 : loudness, {}};
}

}  // namespace

struct Ear::Memory {
    explicit Memory(const View& view) : world(view.world()), timbres(timbres_of(view.find_shared<Materials>())) {}

    void add(Cue::Kind kind, MaterialId material, const space::Aabb& place, Fixed loudness) {
        const Vec3 size = place.size();
        happenings.push_back(
            {{kind, timbres[material], in_metres(world, std::max({size.x, size.y, size.z})), {loudness, {}}},
             place.middle()});
    }

    void note(const space::Blast& blast) {
        add(Cue::Kind::blast, air, space::Aabb::around(blast.at, Vec3::all(blast.radius)), one);
    }

    void note(const terrain::Edited& edited) {
        using terrain::Cause;
        const bool breaks = edited.cause == Cause::impact || edited.cause == Cause::collapse;
        if (edited.replaced.empty() || !(breaks || edited.cause == Cause::tool || edited.cause == Cause::settle))
            return;
        std::int64_t voxels = 0;
        for (const terrain::Patch& patch : edited.replaced) voxels += patch.box.volume();
        const Fixed loudness = saturated(integer_sqrt(voxels), breaks ? 8 : 40);
        const MaterialId material = edited.replaced.front().voxel.material;
        add(breaks ? Cue::Kind::breaking : Cue::Kind::impact, material, space::Aabb::of(edited.bounds), loudness);
    }

    /// A blow shows as speed lost, and a splash as a falling thing whose underside has got wet.
    void compare(const Thing& before, const Thing& after) {
        const Vec3 lost = before.velocity - after.velocity;
        const Fixed blow = in_metres(world, dot(lost, normalised(before.velocity))) * ticks_per_second;
        const Fixed fall = in_metres(world, -before.velocity.z) * ticks_per_second;
        if (after.is_wet && !before.is_wet && fall > least_blow) {
            add(Cue::Kind::splash, after.material, after.bounds, loudness_of_blow(after.mass_g, fall));
        } else if (blow > least_blow) {
            add(Cue::Kind::impact, after.material, after.bounds, loudness_of_blow(after.mass_g, blow));
        }
    }

    void follow_things(const View& view, const space::Media& media) {
        std::map<space::OccupantId, Thing> now;
        bool has_new = false;
        for (const space::Occupant* each : space::Occupants(view).all()) {
            if (each->mass_g == 0) continue;
            const Vec3 underside = each->bounds.between(each->bounds.low.z, each->bounds.low.z).middle();
            const Thing& thing = now[each->id] = {each->bounds, each->velocity, each->mass_g, each->material,
                                                  media.at(underside).water_depth.raw > 0};
            const auto known = things.find(each->id);
            has_new = has_new || known == things.end();
            if (known != things.end()) compare(known->second, thing);
        }
        // What loses mass while new things appear has broken.
        for (const auto& [id, before] : things) {
            const auto after = now.find(id);
            const std::int64_t lost_g = before.mass_g - (after != now.end() ? after->second.mass_g : 0);
            if (has_new && lost_g > 0 && before.material != air)
                add(Cue::Kind::breaking, before.material, before.bounds, loudness_of_blow(lost_g, Fixed::whole(4)));
        }
        things = std::move(now);
    }

    World world;
    std::array<Timbre, Materials::id_count> timbres;
    std::vector<Happening> happenings;
    std::map<space::OccupantId, Thing> things;
    /// The last that was listened to.
    std::optional<std::int64_t> tick;
};

Ear::Ear(Simulation& simulation) : simulation_(&simulation), memory_(std::make_shared<Memory>(simulation.view())) {
    const auto note = [weak = std::weak_ptr(memory_)](const auto& event) {
        if (const auto memory = weak.lock()) memory->note(event);
    };
    simulation.overhear<space::Blast>(note);
    simulation.overhear<terrain::Edited>(note);
}

Heard Ear::listen(const Camera& camera) {
    const View view = simulation_->view();
    const space::Media media(view);
    const Head head(view.world(), camera);
    memory_->follow_things(view, media);
    Heard heard{.tick = view.number(),
                .fire = fire_level(media, view.world(), head),
                .rain = rain_level(media, view.world(), camera.eye),
                .water = water_level(media, view, head)};
    const std::vector<Happening> happenings = std::exchange(memory_->happenings, {});
    if (std::exchange(memory_->tick, view.number()) != view.number() - 1) return heard;
    for (const auto& [cue, at] : happenings) {
        // A blast is far beyond full scale, so distance takes less from it.
        const Fixed reach = cue.kind == Cue::Kind::blast ? sqrt(head.reach(at)) : head.reach(at);
        heard.cues.push_back({cue.kind, cue.timbre, cue.size, {cue.level.loudness * reach, head.pan(at)}});
    }
    std::ranges::stable_sort(heard.cues, std::greater(), [](const Cue& cue) { return cue.level.loudness; });
    heard.cues.resize(std::min(heard.cues.size(), cues_max));
    return heard;
}

}  // namespace retick::sound
