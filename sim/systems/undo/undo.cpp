#include "sim/systems/undo/undo.hpp"

#include <ranges>
#include <vector>

#include "sim/systems/undo/events.hpp"
#include "sim/systems/undo/history.hpp"

namespace retick {
namespace undo {

terrain::StrokeId newest_stroke(const View& view) {
    const std::vector<terrain::StrokeId> strokes = view.read(history).ids();
    return strokes.empty() ? 0 : strokes.back();
}

namespace {

constexpr std::int64_t mebibyte = 1 << 20;

StoredPatch stored(const terrain::Patch& patch) {
    const auto narrow = [](Int3 at) {
        return std::array{static_cast<std::int16_t>(at.x), static_cast<std::int16_t>(at.y),
                          static_cast<std::int16_t>(at.z)};
    };
    return {narrow(patch.box.low), narrow(patch.box.high), patch.voxel.colour, patch.voxel.material, patch.voxel.ramp};
}

terrain::Patch restored(const StoredPatch& patch) {
    const auto widen = [](const std::array<std::int16_t, 3>& at) { return Int3{at[0], at[1], at[2]}; };
    return {{widen(patch.low), widen(patch.high)},
            {static_cast<MaterialId>(patch.material), patch.colour, static_cast<terrain::Ramp>(patch.ramp)}};
}

void take_back(Tick& tick, const Value& /*arguments*/) {
    const terrain::StrokeId stroke = newest_stroke(tick);
    if (stroke == 0) {
        tick.decline("there is no stroke to take back");
        return;
    }
    // Backwards, so that a voxel that changed twice ends as it was at first.
    const std::span<const StoredPatch> patches = tick.read(history).get(stroke);
    terrain::Edit edit{.cause = terrain::Cause::undo};
    for (const StoredPatch& patch : std::views::reverse(patches)) edit.patches.push_back(restored(patch));
    tick.write(history).erase(stroke);
    tick.send(Recalled{stroke});
    tick.send(std::move(edit));
}

Parameter strokes_setting() {
    return Parameter::integer("strokes", 1, 4096, "", "how many strokes can be taken back").otherwise(64);
}

Parameter memory_setting() {
    return Parameter::number("memory", "0.001", 128, "MiB",
                             "the most that the history holds; the oldest strokes go first")
        .otherwise(16);
}

}  // namespace
}  // namespace undo

Undo::Undo(Setup& setup)
    : strokes_max_(setup.setting(undo::strokes_setting()).integer()),
      patches_max_(setup.setting(undo::memory_setting()).number().scaled(undo::mebibyte) / sizeof(undo::StoredPatch)) {
    setup.owns(undo::history, "For each stroke that can be undone, the boxes of voxels that it replaced");
    setup.owns(undo::strokes_begun, "The id of the last stroke that was made");
    setup.command({.name = "undo",
                   .about = "Takes back the last stroke of a tool, with whatever fell by it",
                   .apply = undo::take_back});
    setup.probe({.name = "undo.strokes",
                 .about = "How many strokes can be taken back",
                 .measure = [](const View& view, const Value& /*arguments*/) {
                     return std::ssize(view.read(undo::history).ids());
                 }});
    setup.on<terrain::Edited>([this](Tick& tick, const terrain::Edited& edited) { remember(tick, edited); });
}

void Undo::remember(Tick& tick, const terrain::Edited& edited) const {
    const bool begins = edited.cause == terrain::Cause::tool && tick.number() > 0;
    if (!begins && edited.stroke == 0) return;
    // What follows from an older stroke joins the newest, because it may lie where that one dug. The history then is
    // in the order of time, and each undo leads back to terrain that once was.
    const terrain::StrokeId stroke = begins ? tick.read(undo::strokes_begun) + 1 : undo::newest_stroke(tick);
    if (stroke == 0) return;
    if (begins) tick.write(undo::strokes_begun).set(stroke);

    const auto history = tick.write(undo::history);
    if (history.get(stroke).size() + edited.replaced.size() > patches_max_) {
        for (const terrain::StrokeId id : history.ids()) history.erase(id);
        tick.warn("this stroke is too large to undo, and so are those before it; raise undo.memory");
        return;
    }
    std::vector<undo::StoredPatch> patches(history.get(stroke).begin(), history.get(stroke).end());
    for (const terrain::Patch& patch : edited.replaced) patches.push_back(undo::stored(patch));
    history.set(stroke, patches);
    forget_oldest(tick);
}

void Undo::forget_oldest(Tick& tick) const {
    const auto history = tick.write(undo::history);
    const std::vector<terrain::StrokeId> strokes = history.ids();
    std::size_t patches = 0;
    for (std::size_t age = 0; age < strokes.size(); ++age) {
        const terrain::StrokeId stroke = strokes[strokes.size() - 1 - age];
        patches += history.get(stroke).size();
        if (age >= strokes_max_ || patches > patches_max_) history.erase(stroke);
    }
}

}  // namespace retick
