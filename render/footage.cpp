#include "render/footage.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "render/in_between.hpp"
#include "render/live_scene.hpp"
#include "render/marks.hpp"
#include "render/tracer/tracer.hpp"

namespace retick {

/// A tick that is ready to be drawn.
struct Footage::Still {
    std::unique_ptr<render::LiveScene> live;
    std::vector<render::Instance> instances;  ///< At the tick itself. Each exposure puts its own in the scene.
    Camera camera;
    RenderSettings settings;
};

/// One of the pictures whose weighted mean is a frame.
struct Footage::Exposure {
    std::int64_t tick = 0;  ///< Whose scene it draws,
    Fixed offset;           ///< so many ticks later.
    std::int64_t weight = 1;
    std::optional<render::Subframe> subframe;
    bool finds_surfaces = false;
};

namespace {

std::int64_t tick_before(Decimal time) {
    const std::int64_t nearest = time.scaled(1);
    return nearest > time ? nearest - 1 : nearest;
}

Camera camera_between(const Camera& from, const Camera& to, Fixed share) {
    Camera camera = from;
    camera.eye += (to.eye - from.eye) * share;
    camera.look_at += (to.look_at - from.look_at) * share;
    camera.fov_degrees = lerp(from.fov_degrees, to.fov_degrees, share);
    return camera.eye == camera.look_at ? from : camera;
}

Fixed focus_of(const FilmSettings& film, const Camera& camera) {
    constexpr Fixed half_farthest = Fixed::whole(8000);
    const Fixed to_target = std::min(length(camera.look_at / 4 - camera.eye / 4) * 2, half_farthest) * 2;
    return std::max({film.focus.value_or(to_target), film.aperture, Fixed::whole(1)});
}

/// A weighted mean of pictures of one size.
class Accumulator {
public:
    void add(const LinearImage& light, std::int64_t weight) {
        sums_.resize(light.pixels.size());
        for (std::size_t at = 0; at < sums_.size(); ++at) {
            for (std::size_t part = 0; part < sums_[at].size(); ++part)
                sums_[at][part] += weight * light.pixels[at][part];
        }
        weights_ += weight;
    }

