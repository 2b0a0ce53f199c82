#include "harness/desync/marks.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace retick {
namespace {

constexpr std::size_t cells_at_a_mark = 3;

/// One side, run again through the marks of a tick.
struct MarkedRun {
    MarkedRun(std::int64_t tick, Reference& reference, const Rerun& side)
        : hunt(reference, side.connect(true), side.brief, side.mode) {
        if (!hunt.peer().answers(MarksRequest())) throw EnvironmentError("that build has no marks");
        if (hunt.run_until(tick - 1)) throw EnvironmentError("a second run did not come the same way");
        marks = hunt.mark_tick();
        if (marks.size() < 2) throw PeerLost::foreign("its tick has no beginning and no end");
    }

    Hunt hunt;
    std::vector<Mark> marks;
};

/// The index from which two lists differ for good, in their hashes or in which marks they pass.
std::size_t parting_mark(std::span<const Mark> ours, std::span<const Mark> theirs) {
    // Both end with the same mark, so where one is longer they part before the end of the other.
    std::size_t index = std::ranges::mismatch(ours, theirs, {}, &Mark::name, &Mark::name).in1 - ours.begin();
    while (index > 0 && ours[index - 1].hash != theirs[index - 1].hash) --index;
    return std::min({index, ours.size() - 1, theirs.size() - 1});
}

}  // namespace

void place_between_marks(Desync& desync, Reference& reference, const Rerun& ours, const Rerun& theirs) {
    MarkedRun our_run(desync.tick, reference, ours);
    MarkedRun their_run(desync.tick, reference, theirs);
    const std::vector<Mark>& our_marks = our_run.marks;
    const std::vector<Mark>& their_marks = their_run.marks;
    if (our_marks.back().hash == their_marks.back().hash)
        throw EnvironmentError("the two sides agreed when they ran again, so this comes and goes");

    const std::size_t index = parting_mark(our_marks, their_marks);
    const Mark& after = our_marks[index];
    for (std::size_t earlier = 0; earlier <= index; ++earlier) {
        if (our_marks[earlier].floats == their_marks[earlier].floats) continue;
        desync.float_modes = {our_marks[earlier].floats, their_marks[earlier].floats};
    }
    desync.marks = {index > 0 ? std::optional(our_marks[index - 1]) : std::nullopt, after};
    desync.system = after.name;
    if (after.name != their_marks[index].name) {
        desync.notes.push_back(fmt::format("the two sides go different ways: one to the mark {}, and one to {}",
                                           after.name, their_marks[index].name));
        return;
    }
    if (!desync.states.after || our_marks.back().hash != desync.states.after->hash().sums().hash) {
        desync.notes.emplace_back("the marks are from a second run; the values are the first's, at the tick's end");
        return;
    }
    std::vector<FieldDifference> fields =
        diff(our_run.hunt.state_at_mark(index)->hash(), their_run.hunt.state_at_mark(index)->hash(), cells_at_a_mark);
    // A named number tells more than a byte of a save.
    std::ranges::stable_partition(fields, [](const FieldDifference& field) {
        return !field.cells.empty() && (field.cells[0].column.name != "value" || field.cells[0].column.bytes > 1);
    });
    if (!fields.empty()) desync.fields = std::move(fields);
}

}  // namespace retick
