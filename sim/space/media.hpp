#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <vector>

#include "sim/engine/schedule/setup.hpp"

// What fills the space between things. Each of three parts has one provider, which overrides these classes. As they
// stand they are what a part reads as while its provider is off: still, dry air in full sun.

namespace retick::space {

/// The water that stands in one run of free voxels of a column. Heights are above z = 0, in 1/65536 voxel, and are
/// equal where it is dry. Either may lie above the top of the world.
struct Pool {
    /// The height of its floor.
    std::int32_t bottom = 0;
    /// The height of its surface.
    std::int32_t surface = 0;

    /// In 1/65536 voxel.
    std::int32_t depth() const { return surface - bottom; }
    /// How much of it lies between two heights.
    std::int32_t between(std::int32_t low, std::int32_t high) const {
        return std::max(0, std::min(surface, high) - std::max(bottom, low));
    }
};

/// What the three parts share. One is made for a View, reads its present state, and may be asked from any thread.
class MediumPart {
public:
    /// Parts are made by their providers.
    MediumPart() = default;
    MediumPart(const MediumPart&) = delete;
    MediumPart& operator=(const MediumPart&) = delete;
    virtual ~MediumPart() = default;
};

/// Where the water is and how it flows.
class WaterMedium : public MediumPart {
public:
    /// The group of fields that it reads, for a SleepRule to watch.
    static constexpr FieldName fields{"medium.water"};

    /// The pool of the free run that holds a voxel or, for a solid voxel, of the next run above it.
    virtual Pool pool_at(Int3 /*voxel*/) const { return {}; }
    /// The highest pool of a column that is not dry; zeros if there is none.
    virtual Pool top_pool(int /*x*/, int /*y*/) const { return {}; }
    /// How much of a voxel is under water, from 0 to 1.
    virtual Fixed share_of(Int3 /*voxel*/) const { return {}; }
    /// Of the water in a voxel, in voxels a tick; zero for a dry one.
    virtual Vec3 velocity_at(Int3 /*voxel*/) const { return {}; }
    /// False if all of some voxels are sure to be dry. It is only a short cut.
    virtual bool may_reach(const Box& /*voxels*/) const { return false; }
};

/// Each is a quarter of the year.
enum class Season : std::uint8_t { spring, summer, autumn, winter };

/// The weather, the light and the calendar.
class AirMedium : public MediumPart {
public:
    /// The group of fields that it reads, for a SleepRule to watch. Some of them change on every tick.
    static constexpr FieldName fields{"medium.air"};

    /// False while no system provides the air.
    virtual bool is_simulated() const { return false; }
    /// In the open, in m/s.
    virtual Vec3 wind() const { return {}; }
    /// In the open, in centimetres a minute: 5 in a storm.
    virtual Fixed rain() const { return {}; }
    /// On open ground, under the cloud, from 0 to 1.
    virtual Fixed sunlight() const { return Fixed::whole(1); }
    /// Whether the sun is below the horizon.
    virtual bool is_night() const { return false; }
    /// The sun's power on open, level ground under the cloud, as a share of that of a sun straight overhead: the mean
    /// of the last `ticks`, or the present value for 0. It follows the sine of the sun's height, and so the season.
    virtual Fixed insolation(int /*ticks*/) const { return Fixed::whole(1); }
    /// Of the air in the shade, in °C.
    virtual Fixed temperature() const { return Fixed::whole(20); }
    /// The share of the year that has gone since the first of spring, from 0 to 1. Without a sky it stays midsummer.
    virtual Fixed time_of_year() const { return Fixed::ratio(3, 8); }
    /// That of `time_of_year`.
    Season season() const { return static_cast<Season>((time_of_year() * 4).floor()); }
    /// The length of a game minute, in seconds. A day has 1,440 of them, and a year 112 days.
    virtual Decimal game_minute() const { return 10; }
    /// The height in voxels at which rain lands in a column.
    virtual int shelter_height(int /*x*/, int /*y*/) const { return 0; }
    /// Whether something above a voxel keeps rain and sun from it.
    bool is_sheltered(Int3 voxel) const { return voxel.z + 1 < shelter_height(voxel.x, voxel.y); }
    /// How wet the rain has left a voxel, from 0 to 1.
    virtual Fixed wetness_of(Int3 /*voxel*/) const { return {}; }
    /// False if the rain is sure to have left all of some voxels dry. It is only a short cut.
    virtual bool may_be_wet(const Box& /*voxels*/) const { return false; }
    /// The share of a voxel that its vapour would fill as a liquid. Air is saturated from about 0.021.
    virtual Fixed vapour_at(Int3 /*voxel*/) const { return {}; }
};

/// What burns, and its heat and smoke.
class FireMedium : public MediumPart {
public:
    /// The group of fields that it reads, for a SleepRule to watch.
    static constexpr FieldName fields{"medium.fire"};

