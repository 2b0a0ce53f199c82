#include "render/presenters/debug_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/wakefulness.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {
namespace {

/// The magnitudes of a grid, in bricks of its cells. A 2D grid is one cell high, and shows the largest of its layers.
struct Readings {
    Int3 extent;
    Int3 cell_size;
    std::map<Int3, std::array<std::uint64_t, brick_cells>> bricks;

    void note(Int3 cell, std::uint64_t magnitude) {
        if (magnitude == 0) return;
        std::uint64_t& held = bricks[brick_holding(cell)][place_in_brick(cell)];
        held = std::max(held, magnitude);
    }
};

/// Few colours keep the bricks' palettes small.
constexpr int scale_steps = 32;

/// `step` is from 0 to `scale_steps`.
std::uint32_t false_colour(int step) {
    constexpr std::array<std::uint32_t, 5> stops = {0x3a56d4, 0x28bbec, 0x5ee05a, 0xfad431, 0xf0301a};
    constexpr int span = scale_steps / static_cast<int>(stops.size() - 1);
    const int first = std::min(step, scale_steps - 1) / span;
    const auto share = static_cast<std::uint32_t>(step - first * span);
    std::uint32_t colour = 0;
    for (const int shift : {0, 8, 16}) {
        colour |= ((stops[first] >> shift & 0xff) * (span - share) + (stops[first + 1] >> shift & 0xff) * share) / span
                  << shift;
    }
    return colour;
}

const Field& grid_named(const View& view, const std::string& name) {
    std::vector<std::string> known{"awake", "flow", "heat", "stress"};
    for (const FieldInfo& info : view.state().infos()) {
        if (info.layout.is_grid()) known.push_back(info.name);
    }
    const Field* field = view.state().find(name);
    if (field == nullptr || !field->layout().is_grid()) {
        throw InputError(fmt::format("there is no view {}, as no system that is on has such a grid; {}",
                                     toml_string(excerpt(name)), suggestion(name, known)));
    }
    return *field;
}

const Column& column_named(const Field& field, const std::string& name) {
    const std::vector<Column>& columns = field.info().columns;
    if (name.empty()) return columns.front();
    std::vector<std::string> known;
    for (const Column& column : columns) known.push_back(column.name);
    return *std::ranges::find(columns, choose(Value(name), known, "column"), &Column::name);
}

/// `name` is FIELD or FIELD:COLUMN.
void read_grid(const View& view, const std::string& name, Readings& readings) {
    const std::size_t colon = std::min(name.find(':'), name.size());
    const Field& field = grid_named(view, name.substr(0, colon));
    const Column& column = column_named(field, name.substr(std::min(colon + 1, name.size())));
    const Layout& layout = field.layout();
    const bool flat = layout.kind() == FieldKind::grid2;
    readings.extent = {layout.extent().x, layout.extent().y, flat ? 1 : layout.extent().z};
    readings.cell_size = {layout.cell_size(), layout.cell_size(), flat ? Volume::longest_side : layout.cell_size()};
    for (const ChunkId chunk : field.stored_chunks()) {
        layout.cells(chunk).for_each([&](Int3 cell) {
            const int record = flat ? Layout::index_in_tile(cell.x, cell.y) : Layout::index_in_leaf(cell);
            const std::int64_t value = column.load(field.data(chunk) + record * field.record_bytes());
            const auto bits = static_cast<std::uint64_t>(value);
            readings.note({cell.x, cell.y, flat ? 0 : cell.z}, column.is_signed && value < 0 ? -bits : bits);
        });
    }
}

/// Chunks alternate between two colours, so that each can be told from its neighbours.
Readings awake_chunks(const View& view) {
    Readings readings{brick_holding(view.world().size) + Int3{1, 1, 1}, {brick_side, brick_side, brick_side}};
    for (const Box& box : view.shared<Wakefulness>().boxes()) {
        const int side = std::max(box.size().x, box.size().y);
        const int parity = (box.low.x / side + box.low.y / side + box.low.z / side) % 2;
        Box{brick_holding(box.low), brick_holding(box.high)}.for_each(
            [&](Int3 cell) { readings.note(cell, 7 + parity); });
    }
    return readings;
}

Readings readings_for(const View& view, const std::string& name) {
    if (name == "awake") return awake_chunks(view);
    Readings readings;
    if (name == "flow") {
        read_grid(view, "water.flow_x", readings);
        read_grid(view, "water.flow_y", readings);
    } else if (name == "heat") {
        read_grid(view, view.is_on("fire") || !view.is_on("sky") ? "fire.heat" : "sky.heat", readings);
    } else {
        read_grid(view, name, readings);
    }
    return readings;
}

/// Night, weather and fire would hide the colours.
void clear_the_air(Scene& scene) {
    scene.sky = {};
    scene.rain = {};
    scene.flames.reset();
    scene.mists.clear();
    scene.lamps.clear();
    scene.sprays.clear();
}

/// A coarse 3D grid is mostly in the air, where a coat of paint would not show it; so it is a mist instead.
void show(const Readings& readings, bool as_mist, Scene& scene) {
    std::uint64_t largest = 1;
    for (const auto& [at, values] : readings.bricks) largest = std::max(largest, std::ranges::max(values));
    scene.overlay = {scene.make_volume(readings.extent), readings.cell_size};
    Mist mist{.cell_size = readings.cell_size.x};
    for (const auto& [at, values] : readings.bricks) {
        Brick brick;
        for (int place = 0; place < brick_cells; ++place) {
            if (values[place] == 0) continue;
            const auto step = static_cast<int>(UInt128{values[place]} * scale_steps / largest);
            brick.set(place, Paint::of(false_colour(step)));
            if (as_mist) {
                mist.puffs.push_back({at * brick_side + Layout::offset_in_leaf(place),
                                      Fixed::ratio(step + 1, 2 * scale_steps), Rgb::of(false_colour(step))});
            }
        }
        scene.overlay.colours->set_brick(at, brick);
    }
    if (as_mist) {
        scene.overlay = {};
        scene.mists = {mist};
    }
}

}  // namespace

void DebugViewPresenter::present(const View& view, Scene& scene) {
    scene.overlay = {};
    const std::string& name = scene.look.view;
    if (name.empty() || scene.look.shows_stress()) return;
    const Readings readings = readings_for(view, name);
    clear_the_air(scene);
    show(readings, name != "awake" && readings.cell_size.z == readings.cell_size.x && readings.cell_size.x > 1, scene);
}

}  // namespace retick
