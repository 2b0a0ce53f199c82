#pragma once

#include <memory>
#include <span>

#include "harness/subject/write_watcher.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {

/// Watches cells of a state in this process, with no help from the code that writes them, and so at no cost to any
/// other run. Their chunks get pages of their own, which are read-only while it watches. A write there faults, is let
/// through for one instruction, and has its call stack kept if it changed a cell.
///
/// The state holds nothing yet, outlives the watcher, and is written by one thread. Only one watcher of a process may
/// have begun. Null on a processor that cannot be made to step, which is any but x86-64. Throws InputError for a cell
/// that the state cannot have.
std::unique_ptr<WriteWatcher> trap_writes(State& state, std::span<const CellAddress> cells);

}  // namespace retick
