#include "render/live_scene.hpp"

#include <algorithm>

#include "render/debug_view.hpp"
#include "sim/engine/state/state.hpp"

namespace retick::render {
namespace {

std::vector<std::unique_ptr<Presenter>> presenters_of(const View& view) {
    std::vector<Presenters::Entry> entries{{layer::debug, [] { return std::make_unique<DebugViewPresenter>(); }}};
    if (const auto* declared = view.find_shared<Presenters>())
        entries.insert(entries.end(), declared->entries.begin(), declared->entries.end());
    std::ranges::stable_sort(entries, {}, &Presenters::Entry::layer);
    std::vector<std::unique_ptr<Presenter>> presenters;
    for (const Presenters::Entry& entry : entries) presenters.push_back(entry.make());
    return presenters;
}

}  // namespace

LiveScene::LiveScene(const View& view, std::size_t most_words)
    : state(view.state().identity()), scene(view.world().size, most_words), presenters(presenters_of(view)) {}

void LiveScene::follow(const View& view, const Look& look) {
    scene.look = look;
    scene.tick = view.number();
    scene.instances.clear();
    scene.mists.clear();
    scene.lamps.clear();
    scene.sprays.clear();
    for (const auto& presenter : presenters) presenter->present(view, scene);
}

}  // namespace retick::render
