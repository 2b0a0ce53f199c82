#include "sim/systems/undo/undo.hpp"

#include <cstddef>
#include <map>
#include <ranges>
#include <vector>

#include "sim/engine/state/paged_list.hpp"

namespace retick::undo {
namespace {

/// The length of each stroke in the history. It follows the field, so that no edit has to look at every stroke.
struct StrokeSizes {
    Cursor seen;
    std::map<terrain::StrokeId, std::size_t> patches;
    std::size_t total = 0;
};

const StrokeSizes& stroke_sizes(const View& view) {
    auto& sizes = view.derived<StrokeSizes>();
    const auto strokes = view.read(history);
    for (const terrain::StrokeId stroke : strokes.field().changed_since(sizes.seen)) {
        const std::size_t size = strokes.get(stroke).size();
        sizes.total = sizes.total - sizes.patches[stroke] + size;
        sizes.patches[stroke] = size;
        if (size == 0) sizes.patches.erase(stroke);
    }
    return sizes;
}

/// The system sends itself this, so that a long stroke is copied once for all the edits that are waiting.
struct TimeToFile {};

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

class Undo final : public System {
public:
    static constexpr SystemInfo info{.name = "undo",
                                     .about = "Takes back strokes of the terrain's tools, with whatever fell by them",
                                     .phase = Phase::terrain};

    explicit Undo(Setup& setup);

private:
    void remember(Tick& tick, const terrain::Edited& edited) const;
    void file_pending(Tick& tick) const;
    void file(Tick& tick, terrain::StrokeId stroke, std::span<const StoredPatch> patches) const;

    std::size_t strokes_max_;
    std::size_t patches_max_;
};

Undo::Undo(Setup& setup)
    : strokes_max_(setup.setting(strokes_setting()).integer()),
      patches_max_(setup.setting(memory_setting()).number().scaled(mebibyte) / sizeof(StoredPatch)) {
    setup.owns(history, "For each stroke that can be undone, the boxes of voxels that it replaced");
    setup.owns(pending, "The boxes that are yet to join the newest stroke; none between turns");
    setup.owns(strokes_begun, "The id of the last stroke that was made");
    setup.command({.name = "undo",
                   .about = "Takes back the last stroke of a tool, with whatever fell by it",
                   .apply = take_back});
    setup.probe(
        {.name = "undo.strokes",
         .about = "How many strokes can be taken back",
         .measure = [](const View& view, const Value& /*arguments*/) { return std::ssize(view.read(history).ids()); }});
    setup.on<terrain::Edited>([this](Tick& tick, const terrain::Edited& edited) { remember(tick, edited); });
    setup.on<TimeToFile>([this](Tick& tick, TimeToFile /*event*/) { file_pending(tick); });
}

void Undo::remember(Tick& tick, const terrain::Edited& edited) const {
    const bool begins = edited.cause == terrain::Cause::tool && tick.number() > 0;
    if (!begins && edited.stroke == 0) return;
    std::vector<StoredPatch> patches;
    for (const terrain::Patch& patch : edited.replaced) patches.push_back(stored(patch));
    if (begins) {
        file_pending(tick);
        tick.write(strokes_begun).set(tick.read(strokes_begun) + 1);
        file(tick, tick.read(strokes_begun), patches);
        return;
    }
    const PagedList<StoredPatch> waiting(tick.write(pending));
    if (waiting.empty()) tick.send(TimeToFile{});
    waiting.append(patches);
}

void Undo::file_pending(Tick& tick) const {
    // What follows from an older stroke joins the newest, because it may lie where that one dug. The history then is
    // in the order of time, and each undo leads back to terrain that once was.
    const std::vector<StoredPatch> patches = PagedList<StoredPatch>(tick.write(pending)).take_all();
    if (!patches.empty() && newest_stroke(tick) != 0) file(tick, newest_stroke(tick), patches);
}

void Undo::file(Tick& tick, terrain::StrokeId stroke, std::span<const StoredPatch> patches) const {
    const auto strokes = tick.write(history);
    std::vector<StoredPatch> whole(strokes.get(stroke).begin(), strokes.get(stroke).end());
    whole.insert(whole.end(), patches.begin(), patches.end());
    const bool fits = whole.size() <= patches_max_;
    if (fits) {
        strokes.set(stroke, whole);
    } else {
        tick.warn("this stroke is too large to undo, and so are those before it; raise undo.memory");
    }
    while (true) {
        const StrokeSizes& sizes = stroke_sizes(tick);
        if (sizes.patches.size() <= (fits ? strokes_max_ : 0) && sizes.total <= patches_max_) return;
        strokes.erase(sizes.patches.begin()->first);
    }
}

}  // namespace

terrain::StrokeId newest_stroke(const View& view) {
    const StrokeSizes& sizes = stroke_sizes(view);
    return sizes.patches.empty() ? 0 : sizes.patches.rbegin()->first;
}

SystemType system() {
    return system_type<Undo>();
}

}  // namespace retick::undo
