#include "sim/systems/undo/undo.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <vector>

#include "sim/engine/state/paged_list.hpp"

namespace retick::undo {
namespace {

/// The bytes of each stroke in the history. It follows the fields, so that no edit has to look at every stroke.
struct StrokeSizes {
    Cursor seen_patches;
    Cursor seen_marks;
    std::map<terrain::StrokeId, std::size_t> bytes;
    std::size_t total = 0;

    void measure(const View& view, terrain::StrokeId stroke) {
        std::size_t size = view.read(history).get(stroke).size_bytes();
        for (const Mark& mark : view.read(marks).get(stroke))
            size += sizeof mark + std::max<std::int64_t>(mark.bytes, 0);
        total = total - bytes[stroke] + size;
        bytes[stroke] = size;
        if (size == 0) bytes.erase(stroke);
    }
};

const StrokeSizes& stroke_sizes(const View& view) {
    auto& sizes = view.derived<StrokeSizes>();
    for (const ChunkId stroke : view.read(history).field().changed_since(sizes.seen_patches))
        sizes.measure(view, stroke);
    for (const ChunkId stroke : view.read(marks).field().changed_since(sizes.seen_marks)) sizes.measure(view, stroke);
    return sizes;
}

template <class Item>
void append_to(Tick& tick, const Blob<Item>& blob, terrain::StrokeId stroke, std::span<const Item> items) {
    std::vector<Item> whole(tick.read(blob).get(stroke).begin(), tick.read(blob).get(stroke).end());
    whole.insert(whole.end(), items.begin(), items.end());
    tick.write(blob).set(stroke, whole);
}

void erase_stroke(Tick& tick, terrain::StrokeId stroke) {
    tick.write(history).erase(stroke);
    tick.write(marks).erase(stroke);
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
    const std::span<const Mark> its_marks = tick.read(marks).get(stroke);
    tick.send(Recalled{stroke, {its_marks.begin(), its_marks.end()}});
    if (!edit.patches.empty()) tick.send(std::move(edit));
    erase_stroke(tick, stroke);
    tick.write(joining).set({tick.read(joining).open, 0});
}

void join_commands(Tick& tick, const Value& arguments) {
    tick.write(joining).set({arguments.has("id") ? arguments["id"].integer() : 0, tick.read(joining).last});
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
                                     .about = "Takes back what tools did, with whatever fell by it",
                                     .rules_version = 2,
                                     .phase = Phase::terrain};

    explicit Undo(Setup& setup);

    void step(Tick& tick) const override;

private:
    /// Returns the stroke of the present command, which it begins if need be.
    terrain::StrokeId enter_stroke(Tick& tick) const;
    void remember(Tick& tick, const terrain::Edited& edited) const;
    void remember(Tick& tick, const Mark& mark) const;
    void keep_within_limits(Tick& tick, bool newest_fits) const;
    void file_pending(Tick& tick) const;
    void file(Tick& tick, terrain::StrokeId stroke, std::span<const StoredPatch> patches) const;

