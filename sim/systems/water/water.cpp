#include "sim/systems/water/water.hpp"

#include "sim/systems/water/exchange.hpp"
#include "sim/systems/water/probes.hpp"

namespace retick {

Water::Water(Setup& setup) : rules_(setup), survey_(setup), flow_(setup, rules_) {
    const FieldOptions spans{.layers = rules_.spans};
    const FieldOptions faces{.layers = water::face_layers(rules_.spans)};
    setup.owns(water::volume, "The water in each span of a column, lowest first, in 1/65536 voxel", spans);
    setup.owns(water::rise, "What each span gained by flow in the last tick, in 1/65536 voxel", spans);
    setup.owns(water::floor, "The z of each span's lowest voxel", spans);
    setup.owns(water::ceiling, "The z of the voxel above each span: 4096 for the sky, and 0 where there is no span",
               spans);
    setup.owns(water::flow_x, "What crossed each face to the east in the last tick, in 1/65536 voxel", faces);
    setup.owns(water::flow_y, "What crossed each face to the north in the last tick, in 1/65536 voxel", faces);
    water::declare_exchanges(setup, survey_);
    water::declare_probes(setup);
}

void Water::start(Tick& tick) const {
    survey_.update(tick);
}

void Water::step(Tick& tick) const {
    survey_.update(tick);
    flow_.step(tick);
}

}  // namespace retick
