#include "sim/systems/collapse/collapse.hpp"

#include <vector>

#include "sim/space/voxels.hpp"
#include "sim/systems/collapse/debris.hpp"
#include "sim/systems/collapse/search.hpp"
#include "sim/systems/undo/history.hpp"

namespace retick {
namespace collapse {
namespace {

/// The system sends itself this, so that debris moves only once the terrain is rid of what has just come loose.
struct TimeToFall {};

std::vector<Cut> waiting_cuts(const View& view) {
    const std::span<const Cut> stored = view.read(cuts).get(0);
    return {stored.begin(), stored.end()};
}

void note_cuts(Tick& tick, const terrain::Edited& edited) {
    using terrain::Cause;
    // A scenario may build what floats, and an undo must leave the terrain just as it was.
    const bool carves = edited.cause == Cause::tool || edited.cause == Cause::burn || edited.cause == Cause::impact;
    if (!carves || tick.number() == 0) return;
    // Undo is of an earlier phase, so it has already heard of this edit.
    const terrain::StrokeId stroke = edited.cause == Cause::tool ? undo::newest_stroke(tick) : edited.stroke;
    std::vector<Cut> all = waiting_cuts(tick);
    for (const auto& [box, voxel] : edited.replaced) {
        if (voxel.material != air) all.push_back({box.low, box.high, stroke, voxel.material});
    }
    tick.write(cuts).set(0, all);
}

void forget_stroke(Tick& tick, const undo::Recalled& recalled) {
    std::vector<Cut> all = waiting_cuts(tick);
    std::erase_if(all, [&](const Cut& cut) { return cut.stroke == recalled.stroke; });
    tick.write(cuts).set(0, all);
    recall(tick, recalled.stroke);
}

}  // namespace
}  // namespace collapse

Collapse::Collapse(Setup& setup) : rules_(setup) {
    setup.owns(collapse::cuts, "The boxes that edits replaced since the last step, and the material that each held");
    setup.owns(collapse::pieces, "Falling debris: its low corner in voxels, and its velocity in voxels a tick");
    setup.owns(collapse::piece_voxels, "The voxels of each piece of debris");
    setup.books(collapse::booked, "solid",
                "Voxels that became debris, less those that landed, vanished or were recalled");
    setup.counts("solid", collapse::count_debris);
    setup.probe({.name = "collapse.debris",
                 .about = "The number of voxels that are falling as debris",
                 .measure = [](const View& view, const Value& /*arguments*/) { return collapse::count_debris(view); }});
    setup.on<terrain::Edited>(collapse::note_cuts);
    setup.on<undo::Recalled>(collapse::forget_stroke);
    setup.on<collapse::TimeToFall>(
        [this](Tick& tick, collapse::TimeToFall /*event*/) { collapse::fall(tick, rules_); });
}

void Collapse::step(Tick& tick) const {
    if (!tick.read(collapse::cuts).get(0).empty()) detach(tick);
    tick.send(collapse::TimeToFall{});
}

void Collapse::detach(Tick& tick) const {
    collapse::Findings found = collapse::find_floating(tick, rules_, tick.read(collapse::cuts).get(0));
    tick.write(collapse::cuts).erase(0);
    tick.count("voxels_visited", found.voxels_visited);
    for (terrain::Edit& edit : found.uprooted) tick.send(std::move(edit));
    for (collapse::Detached& chunk : found.chunks) {
        // Undo files the removal under its newest stroke, so that is the one that must recall the chunk.
        if (chunk.stroke != 0) chunk.stroke = undo::newest_stroke(tick);
        terrain::Edit removal{.cause = terrain::Cause::collapse, .stroke = chunk.stroke};
        for (const collapse::LooseVoxel& loose : chunk.voxels) terrain::append_voxel(removal.patches, loose.at, {});
        tick.send(std::move(removal));
        if (tick.is_heard<collapse::Detached>()) {
            tick.send(std::move(chunk));
        } else {
            collapse::burst(tick, rules_, chunk);
        }
    }
}

}  // namespace retick
