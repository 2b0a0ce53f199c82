#pragma once

// All that is needed to write a system of your own: see docs/writing-a-system.md. Include only this header.

#include "harness/cli/program.hpp"
#include "render/occupants.hpp"
#include "render/presenter.hpp"
#include "render/scene/material_paint.hpp"
#include "sim/engine/schedule/system.hpp"
#include "sim/engine/schedule/viewer_parts.hpp"
#include "sim/space/terrain_fields.hpp"
