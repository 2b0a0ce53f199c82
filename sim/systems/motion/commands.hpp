#pragma once

#include "sim/systems/motion/forces.hpp"

namespace retick::motion {

inline constexpr int entities_max = 4096;

inline constexpr Account placed{"ledger.entities_placed"};
inline constexpr Account crushed{"ledger.entities_crushed"};
inline constexpr Account burnt{"ledger.entities_burnt"};

/// `forces` outlives the commands.
void declare_commands(Setup& setup, const Forces& forces);
void declare_probes(Setup& setup);

/// The parameters by which a command or a probe names one entity, followed by `others`.
std::vector<Parameter> naming_an_entity(std::vector<Parameter> others = {});
/// The entity that they name; 0 if there is none.
RowId named_entity(const View& view, const Value& arguments);

}  // namespace retick::motion
