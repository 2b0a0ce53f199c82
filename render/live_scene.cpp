#include "render/live_scene.hpp"

#include <algorithm>
#include <span>

#include "render/debug_view.hpp"
#include "sim/engine/math/random.hpp"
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

/// Gives one presenter's instances ids that are its own. Those that have none are counted off.
void qualify_ids(std::span<Instance> instances, std::uint64_t presenter) {
    std::uint64_t nameless = 0;
    for (Instance& instance : instances)
        instance.id = mix(mix(presenter) + (instance.id != 0 ? instance.id : ~nameless++)) | 1;
}

}  // namespace

LiveScene::LiveScene(const View& view, std::size_t most_words)
    : scene(view.world().size, most_words), state_(view.state().identity()), presenters_(presenters_of(view)) {}

void LiveScene::follow(const View& view, const Look& look) {
    scene.look = look;
    scene.tick = view.number();
    scene.instances.clear();
    scene.mists.clear();
    scene.lamps.clear();
    scene.sprays.clear();
    for (std::size_t index = 0; index < presenters_.size(); ++index) {
        const std::size_t before = scene.instances.size();
        presenters_[index]->present(view, scene);
        if (before < scene.instances.size()) qualify_ids(std::span(scene.instances).subspan(before), index + 1);
    }
}

bool LiveScene::is_of(const View& view) const {
    return state_ == view.state().identity();
}

std::unique_ptr<LiveScene> brought_up_to_date(std::unique_ptr<LiveScene> live, const View& view, const Look& look,
                                              std::size_t most_words) {
    if (live && live->is_of(view)) {
        try {
            live->follow(view, look);
            return live;
        } catch (const EnvironmentError&) {
            // Gaps left by earlier frames may have filled the heaps. A fresh scene has none.
            live.reset();
        }
    }
    live = std::make_unique<LiveScene>(view, most_words);
    live->follow(view, look);
    return live;
}

}  // namespace retick::render
