#include "harness/desync/first_write.hpp"

#include <algorithm>
#include <map>

#include "harness/desync/marks.hpp"

namespace retick {
namespace {

/// A desync that comes later is first tried from the state before its tick, which spares running up to it.
constexpr std::int64_t rerun_ticks_max = 600;

/// The values that each cell was given, in order.
using ValuesByCell = std::map<std::uint32_t, std::vector<std::optional<std::int64_t>>>;

ValuesByCell values_by_cell(std::span<const CellWrite> writes) {
    ValuesByCell values;
    for (const CellWrite& write : writes) values[write.cell].push_back(write.value);
    return values;
}

/// How many of the first writes the other side made too.
std::size_t count_matched(std::span<const CellWrite> writes, ValuesByCell& other) {
    std::map<std::uint32_t, std::size_t> seen;
    std::size_t count = 0;
    for (const CellWrite& write : writes) {
        const std::size_t index = seen[write.cell]++;
        if (index >= other[write.cell].size() || other[write.cell][index] != write.value) break;
        ++count;
    }
    return count;
}

/// The earliest write that left a cell with the value that it ended with.
std::optional<WriteOfASide> first_lasting_write(std::span<const CellWrite> writes) {
    ValuesByCell left = values_by_cell(writes);
    for (std::size_t index = 0; index < writes.size(); ++index) {
        auto& values = left[writes[index].cell];
        values.pop_back();
        if (values.empty()) return WriteOfASide{true, index};
    }
    return std::nullopt;
}

/// One side, run again and watched.
class WatchedRun {
public:
    WatchedRun(const Desync& desync, Reference& reference, const Rerun& side, const std::optional<Start>& start)
        : hunt_(reference, side.connect(true), start ? side.brief.from(*start) : side.brief, side.mode,
                addresses_of(desync)) {
        if (!hunt_.peer().answers(WritesRequest())) throw EnvironmentError("that build cannot watch its writes");
        if (hunt_.run_until(desync.tick - 1)) throw EnvironmentError("a second run did not come the same way");
        writes_ = hunt_.watch_tick(desync.turn);
        const auto is_stray = [&](const CellWrite& write) { return write.cell >= desync.watched.size(); };
        if (std::ranges::any_of(writes_, is_stray)) throw PeerLost::foreign("it wrote to a cell that was not watched");
    }

    std::span<const CellWrite> writes() const { return writes_; }
    SourceLine line_of(std::size_t write) { return hunt_.line_of(write); }

    /// Whether each cell that it wrote ended as it did in the first run of this side.
    bool ends_as_before(const Desync& desync, bool is_ours) const {
        return std::ranges::all_of(values_by_cell(writes_), [&](const auto& entry) {
            const CellDifference& cell = desync.watched[entry.first].difference;
            return entry.second.back() == (is_ours ? cell.ours : cell.theirs);
        });
    }

private:
    static std::vector<CellAddress> addresses_of(const Desync& desync) {
        std::vector<CellAddress> addresses;
        for (const DifferingCell& cell : desync.watched) addresses.push_back(cell.address);
        return addresses;
    }

    Hunt hunt_;
    std::vector<CellWrite> writes_;
};

/// What `work` fails with, for a failure that is not ours to pass on.
template <class Work>
std::optional<std::string> failure_of(Work work) {
    try {
        work();
        return std::nullopt;
    } catch (const InputError& error) {
        return error.what();
    } catch (const EnvironmentError& error) {
        return error.what();
    }
}

class WriteSearch {
public:
    WriteSearch(Desync& desync, Reference& reference, const Rerun& ours, const Rerun& theirs)
        : desync_(desync), reference_(reference), ours_(ours), theirs_(theirs) {}

    /// False unless both sides give the values of their first runs, which what they keep outside the state may prevent.
    bool watch_from_the_tick_before() {
        const std::shared_ptr<const FrozenState>& before = desync_.states.before;
        const Start start{desync_.tick - 1, {before, &before->state()}};
        const auto failure = failure_of([&] {
            our_run_.emplace(desync_, reference_, ours_, start);
            their_run_.emplace(desync_, reference_, theirs_, start);
        });
        return !failure && our_run_->ends_as_before(desync_, true) && their_run_->ends_as_before(desync_, false) &&
               first_differing_write(our_run_->writes(), their_run_->writes());
    }

    void watch_from_the_beginning() {
        their_run_.reset();
        our_run_.emplace(desync_, reference_, ours_, std::nullopt);
        failure_of([&] { their_run_.emplace(desync_, reference_, theirs_, std::nullopt); });
    }

    void name_the_line() {
        std::optional<WriteOfASide> write;
        if (their_run_) write = first_differing_write(our_run_->writes(), their_run_->writes());
        const bool is_one_sided = !write;
        if (is_one_sided) write = first_lasting_write(our_run_->writes());
        if (!write) throw EnvironmentError("no write to those cells was seen");

        WatchedRun& run = write->is_ours ? *our_run_ : *their_run_;
        desync_.source = {run.line_of(write->index), desync_.watched[run.writes()[write->index].cell], write->is_ours};
        if (!is_one_sided) return;
        desync_.notes.emplace_back(their_run_ ? "the two sides wrote alike when they ran again, on one thread, so the "
                                                "source is only the last write of that cell"
                                              : "the other side's writes cannot be watched, so the source is only this "
                                                "side's last write of that cell");
    }

private:
    Desync& desync_;
    Reference& reference_;
    const Rerun& ours_;
    const Rerun& theirs_;
    std::optional<WatchedRun> our_run_;
    std::optional<WatchedRun> their_run_;
};

}  // namespace

std::optional<WriteOfASide> first_differing_write(std::span<const CellWrite> ours, std::span<const CellWrite> theirs) {
    ValuesByCell our_values = values_by_cell(ours);
    ValuesByCell their_values = values_by_cell(theirs);
    const WriteOfASide our_first{true, count_matched(ours, their_values)};
    const WriteOfASide their_first{false, count_matched(theirs, our_values)};
    const bool we_have_one = our_first.index < ours.size();
    if (their_first.index == theirs.size()) return we_have_one ? std::optional(our_first) : std::nullopt;
    if (!we_have_one) return their_first;
    if (our_first.index != their_first.index) return our_first.index < their_first.index ? our_first : their_first;

    // A write that only they make shifts their later ones, which then merely seem to differ from ours.
    const std::uint32_t our_cell = ours[our_first.index].cell;
    const std::uint32_t their_cell = theirs[their_first.index].cell;
    const bool only_they_make_it = their_values[their_cell].size() > our_values[their_cell].size() &&
                                   our_values[our_cell].size() <= their_values[our_cell].size();
    return only_they_make_it ? their_first : our_first;
}

void find_first_write(Desync& desync, Reference& reference, const Rerun& ours, const Rerun& theirs) {
    const bool has_marks = reference.subject().has_marks();
    if (desync.watched.empty() && !has_marks) return;
    WriteSearch search(desync, reference, ours, theirs);
    const bool is_late = desync.tick - reference.subject().first_tick() > rerun_ticks_max;
    const auto failure = failure_of([&] {
        if (has_marks) return place_between_marks(desync, reference, ours, theirs);
        if (!is_late || !search.watch_from_the_tick_before()) search.watch_from_the_beginning();
        search.name_the_line();
    });
    if (!failure) return;
    // Our own side is a peer here too.
    const std::size_t prefix = failure->starts_with(Hunt::refusal_prefix) ? Hunt::refusal_prefix.size() : 0;
    desync.notes.push_back("there is no source line: " + failure->substr(prefix));
}

}  // namespace retick
