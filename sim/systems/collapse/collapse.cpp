#include "sim/systems/collapse/collapse.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/state/paged_list.hpp"
#include "sim/systems/collapse/debris.hpp"
#include "sim/systems/collapse/search.hpp"

namespace retick::collapse {
namespace {

constexpr std::uint32_t piece_slots_least = 1U << 17;

/// The system sends itself this, so that debris moves only once what has just come loose has arrived. That takes two
/// events: the request to the terrain, and its hand-over.
struct TimeToFall {
    int events_to_wait = 1;
};

void note_cuts(Tick& tick, const terrain::Edited& edited) {
    using terrain::Cause;
    // A scenario may build what floats, and an undo must leave the terrain just as it was.
    const bool carves = edited.cause == Cause::tool || edited.cause == Cause::burn || edited.cause == Cause::impact;
    if (!carves || tick.number() == 0) return;
    // Undo is of an earlier phase, so it has already heard of this edit. It files all under its newest stroke.
    const terrain::StrokeId stroke = edited.cause == Cause::tool || edited.stroke != 0 ? undo::newest_stroke(tick) : 0;
    std::vector<Cut> made;
    for (const auto& [box, voxel] : edited.replaced) {
        if (voxel.material != air) made.push_back({box.low, box.high, stroke, voxel.material});
    }
    PagedList<Cut>(tick.write(cuts)).append(made);
}

void forget_stroke(Tick& tick, const undo::Recalled& recalled) {
    // Strokes only rise along the list, so none of this one's cuts lies before a cut of an older one.
    const PagedList<Cut> waiting(tick.write(cuts));
    std::vector<Cut> latest = waiting.take_back_to([&](std::span<const Cut> page) {
        return std::ranges::any_of(page,
                                   [&](const Cut& cut) { return cut.stroke != 0 && cut.stroke < recalled.stroke; });
    });
    std::erase_if(latest, [&](const Cut& cut) { return cut.stroke == recalled.stroke; });
    waiting.append(latest);
    recall(tick, recalled.stroke);
}

class Collapse final : public System {
public:
    static constexpr SystemInfo info{.name = "collapse",
                                     .about = "Finds what a carve or a burn has left floating, and lets it fall",
                                     .rules_version = 5,
                                     .phase = Phase::structure};

    explicit Collapse(Setup& setup);

    void step(Tick& tick) const override;

private:
    const Rules& rules_;
};

Collapse::Collapse(Setup& setup) : rules_(setup.shared<Rules>()) {
    setup.owns(cuts, "The boxes that edits replaced since the last step, and the material that each held");
    const auto slots = std::bit_ceil(std::max(static_cast<std::uint32_t>(rules_.pieces_max) + 1, piece_slots_least));
    setup.owns(pieces, "Falling debris: its low corner in voxels, and its velocity in voxels a tick", {.slots = slots});
    setup.owns(piece_voxels, "The voxels of each piece of debris", {.rows_of = pieces});
    setup.books(booked, "solid", "Voxels that became debris, less those that landed, vanished or were recalled");
    setup.counts("solid", count_debris);
    setup.probe({.name = "collapse.debris",
                 .about = "The number of voxels that are falling as debris",
                 .measure = [](const View& view, const Value& /*arguments*/) { return count_debris(view); }});
    publish_debris(setup);
    setup.takes<Detached>(
        {.rank = 10, .take = [this](Tick& tick, const Detached& chunk) { burst(tick, rules_, chunk); }});
    setup.on<terrain::Edited>(note_cuts);
    setup.on<undo::Recalled>(forget_stroke);
    setup.on<TimeToFall>([this](Tick& tick, TimeToFall event) {
        if (event.events_to_wait > 0) {
            tick.send(TimeToFall{event.events_to_wait - 1});
        } else {
            fall(tick, rules_);
        }
    });
}

void Collapse::step(Tick& tick) const {
    const PagedList<Cut> waiting(tick.write(cuts));
    if (waiting.empty()) {
        fall(tick, rules_);
        return;
    }
    Findings found = find_floating(tick, rules_, waiting.take_all());
    tick.count("voxels_visited", found.voxels_visited);
    for (terrain::Edit& edit : found.uprooted) tick.send(std::move(edit));
    for (terrain::Loosen& chunk : found.chunks) {
        // Undo files the removal under its newest stroke, so that is the one that must recall the chunk.
        if (chunk.stroke != 0) chunk.stroke = undo::newest_stroke(tick);
        tick.send(std::move(chunk));
    }
    tick.send(TimeToFall{});
}

}  // namespace

SystemType system() {
    return system_type<Collapse>();
}

}  // namespace retick::collapse
