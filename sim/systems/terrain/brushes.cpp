#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "sim/engine/math/noise.hpp"
#include "sim/systems/terrain/commands.hpp"
#include "sim/systems/terrain/editor.hpp"

namespace retick::terrain {
namespace {

/// Longer than the diagonal of the largest world.
constexpr int radius_max = 8192;
constexpr int lump_width_min = 3;

/// The voxels whose centres lie within a radius of the middle one's. In a rough one, noise moves the edge in and out
/// by up to `roughness` times the radius.
class Ball {
public:
    Ball(const View& view, const Value& arguments)
        : centre_(arguments["at"].point()),
          radius_(arguments["radius"].fixed()),
          swing_(arguments.has("roughness") ? radius_ * arguments["roughness"].fixed() : Fixed{}),
          random_(seeded(view, arguments, "terrain.brush")) {
        const Decimal radius = arguments["radius"].number();
        inner_squared_ = whole_square(std::max<Decimal>(radius - Decimal::of(swing_), 0));
        outer_squared_ = whole_square(radius + Decimal::of(swing_));
    }

    Box reach() const { return Box{centre_, centre_}.grown(static_cast<int>(integer_sqrt(outer_squared_))); }

    /// Calls `visit(Box)` for the parts of some cells that lie inside.
    template <class Visit>
    void for_each_part(const Box& cells, Visit&& visit) const {
        const Int3 nearest = highest(highest(cells.low - centre_, centre_ - cells.high), {});
        const Int3 furthest = highest(centre_ - cells.low, cells.high - centre_);
        if (square(furthest) <= inner_squared_) {
            visit(cells);
        } else if (square(nearest) <= outer_squared_) {
            cells.for_each([&](Int3 cell) {
                if (contains(cell)) visit(Box{cell, cell});
            });
        }
    }

private:
    static int square(Int3 offset) { return offset.x * offset.x + offset.y * offset.y + offset.z * offset.z; }
    static int whole_square(Decimal length) {
        return static_cast<int>(length.billionths() * length.billionths() / (Int128{Decimal::unit} * Decimal::unit));
    }

    bool contains(Int3 cell) const {
        const int distance_squared = square(cell - centre_);
        if (distance_squared <= inner_squared_ || distance_squared > outer_squared_) {
            return distance_squared <= inner_squared_;
        }
        // The noise is that of the place on the plain sphere in this direction, so no part comes loose from the middle.
        const Vec3 offset = Vec3::corner_of(cell - centre_);
        const Fixed lump_width = std::max(radius_ * 2 / 3, Fixed::whole(lump_width_min));
        const Vec3 place = (Vec3::centre_of(centre_) + with_length(offset, radius_)) / lump_width;
        const Fixed one = Fixed::whole(1);
        return length(offset) <= radius_ + swing_ * std::clamp(fractal_noise(random_, place, {2}) * 3, -one, one);
    }

    Int3 centre_;
    Fixed radius_;
    Fixed swing_;
    Random random_;
    int inner_squared_ = 0;
    int outer_squared_ = 0;
};

std::vector<Parameter> ball_parameters(int form) {
    return {Parameter::point("at", "the middle of the sphere").in_form(form),
            Parameter::number("radius", 0, radius_max, "voxels", "the sphere's radius; 0 is one voxel")
                .usually(1, 8)
                .in_form(form),
            Parameter::number("roughness", 0, 1, "", "how far noise moves the edge, as a share of the radius")
                .usually(0, "0.5")
                .optional()
                .in_form(form),
            seed_parameter("the noise").in_form(form)};
}

bool fill_box(Tick& tick, const Box& box, MaterialId id) {
    return Editor(tick, Cause::tool).paint(box, [&](Canvas& canvas) { canvas.fill(box, {id}); });
}

bool dig_ball(Tick& tick, const Ball& ball) {
    return Editor(tick, Cause::tool).paint(ball.reach(), [&](Canvas& canvas) {
        ball.for_each_part(canvas.cells(), [&](const Box& part) { canvas.fill(part, {}); });
    });
}

void dig(Tick& tick, const Value& arguments) {
    const bool changed =
        arguments.has("box") ? fill_box(tick, arguments["box"].box(), air) : dig_ball(tick, Ball(tick, arguments));
    if (!changed) tick.decline("there is only air there");
}

bool add_ball(Tick& tick, const Ball& ball, const Materials& materials, MaterialId id) {
    return Editor(tick, Cause::tool).paint(ball.reach(), [&](Canvas& canvas) {
        ball.for_each_part(canvas.cells(), [&](const Box& part) {
            part.for_each([&](Int3 cell) {
                if (!materials.is_solid(canvas.at(cell).material)) canvas.fill({cell, cell}, {id});
            });
        });
    });
}

void shape_ramps(Tick& tick, const Value& arguments, const Materials& materials) {
    const Box box =
        arguments.has("box") ? arguments["box"].box() : Box{arguments["at"].point(), arguments["at"].point()};
    const auto shape =
        static_cast<Ramp>(std::ranges::find(ramp_names(), arguments["uphill"].text()) - ramp_names().begin());
    const MaterialInfo* wanted = arguments.has("material") ? &materials.named(arguments["material"]) : nullptr;
    const bool changed = Editor(tick, Cause::tool).paint(box, [&](Canvas& canvas) {
        box.clipped(canvas.cells()).for_each([&](Int3 cell) {
            const Voxel voxel = wanted != nullptr ? Voxel{wanted->id} : canvas.at(cell);
            canvas.fill({cell, cell}, {voxel.material, voxel.colour, shape});
        });
    });
    if (!changed) tick.decline("there is only air or that ramp there; name a material to make a new one");
}

}  // namespace

Command fill_command(const Materials& materials) {
    return {
        .name = "fill",
        .about = "Fills a box with a material",
        .parameters = {Parameter::box("box", "what to fill"), materials.parameter("material", "what to fill it with")},
        .apply = [&materials](Tick& tick, const Value& arguments) {
            const MaterialInfo& wanted = materials.named(arguments["material"]);
            if (!fill_box(tick, arguments["box"].box(), wanted.id)) {
                tick.decline(fmt::format("the box is already all {}", wanted.name));
            }
        }};
}

Command dig_command() {
    std::vector<Parameter> parameters = ball_parameters(1);
    parameters.push_back(Parameter::box("box", "what to empty").in_form(2));
    return {.name = "dig", .about = "Turns a sphere or a box into air", .parameters = parameters, .apply = dig};
}

Command add_command(const Materials& materials) {
    std::vector<Parameter> parameters = ball_parameters(0);
    parameters.push_back(materials.parameter("material", "what to add"));
    return {.name = "add",
            .about = "Adds a sphere of a material around what is solid already",
            .parameters = parameters,
            .apply = [&materials](Tick& tick, const Value& arguments) {
                if (!add_ball(tick, Ball(tick, arguments), materials, materials.named(arguments["material"]).id)) {
                    tick.decline("the sphere is already full");
                }
            }};
}

Command ramp_command(const Materials& materials) {
    return {
        .name = "ramp",
        .about = "Makes a voxel, or each voxel of a box, a ramp",
        .parameters = {Parameter::point("at", "the voxel").in_form(1), Parameter::box("box", "the voxels").in_form(2),
                       Parameter::choice("uphill", ramp_names(), "the side or corner that is raised"),
                       materials.parameter("material", "what it is made of; by default what is there").optional()},
        .apply = [&materials](Tick& tick, const Value& arguments) { shape_ramps(tick, arguments, materials); }};
}

}  // namespace retick::terrain