    LinearImage mean(const Camera& camera) const {
        LinearImage light{camera.width, camera.height, std::vector<LinearImage::Pixel>(sums_.size())};
        for (std::size_t at = 0; at < sums_.size(); ++at) {
            std::ranges::transform(sums_[at], light.pixels[at].begin(),
                                   [&](std::int64_t sum) { return static_cast<std::int32_t>(sum / weights_); });
        }
        return light;
    }

private:
    std::vector<std::array<std::int64_t, 4>> sums_;
    std::int64_t weights_ = 0;
};

}  // namespace

Footage::Footage(Renderer& renderer, Span run, std::function<Moment(std::int64_t)> moment_at)
    : tracer_(&renderer.tracer()), run_(run), moment_at_(std::move(moment_at)) {}

Footage::~Footage() = default;

Footage::Span Footage::span_of(Decimal time, const FilmSettings& film) const {
    const Decimal half = Decimal::of(film.shutter) / 2;
    return {std::max(tick_before(time - half), run_.first), std::min(-tick_before(-time - half), run_.last)};
}

void Footage::hold(Span ticks) {
    // A scene that is done with becomes that of a later tick, for which it has only to catch up with the changes.
    std::vector<std::unique_ptr<render::LiveScene>> spare;
    for (auto& [tick, still] : stills_) {
        if (tick < ticks.first || tick > ticks.last) spare.push_back(std::move(still->live));
    }
    std::erase_if(stills_, [](const auto& entry) { return !entry.second->live; });
    for (std::int64_t tick = ticks.first; tick <= ticks.last; ++tick) {
        if (stills_.contains(tick)) continue;
        const Moment moment = moment_at_(tick);
        validate(moment.camera);
        if (spare.empty()) spare.emplace_back();
        auto live = render::brought_up_to_date(std::move(spare.back()), moment.view, moment.settings.look,
                                               tracer_->most_scene_words());
        spare.pop_back();
        std::vector<render::Instance> instances = live->scene.instances;
        stills_[tick] =
            std::make_unique<Still>(Still{std::move(live), std::move(instances), moment.camera, moment.settings});
    }
}

Picture Footage::take(Decimal time, const FilmSettings& film) {
    RETICK_ASSERT(time >= run_.first && time <= run_.last, "the time is outside the run");
    hold(span_of(time, film));
    const std::int64_t tick = nearest_tick(time);
    Still& nearest = *stills_.at(tick);
    const RenderSettings& settings = nearest.settings;
    Picture picture;
    if (time.is_whole() && film == FilmSettings{.focus = film.focus}) {
        nearest.live->scene.instances = nearest.instances;
        picture.image = tracer_->draw(
            nearest.live->scene, nearest.camera,
            {.quality = settings.quality, .layers = settings.layers, .camera_before = settings.camera_before});
        picture.layers = tracer_->layers();
    } else {
        Accumulator sum;
        for (const Exposure& exposure : exposures_of(time, film)) {
            sum.add(expose(exposure, film), exposure.weight);
            if (exposure.finds_surfaces) picture.surfaces = tracer_->surfaces();
        }
        picture.light = sum.mean(nearest.camera);
        picture.image = toned(picture.light, film.alpha);
        if (settings.layers) picture.layers = layers_of(picture.surfaces, nearest.camera.width);
    }
    for (const Box& mark : settings.marks) draw_mark(picture.image, nearest.camera, mark);
    return picture;
}

std::int64_t Footage::nearest_tick(Decimal time) const {
    return std::clamp(time.scaled(1), run_.first, run_.last);
}

std::vector<Footage::Exposure> Footage::exposures_of(Decimal time, const FilmSettings& film) const {
    const std::int64_t nearest = nearest_tick(time);
    const RenderSettings& settings = stills_.at(nearest)->settings;
    const bool wants_surfaces = film.high_range || settings.layers;
    const auto at = [](std::int64_t tick, Decimal when, std::int64_t weight) {
        return Exposure{tick, (when - tick).fixed(), weight};
    };
    std::vector<Exposure> exposures{at(nearest, time, 0)};
    exposures[0].finds_surfaces = wants_surfaces;
    if (film.aperture.raw == 0 && film.shutter.raw == 0) {
        const Fixed offset = exposures[0].offset;
        exposures[0].weight = Fixed::unit - abs(offset).raw;
        if (offset.raw != 0) exposures.push_back(at(nearest + (offset.raw > 0 ? 1 : -1), time, abs(offset).raw));
        return exposures;
    }
    if (!wants_surfaces) exposures.clear();
    const int count = sampling_of(settings.quality).subframes;
    for (int index = 0; index < count; ++index) {
        const Decimal when =
            time + Decimal::of(film.shutter) * Decimal::ratio(2 * index + 1 - count, Int128{2} * count);
        // Each takes the tick before or the tick after, and the nearer one more often.
        constexpr int shuffle = 13;
        const std::int64_t tick =
            tick_before(when + Decimal::ratio(2 * (index * shuffle % count) + 1, Int128{2} * count));
        exposures.push_back(at(std::clamp(tick, run_.first, run_.last), when, 1));
        exposures.back().subframe = render::Subframe{index, count};
    }
    // The device holds one scene at a time.
    std::ranges::stable_sort(exposures, {}, &Exposure::tick);
    return exposures;
}

LinearImage Footage::expose(const Exposure& exposure, const FilmSettings& film) {
    Still& still = *stills_.at(exposure.tick);
    const auto found = stills_.find(exposure.tick + (exposure.offset.raw < 0 ? -1 : 1));
    const Still* neighbour = found != stills_.end() ? found->second.get() : nullptr;
    render::Scene& scene = still.live->scene;
    scene.instances = render::in_between(
        still.instances, neighbour != nullptr ? neighbour->instances : std::span<const render::Instance>(),
        exposure.offset);

    const Camera camera =
        neighbour != nullptr ? camera_between(still.camera, neighbour->camera, abs(exposure.offset)) : still.camera;
    std::optional<Camera> before = still.settings.camera_before;
    if (before) {
        before->eye += camera.eye - still.camera.eye;
        before->look_at += camera.look_at - still.camera.look_at;
    }
    return tracer_->expose(scene, camera,
                           {.quality = exposure.weight > 0 ? still.settings.quality : Quality::draft,
                            .layers = exposure.finds_surfaces,
                            .camera_before = before,
                            .film = {.subframe = exposure.subframe,
                                     .aperture = film.aperture,
                                     .focus = focus_of(film, camera),
                                     .time_offset = exposure.offset,
                                     .clear_background = film.alpha,
                                     .high_range = film.high_range}});
}

}  // namespace retick
