#include <algorithm>
#include <limits>
#include <vector>

#include "sim/systems/terrain/commands.hpp"
#include "sim/systems/terrain/cover.hpp"
#include "sim/systems/terrain/crag.hpp"
#include "sim/systems/terrain/editor.hpp"
#include "sim/systems/terrain/scatter.hpp"

namespace retick::terrain {
namespace {

constexpr int height_max = 1024;
constexpr int wavelength_min = 4;
constexpr int wavelength_max = 8192;

/// The ground, the crag and what grows on them, as voxels.
class Land {
public:
    Land(Tick& tick, const Value& arguments, const Materials& materials, const Scenery& scenery)
        : plan_(tick, arguments),
          ground_(tick, plan_),
          crag_(tick, arguments, plan_, ground_),
          cover_(arguments, plan_, materials, scenery),
          props_(scatter_props(tick, arguments["props"], scenery, plan_, ground_, crag_)),
          stone_{materials.named("stone").id},
          soil_{materials.named("soil").id},
          sand_{materials.named("sand").id} {
        if (arguments.has("crag")) {
            banded_ = arguments["crag"].box();
        } else if (arguments.has("strata")) {
            banded_ = plan_.box;
            banded_.high.z = std::max((plan_.height + plan_.relief).floor() - 1, banded_.low.z);
        }
        strata_ = &scenery.strata[arguments.has("strata") ? arguments["strata"].text() : "crag"];
        lifted_ = banded_.clipped(
            {{plan_.box.low.x, plan_.box.low.y, banded_.low.z}, {plan_.box.high.x, plan_.box.high.y, banded_.low.z}});
        if (lifted_.empty()) return;
        lifts_.resize(lifted_.size().y);
        tick.parallel_for(lifts_.size(), [&](std::size_t row) {
            const int y = lifted_.low.y + static_cast<int>(row);
            lifts_[row].reserve(lifted_.size().x);
            for (int x = lifted_.low.x; x <= lifted_.high.x; ++x)
                lifts_[row].push_back(bedding_lift(plan_, x, y, banded_.size().z));
        });
    }

    bool paint(Tick& tick) const {
        return Editor(tick, Cause::tool)
            .paint(
                plan_.box, [&](Canvas& canvas) { paint_leaf(canvas); }, props_);
    }

private:
    void paint_leaf(Canvas& canvas) const {
        const Box part = canvas.cells().clipped(plan_.box);
        const Box footprint{part.low, {part.high.x, part.high.y, part.low.z}};
        int stone_top = std::numeric_limits<int>::max();
        int top = 0;
        footprint.for_each([&](Int3 at) {
            const Ground::Column& column = ground_.at(at.x, at.y);
            // A bare top voxel may be a ramp.
            stone_top = std::min(stone_top, is_banded(at.x, at.y) ? 0 : column.rock_top - 1);
            top = std::max<int>(top, column.top);
            for (const Crag::Span span : crag_.at(at.x, at.y)) top = std::max<int>(top, span.top);
        });
        const bool is_stone = part.high.z < stone_top;
        canvas.fill(part, is_stone ? stone_ : Voxel{});
        if (is_stone || part.low.z >= top + cover_.height()) return;
        footprint.for_each([&](Int3 at) { paint_column(canvas, at.x, at.y); });
    }

    bool is_banded(int x, int y) const { return banded_.contains(Int3{x, y, banded_.low.z}); }

    /// Paints a column from `bottom` to just below `top`.
    void layer(Canvas& canvas, int x, int y, int bottom, int top, Voxel voxel) const {
        canvas.fill({{x, y, std::max(bottom, plan_.box.low.z)}, {x, y, top - 1}}, voxel);
    }

    void paint_rock(Canvas& canvas, int x, int y, int bottom, int top) const {
        if (top <= canvas.cells().low.z || bottom > canvas.cells().high.z) return;
        if (!is_banded(x, y)) {
            layer(canvas, x, y, bottom, top, stone_);
            return;
        }
        // The lowest band goes on down, and the highest up.
        const int height = banded_.size().z;
        const Fixed lift = lifts_[y - lifted_.low.y][x - lifted_.low.x];
        for (const Band& band : *strata_) {
            const int band_top =
                &band == &strata_->back() ? top : banded_.low.z + ((band.level + lift) * height).floor() + 1;
            if (band_top > canvas.cells().low.z) layer(canvas, x, y, bottom, std::min(band_top, top), {band.material});
            bottom = std::max(bottom, band_top);
            if (bottom > canvas.cells().high.z) break;
        }
    }

    /// Makes turf of the voxel below `top`, and lets things grow on it.
    void paint_turf(Canvas& canvas, int x, int y, int top, int ceiling) const {
        if (canvas.cells().contains(Int3{x, y, top - 1})) layer(canvas, x, y, top - 1, top, cover_.turf(x, y));
        cover_.paint(canvas, {x, y, top}, ceiling);
    }

