#pragma once

#include <span>
#include <utility>

#include "sim/engine/state/hash.hpp"
#include "sim/engine/state/snapshot.hpp"

namespace retick {

/// A copy of a state that never changes, with its hash tree.
class FrozenState {
public:
    FrozenState(std::span<const FieldInfo> fields, const Snapshot& snapshot) : state_(fields), hash_(state_) {
        Snapshots(state_).restore(snapshot);
        hash_.update();
    }
    explicit FrozenState(State state) : state_(std::move(state)), hash_(state_) { hash_.update(); }
    FrozenState(const FrozenState&) = delete;
    FrozenState& operator=(const FrozenState&) = delete;
    ~FrozenState() = default;

    const State& state() const { return state_; }
    const StateHash& hash() const { return hash_; }

private:
    State state_;
    StateHash hash_;
};

}  // namespace retick
