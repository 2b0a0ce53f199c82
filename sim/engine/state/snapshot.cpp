#include "sim/engine/state/snapshot.hpp"

#include "sim/engine/state/history.hpp"

namespace retick {

/// Keeps one generation of a history readable.
struct Snapshot::Hold {
    explicit Hold(std::shared_ptr<History> of) : history(std::move(of)), generation(history->close_generation()) {}
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { history->release(generation); }

    std::shared_ptr<History> history;
    History::Generation generation;
};

Snapshots::Snapshots(State& state)
    : state_(&state),
      history_(std::make_shared<History>(state.size())),
      recorded_(state.size()),
      at_base_(state.size()) {}

Snapshot Snapshots::take(std::int64_t tick) {
    // Letting go first means that a copy which nobody else holds is overwritten while it is still in the cache.
    base_ = {};
    for (std::size_t field = 0; field < recorded_.size(); ++field) {
        (*state_)[field].collect_changes(recorded_[field], changed_);
        if (!changed_.empty()) bytes_copied_ += history_->record(field, (*state_)[field], changed_);
    }
    at_base_ = recorded_;
    base_.tick_ = tick;
    base_.hold_ = std::make_shared<const Snapshot::Hold>(history_);
    return base_;
}

void Snapshots::restore(const Snapshot& snapshot) {
    RETICK_ASSERT(snapshot.hold_ && snapshot.hold_->history->fields() == state_->size(),
                  "the snapshot is of a state with other fields");
    const History& history = *snapshot.hold_->history;
    const History::Generation wanted = snapshot.hold_->generation;
    const bool related = base_.hold_ && base_.hold_->history.get() == &history;
    History::Places doubtful(state_->size());
    for (std::size_t field = 0; field < doubtful.size(); ++field) {
        if (related) {
            (*state_)[field].collect_changes(at_base_[field], doubtful[field]);
        } else {
            doubtful[field] = (*state_)[field].stored_chunks();
        }
    }
    if (related) {
        history.add_differences(base_.hold_->generation, wanted, doubtful);
    } else {
        history.add_all(doubtful);
    }
    history.restore(wanted, std::move(doubtful), *state_);
    for (std::size_t field = 0; field < at_base_.size(); ++field)
        (*state_)[field].collect_changes(at_base_[field], changed_);
    base_ = snapshot;
}

}  // namespace retick
