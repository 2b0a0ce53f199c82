#include "harness/scenario/frames.hpp"

#include <fmt/core.h>

#include <set>

#include "harness/io/names.hpp"
#include "harness/scenario/camera_motion.hpp"
#include "harness/scenario/keys.hpp"
#include "sim/engine/data/checker.hpp"

namespace retick {
namespace {

constexpr int reach_max = 16000;
constexpr int pixels_max = 16384;

const std::vector<Parameter>& look_parameters() {
    static const std::vector<Parameter> parameters{
        Parameter::numbers("eye", 3, -reach_max, reach_max, "voxels", "where the camera is").optional(),
        Parameter::numbers("look_at", 3, -reach_max, reach_max, "voxels", "what it points at").optional(),
        Parameter::number("fov", 1, 170, "degrees", "the vertical field of view").optional(),
        Parameter::numbers("size", 2, 1, pixels_max, "pixels", "width and height").otherwise(Value::list({640, 360})),
        Parameter::any("path", "keys that it moves through").optional(),
        Parameter::any("follow", "a row of a table that it moves with").optional(),
        Parameter::text("quality", "the renderer's preset").otherwise("golden"),
        Parameter::choice("style", render::style_names(), "the look of the whole frame").optional(),
        Parameter::text("view", "a debug view: heat, flow, stress, awake or the name of a grid").optional(),
        Parameter::any("off", "a list of effects to leave out").optional(),
        Parameter::number("aperture", 0, FilmSettings::aperture_max, "voxels",
                          "the lens's diameter, for depth of field")
            .optional(),
        Parameter::number("focus", 1, reach_max, "voxels", "the distance ahead that is sharp").optional(),
        Parameter::number("shutter", 0, FilmSettings::shutter_max, "ticks", "how long it is open, for motion blur")
            .optional(),
        Parameter::flag("alpha", "whether the sky and the backdrop are clear").optional(),
    };
    return parameters;
}

Frame parse_frame(const Value& table, std::int64_t last_tick) {
    std::vector<Parameter> parameters = look_parameters();
    parameters.push_back(Parameter::text("name", "the camera's name"));
    parameters.push_back(Parameter::any("ticks", "the ticks at which it is golden").otherwise(Value::list()));
    Value checked = Checker().check(table, parameters, "[[frame]]");

    const std::string name = file_safe_name(checked.take("name"));
    const Value listed = checked.take("ticks");
    std::set<std::int64_t> ticks;
    for (const Value& tick : listed.type() == Value::Type::list ? listed.items() : std::span(&listed, 1)) {
        ticks.insert(tick_within(tick, 0, last_tick));
    }
    return {name, {ticks.begin(), ticks.end()}, check_look(checked)};
}

}  // namespace

Value check_look(const Value& look) {
    Frame frame{.look = Checker().check(look, look_parameters(), "camera")};
    if (frame.look.has("eye") != frame.look.has("look_at")) {
        look.refuse("a camera needs both eye and look_at, or neither for an overview of the world");
    }
    check_camera_motion(frame.look);
    try {
        validate(camera_of(frame, {1, 1, 1}));
        render_settings_of(frame);
    } catch (const InputError& error) {
        look.refuse(error.what());
    }
    return frame.look;
}

std::vector<Frame> parse_frames(const Value& tables, std::int64_t last_tick) {
    std::vector<Frame> frames;
    // Folded, because on many file systems nothing else tells their files apart.
    std::set<std::string> names;
    for (const Value& table : tables_of(tables, "frame")) {
        Frame frame = parse_frame(table, last_tick);
        if (!names.insert(folded(frame.name)).second) {
            table["name"].refuse(
                fmt::format("two frames are named {}, in any letter case; rename one", table["name"].to_string()));
        }
        frames.push_back(std::move(frame));
    }
    return frames;
}

Camera camera_of(const Frame& frame, Int3 world_size) {
    const Value& look = frame.look;
    Camera camera = look.has("eye") ? Camera{look["eye"].vec3(), look["look_at"].vec3()} : overview_camera(world_size);
    if (look.has("fov")) camera.fov_degrees = look["fov"].fixed();
    camera.width = look["size"].point().x;
    camera.height = look["size"].point().y;
    return camera;
}

RenderSettings render_settings_of(const Frame& frame) {
    const Value& keys = frame.look;
    RenderSettings settings{.quality = parse_quality(keys["quality"].text())};
    if (keys.has("style")) settings.look.style = render::parse_style(keys["style"].text());
    if (keys.has("view")) settings.look.view = keys["view"].text();
    if (keys.has("off")) {
        for (const Value& name : keys["off"].items()) settings.look.off.push_back(render::parse_effect(name.text()));
    }
    return settings;
}

FilmSettings film_settings_of(const Frame& frame) {
    const Value& keys = frame.look;
    FilmSettings film;
    if (keys.has("aperture")) film.aperture = keys["aperture"].fixed();
    if (keys.has("focus")) film.focus = keys["focus"].fixed();
    if (keys.has("shutter")) film.shutter = keys["shutter"].fixed();
    film.alpha = keys.has("alpha") && keys["alpha"].flag();
    return film;
}

std::string frame_file_name(const std::string& camera, std::int64_t tick) {
    return fmt::format("{}_{:06}.png", camera, tick);
}

}  // namespace retick
