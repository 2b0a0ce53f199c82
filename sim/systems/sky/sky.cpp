#include "sim/systems/sky/sky.hpp"

#include "sim/space/material_table.hpp"
#include "sim/systems/sky/boiling.hpp"
#include "sim/systems/sky/medium.hpp"
#include "sim/systems/sky/probes.hpp"
#include "sim/systems/sky/slant.hpp"
#include "sim/systems/sky/stores.hpp"
#include "sim/systems/sky/system.hpp"

namespace retick::sky {
namespace {

/// The shelter map follows the terrain within this many ticks, so that steady digging does not survey on every one.
constexpr int survey_ticks = 10;
static_assert(round_ticks % survey_ticks == 0, "rain must land on a fresh map");

}  // namespace

SkySystem::SkySystem(Setup& setup)
    : rules_(setup),
      calendar_(setup, rules_.minute),
      moods_(setup, rules_.minute),
      survey_(setup, rules_),
      wetting_(setup, rules_),
      atmosphere_(setup, rules_),
      showers_(setup, rules_) {
    setup.owns(heavens, "The time of day, the day, and the direction and light of the sun and the moon");
    setup.owns(slant, "How far the latest rain drifted for each voxel that it fell");
    setup.registry<SharedRules>().rules = &rules_;
    declare_boiling(setup, rules_);
    declare_probes(setup, moods_);
    provide_medium(setup);
}

void SkySystem::start(Tick& tick) const {
    tick.write(heavens).set(calendar_.at(0));
    moods_.start(tick);
    survey_.update_tops(tick);
    survey_.update_hollows(tick);
    atmosphere_.start(tick);
}

void SkySystem::step(Tick& tick) const {
    const std::int64_t now = tick.number();
    tick.write(heavens).set(calendar_.at(now));
    moods_.step(tick);
    if (now % survey_ticks == 0) survey_.update_tops(tick);
    // Never on the tick of a round, which is the dearest.
    if (now % air_ticks == air_ticks / 2) atmosphere_.step(tick);
    showers_.step(tick);
    wetting_.gather_rain(tick);
    if (now % round_ticks == 0) {
        survey_.update_hollows(tick);
        follow_wind(tick, rules_);
        Wetting::call_round(tick);
    }
}

void SkySystem::migrations(Migrations& add) {
    migrate_entries_by_word(add, "surfaces", 2, Value::table({{"shelters", false}, {"soak", 0}}));
    add.recorded(2, [](Value& settings, Value& /*data*/) {
        if (settings.is_none()) settings = Value::table();
        if (!settings.has("evaporation")) settings.set("evaporation", 8);
    });
}

SystemType system() {
    return system_type<SkySystem>();
}

}  // namespace retick::sky