    void paint_column(Canvas& canvas, int x, int y) const {
        const Ground::Column& here = ground_.at(x, y);
        const std::span<const Crag::Span> spans = crag_.at(x, y);
        const int sky = plan_.box.high.z + 1;
        if (!spans.empty() && spans.front().bottom == here.top) {
            paint_rock(canvas, x, y, 0, here.top);
        } else {
            paint_ground(canvas, x, y, spans.empty() ? sky : spans.front().bottom);
        }
        for (const Crag::Span span : spans) paint_rock(canvas, x, y, span.bottom, span.top);
        // Nothing grows in the shelter of an overhang.
        if (spans.empty()) return;
        const int top = spans.back().top;
        const bool is_near = top - 1 <= canvas.cells().high.z && top + cover_.height() > canvas.cells().low.z;
        if (is_near && plan_.soil > 0 && crag_.is_ledge(x, y, top)) paint_turf(canvas, x, y, top, sky);
    }

    void paint_ground(Canvas& canvas, int x, int y, int ceiling) const {
        const Ground::Column& here = ground_.at(x, y);
        const Ramp shape = plan_.has_ramps ? ground_.ramp_at(x, y) : cube;
        paint_rock(canvas, x, y, 0, here.rock_top);
        layer(canvas, x, y, here.rock_top, here.top, here.sandy ? sand_ : soil_);
        // A blade would hover over a ramp.
        if (here.has_turf()) paint_turf(canvas, x, y, here.top, shape == cube ? ceiling : here.top);
        const Int3 surface{x, y, here.top - 1};
        if (shape == cube || !canvas.cells().contains(surface)) return;
        const Voxel voxel = canvas.at(surface);
        canvas.fill({surface, surface}, {voxel.material, voxel.colour, shape});
    }

    Plan plan_;
    Ground ground_;
    Crag crag_;
    Cover cover_;
    std::vector<Patch> props_;
    Voxel stone_;
    Voxel soil_;
    Voxel sand_;
    /// The columns whose rock is in bands, and the heights over which those are spread.
    Box banded_;
    const Strata* strata_ = nullptr;
    /// The banded columns that lie in the land, and the `bedding_lift` of each, row by row.
    Box lifted_;
    std::vector<std::vector<Fixed>> lifts_;
};

std::vector<Parameter> landscape_parameters(const Scenery& scenery) {
    const auto height = [](std::string name, std::string about) {
        return Parameter::number(std::move(name), 0, height_max, "voxels", std::move(about)).optional();
    };
    std::vector<Parameter> all{
        Parameter::box("box", "what to replace with land and the air above it; by default the world").optional(),
        seed_parameter("the land"),
        height("height", "the mean height of the ground; by default a third of the way up the box").usually(4, 16),
        height("relief", "the most that the ground rises and falls; by default what suits the box").usually(0, 12),
        Parameter::integer("wavelength", wavelength_min, wavelength_max, "voxels",
                           "the width of the largest hills; by default half the box's, from 32 to 320")
            .usually(16, 96)
            .optional(),
        Parameter::integer("soil", 0, height_max, "voxels", "the depth of soil and turf, or sand, on gentle ground")
            .usually(0, 6)
            .otherwise(4),
        height("sand_level", "ground below about this height is sand; by default the deeper hollows").usually(0, 12),
        Parameter::box("pond", "hollows out a basin that holds what is poured into this box").optional(),
        Parameter::box("clearing", "levels the ellipse within this box at the height of the box's top").optional(),
        Parameter::flag("ramps", "whether ramps join the steps of the ground; by default not").optional(),
        scenery.strata.parameter("strata", "the bands of rock in the crag, or in all the land if there is no crag")
            .optional(),
        Parameter::any("props", "how many of each prop to strew, such as {boulder = 5, log = 2}").optional(),
    };
    for (const std::vector<Parameter>& more : {Crag::parameters(), Cover::parameters(scenery)}) {
        all.insert(all.end(), more.begin(), more.end());
    }
    return all;
}

}  // namespace

Command landscape_command(const Materials& materials, const Scenery& scenery) {
    return {.name = "terrain",
            .about = "Makes rolling land, and on request a crag, a pond, a clearing, ramps, grass, flowers and props",
            .parameters = landscape_parameters(scenery),
            .apply =
                [&materials, &scenery](Tick& tick, const Value& arguments) {
                    if (!Land(tick, arguments, materials, scenery).paint(tick))
                        tick.decline("this land is already there");
                },
            .check = [&scenery](const View& /*view*/,
                                const Value& arguments) { check_prop_counts(arguments["props"], scenery); }};
}

}  // namespace retick::terrain
