#pragma once

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/hex/plane.hpp"

namespace retick::hex {

inline constexpr Table<Object> objects{"hex.objects"};
/// The most objects at once.
inline constexpr std::int64_t objects_max = 500'000;
inline constexpr Table<Spell> spells{"hex.spells"};

inline constexpr Account placed_mass{"ledger.hex_placed"};
inline constexpr Account reacted_mass{"ledger.hex_reacted"};

void declare_fields(Setup& setup);

/// A stored record, with every value that is used as an index brought into its range. Only a fault makes it differ.
Object repaired(Object object, Int2 size);
Spell repaired(Spell spell, Int2 size);

}  // namespace retick::hex
