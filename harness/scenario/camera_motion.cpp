#include "harness/scenario/camera_motion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/self.hpp"
#include "harness/scenario/frames.hpp"
#include "harness/scenario/keys.hpp"
#include "sim/engine/data/checker.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {
namespace {

constexpr int motion_reach_max = 10000;

Value checked_path(const Value& path, Decimal fov) {
    Value keys = Value::list();
    for (const Value& key : tables_of(path, "frame.path")) {
        // A key without a field of view keeps the one before it.
        const std::vector<Parameter> parameters{
            Parameter::integer("tick", 0, ticks_max, "", "when the camera is here"),
            Parameter::numbers("eye", 3, -motion_reach_max, motion_reach_max, "voxels", "where the camera is"),
            Parameter::numbers("look_at", 3, -motion_reach_max, motion_reach_max, "voxels", "what it points at"),
            Parameter::number("fov", 1, 170, "degrees", "the vertical field of view").otherwise(fov),
        };
        const Value checked = Checker().check(key, parameters, "[[frame.path]]");
        if (!keys.items().empty() && checked["tick"].integer() <= keys.items().back()["tick"].integer()) {
            key["tick"].refuse("the keys of a path must go forward in time; give this one a later tick");
        }
        if (checked["eye"] == checked["look_at"]) key.refuse("eye and look_at are the same point; move one");
        fov = checked["fov"].number();
        keys.append(checked);
    }
    if (keys.items().empty()) path.refuse("a path needs at least one key");
    return keys;
}

/// One number of the keys at a tick between keys `at` and `at + 1`, on a cubic curve that passes through every key
/// without a jolt. Its slope is zero at the ends and wherever the number turns back, so it never overshoots a key.
template <class Pick>
Fixed on_curve(std::span<const Value> keys, std::size_t at, std::int64_t tick, Pick pick) {
    const auto value = [&](std::size_t key) { return std::int64_t{pick(keys[key]).raw}; };
    const auto time = [&](std::size_t key) { return keys[key]["tick"].integer(); };
    const std::int64_t span = time(at + 1) - time(at);
    // Slopes are measured over this span. The harmonic mean of those on each side is at most twice the lesser.
    const auto slope = [&](std::size_t key) -> Int128 {
        if (key == 0 || key + 1 == keys.size()) return 0;
        const Int128 before = multiply_divide(value(key) - value(key - 1), span, time(key) - time(key - 1));
        const Int128 after = multiply_divide(value(key + 1) - value(key), span, time(key + 1) - time(key));
        return before * after > 0 ? divide_rounded(2 * before * after, before + after) : 0;
    };
    const Int128 rise = value(at + 1) - value(at);
    const auto along = [&](Int128 term) { return divide_rounded<Int128>(term * (tick - time(at)), span); };
    const Int128 cubic = slope(at) + slope(at + 1) - 2 * rise;
    const Int128 quadratic = 3 * rise - 2 * slope(at) - slope(at + 1);
    return Fixed::from_raw(value(at) + static_cast<std::int64_t>(along(along(along(cubic) + quadratic) + slope(at))));
}

Vec3 followed_position(const Value& follow, const View& view) {
    const Field* table = view.state().find(follow["table"].text());
    if (table == nullptr || table->layout().kind() != FieldKind::table) {
        follow.refuse(fmt::format("there is no table {} to follow; {} describe lists the fields",
                                  follow["table"].to_string(), program_word()));
    }
    const std::int64_t row = follow["row"].integer();
    const std::vector<Column>& columns = table->info().columns;
    const std::optional<RecordAddress> address = table->locate({row});
    if (!address) {
        follow.refuse(fmt::format("{} has no row {} at tick {}; render ticks at which it has", table->info().name, row,
                                  view.number()));
    }
    const std::byte* record = table->data(address->chunk) + address->record * table->record_bytes();
    const auto coordinate = [&](std::string_view axis) {
        // A struct of one member adds its name to the column's.
        const std::string name = fmt::format("{}.{}", follow["column"].text(), axis);
        const auto column = std::ranges::find_if(
            columns, [&](const Column& each) { return each.name == name || each.name.starts_with(name + "."); });
        if (column == columns.end())
            follow.refuse(fmt::format("{} has no column {} to follow", table->info().name, name));
        const std::int64_t bits =
            follow.has("fraction_bits") ? follow["fraction_bits"].integer() : column->fraction_bits;
        const Decimal voxels = Decimal::ratio(column->load(record), Int128{1} << bits);
        if (voxels < -motion_reach_max || voxels > motion_reach_max)
            follow.refuse(fmt::format("{} is not in voxels; give follow its fraction_bits", name));
        return voxels.fixed();
    };
    return {coordinate("x"), coordinate("y"), coordinate("z")};
}

}  // namespace

void check_camera_motion(Value& look) {
    if (look.has("path")) {
        if (look.has("eye")) look.refuse("a camera with a path takes eye and look_at from its keys; leave these out");
        look.set("path", checked_path(look["path"],
                                      look.has("fov") ? look["fov"].number() : Decimal::of(Camera().fov_degrees)));
    }
    if (!look.has("follow")) return;
    if (!look.has("eye") && !look.has("path"))
        look.refuse("a camera that follows needs eye and look_at, as offsets from what it follows");
    const std::vector<Parameter> parameters{
        Parameter::text("table", "such as \"motion.entities\""),
        Parameter::integer("row", 1, Layout::id_limit - 1, "", "the id of the row"),
        Parameter::text("column", "its position, with .x, .y and .z").otherwise("position"),
        Parameter::integer("fraction_bits", 0, 62, "", "of that column, where it does not say").optional(),
    };
    look.set("follow", Checker().check(look["follow"], parameters, "follow"));
}

Camera camera_on_path(const Frame& frame, Int3 world_size, std::int64_t tick) {
    Camera camera = camera_of(frame, world_size);
    if (!frame.look.has("path")) return camera;
    const std::span<const Value> keys = frame.look["path"].items();
    const std::size_t next =
        std::ranges::upper_bound(keys, tick, {}, [](const Value& key) { return key["tick"].integer(); }) - keys.begin();
    const auto number = [&](auto pick) {
        if (next == 0 || next == keys.size()) return pick(next == 0 ? keys.front() : keys.back());
        return on_curve(keys, next - 1, tick, pick);
    };
    const auto point = [&](std::string_view name) {
        const auto part = [&](int axis) {
            return number([&](const Value& key) { return key[name].items()[axis].fixed(); });
        };
        return Vec3{part(0), part(1), part(2)};
    };
    camera.eye = point("eye");
    camera.look_at = point("look_at");
    camera.fov_degrees = number([](const Value& key) { return key["fov"].fixed(); });
    return camera;
}

Camera camera_in(const Frame& frame, const View& view) {
    Camera camera = camera_on_path(frame, view.world().size, view.number());
    if (frame.look.has("follow")) {
        const Vec3 position = followed_position(frame.look["follow"], view);
        camera.eye += position;
        camera.look_at += position;
    }
    return camera;
}

}  // namespace retick
