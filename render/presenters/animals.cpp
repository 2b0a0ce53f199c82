#include "render/presenters/animals.hpp"

#include "sim/systems/animals/pose.hpp"

namespace retick::render {
namespace {

using animals::Part;

std::shared_ptr<Volume> model_of(const Part& part, const std::vector<std::uint32_t>& coat, const Scene& scene) {
    std::shared_ptr<Volume> model = scene.make_volume(part.bounds.size());
    model->paint([&](Int3 cell) {
        const int colour = part.colour_at(part.bounds.low + cell);
        return colour == 0 ? std::nullopt : std::optional(Paint::of(coat[colour - 1]));
    });
    return model;
}

}  // namespace

void AnimalsPresenter::present(const View& view, Scene& scene) {
    const auto& fauna = view.shared<animals::Fauna>();
    const auto gaits = view.read(animals::gaits);
    view.read(animals::creatures).for_each([&](RowId id, const animals::Animal& animal) {
        const animals::Species* species = fauna.find(animal.species);
        if (species == nullptr || animal.activity == animals::Activity::away) return;
        const std::size_t coat = id % species->coats.size();
        auto& models = models_[{species->id, coat}];
        if (models.empty()) {
            for (const Part& part : species->parts) models.push_back(model_of(part, species->coats[coat], scene));
        }
        const bool has_gait = species->way == animals::Way::walk && !gaits.get(id).empty();
        const std::vector<space::Pose> frames = pose(animal, has_gait ? gaits.get(id).data() : nullptr, *species);
        for (std::size_t index = 0; index < frames.size(); ++index) {
            const Part& part = species->parts[index];
            scene.instances.push_back({.model = models[index],
                                       .position = frames[index].origin,
                                       .pivot = part.joint - Vec3::corner_of(part.bounds.low),
                                       .x_axis = frames[index].x,
                                       .y_axis = frames[index].y,
                                       .z_axis = frames[index].z,
                                       .scale = species->scale,
                                       .velocity = animal.velocity,
                                       .id = id});
        }
    });
}

}  // namespace retick::render
