#include "sim/systems/water/water.hpp"

#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/exchange.hpp"
#include "sim/systems/water/medium.hpp"
#include "sim/systems/water/probes.hpp"
#include "sim/systems/water/sag.hpp"
#include "sim/systems/water/splashes.hpp"
#include "sim/systems/water/springs.hpp"
#include "sim/systems/water/system.hpp"
#include "sim/systems/water/things.hpp"

namespace retick::water {

WaterSystem::WaterSystem(Setup& setup) : rules_(setup), survey_(setup), flow_(setup, rules_) {
    // Every other voxel of a column may be solid. Layers that are not used take no memory.
    const FieldOptions spans{.layers = setup.world().size.z / 2 + 1};
    const FieldOptions faces{.layers = face_layers(spans.layers)};
    setup.owns(volume, "The water in each span of a column, lowest first, in 1/65536 voxel", spans);
    setup.owns(pressure, "How far the head of each full span stands above its ceiling, in 1/65536 voxel", spans);
    setup.owns(floor, "The z of each span's lowest voxel", spans);
    setup.owns(ceiling, "The z of the voxel above each span: 4096 for the sky, and 0 where there is no span", spans);
    setup.owns(displaced, "The room that things take up in each span's pool, in 1/65536 voxel", spans);
    setup.owns(sag, "What is in free fall in each span, or the gap under its pool if negative, in 1/65536 voxel",
               spans);
    setup.owns(flow_x, "What crossed each face to the east in the last tick, in 1/65536 voxel", faces);
    setup.owns(flow_y, "What crossed each face to the north in the last tick, in 1/65536 voxel", faces);
    setup.owns(velocity_x, "The velocity through each face to the east, in 2^-22 voxel a tick", faces);
    setup.owns(velocity_y, "The velocity through each face to the north, in 2^-22 voxel a tick", faces);
    setup.owns(drops, "The water in the air over each tile: in voxels, voxels a tick and 1/65536 voxel");
    declare_springs(setup);
    declare_sag(setup);
    declare_things(setup);
    hear_blasts(setup, survey_);
    declare_exchanges(setup, survey_);
    declare_probes(setup);
    provide_medium(setup);
}

void WaterSystem::start(Tick& tick) const {
    survey_.update(tick);
}

void WaterSystem::step(Tick& tick) const {
    survey_.update(tick);
    follow_things(tick, survey_);
    run_springs(tick);
    let_sag(tick, rules_);
    fly(tick, rules_);
    bear_sags(tick);
    flow_.step(tick);
}

SystemType system() {
    return system_type<WaterSystem>();
}

}  // namespace retick::water
