#pragma once

// Changes to a process that must change no hash, for `synctest`.

namespace retick {

/// C++ gets strange numbers on any machine. C gets the strangest locale that is installed.
void change_locale();

/// Leaves rubbish where the next calls will have their variables.
void poison_stack();

/// Fills the allocator's free lists in a scrambled order, so that what is allocated next no longer lies in the order in
/// which it was made. It keeps a few megabytes for good.
void scramble_heap();

}  // namespace retick
