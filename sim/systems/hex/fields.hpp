#pragma once

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/hex/plane.hpp"

namespace retick::hex {

/// What lies on the plane, at most `objects_max`.
inline constexpr Table<Object> objects{"hex.objects"};
/// The most objects at once.
inline constexpr std::int64_t objects_max = 500'000;
/// Those that wait or act.
inline constexpr Table<Spell> spells{"hex.spells"};

/// Grams that commands put on the plane, less those that they took.
inline constexpr Account placed_mass{"ledger.hex_placed"};
/// Grams that reactions made, less those that they used up.
inline constexpr Account reacted_mass{"ledger.hex_reacted"};

/// For the system `hex` alone.
void declare_fields(Setup& setup);

/// A stored record, with every value that is used as an index brought into its range. Only a fault makes it differ.
Object repaired(Object object, Int2 size);
Spell repaired(Spell spell, Int2 size);

}  // namespace retick::hex