    std::size_t strokes_max_;
    std::size_t bytes_max_;
};

Undo::Undo(Setup& setup)
    : strokes_max_(setup.setting(strokes_setting()).integer()),
      bytes_max_(setup.setting(memory_setting()).number().scaled(mebibyte)) {
    setup.owns(history, "For each stroke that can be undone, the boxes of voxels that it replaced");
    setup.owns(pending, "The boxes that are yet to join the newest stroke; none between turns");
    setup.owns(strokes_begun, "The id of the last stroke that was made");
    setup.owns(marks, "For each stroke that can be undone, what it did other than change the terrain");
    setup.owns(joining, "The ids by which commands are joined into one stroke");
    constexpr std::int64_t id_max = 1'000'000'000'000'000;
    setup.command({.name = "stroke",
                   .about = "Makes the commands that follow in this tick one stroke, or without an id ends that",
                   .parameters = {Parameter::integer("id", 1, id_max, "", "with the last stroke's id, that one goes on")
                                      .usually(1, 2)
                                      .optional()},
                   .apply = join_commands});
    setup.command({.name = "undo",
                   .about = "Takes back the last stroke of a tool, with whatever fell by it",
                   .apply = take_back});
    setup.probe(
        {.name = "undo.strokes",
         .about = "How many strokes can be taken back",
         .measure = [](const View& view, const Value& /*arguments*/) { return std::ssize(stroke_sizes(view).bytes); }});
    setup.on<terrain::Edited>([this](Tick& tick, const terrain::Edited& edited) { remember(tick, edited); });
    setup.on<Mark>([this](Tick& tick, const Mark& mark) { remember(tick, mark); });
    setup.on<TimeToFile>([this](Tick& tick, TimeToFile /*event*/) { file_pending(tick); });
}

void Undo::step(Tick& tick) const {
    if (tick.read(joining).open != 0) tick.write(joining).set({0, tick.read(joining).last});
}

terrain::StrokeId Undo::enter_stroke(Tick& tick) const {
    // Its id is taken first, as filing what is pending may empty the history.
    const terrain::StrokeId stroke = next_stroke(tick);
    file_pending(tick);
    tick.write(strokes_begun).set(std::max(stroke, tick.read(strokes_begun)));
    const std::int64_t open = tick.read(joining).open;
    tick.write(joining).set({open, open});
    return stroke;
}

void Undo::remember(Tick& tick, const terrain::Edited& edited) const {
    const bool is_command = edited.cause == terrain::Cause::tool && tick.number() > 0;
    if (!is_command && edited.stroke == 0) return;
    std::vector<StoredPatch> patches;
    for (const terrain::Patch& patch : edited.replaced) patches.push_back(stored(patch));
    if (is_command) return file(tick, enter_stroke(tick), patches);
    const PagedList<StoredPatch> waiting(tick.write(pending));
    if (waiting.empty()) tick.send(TimeToFile{});
    waiting.append(patches);
}

void Undo::remember(Tick& tick, const Mark& mark) const {
    if (tick.number() == 0) return;
    const terrain::StrokeId stroke = enter_stroke(tick);
    append_to(tick, marks, stroke, std::span(&mark, 1));
    keep_within_limits(tick, stroke_sizes(tick).bytes.at(stroke) <= bytes_max_);
}

void Undo::file_pending(Tick& tick) const {
    // What follows from an older stroke joins the newest, because it may lie where that one dug. The history then is
    // in the order of time, and each undo leads back to terrain that once was.
    const std::vector<StoredPatch> patches = PagedList<StoredPatch>(tick.write(pending)).take_all();
    if (!patches.empty() && newest_stroke(tick) != 0) file(tick, newest_stroke(tick), patches);
}

void Undo::file(Tick& tick, terrain::StrokeId stroke, std::span<const StoredPatch> patches) const {
    const auto& bytes = stroke_sizes(tick).bytes;
    const bool fits = (bytes.contains(stroke) ? bytes.at(stroke) : 0) + patches.size_bytes() <= bytes_max_;
    if (fits) append_to(tick, history, stroke, patches);
    keep_within_limits(tick, fits);
}

void Undo::keep_within_limits(Tick& tick, bool newest_fits) const {
    if (!newest_fits) tick.warn("this stroke is too large to undo, and so are those before it; raise undo.memory");
    while (true) {
        const StrokeSizes& sizes = stroke_sizes(tick);
        if (sizes.bytes.size() <= (newest_fits ? strokes_max_ : 0) && sizes.total <= bytes_max_) return;
        tick.send(Forgotten{sizes.bytes.begin()->first});
        erase_stroke(tick, sizes.bytes.begin()->first);
    }
}

}  // namespace

terrain::StrokeId newest_stroke(const View& view) {
    const StrokeSizes& sizes = stroke_sizes(view);
    return sizes.bytes.empty() ? 0 : sizes.bytes.rbegin()->first;
}

terrain::StrokeId next_stroke(const View& view) {
    if (view.number() == 0 || !view.is_on(Undo::info.name)) return 0;
    const Joining ids = view.read(joining);
    const terrain::StrokeId last = view.read(strokes_begun);
    return ids.open != 0 && ids.open == ids.last && newest_stroke(view) == last && last != 0 ? last : last + 1;
}

SystemType system() {
    return system_type<Undo>();
}

}  // namespace retick::undo
