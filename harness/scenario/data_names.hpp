#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// `data`, ready to be laid over `below`: its keys are spelt as they are there or in the built-in data, so that
/// [materials.Stone] changes stone and does not add a namesake. Throws InputError for two keys that are the same name.
Value spelt_to_lay_over(const Value& below, Value data, const SystemList& systems);

}  // namespace retick
