// The list of Retick's own modules. It is in render/ because it joins each system to its presenter.

#include <algorithm>
#include <iterator>
#include <string>

#include "render/hex/hex_backend.hpp"
#include "render/presenters/animals.hpp"
#include "render/presenters/bodies.hpp"
#include "render/presenters/collapse.hpp"
#include "render/presenters/compounds.hpp"
#include "render/presenters/fire.hpp"
#include "render/presenters/hex.hpp"
#include "render/presenters/motion.hpp"
#include "render/presenters/plants.hpp"
#include "render/presenters/sky.hpp"
#include "render/presenters/terrain.hpp"
#include "render/presenters/water.hpp"
#include "sim/engine/schedule/viewer_parts.hpp"
#include "sim/systems/animals/animals.hpp"
#include "sim/systems/bodies/bodies.hpp"
#include "sim/systems/collapse/collapse.hpp"
#include "sim/systems/compounds/compounds.hpp"
#include "sim/systems/fire/fire.hpp"
#include "sim/systems/hex/hex.hpp"
#include "sim/systems/learning/learning.hpp"
#include "sim/systems/learning/status.hpp"
#include "sim/systems/motion/motion.hpp"
#include "sim/systems/plants/plants.hpp"
#include "sim/systems/sky/sky.hpp"
#include "sim/systems/terrain/terrain.hpp"
#include "sim/systems/undo/undo.hpp"
#include "sim/systems/water/water.hpp"

namespace retick {

/// The TOML files of sim/systems, each named by its path from there.
std::span<const EmbeddedFile> system_files();

namespace {

/// A system with the files of its folder.
SystemType with_own_files(const SystemType& system) {
    const std::string folder = std::string(system.info.name) + '/';
    std::vector<EmbeddedFile> files;
    std::ranges::copy_if(system_files(), std::back_inserter(files),
                         [&](const EmbeddedFile& file) { return file.name.starts_with(folder); });
    return system.with_files(files);
}

}  // namespace

const SystemList& built_in_systems() {
    using render::presenter;
    namespace layer = render::layer;
    // Within a phase this is the order of running, so moving a line changes the rules.
    // clang-format off
    static const SystemList systems{
        with_own_files(terrain::system()).with(presenter<render::TerrainPresenter>(layer::ground)),
        with_own_files(undo::system()),
        with_own_files(sky::system()).with(presenter<render::SkyPresenter>(layer::atmosphere)),
        with_own_files(water::system()).with(presenter<render::WaterPresenter>(layer::liquid)),
        with_own_files(fire::system()).with(presenter<render::FirePresenter>(layer::light)),
        with_own_files(collapse::system()).with(presenter<render::CollapsePresenter>()),
        with_own_files(motion::system()).with(presenter<render::MotionPresenter>()),
        with_own_files(bodies::system()).with(presenter<render::BodiesPresenter>()),
        with_own_files(plants::system()).with(presenter<render::PlantsPresenter>()),
        with_own_files(animals::system()).with(presenter<render::AnimalsPresenter>()),
        with_own_files(compounds::system()).with(presenter<render::CompoundsPresenter>(layer::boards + 1)),
        with_own_files(hex::system()).with(presenter<render::HexPresenter>(layer::boards))
            .with_accelerator(make_hex_backend),
        with_own_files(learning::system()).with(viewer::hud_line("learning", learning::status)),
    };
    // clang-format on
    return systems;
}

}  // namespace retick
