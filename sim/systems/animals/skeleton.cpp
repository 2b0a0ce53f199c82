#include "sim/systems/animals/skeleton.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/systems/animals/geometry.hpp"

namespace retick::animals {
namespace {

constexpr int model_reach = 64;
constexpr std::size_t parts_max = 64;

/// In the order of Role.
const std::vector<std::string> role_names{"rigid", "head", "tail", "thigh", "shin", "wing", "spine"};

struct Shape {
    Box box;
    std::uint8_t colour = 0;
    bool is_round = false;
    bool only_paints = false;

    bool holds(Int3 cell) const {
        if (!box.contains(cell)) return false;
        if (!is_round) return true;
        const Int3 twice = cell * 2 - box.low - box.high;
        const Int3 size = box.size();
        const Vec3 way{Fixed::ratio(twice.x, size.x), Fixed::ratio(twice.y, size.y), Fixed::ratio(twice.z, size.z)};
        // A little more than the ellipsoid, which at a few voxels across would be all points.
        return dot(way, way) <= Fixed::ratio(9, 8);
    }
    Shape mirrored() const {
        Shape other = *this;
        other.box.low.y = -1 - box.high.y;
        other.box.high.y = -1 - box.low.y;
        return other;
    }
};

Parameter place(const char* name, const char* about) {
    return Parameter::numbers(name, 3, -model_reach, model_reach, "model voxels", about);
}

std::vector<Parameter> part_parameters() {
    const Value zeros = Value(Int3{});
    return {Parameter::text("parent", "the part that it hangs from; the root has none").optional(),
            Parameter::choice("role", role_names, "what moves it").otherwise("rigid"),
            Parameter::flag("paired", "whether it has a mirror image on the right").otherwise(false),
            place("joint", "the point that it turns about").otherwise(zeros),
            Parameter::number("swing", 0, 90, "degrees", "how far a wing or spine swings").otherwise(0),
            Parameter::number("lag", 0, 1, "beats", "how far behind the beat it swings").otherwise(0),
            Parameter::numbers("fold", 3, -180, 180, "degrees", "its yaw, pitch and roll at rest").otherwise(zeros),
            Parameter::any("shapes", "the boxes and ellipsoids that it is made of")};
}

Shape read_shape(Setup& setup, const Value& table, const std::vector<std::string>& colours, const std::string& what) {
    const Value entry = setup.check(table,
                                    {place("from", "its lowest corner"), place("to", "its highest corner"),
                                     Parameter::choice("colour", colours, "a colour of the coat"),
                                     Parameter::flag("round", "an ellipsoid in place of a box").otherwise(false),
                                     Parameter::flag("paint", "colours voxels and adds none").otherwise(false)},
                                    what);
    const Box box{entry["from"].point(), entry["to"].point() - Int3{1, 1, 1}};
    if (box.empty()) table.refuse(what + ": a shape is empty; make `to` greater than `from` on every axis");
    const auto colour = std::ranges::find(colours, entry["colour"].text()) - colours.begin() + 1;
    return {box, static_cast<std::uint8_t>(colour), entry["round"].flag(), entry["paint"].flag()};
}

/// A part that is not paired is its own mirror image.
void carve(Part& part, const std::vector<Shape>& left_shapes) {
    std::vector<Shape> shapes;
    for (const Shape& shape : left_shapes) {
        if (part.side >= 0) shapes.push_back(shape);
        if (part.side <= 0) shapes.push_back(shape.mirrored());
    }
    for (const Shape& shape : shapes) part.bounds = part.bounds.joined(shape.box);
    part.bounds.for_each([&](Int3 cell) {
        std::uint8_t colour = 0;
        for (const Shape& shape : shapes) {
            if ((colour != 0 || !shape.only_paints) && shape.holds(cell)) colour = shape.colour;
        }
        part.voxels.push_back(colour);
    });
}

Part make_part(const std::string& name, const Value& entry, int side) {
    const int hand = side < 0 ? -1 : 1;
    const Vec3 joint = entry["joint"].vec3();
    const Vec3 fold = entry["fold"].vec3() / degrees_per_turn;
    return {.name = name,
            .role = static_cast<Role>(std::ranges::find(role_names, entry["role"].text()) - role_names.begin()),
            .side = side,
            .joint = {joint.x, joint.y * hand, joint.z},
            .swing = entry["swing"].fixed() / degrees_per_turn,
            .lag = entry["lag"].fixed(),
            .fold = {fold.x * hand, fold.y, fold.z * hand}};
}

/// Blames the link that was laid over a part from another file, if there is one, since that is the user's own.
[[noreturn]] void refuse_loop(const Value& parts, std::span<const std::string> loop, const std::string& what) {
    const Value* blamed = &parts[loop.back()]["parent"];
    std::string path;
    for (const std::string& name : loop) {
        path += name + " -> ";
        const Value& parent = parts[name]["parent"];
        if (parent.origin().file() != parts[name]["shapes"].origin().file()) blamed = &parent;
    }
    blamed->refuse(
        fmt::format("{}: the skeleton has a loop, {}{}; hang one of them from another part", what, path, loop.front()));
}

/// Refuses all but a tree, and returns the names in order of their distance from its root.
std::vector<std::string> parents_first(const Value& parts, const std::string& what) {
    std::vector<std::pair<std::size_t, std::string>> by_depth;
    for (const std::string& name : parts.keys()) {
        std::vector<std::string> line{name};
        while (parts[line.back()].has("parent")) {
            const Value& parent = parts[line.back()]["parent"];
            if (!parts.has(parent.text()))
                parent.refuse(fmt::format("{}: the parent of {} is {}, which is no part; name one of its parts", what,
                                          line.back(), parent.to_string()));
            const auto again = std::ranges::find(line, parent.text());
            if (again != line.end()) refuse_loop(parts, {again, line.end()}, what);
            line.push_back(parent.text());
        }
        by_depth.emplace_back(line.size(), name);
    }
    std::ranges::stable_sort(by_depth);
    if (by_depth.size() > 1 && by_depth[1].first == 1) {
        parts[by_depth[1].second].refuse(fmt::format("{}: the skeleton has two roots, {} and {}; give one a parent",
                                                     what, by_depth[0].second, by_depth[1].second));
    }
    std::vector<std::string> names;
    for (auto& [depth, name] : by_depth) names.push_back(std::move(name));
    return names;
}

int parent_of(const std::vector<Part>& parts, const Value& entry, int side, const std::string& what) {
    if (!entry.has("parent")) {
        if (side != 0) entry["paired"].refuse(what + ": the root cannot be paired; give it a parent");
        return -1;
    }
    const auto parent = std::ranges::find_if(parts, [&](const Part& part) {
        return part.name == entry["parent"].text() && (part.side == 0 || part.side == side);
    });
    if (parent == parts.end()) entry["parent"].refuse(what + ": its parent is paired; add paired = true");
    return static_cast<int>(parent - parts.begin());
}

}  // namespace

std::vector<Part> read_skeleton(Setup& setup, const Value& table, const std::vector<std::string>& colours,
                                const std::string& what) {
    if (table.type() != Value::Type::table || table.keys().empty() || table.keys().size() > parts_max)
        table.refuse(fmt::format("{}: parts: give a table of 1 to {} parts, by name", what, parts_max));
    const auto label = [&](const std::string& name) { return fmt::format("{}: part {}", what, name); };
    Value entries = Value::table();
    for (const std::string& name : table.keys()) {
        entries.set(name, setup.check(table[name], part_parameters(), label(name)).from(table[name].origin()));
    }
    std::vector<Part> parts;
    for (const std::string& name : parents_first(entries, what)) {
        const Value& entry = entries[name];
        if (entry["shapes"].type() != Value::Type::list || entry["shapes"].items().empty())
            entry["shapes"].refuse(label(name) + ": shapes: give a list of at least one shape");
        std::vector<Shape> shapes;
        for (const Value& shape : entry["shapes"].items())
            shapes.push_back(read_shape(setup, shape, colours, label(name)));
        for (const int side : entry["paired"].flag() ? std::vector{1, -1} : std::vector{0}) {
            Part part = make_part(name, entry, side);
            part.parent = parent_of(parts, entry, side, label(name));
            carve(part, shapes);
            parts.push_back(std::move(part));
        }
    }
    return parts;
}

}  // namespace retick::animals
