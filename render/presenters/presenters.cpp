#include "render/presenters/animals.hpp"
#include "render/presenters/bodies.hpp"
#include "render/presenters/compounds.hpp"
#include "render/presenters/debris.hpp"
#include "render/presenters/debug_view.hpp"
#include "render/presenters/fire.hpp"
#include "render/presenters/hex.hpp"
#include "render/presenters/motion.hpp"
#include "render/presenters/presenter.hpp"
#include "render/presenters/sky.hpp"
#include "render/presenters/terrain.hpp"
#include "render/presenters/water.hpp"

namespace retick {

std::vector<std::unique_ptr<Presenter>> make_presenters() {
    std::vector<std::unique_ptr<Presenter>> presenters;
    presenters.push_back(std::make_unique<TerrainPresenter>());
    presenters.push_back(std::make_unique<WaterPresenter>());
    presenters.push_back(std::make_unique<SkyPresenter>());
    presenters.push_back(std::make_unique<FirePresenter>());
    presenters.push_back(std::make_unique<DebugViewPresenter>());
    presenters.push_back(std::make_unique<HexPresenter>());
    presenters.push_back(std::make_unique<CompoundsPresenter>());
    presenters.push_back(std::make_unique<DebrisPresenter>());
    presenters.push_back(std::make_unique<MotionPresenter>());
    presenters.push_back(std::make_unique<BodiesPresenter>());
    presenters.push_back(std::make_unique<AnimalsPresenter>());
    return presenters;
}

}  // namespace retick