    /// How hard a voxel burns, from 0 to 1.
    virtual Fixed flame_at(Int3 /*voxel*/) const { return {}; }
    /// The heat at a voxel, from 0 to 1: its own on the way to catching fire, or that of the strongest flame in or
    /// beside it.
    virtual Fixed heat_at(Int3 /*voxel*/) const { return {}; }
    /// The smoke around a voxel, from 0 to 4, where 1 is thick.
    virtual Fixed smoke_at(Int3 /*voxel*/) const { return {}; }
    /// One burning voxel for each cube of 8³ in which any burns, in a fixed order. It costs what burns.
    virtual std::vector<Int3> fires() const { return {}; }
};

/// All that is at one point.
struct Medium {
    /// How much of the voxel there is under water, from 0 to 1.
    Fixed water_share;
    /// How far the point lies below the water's surface, in voxels; 0 if it is not in water.
    Fixed water_depth;
    /// In voxels a tick.
    Vec3 water_velocity;
    /// In m/s; zero under water.
    Vec3 wind;
    /// The rain that falls here, in centimetres a minute.
    Fixed rain;
    /// The sun's direct light, from 0 to 1.
    Fixed light;
    /// As `FireMedium::heat_at`.
    Fixed heat;
    /// As `FireMedium::smoke_at`.
    Fixed smoke;
    /// Whether something above keeps rain and sun from it.
    bool is_sheltered = false;
};

/// The three parts together. Make it before a loop, not inside it.
class Media {
public:
    /// It must not outlive the simulation.
    explicit Media(const View& view);

    /// At a point in voxels, which may lie outside the world.
    Medium at(Vec3 point) const;

    /// For more than `at` says, or to ask for less.
    const WaterMedium& water() const { return *water_; }
    /// Likewise.
    const AirMedium& air() const { return *air_; }
    /// Likewise.
    const FireMedium& fire() const { return *fire_; }

private:
    std::shared_ptr<const WaterMedium> water_;
    std::shared_ptr<const AirMedium> air_;
    std::shared_ptr<const FireMedium> fire_;
};

/// Who provides one part. Only `provide` and Media use it.
template <class Part>
struct MediumProvider {
    /// Makes the part for a view.
    std::function<std::shared_ptr<const Part>(const View&)> make;
    /// All that the part reads.
    std::vector<FieldName> fields;
};

/// Makes this system the provider of a part, such as WaterMedium. `Reader` derives from the part and is made from a
/// `const View&`; `fields` are all that it reads. Throws InputError when the part has a provider already.
template <class Part, class Reader>
void provide(Setup& setup, std::initializer_list<FieldName> fields) {
    auto& provider = setup.registry<MediumProvider<Part>>();
    if (provider.make) throw InputError("two systems provide " + std::string(Part::fields.name) + "; turn one off");
    provider.make = [](const View& view) { return std::make_shared<const Reader>(view); };
    provider.fields = fields;
    for (const FieldName& field : fields) setup.groups(Part::fields, field);
}

}  // namespace retick::space
